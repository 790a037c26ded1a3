//! The device data environment (sections 2.6 and 2.7).

mod actions;
mod attachment;
mod borrowed;
mod captured;
pub mod components;
pub mod declared;
pub mod directives;
mod first_value;
pub mod followed;
#[cfg(test)]
mod fortran_tests;
mod kept;
pub mod lifetime;
#[cfg(test)]
mod model_tests;
pub mod more;
mod problems;
mod rooms;
pub mod section;
mod stand_ins;
#[cfg(test)]
mod tests;
mod transfer;
mod waits;

pub use actions::{Count, Session};
pub use problems::absent;
pub use rooms::{Berth, Pieces};
pub use section::{Asker, Clauses, Pointer};
