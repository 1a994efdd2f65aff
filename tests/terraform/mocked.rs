//! Test suites with mocks of real providers, compared with `terraform test`.

mod cases;
mod generated;
mod mutation;
mod project;
mod refusals;
mod suites;

use std::env;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |it| it.parse().expect(name))
}
