//! `-gpu=autocompare`: gives each region of a device a serial version, its reference, for the runtime to check its results against.
//!
//! The `host` variant won't do for that. It takes other branches at `acc_on_device` and `bind`, and its callees use the
//! host's globals. The reference is built for a machine that is the device but for having one thread.

mod layouts;
mod obstacles;

use gangway_abi as abi;
use gangway_directive::Language;
use gangway_facts::machine::Machine;
use gangway_ir::{Function, Module, Value};

use self::layouts::Layouts;
use crate::Placed;
use crate::base::parameter::Parameter;
use crate::base::record::{array, count, record};
use crate::base::region::Region;
use crate::{Program, Unit, Variant, table};

/// The reference of every region. A target is to put the program's entries into the host's module.
pub struct References {
    pub program: Program,
    regions: Vec<Findings>,
    layouts: Layouts,
}

struct Findings {
    obstacle: Option<&'static str>,
    subjects: Vec<Value>,
    is_fortran: bool,
}

impl References {
    /// `machine` is the reference's. `foreign` are the functions that only the device has.
    pub fn new(unit: &mut Unit, machine: &Machine, foreign: &[String]) -> Option<References> {
        let mut program = unit.build_quietly(machine)?;
        let (module, mut layouts, mut regions) = (program.module, Layouts::default(), Vec::new());
        for ((region, marked), variant) in unit.regions().zip(&mut program.variants) {
            let function = |name: &str| module.function(name).expect("each kernel is a function");
            let kernels: Vec<Function> = variant.kernels.iter().map(|kernel| function(&kernel.name)).collect();
            let obstacle = obstacles::find(region, marked, &kernels, machine.target, foreign);
            let subjects = subjects(region, variant, &kernels, unit.host, &mut layouts);
            if obstacle.is_some() {
                variant.kernels.clear();
                kernels.iter().for_each(|kernel| kernel.erase());
            }
            for (kernel, function) in variant.kernels.iter_mut().zip(kernels) {
                kernel.name = function.value().named(&format!("{}_reference", kernel.name)).name();
            }
            regions.push(Findings { obstacle, subjects, is_fortran: is_fortran(region) });
        }
        Some(References { program, regions, layouts })
    }

    /// Writes the tables, and has each variant of `device` lead to its own.
    pub fn attach(self, device: &mut Program, host: Module) {
        let layouts = self.layouts.records(host);
        let table = array(host, "gangway.layouts", &layouts);
        for ((variant, reference), found) in device.variants.iter_mut().zip(&self.program.variants).zip(self.regions) {
            let (reference, obstacle) = match found.obstacle {
                Some(obstacle) => (Value::null(), host.string(obstacle)),
                None => (table::variant(host, reference, &[], Placed::default()), Value::null()),
            };
            let comparison = record::<abi::Comparison, 7>([
                reference,
                obstacle,
                array(host, "gangway.subjects", &found.subjects),
                count(&found.subjects),
                table,
                count(&layouts),
                Value::word(found.is_fortran.into()),
            ]);
            variant.comparison = Some(array(host, "gangway.comparison", &[comparison]));
        }
    }
}

fn is_fortran(region: &Region) -> bool {
    region.directive.language == Language::Fortran
}

fn subjects(region: &Region, variant: &Variant, kernels: &[Function], host: Module, all: &mut Layouts) -> Vec<Value> {
    let mut next_word = 1;
    let subject = |parameter: &Parameter| {
        let variable = parameter.capture.map(|index| &region.variables[index]);
        let words = next_word..next_word + parameter.words();
        next_word = words.end;
        let addresses = kernels.iter().filter_map(|kernel| kernel.parameters()[words.clone()].first().copied());
        let global = parameter.global.as_ref().and_then(|name| host.global(name));
        let ty = variable.map_or_else(|| global?.variable()?.ty, |variable| variable.ty);
        let layout = all.of_parameter(parameter, variable, ty, addresses, is_fortran(region));
        let descriptor = variable.and_then(|variable| variable.descriptor);
        let descriptor = descriptor.map_or(abi::Parameter::NO_CAPTURE, |index| index as u64);
        record::<abi::Subject, 2>([Value::word(layout), Value::word(descriptor)])
    };
    variant.parameters.iter().map(subject).collect()
}
