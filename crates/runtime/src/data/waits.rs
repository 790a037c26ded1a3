//! A directive's `wait` clauses, which may name the queues of another device.

use gangway_abi::{Directive, Role, UNNAMED};

use super::lifetime;
use crate::error::Result;
use crate::queue::Queue;
use crate::task::Task;
use crate::{records, select};

impl Task<'_> {
    /// Carries out the directive's `wait` clauses (section 2.16.2).
    pub fn wait_as_told(&self, directive: &Directive) -> Result {
        for order in records::orders_on(directive, self.context.target).filter(|order| order.role == Role::Wait) {
            let owner = match order.device {
                UNNAMED => self.context,
                number => lifetime::context(self.context.target, select::checked_number(self.context.target, number)?)?,
            };
            self.wait_for(owner, (order.queue != UNNAMED).then(|| Queue::named(order.queue)).transpose()?)?;
        }
        Ok(())
    }
}
