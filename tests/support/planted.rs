//! Small workspaces with a secret planted in them: held, supplied, declared and mistyped in many ways.

use std::collections::BTreeMap;

use fastrand::Rng;

const SECRET: &str = "zq7Kx9wJv";

/// Two roots: `app`, which shows all it can of the secret, and at times `other`.
#[derive(Debug, Default)]
pub(crate) struct Workspace {
    pub(crate) files: BTreeMap<String, String>,
    pub(crate) environment: BTreeMap<String, String>,
}

/// Whether `text` has the start or the end of the secret, in any case.
pub(crate) fn has_secret(text: &str) -> bool {
    let (text, secret) = (text.to_lowercase(), SECRET.to_lowercase());
    text.contains(&secret[..5]) || text.contains(&secret[4..])
}

pub(crate) fn workspace(seed: u64) -> Workspace {
    let mut planter = Planter { rng: Rng::with_seed(seed), workspace: Workspace::default() };
    match planter.rng.usize(..10) {
        0..5 => planter.in_variable(),
        5 => planter.in_local(),
        6..9 => planter.in_data_file(),
        _ => planter.in_mock(),
    }
    let Planter { mut rng, mut workspace } = planter;
    let line_end = if rng.usize(..5) == 0 { "\r\n" } else { "\n" };
    for text in workspace.files.values_mut() {
        *text = text.replace("SECRET", SECRET).replace('\n', line_end);
    }
    workspace.environment.values_mut().for_each(|text| *text = text.replace("SECRET", SECRET));
    workspace
}

struct Planter {
    rng: Rng,
    workspace: Workspace,
}

impl Planter {
    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn add(&mut self, file: &str, text: &str) {
        *self.workspace.files.entry(file.to_owned()).or_default() += &format!("{text}\n");
    }

    fn in_variable(&mut self) {
        let (secret, ty, hcl, json) = self.pick(&[
            ("var.word", "string", r#""SECRET""#, r#""SECRET""#),
            ("var.word", "number", r#""SECRET""#, r#""SECRET""#),
            ("var.word", "string", "<<-EOT\n  SECRET\n  EOT", r#""SECRET\n""#),
            ("var.word[0]", "list(string)", r#"["SECRET", "b"]"#, r#"["SECRET"]"#),
            (
                "var.word.inner",
                "object({ inner = string, size = optional(number) })",
                r#"{ inner = "SECRET", size = "big" }"#,
                r#"{"inner": "SECRET", "sise": 1}"#,
            ),
            (
                r#"var.word["a"].inner"#,
                "map(object({ inner = optional(string) }))",
                r#"{ a = { inenr = "SECRET", extra = 1 }, b = {} }"#,
                r#"{"a": {"inner": "SECRET"}}"#,
            ),
        ]);
        let flag = self.pick(&[
            "sensitive = true",
            "ephemeral = true",
            "sensitve = true",
            "sensitive = ture",
            "sensitive true",
            "sensitive =",
            "",
            "",
            "",
            "",
            "",
            "",
        ]);
        let mut default = String::new();
        let mut is_shared = false;
        let (given, json) = (format!("word = {hcl}"), format!(r#"{{"word": {json}, "port": 80}}"#));
        match self.rng.usize(..8) {
            0 => default = format!("default = {hcl}"),
            1 => {
                let text = if ty.contains('(') { hcl } else { "SECRET" };
                self.workspace.environment.insert("TF_VAR_word".to_owned(), text.to_owned());
                is_shared = true;
            }
            2 => self.add_mistyped("app/terraform.tfvars.json", &json),
            3 => self.add_mistyped("app/envs/prod.tfvars", &format!("port = 80\n{given}")),
            4 => {
                let run = format!("run \"a\" {{\n  variables {{\n    {given}\n  }}\n}}");
                self.add_mistyped("app/main.tftest.hcl", &run);
            }
            5 => {
                let derived = format!(
                    "run \"a\" {{\n  variables {{\n    port = tonumber({secret})\n  }}\n}}"
                );
                self.add("app/main.tftest.hcl", &format!("variables {{\n  {given}\n}}\n{derived}"));
            }
            6 => {
                let scenario = |root| {
                    format!(
                        "[[scenario]]\nname = \"default\"\nroot = \"{root}\"\nvar_files = [\"all.tfvars\"]"
                    )
                };
                self.add("tfcond.toml", &format!("{}\n{}", scenario("app"), scenario("other")));
                self.add("all.tfvars", &format!("{given}\nport = 80"));
                self.add("other/port.tf", "variable \"port\" {}");
                is_shared = true;
            }
            _ => self.add_mistyped(
                "app/terraform.tfvars",
                &format!("{given} # was SECRET\nport = 80").replace("EOT # was SECRET", "EOT"),
            ),
        }
        let rule = format!(
            "validation {{\n    condition = contains([\"a\"], {secret}) || tonumber({secret}) > 0\n    error_message = \"No.\"\n  }}"
        );
        self.add("app/variables.tf", "variable \"port\" {\n  type = number\n  default = 80\n}");
        self.add(
            "app/variables.tf",
            &format!("variable \"word\" {{\n  type = {ty}\n  {default}\n  {flag}\n  {rule}\n}}"),
        );
        self.show(secret, "var.port");
        match flag {
            "" if is_shared && self.rng.bool() => {
                self.add("other/main.tf", "variable \"word\" {\n  sensitive = true\n}")
            }
            "" => self.use_as_secret("app", secret),
            _ => {}
        }
    }

    fn in_local(&mut self) {
        let (secret, definition) = self.pick(&[
            ("local.word", r#"word = "SECRET""#),
            ("local.word", r#"word = tonumber("SECRET")"#),
            ("local.word", "word = SECRET"),
            ("local.all.word", r#"all = { word = "SECRET", port = tonumber("x") }"#),
            ("local.all[0].word", r#"all = [for it in ["SECRET"] : { word = it }]"#),
            ("local.all.word", r#"all = merge({ word = "SECRET" }, { port = 80 })"#),
        ]);
        self.add("app/locals.tf", &format!("locals {{\n  {definition}\n}}"));
        self.show(secret, "80");
        self.use_as_secret("app", secret);
    }

    fn in_data_file(&mut self) {
        let (decode, text) = self.pick(&[
            ("jsondecode", r#"{"word":"SECRET","port":80}"#),
            ("jsondecode", r#"{"port":80,"word":"SECRET",}"#),
            ("yamldecode", "{ port: 80, word: SECRET }"),
            ("yamldecode", "word: SECRET\nport: 80 # SECRET"),
            ("yamldecode", "word: *SECRET\nport: 80"),
            ("yamldecode", "word: !SECRET x\nport: 80"),
            ("yamldecode", "wrod: SECRET\nport: 80"),
            ("tolist", "word: SECRET"),
        ]);
        self.add("data.txt", text);
        self.add(".git/HEAD", "");
        let read = format!("{decode}(file(\"${{path.module}}/../data.txt\"))");
        let locals = format!("locals {{\n  all = {read}\n}}");
        self.add("app/locals.tf", &locals);
        self.show("local.all.word", "local.all.port");
        match self.rng.usize(..4) {
            0 => {
                self.add("other/locals.tf", &locals);
                self.use_as_secret("other", "local.all.word");
            }
            1 => self.use_as_secret("app", &format!("{read}.word")),
            _ => self.use_as_secret("app", "local.all.word"),
        }
    }

    fn in_mock(&mut self) {
        let flag = self.pick(&["sensitive = true", "sensitve = true", ""]);
        self.add(
            "app/store/main.tf",
            &format!("output \"word\" {{\n  value = \"x\"\n  {flag}\n}}"),
        );
        self.add("app/store.tf", "module \"store\" {\n  source = \"./store\"\n}");
        let mock = "override_module {\n  target = module.store\n  outputs = { word = \"SECRET\", port = 80 }\n}";
        let rule = "assert {\n    condition = module.store.word == \"\"\n    error_message = module.store.word\n  }";
        self.add_mistyped("app/main.tftest.hcl", &format!("{mock}\nrun \"a\" {{\n  {rule}\n}}"));
        self.show("module.store.word", "80");
        if flag.is_empty() {
            self.use_as_secret("app", "module.store.word");
        }
    }

    /// Adds text that supplies the secret, half the time with a slip in it.
    fn add_mistyped(&mut self, file: &str, text: &str) {
        let (meant, written) = self.pick(&[
            ("word", "wrod"),
            ("SECRET\"", "SECRET"),
            ("\"SECRET", "SECRET"),
            ("\"SECRET\"", "SECRET"),
            ("\"SECRET\"", "'SECRET'"),
            ("\"SECRET\"", "\"a\nSECRET=\""),
            ("\"SECRET\"", "\"SECRET\\q\""),
            ("\"SECRET\"", "-\"SECRET\""),
            ("word = ", "word "),
            ("word = ", "word: "),
            ("word = ", "word = 1\nword = "),
            ("80\nword", "80, word"),
            ("80}", "80,}"),
        ]);
        let text = if self.rng.bool() { text.replacen(meant, written, 1) } else { text.to_owned() };
        self.add(file, &text);
    }

    /// Adds rules and errors that would show `secret`, and a failure of the value beside it.
    fn show(&mut self, secret: &str, port: &str) {
        let text = r#"
variable "choice" {
  default = "x"
  validation {
    condition     = contains([@, "a"], var.choice)
    error_message = "No."
  }
}
variable "twin" {
  type    = string
  default = null
  validation {
    condition     = var.twin == @ || tonumber("${var.twin}${@}") > 0
    error_message = "No."
  }
}
locals {
  number = tonumber(@)
  found  = { a = 1 }[@]
  keyed  = { (@) = upper(@) }
}
check "shown" {
  assert {
    condition     = PORT > 1024 && @ != ""
    error_message = "Not ${@}."
  }
  assert {
    condition     = alltrue([for key, it in local.keyed : key == it]) || local.keyed.a
    error_message = jsonencode(local.keyed)
  }
}"#;
        self.add("app/main.tf", &text.replace('@', secret).replace("PORT", port));
    }

    /// Adds the one place that tells that `secret` is one.
    fn use_as_secret(&mut self, root: &str, secret: &str) {
        let value =
            self.pick(&["@", "@", "trimspace(@)", "\"Bearer ${@}\"", "try(@, null)", "[@]"]);
        let text = self.pick(&[
            "module \"a\" {\n  source = \"./child\"\n  hidden = @\n}",
            "module \"a\" {\n  source = \"./child\"\n  fleeting = @\n  count = 0\n}",
            "module \"a\" {\n  source = \"./child\"\n  passed = { on = @ }\n}",
            "module \"a\" {\n  source = \"./child\"\n  hiden = @\n}",
            "module \"a\" {\n  source = \"./child\"\n  for_each = { a = @ }\n  hidden = each.value\n}",
            "module \"a\" {\n  source = \"acme/absent/aws\"\n  password = @\n}",
            "locals {\n  safe = sensitive(@)\n}",
            "locals {\n  safe = sensitve(@)\n}",
            "locals {\n  safe = sensitive(merge(@, {}))\n}",
            "output \"a\" {\n  value = @\n  sensitive = true\n}",
            "output \"a\" {\n  value = @\n  sensitve = true\n}",
        ]);
        self.add(&format!("{root}/use.tf"), &text.replace('@', &value.replace('@', secret)));
        if text.contains("./child") {
            let child = r#"
variable "hidden" {
  type      = number
  default   = 1
  sensitive = true
}
variable "fleeting" {
  default   = ""
  ephemeral = true
}
variable "passed" { default = { on = "" } }
locals { safe = sensitive(var.passed.on) }"#;
            self.add(&format!("{root}/child/main.tf"), child);
        }
    }
}
