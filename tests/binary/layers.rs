//! In each crate of the core, imports between the top-level modules point one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemUse, UseTree};
use walkdir::WalkDir;

#[test]
fn no_module_imports_itself_by_way_of_others() {
    for name in ["model", "probe", "analysis"] {
        let mut imports =
            imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"));
        assert!(imports.len() > 5, "{name}: {imports:?}");
        // Takes away the modules that import none of the rest, until only cycles are left.
        while let Some(lowest) =
            imports.iter().find(|(_, used)| used.iter().all(|it| !imports.contains_key(it)))
        {
            imports.remove(&lowest.0.clone());
        }
        let left: BTreeSet<String> = imports.keys().cloned().collect();
        imports.values_mut().for_each(|used| used.retain(|it| left.contains(it)));
        assert!(imports.is_empty(), "{name} has a cycle among {imports:#?}");
    }
}

/// The other top-level modules that each one names, directly or through what `lib.rs` exports.
fn imports(src: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let parse = |path: &Path| syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap();
    let mut exported = Paths::default();
    for item in parse(&src.join("lib.rs")).items.iter().filter(|it| matches!(it, Item::Use(_))) {
        exported.visit_item(item);
    }
    let home = |name: &String| {
        let export = exported.0.iter().find(|path| path[0] == "crate" && path.last() == Some(name));
        export.map_or(name, |path| &path[1]).clone()
    };

    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in WalkDir::new(src).into_iter().map(|entry| entry.unwrap().into_path()) {
        let steps: Vec<String> = (file.strip_prefix(src).unwrap().with_extension("").iter())
            .map(|step| step.to_string_lossy().into_owned())
            .collect();
        if !file.is_file()
            || steps.iter().any(|it| matches!(it.as_str(), "lib" | "tests" | "fixture"))
        {
            continue;
        }
        let mut paths = Paths::default();
        paths.visit_file(&parse(&file));
        let is_from_root =
            |path: &&Vec<String>| path[0] == "crate" || path[0] == "super" && steps.len() == 1;
        let used = paths.0.iter().filter(is_from_root).filter_map(|path| path.get(1)).map(home);
        imports.entry(steps[0].clone()).or_default().extend(used.filter(|it| *it != steps[0]));
    }
    imports
}

/// Every path outside the tests, with those of a `use` spelt out.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn add(&mut self, start: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [start, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(rename) => self.0.push(with(&rename.ident)),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add(start, tree)),
            UseTree::Glob(_) => panic!("{start:?}: a glob hides what is imported"),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let is_outside =
            matches!(&item.tree, UseTree::Path(it) if it.ident != "crate" && it.ident != "super");
        if !is_outside {
            self.add(&[], &item.tree);
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        visit::visit_path(self, path);
    }
}
