//! Bad values that have been read, but not yet used: see [`gangway_abi::check`].

use std::sync::Mutex;

use gangway_abi::check::Access;

use super::finding::Suspect;
use super::touch::Touch;
use crate::error::Result;
use crate::lock;
use crate::settings::check::CheckSettings;

/// A taint that outlives so many others stands for a later bad value.
const KEPT: usize = 1024;

/// How many there have been, and the latest, in a ring.
static SUSPECTS: Mutex<(usize, Vec<Suspect>)> = Mutex::new((0, Vec::new()));

pub fn issue(suspect: Suspect) -> u64 {
    let (count, ring) = &mut *lock(&SUSPECTS);
    let slot = *count % KEPT;
    *count += 1;
    match ring.get_mut(slot) {
        Some(old) => *old = suspect,
        None => ring.push(suspect),
    }
    slot as u64 + 1
}

pub fn suspect(taint: u64) -> Suspect {
    lock(&SUSPECTS).1[taint as usize - 1]
}

/// The taint for what `touch` has read, or the finding if it is used at once.
#[inline]
pub fn judge(suspect: Option<Suspect>, touch: Touch, settings: &CheckSettings) -> Result<u64> {
    match suspect.filter(|it| !it.is_allowed(settings)) {
        None => Ok(0),
        Some(suspect) if touch.author.has(Access::USED) => Err(suspect.error()),
        Some(suspect) => Ok(issue(suspect)),
    }
}
