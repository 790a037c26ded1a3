//! A region once it has been cut into kernels.

use std::collections::HashMap;

use gangway_facts::kernel::{Role, Size};
use gangway_facts::obstacle::Obstacle;
use gangway_ir::{Function, Value};

use super::parameter::Parameter;

/// By the `enter` mark of each loop.
pub type Obstacles = HashMap<Value, Obstacle>;

/// Labels the return by which all of a version's gangs leave, having done nothing, when its own test fails.
pub const DECLINES: &str = "gangway.declines";

#[derive(Default)]
pub struct Kernels {
    /// The kernels in the order in which they run. Each has one or more versions, of which a launch picks one.
    pub all: Vec<Vec<Version>>,
    /// All kernels take the same.
    pub parameters: Vec<Parameter>,
    /// Why a loop that was declared independent can't be run as such.
    pub obstacles: Obstacles,
    /// `num_gangs`, `num_workers` and `vector_length`; a variable is given by its word.
    pub sizes: [Option<Size>; 3],
    /// The same for the gangs in the first two dimensions.
    pub widths: [Option<Size>; 2],
    /// See [`gangway_abi::Kernel::ON_CALLING_THREAD`].
    pub needs_calling_thread: bool,
    pub cuda: Option<super::cuda::CudaKernel>,
}

#[derive(Clone, Copy)]
pub struct Version {
    pub function: Function,
    /// It consists of one parallel loop.
    pub is_one_loop: bool,
    pub role: Role,
    /// When it is to be launched, if the kernel has other versions and the host can tell.
    pub condition: Option<Value>,
}

impl Version {
    pub fn new(function: Function, is_one_loop: bool) -> Version {
        Version { function, is_one_loop, role: Role::Usual, condition: None }
    }
}

impl Kernels {
    pub fn versions(&self) -> impl Iterator<Item = &Version> {
        self.all.iter().flatten()
    }
}
