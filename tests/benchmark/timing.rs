//! Times, and the commands that are timed.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::client::binary;
use crate::folder::Folder;
use crate::program;

/// In ascending order.
pub(crate) struct Samples(Vec<Duration>);

impl Samples {
    pub(crate) fn take(count: usize, mut measure: impl FnMut() -> Duration) -> Samples {
        let mut times: Vec<_> = (0..count).map(|_| measure()).collect();
        times.sort();
        Samples(times)
    }

    /// In milliseconds.
    pub(crate) fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// In milliseconds.
    pub(crate) fn percentile(&self, percent: usize) -> f64 {
        self.0[self.0.len() * percent / 100].as_secs_f64() * 1000.0
    }
}

pub(crate) fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// The median milliseconds of `tfcond check`.
pub(crate) fn check(folder: &Folder, options: &[&str]) -> f64 {
    let mut command = Command::new(binary());
    command.arg("check").args(options).current_dir(&folder.root).stdout(Stdio::null());
    let run = |command: &mut Command| {
        let status = command.stderr(Stdio::null()).status().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)), "tfcond check ended with {status}");
    };
    Samples::take(21, || timed(|| run(&mut command))).median()
}

/// The median milliseconds of `terraform plan` on a workload.
pub(crate) fn plan(folder: &Folder) -> f64 {
    let terraform = |subcommand| {
        program::run("terraform", &folder.root, &[subcommand, "-input=false", "-no-color"])
    };
    assert!(terraform("init").status.success());
    let run = || {
        let errors = String::from_utf8(terraform("plan").stderr).unwrap();
        assert_eq!(errors.matches("Not allowed.").count(), 1, "{errors}");
    };
    Samples::take(3, || timed(run)).median()
}

/// Of all the programs that have been waited for, in hundredths of a second. Linux only.
pub(crate) fn processor_time_of_children() -> Duration {
    let status = fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = status.rsplit(") ").next().unwrap().split(' ');
    let ticks: u64 = after_name.skip(13).take(2).map(|it| it.parse::<u64>().unwrap()).sum();
    Duration::from_millis(10 * ticks)
}
