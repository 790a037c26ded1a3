//! The device data environment (sections 2.6 and 2.7).

mod actions;
mod attachment;
mod borrowed;
mod captured;
pub mod components;
pub mod declared;
pub mod directives;
pub mod followed;
#[cfg(test)]
mod fortran_tests;
#[cfg(test)]
mod model_tests;
mod problems;
mod rooms;
mod section;
mod stand_ins;
mod table;
#[cfg(test)]
mod tests;
mod transfer;

pub use actions::{Count, Session};
pub use problems::{absent, without_bounds};
pub use rooms::{Berth, Pieces};
pub use section::{Asker, Clauses, Piece, Pointer};
pub use table::{Mapping, Table};
