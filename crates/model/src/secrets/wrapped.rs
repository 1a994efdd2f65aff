//! Follows secrets into the files of a wrapper, whose language is not ours to know.

use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_syntax::{TextRange, TextSize};
use tfcond_value::PathStep::Key;

use super::doubt::{sounds_secret, words};
use super::flow::Flow;
use super::parts::prefixed;
use super::{Mask, Secrets};
use crate::{Input, InputSource, Module, SourceFile};

impl Flow<'_> {
    pub(super) fn follow_into_wrapper(&mut self) {
        let reader = self.root.resolver.reader;
        let Secrets { inputs, literals, claims, wrapper_names, .. } = &mut self.secrets;
        for file in self.root.wrapper_files {
            claims.entry(file.path.to_path_buf()).or_default();
        }
        for (name, parts) in &*inputs {
            let Some(Input { source: InputSource::Computed(input), .. }) =
                self.root.default.input(name)
            else {
                continue;
            };
            let (entry, origin) = (input.entry(reader).value, input.origin(reader, &[]).value);
            let claim = claims.entry(entry.file.path.to_path_buf()).or_default();
            claim.0.extend(parts.0.iter().map(|path| prefixed(Key(name.clone()), path)));
            for place in [entry, origin] {
                // Whatever it reads, as in `local.name`, may be set under that name.
                let steps = place.text().split('.').skip(1);
                wrapper_names.extend(steps.filter_map(|it| words(it).next()).map(Into::into));
                literals.insert(place);
            }
        }
    }
}

impl Secrets {
    /// Masks the rest of each line in `range` that sets a secret's name, or that does not parse.
    pub(super) fn mask_wrapper_lines(
        &self,
        root: &Module,
        file: &Arc<SourceFile>,
        range: TextRange,
    ) -> Vec<Mask> {
        let is_slip =
            |name: &str| closest_name(name, self.inputs.keys().map(SmolStr::as_str)).is_some();
        let is_secret = |name: &str| {
            self.inputs.contains_key(name)
                || self.wrapper_names.contains(name)
                || !root.variables.contains_key(name) && (sounds_secret(name) || is_slip(name))
        };
        let mut start = TextSize::of(file.locate(range).line_and_before().1);
        let lines = TextRange::new(start, file.line_end(range.end()).max(start));
        // Without its module, there is no telling which inputs are secret.
        let is_wary = self.is_wary || root.files.is_empty();
        let mut masks = Vec::new();
        for line in file.text[lines].split_inclusive('\n') {
            let rest_from = |offset: usize| {
                let skipped = line.len() - line[offset..].trim_start_matches([' ', '\t']).len();
                let end = line.trim_end().len().max(skipped);
                TextRange::new(TextSize::of(&line[..skipped]), TextSize::of(&line[..end])) + start
            };
            let sets_secret = |&sign: &usize| {
                let before = line[..sign].trim_end().trim_end_matches('"');
                words(before).last().is_some_and(|it| is_secret(it.trim_start_matches("TF_VAR_")))
            };
            let is_broken = file.item_at(start).is_some_and(|item| !item.errors.is_empty());
            let mut signs = line.match_indices(['=', ':']).map(|(offset, _)| offset);
            if let Some(sign) = signs.find(sets_secret) {
                masks.push(Mask::secret(rest_from(sign + 1)));
            } else if is_broken && is_wary && line.contains(char::is_alphanumeric) {
                masks.push(Mask::doubtful(rest_from(line.find(" = ").map_or(0, |it| it + 2))));
            }
            masks.extend(logins_in_urls(line).map(|login| Mask::secret(login + start)));
            start += TextSize::of(line);
        }
        masks
    }
}

/// Each `user:password` of a URL in `line`. The URL may be a template, which no parser takes.
fn logins_in_urls(line: &str) -> impl Iterator<Item = TextRange> {
    line.match_indices("://").filter_map(|(offset, scheme_end)| {
        let (before, rest) = line.split_at(offset + scheme_end.len());
        let (login, _) = rest.split(['/', ' ']).next()?.rsplit_once('@')?;
        (login != "git").then(|| TextRange::at(TextSize::of(before), TextSize::of(login)))
    })
}
