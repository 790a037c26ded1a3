//! Decides how each variable reaches a region's kernels, and gives them their parameters.

mod passing;
pub mod ranges;
pub mod reach;
pub mod signature;
