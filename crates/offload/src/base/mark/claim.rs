//! What the user has said of a loop's iterations, by a clause or by default.

use gangway_directive::{ClauseKind, Directive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    InOrder,
    Independent,
    Auto,
    /// A `loop` with no level, in a routine.
    Orphan,
    Undirected,
}

impl Claim {
    pub(super) const ALL: [Claim; 5] =
        [Claim::InOrder, Claim::Independent, Claim::Auto, Claim::Orphan, Claim::Undirected];

    /// `usual` is the claim of a `loop` with no clauses in the same place.
    pub fn of(directive: &Directive, usual: Claim) -> Claim {
        let has = |kind| directive.has(kind);
        match usual {
            _ if has(ClauseKind::Seq) => Claim::InOrder,
            _ if has(ClauseKind::Auto) => Claim::Auto,
            Claim::Auto if has(ClauseKind::Independent) => Claim::Independent,
            Claim::Orphan if [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector].into_iter().any(has) => {
                Claim::Independent
            }
            _ => usual,
        }
    }

    /// Whether dependence analysis decides.
    pub fn is_automatic(self) -> bool {
        !matches!(self, Claim::InOrder | Claim::Independent)
    }
}
