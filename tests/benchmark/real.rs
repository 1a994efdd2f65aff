//! Public repositories, which are cloned into the folder that `TFCOND_REAL_MODULES` names.

use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

use crate::editing::Edit;
use crate::folder::Folder;
use crate::shape_writers::rule;

/// A module, and a variable of it that is given a rule and then has its default edited.
pub(crate) struct Module {
    pub(crate) repository: &'static str,
    variable: &'static str,
    pub(crate) edit: Edit,
}

pub(crate) const MODULES: [Module; 5] = [
    module("terraform-null-label", "variables.tf", "name"),
    module("terraform-aws-eks", "variables.tf", "region"),
    module("terraform-azurerm-avm-res-compute-virtualmachine", "variables.tf", "computer_name"),
    module("terraform-hcloud-kubernetes", "variables.tf", "cluster_rdns"),
    FABRIC,
];

pub(crate) const FABRIC: Module =
    module("cloud-foundation-fabric", "modules/net-vpc/variables.tf", "mtu");

/// The default of `variable` is null, and any four digits suit the module's own rules.
const fn module(repository: &'static str, file: &'static str, variable: &'static str) -> Module {
    let texts = |round: usize| [(1500 + round).to_string(), "null".to_owned()];
    let edit = Edit { file, after: "\"Not allowed.\"", original: "null", texts };
    Module { repository, variable, edit }
}

impl Module {
    /// The repository, `count` times over, in a folder of our own.
    pub(crate) fn copies(&self, count: usize) -> Folder {
        let modules = env::var_os("TFCOND_REAL_MODULES").expect("TFCOND_REAL_MODULES is not set");
        let (source, folder) = (Path::new(&modules).join(self.repository), Folder::with(&[]));
        copy(&source, &folder.root);
        for index in 1..count {
            copy(&source, &folder.path(format!("copy-{index}")));
        }
        let heading = format!("variable \"{}\" {{\n", self.variable);
        let rule = rule("validation", &format!("try(tonumber(var.{}), 1) == null", self.variable));
        let text = folder.read(self.edit.file);
        assert!(text.contains(&heading), "{} has no {heading}", self.repository);
        folder.write(self.edit.file, &text.replacen(&heading, &format!("{heading}{rule}"), 1));
        folder
    }
}

pub(crate) fn copy(source: &Path, target: &Path) {
    for entry in WalkDir::new(source).into_iter().filter_entry(|it| it.file_name() != ".git") {
        let entry = entry.unwrap();
        let path = target.join(entry.path().strip_prefix(source).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(path).unwrap();
        } else if entry.path().is_file() {
            fs::copy(entry.path(), path).unwrap();
        }
    }
}
