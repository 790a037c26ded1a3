//! `-gpu=autocompare`: runs a region on the host too, and stops the program where the two results differ.
//!
//! The host starts from the device's data, whatever the program's own copies hold. [`search`] fetches all that the
//! region can reach, [`replay`] runs the region's reference on it, and [`verdict`] reads the two results by their
//! types. The device's results are the ones that the program goes on with.

mod layout;
mod replay;
mod search;
mod survey;
mod value;
mod verdict;
mod view;

use std::collections::BTreeSet;
use std::sync::Mutex;

use gangway_abi::Comparison;

use self::replay::Replay;
use super::arguments::{Arguments, SectionOffsets};
use crate::data::Session;
use crate::device::Users;
use crate::error::{Result, warn};
use crate::lock;
use crate::records::{self, Captures, Place, Text};
use crate::task::Task;

/// The region's data is present, and `launch` queues its kernels.
#[cold]
pub fn run(
    task: &Task,
    comparison: &Comparison,
    captures: Captures,
    section_offsets: SectionOffsets,
    launch: impl FnOnce() -> Result,
) -> Result {
    let &Task { context, queue, place, .. } = task;
    // Holding the table keeps other threads from changing the device's data meanwhile.
    let session = Session::new(*task);
    let launch = || context.lend(&session.table, launch);
    let Some(reference) = records::reference(comparison) else {
        excuse(place, "the region", &Text::of_record(comparison.obstacle).to_string());
        return launch();
    };
    let mut arguments = Arguments::new(context, queue);
    arguments.section_offsets = section_offsets;
    arguments.add_all(records::parameters(reference), captures, Some(&session))?;

    let finish = || context.device.finish_all();
    finish()?;
    let survey = search::survey(context, &session.table, comparison, captures, &arguments)?;
    launch()?;
    finish()?;
    let results = survey.fetch_again(context)?;
    drop(session);

    let replay = Replay::new(reference, &arguments.words, &survey.blocks);
    verdict::pass(&survey, &results, &replay, &|what, why| excuse(place, what, why))?;
    arguments.temporaries.iter().try_for_each(|&block| context.device.free(block, Users::Only(queue)))
}

/// Says once what was left unchecked, so that silence means agreement.
fn excuse(region: Place, what: &str, why: &str) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let line = format!("gangway: autocompare passes over {what} {region}, because {why}");
    if lock(&SAID).insert(line.clone()) {
        warn(&line);
    }
}
