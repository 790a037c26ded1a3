//! One source file on its way through the middle end, as a back end sees it.

use std::cell::RefCell;
use std::rc::Rc;

use gangway_abi::Target;
use gangway_diagnostic::{Diagnostic, Problems};
use gangway_facts::machine::Machine;
use gangway_ir::{Function, Module, Value};

use crate::across::Library;
use crate::base::region::Region;
use crate::base::remark::Remark;
use crate::base::source::{Options, Source};
use crate::base::{primitive, record};
use crate::canonical::host_only;
use crate::canonical::teams::calls::counts_teams;
use crate::host::{self, traps};
use crate::lower::{Globals, Kernel};
use crate::passes::{self, File, InRegion, OnMachine, Runner};
use crate::program::{Placed, Program, Variant};
use crate::{remark, table};

pub struct Unit<'a> {
    /// The user's code with its calls to the runtime, and the tables and CPU kernels added so far.
    pub host: Module,
    file: File,
    runner: &'a Runner,
    remarks: Vec<Remark>,
    problems: Problems,
    /// The finished `Variant` records of each region.
    variants: Vec<Vec<Value>>,
}

impl<'a> Unit<'a> {
    /// Runs the passes over the whole file. Only the link step has a `library`.
    pub fn new(
        source: Source,
        options: Options,
        library: Option<Rc<RefCell<dyn Library>>>,
        runner: &'a Runner,
    ) -> Result<Unit<'a>, Vec<Diagnostic>> {
        let mut file = File::new(source, options, library);
        runner.run(&passes::of_file(), &mut file);
        let (problems, remarks) = (std::mem::take(&mut file.problems), std::mem::take(&mut file.host.remarks));
        if problems.any_error() {
            return Err(problems.0);
        }
        let (host, variants) = (file.module(), vec![Vec::new(); file.host.regions.len()]);
        Ok(Unit { host, file, runner, remarks, problems, variants })
    }

    pub fn has_regions(&self) -> bool {
        !self.variants.is_empty()
    }

    /// The functions of other files that regions call, and that no library has had.
    pub fn wanted(&self) -> &[String] {
        &self.file.wanted
    }

    /// The signatures of the file's functions that a pointer could lead to.
    pub fn pointed(&self) -> &[String] {
        &self.file.pointed
    }

    /// The weak functions whose bodies the link step has put in the kernels.
    pub fn weak(&self) -> Vec<String> {
        self.file.linking.weak()
    }

    /// Whether the regions can't be built for `machine` until the link step brings the functions that they want.
    pub fn awaits_link(&mut self, machine: &Machine) -> bool {
        if self.file.wanted.is_empty() || !machine.has_gangs && !machine.separate_memory {
            return false;
        }
        let (on, mut awaits) = (on_machine(&self.file, machine, self.runner), false);
        for region in self.file.regions() {
            awaits |= host_only::awaits_link(on.function_of(region), region, machine, &mut self.problems);
        }
        awaits && !self.problems.any_error()
    }

    /// Runs the passes over every region. `None` if that found errors.
    pub fn build(&mut self, machine: &Machine) -> Option<Program> {
        let on = on_machine(&self.file, machine, self.runner);
        let (mut variants, mut globals) = (Vec::new(), Globals::default());
        // A program that counts its teams gets them on the host too, one after another.
        let with_gangs = Machine { has_gangs: true, ..machine.clone() };
        for (index, region) in self.file.regions().enumerate() {
            let machine = if machine.target == Target::Host && counts_teams(on.function_of(region)) {
                &with_gangs
            } else {
                machine
            };
            let has_errors = self.problems.any_error();
            // Whatever is wrong with a joined region has been said of its parts.
            let problems = if region.is_joined() { &mut Problems::default() } else { &mut self.problems };
            let mut work = InRegion::new(&on, machine, region, &mut globals, problems);
            if !region.is_joined() || machine.separate_memory && !has_errors {
                self.runner.run(&passes::of_region(), &mut work);
            }
            if region.is_joined() && work.lowered.is_empty() {
                work.functions().into_iter().for_each(Function::erase);
            }
            let Some(plan) = work.plan.filter(|_| !work.problems.any_error()) else { continue };
            self.remarks.extend(if region.is_joined() {
                remark::of_join(&plan, &region.joins)
            } else if region.cuda.is_some() {
                let text = vec![format!("Generating {} code for a CUDA Fortran kernel", machine.title)];
                Vec::from_iter(machine.has_gangs.then(|| Remark {
                    function: plan.function.clone(),
                    line: plan.location.line,
                    text,
                }))
            } else {
                remark::of_plan(&plan, machine)
            });
            let mut kernels = Vec::new();
            for (kernel, calls) in work.lowered {
                self.remarks.extend(calls.remarks(&plan.function).into_iter().filter(|_| !region.is_joined()));
                kernels.push(Kernel { deepest_calls: calls.deepest, ..kernel });
            }
            let (parameters, launcher) = (work.kernels.parameters, work.launcher.map(|launcher| launcher.function));
            variants.push(Variant { region: index, plan, parameters, kernels, launcher, comparison: None });
        }
        (!self.problems.any_error()).then(|| {
            globals.redirect_callees(on.module);
            host::allow_inlining(on.module);
            on.module.link_library(primitive::support());
            Program { module: on.module, variants }
        })
    }

    /// As [`Unit::build`], with no remarks.
    pub(crate) fn build_quietly(&mut self, machine: &Machine) -> Option<Program> {
        let said = self.remarks.len();
        self.build(machine).inspect(|_| self.remarks.truncate(said))
    }

    /// Each with its function as all machines start from it.
    pub(crate) fn regions(&self) -> impl Iterator<Item = (&Region, Function)> {
        let function = |name| self.file.kernels.as_ref()?.module.function(name);
        self.file.regions().map(move |region| (region, function(&region.name).expect("each region was extracted")))
    }

    /// Writes the tables of a program for which a target has generated code.
    pub fn add(&mut self, program: &Program, placed: Placed) {
        for variant in &program.variants {
            let index = variant.region;
            let (_, has_copies) = self.file.start_of(variant.plan.target);
            let origins = if has_copies { &self.file.linking.origins[index][..] } else { &[] };
            self.variants[index].push(table::variant(self.host, variant, origins, placed));
        }
    }

    /// Adds what a target has to say of each kernel.
    pub fn remark_on(&mut self, program: &Program, text: impl Fn(&Kernel) -> Vec<String>) {
        let is_written = |variant: &&Variant| !self.file.host.regions[variant.region].0.is_joined();
        for Variant { plan, kernels, .. } in program.variants.iter().filter(is_written) {
            let remark =
                |each: &Kernel| Remark { function: plan.function.clone(), line: each.location.line, text: text(each) };
            self.remarks.extend(kernels.iter().map(remark));
        }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.problems.0
    }

    /// The text of `-Minfo=accel`.
    pub fn remarks(&self) -> String {
        remark::render(&self.remarks)
    }

    /// The host's module, complete.
    pub fn finish(self) -> Module {
        for ((_, descriptor), variants) in self.file.host.regions.iter().zip(&self.variants) {
            descriptor.set_initializer(record::region(self.host, variants));
        }
        self.file.exposed.iter().for_each(|&(symbol, linkage)| symbol.set_linkage(linkage));
        traps::lower_pins(self.host);
        self.file.shared.define(self.host);
        self.file.linking.settle_references(self.host);
        self.host
    }
}

/// Makes the machine's own copy of the regions, and runs the passes over that.
fn on_machine<'a>(file: &'a File, machine: &'a Machine, runner: &Runner) -> OnMachine<'a> {
    let mut on = OnMachine { file, machine, module: file.start_of(machine.target).0.duplicate() };
    runner.run(&passes::of_machine(), &mut on);
    on
}
