//! What the middle end hands to a target.

use gangway_ir::Module;
use gangway_ir::{Function, Value};
use gangway_plan::RegionPlan;

use crate::base::parameter::{Parameter, word_of};
use crate::lower::Kernel;

/// All regions, lowered for one machine.
pub struct Program {
    pub module: Module,
    pub variants: Vec<Variant>,
}

pub struct Variant {
    /// Its region's position among the file's.
    pub(crate) region: usize,
    pub plan: RegionPlan,
    pub(crate) parameters: Vec<Parameter>,
    pub kernels: Vec<Kernel>,
    /// Of the host's module: see [`gangway_abi::Variant`].
    pub(crate) launcher: Option<Function>,
    pub(crate) comparison: Option<Value>,
}

/// Where a target has put what a program's kernels need, apart from their entries in the host's module.
#[derive(Clone, Copy, Default)]
pub struct Placed {
    /// A GPU's [`Image`](gangway_abi::Image).
    pub image: Option<Value>,
    /// The array of its [binaries](gangway_abi::Binary), and its length.
    pub binaries: Option<(Value, u64)>,
    /// The array of the constants that checked kernels may read, and its length.
    pub constants: Option<(Value, u64)>,
}

impl Variant {
    /// The first word and the name of each variable whose value may be fetched from the device.
    pub fn fetched(&self) -> Vec<(usize, String)> {
        let fetched = self.parameters.iter().filter(|each| each.pass == gangway_abi::Pass::CurrentValue);
        let word = |parameter: &Parameter| word_of(&self.parameters, |each| std::ptr::eq(each, parameter));
        fetched.filter_map(|parameter| Some((word(parameter)?, parameter.name.clone()))).collect()
    }
}

impl Program {
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.variants.iter().flat_map(|variant| &variant.kernels)
    }
}
