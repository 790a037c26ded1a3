//! The plain data that passes between the layers of the middle end. Nothing here touches IR.

pub mod choices;
pub mod edit;
pub mod kernel;
pub mod machine;
pub mod obstacle;
pub mod problem;
