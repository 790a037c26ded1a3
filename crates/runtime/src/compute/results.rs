//! Reduction variables that a synchronous region's kernels update in host memory, which saves a copy each way.

use gangway_abi::{Action, Parameter, Pass};
use smallvec::SmallVec;

use crate::context::Context;
use crate::host::{self, Span};
use crate::records::Captures;
use crate::table::Table;

const SLOT_BYTES: usize = 32;

/// The variables in a mailbox, one to a slot.
#[derive(Default)]
pub struct Results {
    mailbox: Option<Span>,
    variables: SmallVec<[Span; 8]>,
}

impl Results {
    /// Takes those that would be copied in and out, unless another variable of the region may be the same memory.
    pub fn gather(context: &Context, table: &Table, parameters: &[Parameter], captures: Captures) -> Results {
        let span_of = |parameter| {
            let variable = captures.variable(parameter);
            Span::new(variable.address as usize, variable.size as usize)
        };
        let mapped = || parameters.iter().filter(|parameter| parameter.pass == Pass::Mapped);
        let pointers = || {
            let variables = parameters.iter().filter(|parameter| parameter.pass == Pass::Pointer).map(span_of);
            variables.filter(|variable| variable.start != 0).map(|variable| host::load_pointer(variable.start))
        };
        let mut results = Results::default();
        for span in mapped().filter(|it| it.flags & Parameter::RESULT != 0 && it.action == Action::Copy).map(span_of) {
            if span.start == 0
                || !(1..=SLOT_BYTES).contains(&span.size())
                || table.overlapping(span).next().is_some()
                || mapped().filter(|other| span_of(other).overlaps(span)).count() > 1
                || pointers().any(|pointer| (span.start..=span.start + span.size()).contains(&pointer))
                || context.can_reach(span.start)
            {
                continue;
            }
            results.mailbox = results.mailbox.or_else(|| context.device.borrow_mailbox());
            let offset = results.variables.len() * SLOT_BYTES;
            if let Some(mailbox) = results.mailbox.filter(|mailbox| offset < mailbox.size()) {
                host::copy(mailbox.start + offset, span.start, span.size());
                results.variables.push(span);
            }
        }
        results
    }

    pub fn is_empty(&self) -> bool {
        self.variables.is_empty()
    }

    pub fn address_of(&self, variable: Span) -> Option<usize> {
        Some(self.mailbox?.start + self.variables.iter().position(|&span| span == variable)? * SLOT_BYTES)
    }

    /// For when the kernels have finished, and the region's other data is back.
    pub fn deliver(&self, context: &Context) {
        let Some(mailbox) = self.mailbox else { return };
        for (index, variable) in self.variables.iter().enumerate() {
            host::copy(variable.start, mailbox.start + index * SLOT_BYTES, variable.size());
        }
        context.device.return_mailbox(mailbox);
    }
}
