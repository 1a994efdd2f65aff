//! What an edit, the server's start and ten times the size cost on each shape, against a cold check.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::client::binary;
use crate::editing::{Edit, Editor};
use crate::folder::Folder;
use crate::shape_writers::Shape;
use crate::timing::{Samples, processor_time_of_children, timed};
use crate::{Rows, workload};

/// The workload is one more shape, whose data is a few large files.
pub(crate) fn of_workload(rows: &Rows, folder: &Folder, edit: &Edit) {
    let (cold, session) = (ColdCheck::of(folder), Session::of(folder, edit));
    compare(rows, &cold, &session, true);
}

pub(crate) fn measure(rows: &Rows, shape: &Shape) {
    let texts = workload::ports;
    let edit = Edit { file: shape.file, after: "", original: "2000", texts };
    let (folder, tenth) = ((shape.write)(shape.size), (shape.write)(shape.size / 10));
    let (cold, session) = (ColdCheck::of(&folder), Session::of(&folder, &edit));
    compare(rows, &cold, &session, shape.is_one_file);

    let (small_cold, small_session) = (ColdCheck::of(&tenth), Session::of(&tenth, &edit));
    rows.tenfold("`check`", small_cold.elapsed, cold.elapsed, "ms");
    rows.tenfold("the server's start", small_session.start, session.start, "ms");
    rows.tenfold("the server's peak memory", small_session.megabytes, session.megabytes, "MB");
}

fn compare(rows: &Rows, cold: &ColdCheck, session: &Session, is_one_file: bool) {
    let target = if is_one_file { 4.0 } else { 20.0 };
    let figure = format!("an edit (verdict in {:.1} ms), in processor time", session.latency);
    rows.faster_than("check", &figure, session.edit, cold.processor, target);
    let figure = format!("the server's start, {:.0} ms of processor time", session.start);
    rows.at_most(&figure, session.start / cold.processor, 2.0, "cold checks");
}

/// In milliseconds.
struct ColdCheck {
    elapsed: f64,
    processor: f64,
}

impl ColdCheck {
    fn of(folder: &Folder) -> ColdCheck {
        const RUNS: usize = 11;
        let mut command = Command::new(binary());
        command.arg("check").current_dir(&folder.root).stdout(Stdio::null());
        let before = processor_time_of_children();
        let mut run = || assert_eq!(command.status().unwrap().code(), Some(1));
        let elapsed = Samples::take(RUNS, || timed(&mut run)).median();
        let processor = milliseconds(processor_time_of_children() - before) / RUNS as f64;
        ColdCheck { elapsed, processor }
    }
}

/// Times are in milliseconds, and last until the server is idle.
struct Session {
    start: f64,
    edit: f64,
    /// On the clock, to the verdict.
    latency: f64,
    megabytes: f64,
}

impl Session {
    fn of(folder: &Folder, edit: &Edit) -> Session {
        const EDITS: usize = 20;
        let mut editor = Editor::open(folder, edit);
        let start = editor.processor_time();
        let latency = editor.time_edits(EDITS).median();
        editor.client.wait_until_idle();
        Session {
            start: milliseconds(start),
            edit: milliseconds(editor.processor_time() - start) / EDITS as f64,
            latency,
            megabytes: editor.megabytes("VmHWM"),
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
