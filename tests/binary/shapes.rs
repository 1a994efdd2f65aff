//! On every shape that the benchmark times, a server that has seen edits shows what a new one does.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use crate::client::Client;
use crate::folder::TFCOND;
use crate::shape_writers::{SHAPES, Shape};

/// Enough for collections to be indexed, and for results to be shared.
const SIZE: usize = 40;

#[test]
fn each_shape_has_its_one_mistake() {
    for shape in &SHAPES {
        let folder = (shape.write)(size_of(shape));
        let output = Command::new(TFCOND).arg("check").current_dir(&folder.root).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert_eq!(report.matches("error[").count(), 1, "{}: {report}", shape.name);
    }
}

#[test]
fn bursts_of_edits_end_as_a_cold_start_does() {
    for (seed, shape) in (0..).zip(&SHAPES) {
        let (folder, mut rng) = ((shape.write)(size_of(shape)), Rng::with_seed(seed));
        let mut text = folder.read(shape.file);
        let mut client = Client::start(&folder);
        client.open(shape.file);
        for burst in 0..4 {
            for _ in 0..rng.usize(1..4) {
                text = edited(&text, &mut rng);
                client.change(shape.file, serde_json::json!([{ "text": text }]));
            }
            let mut cold = Client::start(&folder);
            cold.open_with(shape.file, &text);
            assert_eq!(shown(&mut client), shown(&mut cold), "{}, burst {burst}", shape.name);
        }
    }
}

fn size_of(shape: &Shape) -> usize {
    if matches!(shape.name, "environments" | "tenants") { 4 } else { SIZE }
}

/// Mostly a number becomes another, and now and then all the text moves.
fn edited(text: &str, rng: &mut Rng) -> String {
    let is_port =
        |&(start, _): &(usize, &str)| text[start + 1..].starts_with(|it: char| it.is_ascii_digit());
    let starts: Vec<_> =
        text.match_indices(' ').filter(is_port).map(|(start, _)| start + 1).collect();
    match rng.choice(starts) {
        Some(start) if rng.u8(..5) > 0 => {
            let rest = text[start..].trim_start_matches(|it: char| it.is_ascii_digit());
            format!("{}{}{rest}", &text[..start], rng.usize(900..2100))
        }
        _ => format!("\n{text}"),
    }
}

/// The diagnostics of each file that has any, once the server is idle.
fn shown(client: &mut Client) -> BTreeMap<String, Vec<Value>> {
    client.wait_until_idle();
    let mut files = BTreeMap::new();
    for message in client.received.iter().filter(|it| it["params"]["diagnostics"].is_array()) {
        let diagnostics = message["params"]["diagnostics"].as_array().unwrap().clone();
        files.insert(message["params"]["uri"].as_str().unwrap().to_owned(), diagnostics);
    }
    files.retain(|_, diagnostics| !diagnostics.is_empty());
    files
}
