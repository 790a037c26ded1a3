//! What the middle end hands to a target.

use gangway_ir::Module;
use gangway_plan::RegionPlan;

use crate::base::parameter::{Parameter, word_of};
use crate::lower::Kernel;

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
