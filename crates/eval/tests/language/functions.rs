mod data_files;
mod dialects;
mod limits;
mod messages;
mod provider_assert;
mod providers;
mod reference;
mod releases;

use expect_test::Expect;
use tfcond_eval::evaluate;

use crate::{World, check_with, parse};

fn check(table: Expect) {
    check_in(&World::default(), table);
}

fn check_in(world: &World, table: Expect) {
    check_with(table, |text| match evaluate(&parse(text), world) {
        Err(error) => error.detail.clone(),
        Ok(value) => match value.first_unknown() {
            Some(unknown) => format!("unknown, because {}", unknown.reason),
            None => value.display().to_string(),
        },
    });
}
