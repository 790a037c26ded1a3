//! Async arguments (section 2.16).

use std::cell::Cell;

use gangway_abi::{ASYNC_DEFAULT, ASYNC_NOVAL, ASYNC_SYNC};

use crate::error::{Code, Error, Result};

/// The default queue at the start. It has a number, so that a program can restore it, but not one that programs choose.
const FIRST_DEFAULT: i64 = 1 << 30;

/// An ordered list of work on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Queue {
    /// Work that the host waits for before it leaves the directive.
    Sync,
    Async(i64),
}

thread_local! {
    /// acc-default-async-var.
    static DEFAULT: Cell<i64> = const { Cell::new(FIRST_DEFAULT) };
}

pub fn default() -> i64 {
    DEFAULT.get()
}

pub fn set_default(argument: i64) -> Result {
    DEFAULT.set(if argument == ASYNC_DEFAULT { FIRST_DEFAULT } else { Queue::named(argument)?.number() });
    Ok(())
}

impl Queue {
    /// The queue of a bare `async`, until the program names another.
    pub const DEFAULT: Queue = Queue::Async(FIRST_DEFAULT);

    /// The queue of OpenMP's directives with `nowait`.
    pub const OPENMP: Queue = Queue::Async(FIRST_DEFAULT + 1);

    pub(crate) fn named(argument: i64) -> Result<Queue> {
        match if matches!(argument, ASYNC_NOVAL | ASYNC_DEFAULT) { default() } else { argument } {
            ASYNC_SYNC => Ok(Queue::Sync),
            number @ 0.. => Ok(Queue::Async(number)),
            number => Error::new(format!("{number} is not a queue"))
                .code(Code::InvalidAsync)
                .fix("use a number from 0, acc_async_noval or acc_async_sync")
                .excuse()
                .map(|()| Queue::Async(number)),
        }
    }

    pub fn is_first_default(self) -> bool {
        self == Queue::Async(FIRST_DEFAULT)
    }

    pub const fn number(self) -> i64 {
        match self {
            Queue::Sync => ASYNC_SYNC,
            Queue::Async(number) => number,
        }
    }
}
