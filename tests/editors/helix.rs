//! Helix, on a tmux server of its own.

use std::process::Command;
use std::thread;
use std::time::Duration;

use crate::folder::Folder;
use crate::{INPUTS, ROOT, output_of, program, tested, unfetched, units, workspace};

pub(crate) const LANGUAGES: &str = include_str!("../../editors/helix/languages.toml");

#[test]
fn helix() {
    let workspace = workspace();
    workspace.write("prod.tfvars", "replicas = 1\n");
    let terminal = Terminal::start(&workspace, "main.tf");

    terminal.wait_until_shown("var.replicas <= 5");
    terminal.wait_until_shown("●");
    terminal.press(&["3G", "gl", "Space", "k"]);
    terminal.wait_until_shown("ZEBRA");
    terminal.press(&["Escape"]);
    terminal.wait_until_gone("ZEBRA");

    for (file, message) in [
        ("terraform.tfvars", "93 replicas are too many."),
        ("sizes.yaml", "A count of 94 is too high."),
    ] {
        terminal.press(&[&format!(":open {file}"), "Enter", "f", "9", ";"]);
        terminal.wait_until_shown(message);
        terminal.press(&["d"]);
        terminal.wait_until_gone(message);
    }
    // Deleting text can hide its mark by itself, but not the marks in other files.
    terminal.wait_until_gone("●");

    terminal.press(&[":open prod.tfvars", "Enter"]);
    terminal.wait_until_shown("replicas = 1");
    terminal.press(&["A", "0"]);
    terminal.wait_until_shown("●");
    terminal.press(&["Escape"]);
    terminal.wait_until_shown("NOR");
    terminal.press(&[":lsp-workspace-command tfcond.focusScenario \"default\"", "Enter"]);
    terminal.wait_until_gone("●");
    assert_eq!(workspace.read("terraform.tfvars"), INPUTS);
}

#[test]
fn helix_with_terragrunt() {
    let workspace = units();
    let terminal = Terminal::start(&workspace, "app/terragrunt.hcl");
    terminal.wait_until_shown("●");
    terminal.press(&["9G", "f", "*"]);
    terminal.wait_until_shown("93 replicas are too many.");

    terminal.press(&[":open root.hcl", "Enter"]);
    terminal.wait_until_shown("factor = 31");
    terminal.press(&["2G", "f", "3", ";", "d"]);
    terminal.wait_until_shown("factor = 1");
    terminal.wait_until_gone("●");
    terminal.press(&["r", "7", ":open app/terragrunt.hcl", "Enter"]);
    terminal.wait_until_shown("replicas = include");
    terminal.press(&["9G", "f", "*"]);
    terminal.wait_until_shown("21 replicas are too many.");
    assert_eq!(workspace.read("root.hcl"), ROOT);
}

#[test]
fn helix_with_tests() {
    let workspace = tested();
    let terminal = Terminal::start(&workspace, "a.tftest.hcl");
    terminal.wait_until_shown("●");
    terminal.press(&[":set lsp.display-inlay-hints true", "Enter"]);
    terminal.wait_until_shown("run \"double\" { ✗ fail: Not six.");
    terminal.press(&["5G", "Space", "k"]);
    terminal.wait_until_shown("From output.double == 6 at a.tftest.hcl:7");
    terminal.press(&["Escape"]);
    terminal.wait_until_gone("From output.double");

    terminal.press(&[":hsplit outputs.tf", "Enter"]);
    terminal.wait_until_shown("var.replicas * 2");
    terminal.press(&["2G", "gl", "r", "3"]);
    terminal.wait_until_gone("●");
    // Helix asks for a file's hints again only once that file is edited or scrolled.
    terminal.press(&["C-w", "w", "gg", "]", "Space"]);
    terminal.wait_until_shown("run \"double\" { ✓ pass");
}

#[test]
fn helix_takes_the_next_step() {
    let (workspace, _library) = unfetched();
    let terminal = Terminal::start(&workspace, "main.tf");
    terminal.wait_until_shown("●");
    terminal.press(&["2G", "Space", "a"]);
    terminal.wait_until_shown("Run tfcond fetch to download");
    terminal.press(&["Enter"]);
    terminal.wait_until_shown("1 module: 1 fetched");

    terminal.press(&[":open prod.tfvars", "Enter", "f", "9", ";"]);
    terminal.wait_until_shown("96 replicas are too many.");
    terminal.press(&["g", "r"]);
    terminal.wait_until_shown("var.replicas <= 5");
    terminal.press(&["g", "i"]);
    terminal.wait_until_shown("size = 96");

    let focus = ":lsp-workspace-command tfcond.focusScenario \"default\" \"%{buffer_name}\"";
    terminal.press(&[focus, "Enter"]);
    terminal.wait_until_gone("●");
    terminal.press(&[":set lsp.display-inlay-hints true", "Enter"]);
    terminal.wait_until_shown("focus on default: 1 scenario is not judged");
}

pub(crate) struct Terminal {
    home: Folder,
}

impl Terminal {
    fn start(workspace: &Folder, file: &str) -> Terminal {
        Terminal::start_with(workspace, file, LANGUAGES)
    }

    pub(crate) fn start_with(workspace: &Folder, file: &str, languages: &str) -> Terminal {
        let status_line = "[editor.statusline]\nright = [\"workspace-diagnostics\"]\n";
        let home = Folder::with(&[
            ("config/helix/languages.toml", languages),
            ("config/helix/config.toml", status_line),
        ]);
        output_of(program("hx", &home).arg("--version"));
        let terminal = Terminal { home };
        let session = ["new-session", "-d", "-x", "110", "-y", "30", "hx", file];
        output_of(terminal.tmux().args(session).current_dir(&workspace.root));
        terminal
    }

    fn tmux(&self) -> Command {
        let mut tmux = program("tmux", &self.home);
        tmux.args(["-u", "-f", "/dev/null", "-S"]).arg(self.home.path("tmux"));
        tmux
    }

    pub(crate) fn press(&self, keys: &[&str]) {
        // A lone `;` would end tmux's own command.
        let keys = keys.iter().map(|key| key.replace(';', r"\;"));
        output_of(self.tmux().arg("send-keys").args(keys));
    }

    #[track_caller]
    pub(crate) fn wait_until_shown(&self, text: &str) {
        self.wait(text, true);
    }

    #[track_caller]
    pub(crate) fn wait_until_gone(&self, text: &str) {
        self.wait(text, false);
    }

    #[track_caller]
    fn wait(&self, text: &str, is_shown: bool) {
        let screen = || output_of(self.tmux().args(["capture-pane", "-p"]));
        for _ in 0..600 {
            if screen().contains(text) == is_shown {
                return;
            }
            thread::sleep(Duration::from_millis(50));
        }
        panic!(
            "{text:?} should {}be on the screen:\n{}",
            if is_shown { "" } else { "not " },
            screen()
        );
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.tmux().arg("kill-server").output();
    }
}
