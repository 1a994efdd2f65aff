//! Finds the record of a resource instance, which `moved` blocks may have under another address.

use crate::address::{ObjectAddress, WrittenAddress};
use crate::state::{Record, StateFile, StateFormat};
use crate::{Frame, InstanceKey};

type Steps = Vec<(ObjectAddress, InstanceKey)>;

/// With addresses from the root module.
struct Move {
    from: Steps,
    to: Steps,
}

pub(super) fn find<'s>(frame: Frame, state: &'s StateFile) -> Option<(String, &'s Record)> {
    let mut address = frame.address().as_written()?;
    let moves = moves_around(frame, &address);
    let record_at = |address: &WrittenAddress| {
        let text = address.to_string();
        state.record(&text).map(|record| (text, record))
    };
    // What is recorded under an address that is moved away from is another object.
    if moves.iter().any(|it| it.rewrite(&address, &it.from, &it.to).is_some()) {
        return None;
    }
    // A plan has made the moves that it knew of, and may have created an object instead.
    if state.format == StateFormat::Plan {
        return record_at(&address);
    }
    for _ in 0..moves.len() {
        if let Some(found) = record_at(&address) {
            return Some(found);
        }
        address = moves.iter().find_map(|it| it.rewrite(&address, &it.to, &it.from))?;
    }
    record_at(&address)
}

/// Those of the frame's module come first, and those of the root last.
fn moves_around(frame: Frame, address: &WrittenAddress) -> Vec<Move> {
    let mut moves = Vec::new();
    for (instance, depth) in frame.instance.ancestors().zip((0..address.0.len()).rev()) {
        for block in &instance.module().moves {
            let end = |name| {
                let (written, _) = WrittenAddress::parse(&block.body.attribute(name)?.value)?;
                Some([&address.0[..depth], &written.0].concat())
            };
            moves.extend(end("from").zip(end("to")).map(|(from, to)| Move { from, to }));
        }
    }
    moves
}

impl Move {
    /// `address` with `new` for its start, if that is `old`.
    fn rewrite(
        &self,
        address: &WrittenAddress,
        old: &Steps,
        new: &Steps,
    ) -> Option<WrittenAddress> {
        let (start, rest) = address.0.split_at_checked(old.len())?;
        let (((object, key), around), ((old_object, old_key), old_around)) =
            (start.split_last()?, old.split_last()?);
        // With no key at either end, all the instances move and keep their keys.
        let has_key =
            |steps: &Steps| steps.last().is_some_and(|(_, key)| *key != InstanceKey::Only);
        let moves_all = !has_key(&self.from) && !has_key(&self.to);
        if around != old_around || object != old_object || !moves_all && key != old_key {
            return None;
        }
        let mut steps = new.clone();
        if moves_all {
            steps.last_mut()?.1 = key.clone();
        }
        steps.extend_from_slice(rest);
        Some(WrittenAddress(steps))
    }
}
