//! Whether a program could tell how many teams run a loop with OpenMP's `num_teams`.
//!
//! Ports from CUDA ask for one team for each few hundred iterations, and others for a number that suited some GPU. Either
//! would rule out tiles, and make a reduction slow.

use gangway_directive::{ClauseKind, Model};
use gangway_facts::kernel::{Dealing, KernelFacts, Size};
use gangway_ir::Value;

use crate::base::mark::Marked;

/// A program may limit its teams to stay within the device's heap. These are the starts of symbols.
const ALLOCATORS: [&str; 4] = ["malloc", "calloc", "aligned_alloc", "_Zn"];

/// It can't if the kernel is one loop whose iterations the threads of each team share in any case, and nothing passes from one
/// iteration to another. `code` is the kernel's and its callees'.
pub fn are_unseen(facts: &KernelFacts, constructs: &[Marked], mut code: impl Iterator<Item = Value>) -> bool {
    let Some((own, Marked { directive, .. })) = facts.loops.first().zip(constructs.first()) else { return false };
    let has_threads = directive.model == Model::OpenMp
        && directive.has(ClauseKind::Threads)
        && !directive.has(ClauseKind::IfParallel)
        && matches!(facts.sizes[2], None | Some(Size::Constant(2..)));
    let mut lasting =
        facts.locals.iter().filter(|local| local.scope.is_empty() && local.copy_of.is_none() && !local.is_temporary);
    let allocates = |each: Value| ALLOCATORS.iter().any(|name| each.calls_family(name));
    matches!(facts.sizes[0], Some(Size::Variable(_) | Size::Constant(2..)))
        && has_threads
        && own.alone
        && own.counted
        && own.obstacle.is_none()
        && own.dealing == Dealing::FREE
        && !(facts.counts_teams || facts.observes_indices || facts.has_locks)
        && !lasting.any(|local| local.uses.iter().any(|each| each.writes && each.loops.contains(&0)))
        && !code.any(allocates)
}
