//! The items that OpenMP's mappers and iterators give a directive before it runs.

use std::cell::Cell;

use gangway_abi::{Action, Directive, Item, kind};

use super::Clauses;
use crate::error::Result;
use crate::records;

thread_local! {
    static WAITING: Cell<Option<Box<Clauses>>> = const { Cell::new(None) };
}

/// `mode` has the bits of [`kind`].
pub fn add(directive: &Directive, mode: u32) -> Result {
    let has = |bit| mode & bit != 0;
    let action = match (has(kind::UPDATE), has(kind::TO), has(kind::FROM)) {
        (true, false, false) => return Ok(()),
        (true, true, _) => Action::UpdateDevice,
        (true, false, true) => Action::UpdateSelf,
        (false, true, true) => Action::Copy,
        (false, true, false) => Action::CopyIn,
        (false, false, true) => Action::CopyOut,
        (false, false, false) => Action::Create,
    };
    let always = Item::ALWAYS_IN | Item::ALWAYS_OUT;
    let flags = [(kind::ALWAYS, always), (kind::PRESENT, Item::MUST_BE_PRESENT), (kind::FINALIZE, Item::FINALIZE)];
    let flags = flags.into_iter().filter(|row| has(row.0)).fold(0, |all, row| all | row.1);
    let items = Vec::from_iter(records::items(directive).iter().map(|item| match item.action {
        Action::Components | Action::Within | Action::Attach | Action::Detach => Item { ..*item },
        _ => Item { action, flags: item.flags | flags, ..*item },
    }));
    let mut clauses = WAITING.take().unwrap_or_default();
    clauses.add_items(&Directive { items: items.as_ptr(), ..*directive }).map(|()| WAITING.set(Some(clauses)))
}

/// Ends a directive, which may have had no use for them.
pub fn forget() {
    WAITING.take();
}

impl Clauses {
    /// All of a directive's.
    pub fn of(directive: &Directive) -> Result<Clauses> {
        let mut clauses = Clauses::default();
        clauses.add_all(directive).map(|()| clauses)
    }

    pub fn add_all(&mut self, directive: &Directive) -> Result {
        if let Some(more) = (directive.flags & Directive::OPENMP != 0).then(|| WAITING.take()).flatten() {
            *self = *more;
        }
        self.add_items(directive)
    }

    /// Gives them to the directive that `run` does.
    pub fn hand_on(self, run: impl FnOnce() -> Result) -> Result {
        WAITING.set(Some(Box::new(self)));
        run().inspect(|()| forget())
    }
}
