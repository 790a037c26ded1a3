//! What the middle end hands to a target.

use gangway_diagnostic::Location;
use gangway_ir::{Function, Module};

use crate::plan::RegionPlan;
use crate::prepare::{self, Parameter};

/// All regions, lowered for one machine.
pub struct Program {
    pub module: Module,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub plan: RegionPlan,
    pub(crate) parameters: Vec<Parameter>,
    pub kernels: Vec<Kernel>,
}

pub struct Kernel {
    /// A function of the program's module that takes one word for each parameter. A CPU target puts an
    /// [`Entry`](gangway_abi::Entry) of this name into the host's module.
    pub name: String,
    pub location: Location,
    /// Workers and lanes, if both are constants.
    pub shape: Option<(u32, u32)>,
    /// The threads of a gang whose lanes are chosen at launch. Its workers are within a warp each, or there is one.
    pub fitted_threads: Option<u32>,
    /// Its loops over shares of the work are too short, or too far unrolled, for strength reduction to pay.
    pub keeps_counters: bool,
    pub(crate) measure: Function,
    pub(crate) flags: u64,
    pub shared_bytes: u64,
    /// The longest chain of calls from it, outermost first.
    pub deepest_calls: Vec<String>,
}

impl Variant {
    /// The first word and the name of each variable whose value may be fetched from the device.
    pub fn fetched(&self) -> Vec<(usize, String)> {
        let fetched = self.parameters.iter().filter(|each| each.pass == gangway_abi::Pass::CurrentValue);
        let word = |parameter: &Parameter| prepare::word_of(&self.parameters, |each| std::ptr::eq(each, parameter));
        fetched.filter_map(|parameter| Some((word(parameter)?, parameter.name.clone()))).collect()
    }
}

impl Program {
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.variants.iter().flat_map(|variant| &variant.kernels)
    }
}
