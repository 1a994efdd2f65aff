//! The functions of hashicorp/google, which google-beta has too.

use super::{Arguments, CallError, CallResult, Function, declare};

declare! {
    /// What follows `locations/` in an ID or a self link.
    location_from_id(id: string) -> string = |it| segment_after(it, "locations/");
    /// The last segment of an ID or a self link.
    name_from_id(id: string) -> string = last_segment;
    /// What follows `projects/` in an ID or a self link.
    project_from_id(id: string) -> string = |it| segment_after(it, "projects/");
    /// What follows `regions/` in an ID or a self link.
    region_from_id(id: string) -> string = |it| segment_after(it, "regions/");
    /// The region that a zone is in.
    region_from_zone(zone: string) -> string = region_of_zone;
    /// What follows `zones/` in an ID or a self link.
    zone_from_id(id: string) -> string = |it| segment_after(it, "zones/");
}

pub(super) fn provided() -> Vec<Function> {
    let of = |source| functions().into_iter().map(move |it| it.provided_by(source));
    of("hashicorp/google").chain(of("hashicorp/google-beta")).collect()
}

/// The first that is neither empty nor the last.
fn segment_after(arguments: &Arguments<'_>, label: &str) -> CallResult {
    let id = arguments.string(0);
    let after_labels = id.match_indices(label).map(|(start, _)| &id[start + label.len()..]);
    let mut segments = after_labels.filter_map(|rest| Some(rest.split_once('/')?.0));
    match segments.find(|it| !it.is_empty()) {
        Some(segment) => Ok(segment.into()),
        None => Err(CallError::at(0, format!("it has no part of the form {label}NAME/"))),
    }
}

fn last_segment(arguments: &Arguments<'_>) -> CallResult {
    match arguments.string(0).rsplit_once('/') {
        Some((_, name)) if !name.is_empty() => Ok(name.into()),
        _ => Err(CallError::at(0, "it does not end in /NAME")),
    }
}

fn region_of_zone(arguments: &Arguments<'_>) -> CallResult {
    match arguments.string(0).rsplit_once('-') {
        Some((region, _)) if region.contains('-') => Ok(region.into()),
        _ => Err(CallError::at(0, "a zone has three parts, as us-central1-b has")),
    }
}
