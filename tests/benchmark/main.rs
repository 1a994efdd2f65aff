//! Measures the real binary beside `terraform plan`, and prints a Markdown table.
//!
//! `cargo bench --bench benchmark -- WORD...` runs the groups whose name has all those words.
//! `TFCOND_BINARY` names another binary to measure. The groups named `real` run only if
//! `TFCOND_REAL_MODULES` names a folder with clones of the repositories in `real.rs`. Those
//! named `test` run only if `TFCOND_SUITES` names a folder of modules with mocked tests.

#![expect(clippy::print_stdout, reason = "the table is the result")]

mod editing;
mod real;
mod shapes;
mod suites;
mod timing;
mod units;
mod workload;

#[path = "../support/client.rs"]
#[expect(dead_code, reason = "shared with the tests")]
mod client;
#[path = "../support/folder.rs"]
#[expect(dead_code, reason = "shared with the tests")]
mod folder;
#[path = "../support/program.rs"]
mod program;
#[path = "../support/shapes.rs"]
mod shape_writers;

use std::cell::LazyCell;
use std::time::Duration;
use std::{env, thread};

use crate::editing::{Edit, Editor, time_first_verdict};
use crate::folder::Folder;
use crate::real::{FABRIC, MODULES, Module};
use crate::suites::Suite;
use crate::timing::{check, plan};

fn main() {
    println!("| Group | Figure | Measured | Target | Met |\n|---|---|--:|--:|---|");
    workload_groups();
    for shape in &shape_writers::SHAPES {
        group(&format!("shape {}", shape.name), |rows| shapes::measure(rows, shape));
    }
    if env::var_os("TFCOND_REAL_MODULES").is_some() {
        real_groups();
    }
    test_groups();
}

fn test_groups() {
    let mut times = Vec::new();
    for source in suites::all() {
        group(&format!("test {}", source.file_name().unwrap().display()), |rows| {
            let suite = Suite::prepare(&source);
            let (ours, theirs) = (suite.time_tfcond(), suite.time_terraform());
            let figure = format!("`{}` beside `{}`", ours.totals, theirs.totals);
            let (ours, theirs) = (ours.milliseconds, theirs.milliseconds);
            rows.faster_than("terraform test", &figure, ours, theirs, 100.0);
            times.push((ours, theirs));
        });
    }
    if times.len() > 1 {
        let (ours, theirs) = (times.iter().map(|it| it.0).sum(), times.iter().map(|it| it.1).sum());
        let figure = format!("all {} suites", times.len());
        Rows { group: "test" }.faster_than("terraform test", &figure, ours, theirs, 100.0);
    }
}

fn workload_groups() {
    let small_plan = LazyCell::new(|| plan(&workload::write(100)));
    let large_plan = LazyCell::new(|| plan(&workload::write(1000)));
    let (small, large) = (workload::write(100), workload::write(1000));
    group("check N=100", |rows| {
        rows.faster("`--no-probe`", check(&small, &["--no-probe"]), *small_plan, 50.0);
    });
    group("check N=1000", |rows| {
        rows.faster("`--no-probe`", check(&large, &["--no-probe"]), *large_plan, 100.0);
        rows.faster("with the probe", check(&large, &[]), *large_plan, 20.0);
    });
    for edit in &workload::EDITS {
        group(&format!("edit N=100 {}", edit.file), |rows| keystrokes(rows, &small, edit));
    }
    for edit in &workload::EDITS {
        group(&format!("edit N=1000 {}", edit.file), |rows| {
            let median = Editor::open(&large, edit).time_edits(50).median();
            rows.faster("median", median, *large_plan, 200.0);
        });
        group(&format!("shape workload {}", edit.file), |rows| {
            shapes::of_workload(rows, &large, edit)
        });
    }
    group("requests N=1000", |rows| {
        let mut editor = Editor::open(&large, &workload::EDITS[2]);
        let median = editor.time_request("hover", ", var.sett", true).median();
        rows.at_most("hover, right after an edit", median, 1.0, "ms");
    });
    group("terragrunt N=1000", |rows| {
        let folder = units::write(1000);
        let (ours, theirs) = (units::check(&folder), units::validate(&folder));
        rows.faster_than("hcl validate --all --inputs", "`check`", ours, theirs, 20.0);
    });
    group("endurance N=10", endurance);
    group("scale N=10000", |rows| scale(rows, &large, &workload::write(10_000), &workload::TFVARS));
}

fn real_groups() {
    for module in &MODULES {
        let (folder, edit) = (LazyCell::new(|| module.copies(1)), &module.edit);
        let name = |work| format!("{work} real {}", module.repository);
        group(&name("edit"), |rows| keystrokes(rows, &folder, edit));
        group(&name("requests"), |rows| requests(rows, &folder, edit));
        group(&name("start"), |rows| first_verdict(rows, &folder, edit));
        group(&name("memory"), |rows| resources(rows, &folder, module));
    }
    group("check real cloud-foundation-fabric", |rows| {
        let folder = FABRIC.copies(1);
        rows.at_most("`--no-probe`", check(&folder, &["--no-probe"]), 500.0, "ms");
        rows.at_most("with the probe", check(&folder, &[]), 2000.0, "ms");
    });
    group("scale real cloud-foundation-fabric", |rows| {
        let tenfold = FABRIC.copies(10);
        scale(rows, &FABRIC.copies(1), &tenfold, &FABRIC.edit);
        first_verdict(rows, &tenfold, &FABRIC.edit);
    });
}

fn keystrokes(rows: &Rows, folder: &Folder, edit: &Edit) {
    let samples = Editor::open(folder, edit).time_edits(100);
    rows.at_most("median", samples.median(), 3.0, "ms");
    rows.at_most("95th percentile", samples.percentile(95), 5.0, "ms");
}

fn requests(rows: &Rows, folder: &Folder, edit: &Edit) {
    let mut editor = Editor::open(folder, edit);
    // A failure gives the code actions something to offer.
    editor.edit_and_wait();
    let cursor = "try(tonumber(var.";
    for method in ["hover", "completion", "inlayHint", "codeAction"] {
        rows.at_most(method, editor.time_request(method, cursor, false).median(), 0.5, "ms");
    }
    let median = editor.time_request("hover", cursor, true).median();
    rows.at_most("hover, right after an edit", median, 1.0, "ms");
}

fn first_verdict(rows: &Rows, folder: &Folder, edit: &Edit) {
    rows.at_most("start to first verdict", time_first_verdict(folder, edit).median(), 40.0, "ms");
}

fn resources(rows: &Rows, folder: &Folder, module: &Module) {
    let mut editor = Editor::open(folder, &module.edit);
    editor.time_edits(10);
    editor.client.wait_until_idle();
    let target = if module.repository == FABRIC.repository { 75.0 } else { 30.0 };
    rows.at_most("resident", editor.megabytes("VmRSS"), target, "MB");
    thread::sleep(Duration::from_millis(200));
    let before = editor.processor_time();
    thread::sleep(Duration::from_secs(1));
    let used = editor.processor_time().saturating_sub(before);
    rows.at_most("processor time in an idle second", used.as_secs_f64() * 1000.0, 0.0, "ms");
}

fn endurance(rows: &Rows) {
    let folder = workload::write(10);
    let mut editor = Editor::open(&folder, &workload::TFVARS);
    let [early, late] = [1_000, 100_000].map(|count| {
        (0..count).for_each(|_| editor.edit_and_wait());
        editor.megabytes("VmRSS")
    });
    rows.at_most(&format!("growth from {early:.1} MB in 100,000 edits"), late - early, 1.0, "MB");
}

fn scale(rows: &Rows, folder: &Folder, tenfold: &Folder, edit: &Edit) {
    let compare = |figure, unit, measure: &dyn Fn(&Folder) -> f64| {
        rows.tenfold(figure, measure(folder), measure(tenfold), unit);
    };
    compare("`check --no-probe`", "ms", &|it| check(it, &["--no-probe"]));
    compare("`check`", "ms", &|it| check(it, &[]));
    compare("the server's peak memory", "MB", &|it| Editor::open(it, edit).megabytes("VmHWM"));
}

fn group(name: &str, measure: impl FnOnce(&Rows)) {
    let mut words = env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    if words.all(|word| name.split(' ').any(|it| it == word)) {
        measure(&Rows { group: name });
    }
}

struct Rows<'a> {
    group: &'a str,
}

impl Rows<'_> {
    fn at_most(&self, figure: &str, measured: f64, target: f64, unit: &str) {
        let cells = format!("{figure} | {measured:.2} {unit} | {target} {unit}");
        self.print(&cells, measured <= target);
    }

    fn tenfold(&self, figure: &str, small: f64, large: f64, unit: &str) {
        let figure = format!("ten times the size: {figure}, {small:.0} to {large:.0} {unit}");
        self.at_most(&figure, large / small, 12.0, "x");
    }

    fn faster(&self, figure: &str, milliseconds: f64, plan: f64, target: f64) {
        self.faster_than("plan", figure, milliseconds, plan, target);
    }

    fn faster_than(&self, command: &str, figure: &str, ours: f64, theirs: f64, target: f64) {
        let ratio = theirs / ours;
        let figure = format!("{figure}, {ours:.1} ms against {theirs:.0} ms for `{command}`");
        self.print(&format!("{figure} | {ratio:.1}x faster | {target}x"), ratio >= target);
    }

    fn print(&self, cells: &str, is_met: bool) {
        println!("| {} | {cells} | {} |", self.group, if is_met { "yes" } else { "**no**" });
    }
}
