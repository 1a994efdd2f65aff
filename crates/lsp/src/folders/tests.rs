#![cfg(unix)]

use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use tfcond_analysis::{DirEntry, MemorySystem, Walk};

use super::*;

/// Overlooks case, and has `/tmp` as a link to `/private/tmp`.
struct Mac(MemorySystem);

impl System for Mac {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.0.read(&self.canonicalize(path)?)
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        self.0.list(&self.canonicalize(dir)?)
    }

    fn walk(&self, dir: &Path) -> Walk {
        self.0.walk(dir)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let linked = paths::moved(path, Path::new("/tmp"), Path::new("/private/tmp"));
        let lower = |path: &Path| path.to_string_lossy().to_lowercase();
        let wanted = lower(linked.as_deref().unwrap_or(path));
        let mut existing = self.0.files.keys().flat_map(|file| file.ancestors());
        Ok(existing.find(|it| lower(it) == wanted).ok_or(io::ErrorKind::NotFound)?.to_owned())
    }

    fn env(&self, _: &str) -> Option<String> {
        None
    }

    fn now(&self) -> SystemTime {
        self.0.now()
    }
}

fn open(folder: &str) -> (Mac, Folders) {
    let mut files = MemorySystem::default();
    files.write("/private/tmp/Café/live/Envs/prod.tfvars", "");
    files.write("/private/tmp/Café/modules/main.tf", "");
    let (mac, mut folders) = (Mac(files), Folders::default());
    folders.add(&mac, vec![Url::parse(folder).unwrap()]);
    (mac, folders)
}

#[test]
fn analysis_gets_the_spelling_of_the_disk() {
    let (mac, folders) = open("file:///tmp/caf%c3%a9/live");
    for (given, expected) in [
        ("/tmp/café/live/Envs/prod.tfvars", "live/Envs/prod.tfvars"),
        ("/private/tmp/CAFÉ/Live/envs/PROD.tfvars", "live/Envs/prod.tfvars"),
        ("/tmp/café/live/envs/Unsaved.tfvars", "live/Envs/Unsaved.tfvars"),
        ("/tmp/café/Modules/Main.tf", "modules/main.tf"),
    ] {
        let path = folders.for_analysis(&mac, Path::new(given));
        assert_eq!(path, Path::new("/private/tmp/Café").join(expected));
    }
}

#[test]
fn the_editor_gets_its_own_spelling_inside_and_beside_its_folder() {
    let (_, folders) = open("file:///tmp/caf%c3%a9/live/");
    for (path, expected) in [
        ("/private/tmp/Café/live/Envs/prod.tfvars", "file:///tmp/caf%c3%a9/live/Envs/prod.tfvars"),
        ("/private/tmp/Café/modules/main.tf", "file:///tmp/caf%c3%a9/modules/main.tf"),
        ("/Users/A B/main.tf", "file:///Users/A%20B/main.tf"),
    ] {
        assert_eq!(folders.for_editor(Path::new(path)).unwrap().as_str(), expected);
    }
}

#[test]
fn a_folder_is_removed_however_it_is_escaped() {
    let (_, mut folders) = open("file:///tmp/caf%c3%a9/live");
    folders.remove(&[Url::parse("file:///tmp/caf%C3%A9/live/").unwrap()]);
    assert_eq!(folders.real().count(), 0);
}
