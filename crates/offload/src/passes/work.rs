//! The work in progress that each list of passes is given, and the entries that join several layers.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use gangway_abi::Target;
use gangway_diagnostic::{Location, Problems};
use gangway_directive::{ClauseKind, Kind, Model};
use gangway_facts::edit::Edit;
use gangway_facts::kernel::Role;
use gangway_facts::machine::Machine;
use gangway_idioms::indirect::targets::signatures;
use gangway_ir::{Function, Linkage, Module, Value, reachable};
use gangway_plan as plan;
use gangway_plan::{RegionPlan, Setting};

use crate::across::{self, Library, Linking, Shared};
use crate::base::kernels::{Kernels, Version};
use crate::base::mark::{Marked, serial};
use crate::base::region::{Asked, Region};
use crate::base::source::{Options, Source};
use crate::base::uses::{direct_callees, has_marks};
use crate::canonical::counting::Loops;
use crate::canonical::extract::Extract;
use crate::canonical::heap;
use crate::canonical::localise::Binding;
use crate::canonical::{libomp, teams};
use crate::host::fortran::Adapted;
use crate::host::routine::{self, WithinGang};
use crate::host::{Host, statics};
use crate::indirect::{Indirect, Reach};
use crate::lower::{self, Globals, Kernel};
use crate::remark::{Calls, implicit};
use crate::restructure::arguments::ranges::Inferred;
use crate::restructure::loops::Settled;
use crate::restructure::split;
use crate::restructure::split::Launcher;
use crate::restructure::{joined, versions};
use crate::tree::facts::{self, Examined};

/// One source file.
pub(crate) struct File {
    pub source: Source,
    pub options: Options,
    /// The other files of the link, in the link step.
    pub library: Option<Rc<RefCell<dyn Library>>>,
    pub problems: Problems,
    pub adapted: HashMap<Function, Adapted>,
    pub host: Host,
    /// The globals that are in a `declare` directive.
    pub declared: HashSet<String>,
    pub linking: Linking,
    pub shared: Shared,
    /// The functions of other files that regions call, and that no library has had.
    pub wanted: Vec<String>,
    /// The signatures of the file's functions that a pointer could lead to.
    pub pointed: Vec<String>,
    pub within_gang: WithinGang,
    /// The host's own symbols. CPU kernels refer to them, so they are external until those are linked in.
    pub exposed: Vec<(Value, Linkage)>,
    pub indirect: Indirect,
    /// The regions, and all that they call. `None` if the file has none.
    pub kernels: Option<Extract>,
    /// See [`Linking::with_calls`].
    pub with_calls: Option<(Extract, &'static [Target])>,
}

impl File {
    pub fn new(source: Source, options: Options, library: Option<Rc<RefCell<dyn Library>>>) -> File {
        File {
            host: Host::new(&source, &options),
            source,
            options,
            library,
            problems: Problems::default(),
            adapted: HashMap::new(),
            declared: HashSet::new(),
            linking: Linking::default(),
            shared: Shared::default(),
            wanted: Vec::new(),
            pointed: Vec::new(),
            within_gang: WithinGang::default(),
            exposed: Vec::new(),
            indirect: Indirect::default(),
            kernels: None,
            with_calls: None,
        }
    }

    /// The user's code with its calls to the runtime, and the tables and CPU kernels added so far.
    pub fn module(&self) -> Module {
        self.source.module
    }

    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.host.regions.iter().map(|(region, _)| region)
    }

    pub fn region_names(&self) -> Vec<String> {
        self.regions().map(|region| region.name.clone()).collect()
    }

    pub fn extracts(&self) -> impl Iterator<Item = &Extract> {
        self.kernels.iter().chain(self.with_calls.iter().map(|(extract, _)| extract))
    }

    /// The module that a target starts from, and whether it has copies of other files' functions.
    pub fn start_of(&self, target: Target) -> (Module, bool) {
        match &self.with_calls {
            Some((extract, targets)) if targets.contains(&target) => (extract.module, false),
            _ => (self.kernels.as_ref().expect("the file has regions").module, true),
        }
    }

    pub fn refuse_liberties(&mut self) {
        let (mut refusals, regions) = (std::mem::take(&mut self.host.refusals), Vec::from_iter(self.regions()));
        let declared = self.host.declared_globals();
        routine::rules::check_module(self.module(), &regions, &declared, self.options.targets, &mut refusals);
        self.problems.0.append(&mut refusals.0);
    }

    pub fn import(&mut self) {
        let (module, names) = (self.module(), self.region_names());
        (self.shared, self.declared) = (Shared::find(module, self.source.id, &names), self.host.declared_globals());
        self.pointed = signatures(module);
        let mut regions = Vec::from_iter(self.host.regions.iter_mut().map(|(region, _)| region));
        let mut library = self.library.as_ref().map(|library| library.borrow_mut());
        let library = library.as_deref_mut().map(|library| library as &mut dyn Library);
        self.linking = Linking::new(&self.source, &mut regions, &mut self.declared, library);
        self.wanted = across::missing(module, &names);
    }

    pub fn declare_statics(&mut self) {
        let (module, openmp) = (self.module(), self.regions().filter(|region| region.directive.model == Model::OpenMp));
        let names = Vec::from_iter(openmp.map(|region| region.name.clone()));
        let regions = Vec::from_iter(names.iter().filter_map(|name| module.function(name)));
        let called = regions.iter().flat_map(|&region| reachable(region, direct_callees)).collect();
        let (all, mut reached) = (Reach::of(module, &names).functions, module.definitions());
        reached.retain(|function| all.contains(function));
        let statics =
            statics::declare_in_routines(&reached, &called, &self.linking.owners, &self.declared, &mut self.problems);
        self.declared.extend(statics.iter().cloned());
        self.host.statics.extend(statics);
    }

    pub fn extract(&mut self) {
        let (module, names) = (self.module(), self.region_names());
        self.exposed = module.expose_locals();
        self.indirect = Indirect::new(module, &names);
        // Copying the module is much of the cost of a file that has no region.
        self.kernels = (!names.is_empty()).then(|| Extract::new(module, &names, &self.indirect));
        let with_calls = self.linking.with_calls(module, &names);
        self.with_calls = with_calls.map(|(copy, targets)| (Extract::new(copy, &names, &Indirect::default()), targets));
        self.linking.restore(module);
    }

    pub fn inline(&mut self) {
        self.kernels.iter().for_each(|extract| extract.inline(&mut self.problems));
        self.with_calls.iter().for_each(|(extract, _)| extract.inline(&mut Problems::default()));
    }

    pub fn has_openmp(&self) -> bool {
        self.regions().any(|region| region.directive.model == Model::OpenMp)
    }

    /// Whether the host's code is to let a GPU's kernels run on after their regions.
    pub fn may_run_ahead(&self) -> bool {
        self.source.is_optimised && self.options.targets & Target::Gpu.bit() != 0
    }

    /// Whether neighbouring regions are to be offered as one. An attempt at that may compute on values that are not yet there, which must not trap.
    pub fn may_join(&self) -> bool {
        let has_device = self.options.targets & (Target::Gpu.bit() | Target::Check.bit()) != 0;
        has_device
            && self.source.is_optimised
            && self.options.restructures
            && !self.options.is_compared
            && !self.source.traps
    }

    pub fn has_cuda(&self) -> bool {
        crate::host::cuda::is_in(self.module())
    }

    pub fn answer_cuda(&mut self) {
        let mut problems = Problems::default();
        for module in self.extracts().map(|extract| extract.module) {
            let kernels = self.regions().filter(|region| region.cuda.is_some());
            let kernels = Vec::from_iter(kernels.filter_map(|region| module.function(&region.name)));
            kernels.iter().copied().for_each(crate::canonical::cuda::answer);
            crate::canonical::cuda::refuse_rest(module, &kernels, &mut problems);
        }
        problems.0.dedup();
        self.problems.0.append(&mut problems.0);
    }

    pub fn place_cuda_variables(&mut self) {
        crate::host::cuda::disable_device_code(self.module());
        crate::host::cuda::place(self.module(), |global| {
            let is_local = global.value().is_local_symbol() || self.exposed.iter().any(|it| it.0 == global.value());
            is_local && self.extracts().all(|extract| extract.module.global(&global.name()).is_none())
        });
    }

    pub fn start_threads(&mut self) {
        for (extract, region) in self.extracts().flat_map(|extract| self.regions().map(move |region| (extract, region)))
        {
            teams::start(
                extract.module.function(&region.name).expect("each region was extracted"),
                region.directive.model,
            );
        }
    }

    pub fn check_openmp(&mut self) {
        for (region, _) in self.host.regions.iter().filter(|(region, _)| region.directive.model == Model::OpenMp) {
            let function = self.kernels.as_ref().and_then(|extract| extract.module.function(&region.name));
            libomp::refuse_rest(function.expect("each region was extracted"), region, &mut self.problems);
        }
    }

    /// Takes the regions out of the host's module, and has the host run the loops of its routines as they are written.
    pub fn leave_host_code(&mut self) {
        let module = self.module();
        self.regions().filter_map(|region| module.function(&region.name)).for_each(Function::erase);
        if let Some(kernels) = self.kernels.as_ref().filter(|_| self.source.is_optimised) {
            let regions = Vec::from_iter(self.regions().filter_map(|region| kernels.module.function(&region.name)));
            crate::host::references::drop_idle_mentions(module, &regions);
        }
        for (origins, (region, _)) in self.linking.origins.iter_mut().zip(&self.host.regions) {
            let with_calls = self.with_calls.as_ref().and_then(|(extract, _)| extract.module.function(&region.name));
            with_calls.inspect(|&function| across::keep_live(origins, function));
        }
        routine::call_originals(module);
        crate::host::openmp::say_if_in_region(module, false);
        module.definitions().into_iter().filter(|each| has_marks(*each)).for_each(serial::serialise);
    }
}

/// One machine's copy of a file's regions.
pub(crate) struct OnMachine<'a> {
    pub file: &'a File,
    pub machine: &'a Machine,
    pub module: Module,
}

impl OnMachine<'_> {
    pub fn function_of(&self, region: &Region) -> Function {
        self.module.function(&region.name).expect("each region was extracted")
    }

    pub fn functions(&self) -> Vec<Function> {
        self.file.regions().map(|region| self.function_of(region)).collect()
    }
}

/// One region on one machine. The fields after `problems` are in the order of the passes that fill them.
pub(crate) struct InRegion<'a> {
    pub file: &'a File,
    pub machine: &'a Machine,
    pub region: &'a Region,
    /// The region's one function. `signature` replaces it by `kernels`.
    pub function: Function,
    pub globals: &'a mut Globals,
    pub problems: &'a mut Problems,
    pub bindings: Vec<Binding>,
    pub counted: Loops,
    /// The variables in no clause that have become private.
    pub private: Vec<String>,
    pub ranges: Vec<Inferred>,
    pub edits: Vec<(Location, Edit)>,
    pub loops: Settled,
    /// The directive and the name of each array that is reduced by atomic updates.
    pub atomic_reductions: Vec<(Location, String)>,
    pub has_kernels: bool,
    pub kernels: Kernels,
    pub launcher: Option<Launcher>,
    pub examined: Vec<Examined>,
    pub plan: Option<RegionPlan>,
    /// Each with what has become of its calls.
    pub lowered: Vec<(Kernel, Calls)>,
}

impl<'a> InRegion<'a> {
    /// `machine` is `on`'s, or one like it.
    pub fn new(
        on: &OnMachine<'a>,
        machine: &'a Machine,
        region: &'a Region,
        globals: &'a mut Globals,
        problems: &'a mut Problems,
    ) -> Self {
        InRegion {
            file: on.file,
            machine,
            region,
            function: on.function_of(region),
            globals,
            problems,
            bindings: Vec::new(),
            counted: Loops::default(),
            private: Vec::new(),
            ranges: Vec::new(),
            edits: Vec::new(),
            loops: Settled::default(),
            atomic_reductions: Vec::new(),
            has_kernels: false,
            kernels: Kernels { cuda: region.cuda, ..Kernels::default() },
            launcher: None,
            examined: Vec::new(),
            plan: None,
            lowered: Vec::new(),
        }
    }

    /// Whether more than one thread may run the region.
    pub fn is_parallel(&self) -> bool {
        self.machine.has_gangs && self.region.directive.kind != Kind::Serial
    }

    pub fn may_restructure(&self) -> bool {
        self.is_parallel() && self.file.options.restructures
    }

    /// `check` leaves the loops as they are, so that it reports the race.
    pub fn may_order_loops(&self) -> bool {
        let directive = &self.region.directive;
        self.is_parallel()
            && (directive.kind, directive.model) == (Kind::Parallel, Model::OpenAcc)
            && self.machine.target != gangway_abi::Target::Check
            && !self.is_strict()
            && !self.has_several_kernels()
    }

    pub fn split(&mut self) {
        self.launcher =
            split::region(&mut self.kernels, &mut self.loops, self.region, self.file.module(), self.problems);
    }

    /// Whether it is to be cut at its outermost parallel loops.
    pub fn has_several_kernels(&self) -> bool {
        self.edits.iter().any(|(_, edit)| matches!(edit, Edit::Distributed { .. }))
            || self.region.is_joined()
            || self.is_parallel() && self.region.is_kernels() && !self.loops.parallel.is_empty()
    }

    /// Whether it is a joined region that is of no use, or whose accesses the runtime can't vouch for.
    pub fn is_idle_join(&self) -> bool {
        let is_fused = self.edits.iter().any(|(_, edit)| matches!(edit, Edit::Fused { .. }));
        self.region.is_joined() && !(is_fused && joined::is_self_evident(self.function, self.region, &self.counted))
    }

    pub fn is_strict(&self) -> bool {
        self.file.options.is_strict && self.region.directive.model == Model::OpenAcc
    }

    pub fn asked(&self) -> Asked {
        self.region.sizes.on(self.machine.target)
    }

    /// The region's function, or those of its kernels once it has them.
    pub fn functions(&self) -> Vec<Function> {
        if self.has_kernels {
            self.kernels.versions().map(|version| version.function).collect()
        } else {
            vec![self.function]
        }
    }

    fn setting(&self) -> Setting<'a> {
        let Region { directive, location, .. } = self.region;
        Setting { kind: directive.kind, has_teams: directive.has(ClauseKind::Teams), location, machine: self.machine }
    }

    fn examine(&self, version: &Version) -> Examined {
        let mut examined = facts::examine(version, &self.kernels);
        self.file.within_gang.restrict(&mut examined.facts);
        examined
    }

    /// The planner says which tests matter, as that depends on which loops it would share out.
    pub fn add_versions_by_tests(&mut self) {
        for index in 0..self.kernels.all.len() {
            let (kernel, line) = (self.kernels.all[index][0], self.region.location.line);
            if Marked::all(kernel.function).iter().any(|marked| marked.test().is_some()) {
                let examined = self.examine(&kernel);
                let kept = plan::versions::by_tests(&examined.facts, self.setting());
                if !kept.is_empty() {
                    self.kernels.all[index] =
                        versions::by_tests(kernel, &examined, &kept, line, &mut self.kernels.obstacles);
                }
            }
        }
    }

    pub fn add_versions_by_width(&mut self) {
        for index in 0..self.kernels.all.len() {
            let (kernel, line) = (self.kernels.all[index][0], self.region.location.line);
            if Marked::all(kernel.function).len() > 1 {
                let examined = self.examine(&kernel);
                let takeover = plan::versions::by_counts(&examined.facts, self.setting());
                let (list, obstacles) = (&mut self.kernels.all[index], &mut self.kernels.obstacles);
                let version = takeover.and_then(|it| versions::by_counts(&mut list[0], &examined, it, line, obstacles));
                list.splice(0..0, version);
            }
        }
    }

    pub fn add_versions_for_sweeps(&mut self) {
        let (line, setting) = (self.region.location.line, self.setting());
        for index in 0..self.kernels.all.len() {
            for position in (0..self.kernels.all[index].len()).rev() {
                let mut kernel = self.kernels.all[index][position];
                let examined = has_inner_loops(kernel.function).then(|| self.examine(&kernel));
                let version = examined.filter(|it| plan::versions::may_stage(&it.facts)).and_then(|examined| {
                    versions::for_sweeps(&mut kernel, examined, &mut self.kernels, line, |facts| {
                        plan::versions::stages(facts, setting)
                    })
                });
                self.kernels.all[index].splice(position..=position, version.into_iter().chain([kernel]));
            }
        }
    }

    pub fn add_versions_by_strides(&mut self) {
        for index in 0..self.kernels.all.len() {
            let (kernel, line) = (self.kernels.all[index][0], self.region.location.line);
            if kernel.role == Role::Usual {
                let examined = self.examine(&kernel);
                let strides = plan::versions::by_strides(&examined.facts);
                let (list, obstacles) = (&mut self.kernels.all[index], &mut self.kernels.obstacles);
                let version = versions::by_strides(&mut list[0], &examined, &strides, line, obstacles);
                list.splice(0..0, version);
            }
        }
    }

    /// The planner says which locals threads would share.
    pub fn share_on_heap(&mut self) {
        let has_late_size = |version: &&Version| version.function.instructions().into_iter().any(heap::is_sized_late);
        for version in self.kernels.versions().filter(has_late_size) {
            let examined = self.examine(version);
            let homeless = plan::homeless_locals(&examined.facts, self.setting());
            homeless.into_iter().for_each(|index| heap::take_from_heap(examined.locals[index]));
        }
    }

    pub fn plan(&mut self) {
        let (region, in_order) = (self.region, std::mem::take(&mut self.loops.in_order));
        self.examined = self.kernels.versions().map(|version| self.examine(version)).collect();
        let facts = self.examined.iter().map(|each| &each.facts);
        self.plan = Some(RegionPlan {
            target: self.machine.target,
            language: region.directive.language,
            model: region.directive.model,
            function: region.parent.clone(),
            location: region.location.clone(),
            implicit: implicit::variables(region, &self.kernels.parameters, &self.private),
            kernels: plan::kernels(facts, &in_order, self.setting(), self.problems),
            in_order,
            edits: std::mem::take(&mut self.edits),
            atomic_reductions: std::mem::take(&mut self.atomic_reductions),
            has_launcher: self.launcher.is_some(),
        });
    }

    pub fn lower(&mut self) {
        self.launcher.iter().for_each(|launcher| launcher.number_kernels(self.kernels.all.iter().map(Vec::len)));
        let plans = &self.plan.as_ref().expect("the region has been planned").kernels;
        let explains = self.file.options.explains && self.machine.has_gangs;
        for ((examined, plan), version) in self.examined.iter().zip(plans).zip(self.kernels.versions()) {
            let (calls, host) =
                (if explains { Calls::of(examined.function) } else { Calls::default() }, self.file.module());
            let kernel =
                lower::kernel(examined, plan, version.condition, &self.kernels, self.globals, self.machine, host);
            self.lowered.push((kernel, calls));
        }
    }
}

/// Whether it has more loops than its first construct does.
fn has_inner_loops(kernel: Function) -> bool {
    let loops = gangway_ir::Loops::new(&gangway_ir::Dominators::new(kernel)).all.len();
    Marked::all(kernel).first().is_some_and(|marked| marked.headers().len() < loops)
}
