//! The edits of a region's loop tree, as `-Minfo` tells them.

use std::fmt;

use crate::obstacle::Precondition;

#[derive(Clone, Debug)]
pub enum Edit {
    /// The loop's running totals are found first, and its iterations then run in parallel.
    Scan { names: Vec<String>, precondition: Option<Precondition> },
}

impl fmt::Display for Edit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Edit::Scan { names, precondition } => {
                write!(out, "Loop is parallelized as a scan of {}, in two passes", names.join(", "))?;
                precondition.iter().try_for_each(|it| write!(out, ", if {it}, which is tested at launch"))
            }
        }
    }
}
