//! One source file on its way through the middle end.

use std::collections::HashSet;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;
use gangway_directive::Model;
use gangway_ir::{Function, Global, Linkage, Module, Value};

use crate::across::{self, Library, Linking, Shared, Source};
use crate::host::routine::WithinGang;
use crate::indirect::{self, Indirect};
use crate::mark::Marked;
use crate::prepare::{self, Prepared, Setting};
use crate::problem::Problems;
use crate::region::Region;
use crate::remark::{self, Calls, Remark};
use crate::{Kernel, Machine, Program, Variant, analysis, host, lower, plan, table, traps};

pub struct Unit {
    /// The user's code with its calls to the runtime, and the tables and CPU kernels added so far.
    pub host: Module,
    /// The region functions, simplified, and all that they call.
    kernels: Module,
    /// See [`Linking::with_calls`].
    plain: Option<(Module, &'static [Target])>,
    linking: Linking,
    regions: Vec<(Region, Global)>,
    declared: HashSet<String>,
    /// The host's own symbols. CPU kernels refer to them, so they are external until those are linked in.
    exposed: Vec<(Value, Linkage)>,
    shared: Shared,
    /// The functions of other files that regions call, and that no library has had.
    wanted: Vec<String>,
    /// The signatures of the file's functions that a pointer could lead to.
    pointed: Vec<String>,
    indirect: Indirect,
    remarks: Vec<Remark>,
    problems: Problems,
    strict: bool,
    within_gang: WithinGang,
    /// The finished `Variant` records of each region.
    variants: Vec<Vec<Value>>,
}

impl Unit {
    /// `targets` is the mask that the object registers with the runtime. Only the link step has a `library`. With
    /// `strict`, a [`Liberty`](gangway_directive::Liberty) is an error.
    pub fn new(
        source: Source,
        targets: u64,
        strict: bool,
        library: Option<&mut dyn Library>,
    ) -> Result<Unit, Vec<Diagnostic>> {
        let (module, mut problems) = (source.module, Problems::default());
        let mut host = host::lower(&source, targets, strict, &mut problems);
        if strict && !problems.any_error() {
            let (declared, regions) = (host.declared_globals(), Vec::from_iter(host.regions.iter().map(|it| &it.0)));
            host::routine::rules::check_module(module, &regions, &declared, targets, &mut host.refusals);
            problems.0.append(&mut host.refusals.0);
        }
        if problems.any_error() {
            return Err(problems.0);
        }
        let names: Vec<String> = host.regions.iter().map(|(region, _)| region.name.clone()).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        host::warn_of_unreached(module, &names, &host.orphans, &mut problems);
        let (shared, mut declared) = (Shared::find(module, source.id, &names), host.declared_globals());
        let pointed = indirect::signatures(module);
        let mut regions: Vec<_> = host.regions.iter_mut().map(|(region, _)| region).collect();
        let mut linking = Linking::new(&source, &mut regions, &mut declared, library);
        let wanted = across::missing(module, &names);
        module.definitions().into_iter().filter(|_| source.traps).for_each(traps::pin);
        let within_gang = WithinGang::find(module, &names);
        let exposed = module.expose_locals();
        let indirect = Indirect::new(module, &names);
        // Copying the module is much of the cost of a file that has no region.
        let kernels =
            if names.is_empty() { module } else { prepare::extract(module, &names, &indirect, &mut problems) };
        let plain = linking.with_calls(module, &names).map(|(plain, targets)| {
            (prepare::extract(plain, &names, &Indirect::default(), &mut Problems::default()), targets)
        });
        linking.restore(module);
        for (region, function) in openmp_regions(kernels, &host.regions) {
            prepare::openmp::refuse_library(function, region, &mut problems);
            prepare::openmp::warn_of_lone_threads(function, &mut problems);
        }
        if problems.any_error() {
            return Err(problems.0);
        }
        names.iter().filter_map(|name| module.function(name)).for_each(Function::erase);
        host::routine::call_originals(module);
        module.definitions().into_iter().filter(|each| analysis::has_marks(*each)).for_each(lower::serialise);
        Ok(Unit {
            host: module,
            kernels,
            plain,
            linking,
            declared,
            variants: vec![Vec::new(); host.regions.len()],
            regions: host.regions,
            exposed,
            shared,
            wanted,
            pointed,
            indirect,
            remarks: host.remarks,
            problems,
            strict,
            within_gang,
        })
    }

    pub fn has_regions(&self) -> bool {
        !self.regions.is_empty()
    }

    pub fn wanted(&self) -> &[String] {
        &self.wanted
    }

    pub fn pointed(&self) -> &[String] {
        &self.pointed
    }

    /// The weak functions whose bodies the link step has put in the kernels.
    pub fn weak(&self) -> Vec<String> {
        self.linking.weak()
    }

    fn plain_for(&self, target: Target) -> Option<Module> {
        self.plain.filter(|(_, targets)| targets.contains(&target)).map(|(module, _)| module)
    }

    fn specialised(&self, machine: &Machine) -> Module {
        let module = self.plain_for(machine.target).unwrap_or(self.kernels).duplicate();
        let regions: Vec<Function> = self.regions.iter().filter_map(|(each, _)| module.function(&each.name)).collect();
        openmp_regions(module, &self.regions).for_each(|(_, function)| prepare::openmp::answer(function, machine));
        if machine.separate_memory {
            traps::drop_pins(module);
        }
        prepare::specialise(module, &regions, &self.indirect, machine);
        module
    }

    /// Whether the regions can't be built for `machine` until the link step brings the functions that they want.
    pub fn awaits_link(&mut self, machine: &Machine) -> bool {
        if self.wanted.is_empty() || !machine.has_gangs && !machine.separate_memory {
            return false;
        }
        let module = self.specialised(machine);
        let mut awaits = false;
        for (region, _) in &self.regions {
            let function = module.function(&region.name).expect("each region was extracted");
            awaits |= prepare::awaits_link(function, region, machine, &mut self.problems);
        }
        awaits && !self.problems.any_error()
    }

    /// Plans and lowers every region. `None` if that found errors. With `autopar`, loops that have no directive inside
    /// `parallel` are examined too. Unless it `explains`, the remarks leave out the calls.
    pub fn build(&mut self, machine: &Machine, autopar: bool, explains: bool) -> Option<Program> {
        let (module, problems) = (self.specialised(machine), &mut self.problems);
        let (mut variants, mut globals) = (Vec::new(), lower::Globals::default());
        let setting = Setting { machine, declared: &self.declared, autopar, host: self.host };
        for (region, _) in &self.regions {
            let mut prepared = prepare::region(module, region, &setting, problems);
            if self.strict && region.directive.model == Model::OpenAcc {
                prepare::refuse_implied_reductions(&prepared, region, problems);
            }
            let examine = |kernel: Function, prepared: &Prepared| {
                let mut examined = analysis::examine(kernel, prepared);
                self.within_gang.restrict(&mut examined.facts);
                examined
            };
            add_versions(&mut prepared, region, machine, examine);
            let facts: Vec<_> = prepared.kernels.iter().map(|&kernel| examine(kernel, &prepared)).collect();
            let plan = plan::region(region, &prepared, facts.iter().map(|each| &each.facts), machine, problems);
            if problems.any_error() {
                continue;
            }
            self.remarks.extend(remark::of_plan(&plan, machine));
            let lower = |(examined, own): (&analysis::Examined, _)| {
                let calls = if explains && machine.has_gangs { Calls::of(examined.function) } else { Calls::default() };
                self.remarks.extend(calls.remarks(&plan.function));
                let kernel = lower::kernel(examined, own, &prepared, &mut globals, machine, self.host);
                Kernel { deepest_calls: calls.deepest, ..kernel }
            };
            let kernels = facts.iter().zip(&plan.kernels).map(lower).collect();
            variants.push(Variant { plan, parameters: prepared.parameters, kernels });
        }
        (!problems.any_error()).then(|| {
            globals.redirect_callees(module);
            host::allow_inlining(module);
            module.link_library(crate::primitive::support());
            Program { module, variants }
        })
    }

    /// As [`Unit::build`], with no remarks.
    pub(crate) fn build_quietly(&mut self, machine: &Machine, autopar: bool) -> Option<Program> {
        let said = self.remarks.len();
        self.build(machine, autopar, false).inspect(|_| self.remarks.truncate(said))
    }

    /// Each with its function as all machines start from it.
    pub(crate) fn regions(&self) -> impl Iterator<Item = (&Region, Function)> {
        let function = |name| self.kernels.function(name).expect("each region was extracted");
        self.regions.iter().map(move |(region, _)| (region, function(&region.name)))
    }

    /// Writes the tables of a program whose code is in the host's module, or in `image`.
    pub fn add(&mut self, program: &Program, image: Value) {
        for (index, variant) in program.variants.iter().enumerate() {
            let has_copies = self.plain_for(variant.plan.target).is_none();
            let origins = if has_copies { &self.linking.origins[index][..] } else { &[] };
            self.variants[index].push(table::variant(self.host, variant, origins, image));
        }
    }

    /// Adds what a target has to say of each kernel.
    pub fn remark_on(&mut self, program: &Program, text: impl Fn(&Kernel) -> Vec<String>) {
        for Variant { plan, kernels, .. } in &program.variants {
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
        for ((_, descriptor), variants) in self.regions.iter().zip(&self.variants) {
            descriptor.set_initializer(table::region(self.host, variants));
        }
        self.exposed.iter().for_each(|&(symbol, linkage)| symbol.set_linkage(linkage));
        traps::lower_pins(self.host);
        self.shared.define(self.host);
        self.linking.settle_references(self.host);
        self.host
    }
}

fn openmp_regions(module: Module, regions: &[(Region, Global)]) -> impl Iterator<Item = (&Region, Function)> {
    let own = regions.iter().filter(|(region, _)| region.directive.model == Model::OpenMp);
    own.filter_map(move |(region, _)| Some((region, module.function(&region.name)?)))
}

/// Which tests a kernel needs depends on which of its loops the plan would share out.
fn add_versions(
    prepared: &mut Prepared,
    region: &Region,
    machine: &Machine,
    examine: impl Fn(Function, &Prepared) -> analysis::Examined,
) {
    let mut versions: Vec<Vec<Function>> = Vec::new();
    for kernel in std::mem::take(&mut prepared.kernels) {
        if Marked::all(kernel).iter().all(|marked| marked.test().is_none()) {
            versions.push(vec![kernel]);
            continue;
        }
        let examined = examine(kernel, prepared);
        let is_spread = plan::spread_loops(&examined.facts, region, machine);
        versions.push(prepare::versions::write(&examined, &is_spread, region.location.line, prepared));
    }
    for list in versions.iter_mut().filter(|list| machine.has_threads && Marked::all(list[0]).len() > 1) {
        let examined = examine(list[0], prepared);
        let outer = plan::outer_constructs(&examined.facts, region, machine);
        let wide =
            outer.and_then(|outer| prepare::versions::for_long_loops(&examined, outer, region.location.line, prepared));
        list.splice(0..0, wide);
    }
    prepared.conductor.iter().for_each(|conductor| conductor.number_kernels(versions.iter().map(Vec::len)));
    prepared.kernels = versions.concat();
}
