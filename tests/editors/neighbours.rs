//! Each editor with two more servers: the real `tflint --langserver`, which only has diagnostics,
//! and `neighbours.mjs`, which completes, defines and gives signatures.

use std::path::PathBuf;
use std::process::Command;

use crate::folder::{Folder, REPLICAS, TFCOND};
use crate::helix::{LANGUAGES, Terminal};
use crate::{INPUTS, output_of, program, repository};

const UNUSED: &str = r#"variable "unused" {
  type    = number
  default = 1
  validation {
    condition     = abs(var.replicas) > var.unused
    error_message = "No."
  }
}
"#;

fn workspace() -> Folder {
    Folder::with(&[("main.tf", &format!("{REPLICAS}{UNUSED}")), ("terraform.tfvars", INPUTS)])
}

fn other_server() -> PathBuf {
    repository().join("tests/editors/neighbours.mjs")
}

#[test]
fn neovim() {
    let (workspace, home) = (workspace(), Folder::with(&[]));
    output_of(
        program("nvim", &home)
            .args(["--clean", "--headless", "-n", "--cmd", "set runtimepath+=$TFCOND_PLUGIN"])
            .args(["--cmd", "lua vim.filetype.add({ extension = { tofu = 'opentofu' } })"])
            .args(["--cmd", "lua vim.lsp.enable('tfcond')", "-S"])
            .arg(repository().join("tests/editors/neighbours.lua"))
            .env("TFCOND_PLUGIN", repository().join("editors/neovim"))
            .env("TFCOND_NEIGHBOUR", other_server())
            .current_dir(&workspace.root),
    );
}

#[test]
fn helix() {
    let servers = format!(
        "[language-server]\n\
         terraform-ls = {{ command = 'node', args = ['{}'] }}\n\
         tflint = {{ command = 'tflint', args = ['--langserver'] }}\n",
        other_server().display()
    );
    let languages = LANGUAGES.replacen(r#""tfcond"]"#, r#""tfcond", "tflint"]"#, 1) + &servers;
    let workspace = workspace();
    let terminal = Terminal::start_with(&workspace, "main.tf", &languages);
    // The list of diagnostics is not updated while it is open, so both servers must have spoken.
    terminal.wait_until_shown("attribute is required");
    terminal.press(&[":open terraform.tfvars", "Enter", "f", "9", ";"]);
    terminal.wait_until_shown("93 replicas are too many.");
    terminal.press(&[":open main.tf", "Enter"]);
    terminal.press(&[":set lsp.display-inlay-hints true", "Enter"]);
    terminal.wait_until_shown("✗");
    terminal.press(&["Space", "D"]);
    terminal.wait_until_shown("validation-failed");
    terminal.wait_until_shown("WARN");
    terminal.press(&["Escape"]);
    terminal.wait_until_gone("WARN");
    // Outside a rule, where tfcond has no signature.
    terminal.press(&["3G", "A", "("]);
    terminal.wait_until_shown("their_signature()");
}

#[test]
fn vs_code() {
    let (workspace, output) = (workspace(), Folder::with(&[]));
    let run = |program: &str| {
        let mut command = Command::new(program);
        command.current_dir(repository().join("editors/vscode"));
        command
    };
    let vsix = output.path("tfcond.vsix");
    output_of(run("npm").args(["run", "package", "--", TFCOND, "--out"]).arg(&vsix));
    output_of(
        run("npm")
            .args(["run", "test:neighbours"])
            .env("TFLINT_DISABLE_VERSION_CHECK", "1")
            .env("TFCOND_TFLINT", which::which("tflint").unwrap())
            .env("TFCOND_VSIX", &vsix)
            .env("TFCOND_WORKSPACE", &workspace.root)
            .env("TFCOND_NEIGHBOUR", other_server()),
    );
}
