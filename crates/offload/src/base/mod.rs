//! What all the layers share: regions, the marks on their loops, and simple questions about code.

pub mod access;
pub mod choices;
pub mod counted;
pub mod cuda;
pub mod digits;
pub mod forks;
pub mod kernels;
pub mod mark;
pub mod parameter;
pub mod primitive;
pub mod record;
pub mod reduction;
pub mod region;
pub mod remark;
pub mod replay;
pub mod source;
pub mod usage;
pub mod uses;
