//! The one list of passes, in their order.
//!
//! A pass is a function in the layer whose job it does. Its entry here gives it a name, says when it runs, and hands it what it
//! needs from the work in progress. `tests/passes/NAME.*` is its test.

mod runner;
mod show;
mod verify;
mod work;

use gangway_directive::Model;
use gangway_idioms::clang::{three_way, vectors};
use gangway_plan::LIMITS;

pub use self::runner::Runner;
use self::runner::{Pass, always, pass};
pub(crate) use self::work::{File, InRegion, OnMachine};
use crate::base::kernels::Version;
use crate::canonical::counting::Loops;
use crate::canonical::{
    bit_counts, devices, heap, host_only, last_iteration, libomp, localise, nans, reductions, rewrites, specialise,
    teams, undirected,
};
use crate::host::{self, fortran, routine, traps, waits};
use crate::restructure::arguments::{ranges, reach, signature};
use crate::restructure::{
    accumulators, array_reductions, automatic, contraction, distribution, fusion, interchange, joined, loops, ordering,
    recomputation, scans, scratch,
};

/// These run once. They make the host's code, and the module that all machines start from.
#[rustfmt::skip]
pub(crate) fn of_file() -> Vec<Pass<File>> {
    vec![
        pass("adapt-cuda", File::has_cuda, |it| host::cuda::prepare(it.module())),
        pass("routines", always, |it: &mut File| {
            routine::apply(it.module(), it.options.targets, &mut it.problems, &mut it.host.refusals)
        }),
        pass("initial-device", always, |it| host::openmp::ask_where_code_runs(it.module())),
        pass("inline-teams", always, |it| host::openmp::inline_teams(it.module())),
        pass("adapt-fortran", always, |it| it.adapted = fortran::adapt(it.module())),
        pass("directives", always, |it| {
            host::lower(it.module(), std::mem::take(&mut it.adapted), &mut it.host, &mut it.problems)
        }),
        pass("register", |it| it.options.targets != 0, |it| host::register(it.module(), it.options.targets, it.host.is_unified)),
        pass("strict", |it| it.options.is_strict, File::refuse_liberties).after_no_errors(),
        pass("orphans", always, |it: &mut File| {
            host::warn_of_unreached(it.module(), &it.region_names(), &it.host.orphans, &mut it.problems)
        }).after_no_errors(),
        pass("join-regions", File::may_join, |it| host::joins::offer(it.module(), &mut it.host)),
        pass("cuda-kernels", File::has_cuda, |it| host::cuda::outline(it.module(), &mut it.host, &mut it.problems)),
        pass("import", always, File::import),
        pass("constant-statics", always, |it| host::statics::make_constants(&it.module().globals(), |_| true)),
        pass("static-locals", File::has_openmp, File::declare_statics),
        pass("guard-traps", |it| it.source.traps, |it| it.module().definitions().into_iter().for_each(traps::pin)),
        pass("routine-loops", always, |it| it.within_gang = routine::WithinGang::find(it.module(), &it.region_names())),
        pass("extract", always, File::extract),
        pass("supply-openmp", File::has_openmp, |it| it.extracts().for_each(|each| libomp::supply(each.module))),
        pass("inline", always, File::inline),
        pass("cuda-threads", always, File::answer_cuda),
        pass("start-threads", File::has_openmp, File::start_threads),
        pass("fresh-locals", always, |it| it.extracts().for_each(|each| each.reset_locals())),
        pass("array-syntax", always, |it| it.extracts().for_each(|each| each.expose_array_loops(it.regions()))),
        pass("simplify", always, |it| it.extracts().for_each(|each| each.simplify())),
        pass("bit-counts", always, |it| it.extracts().flat_map(|each| each.module.definitions()).for_each(bit_counts::replace)),
        pass("check-openmp", always, File::check_openmp),
        pass("serialise-host", always, File::leave_host_code).after_no_errors(),
        pass("cuda-variables", File::has_cuda, File::place_cuda_variables),
        pass("put-off-waits", File::may_run_ahead, |it| waits::put_off(it.module())).after_no_errors(),
    ]
}

/// These run on each machine's copy of that module.
#[rustfmt::skip]
pub(crate) fn of_machine<'a>() -> Vec<Pass<OnMachine<'a>>> {
    vec![
        pass("drop-guards", |it: &OnMachine| it.machine.separate_memory, |it| traps::drop_pins(it.module)),
        pass("cuda-warps", always, |it| crate::canonical::cuda::specialise(it.module, it.machine)),
        pass("specialise", always, |it| specialise::specialise(it.module, &it.functions(), &it.file.indirect, it.machine)),
    ]
}

/// These run on each region, for each machine. Until `signature`, the region is `it.function`, and then it is `it.kernels`.
#[rustfmt::skip]
pub(crate) fn of_region<'a>() -> Vec<Pass<InRegion<'a>>> {
    let on_device = |it: &InRegion| it.machine.separate_memory;
    let parallel = InRegion::is_parallel;
    vec![
        pass("host-only", on_device, |it| host_only::refuse(it.function, it.region, it.machine, it.problems)),
        pass("calls-on-cores", |it| it.is_parallel() && !it.machine.separate_memory, |it| {
            host_only::refuse_unshared_calls(it.function, it.region, it.problems);
            it.kernels.needs_calling_thread = host_only::needs_calling_thread(it.function, it.problems);
        }),
        pass("choose-clauses", always, |it| {
            devices::choose_clauses(it.function, it.machine, it.problems);
            devices::order_inner_vectors(it.function, it.is_strict(), it.problems);
            devices::settle_dimensions(it.function, it.asked().levels[0].is_some(), it.problems);
        }),
        pass("mark-loops", |it| it.is_parallel() || it.machine.separate_memory, |it| undirected::mark_loops(it.function, it.region)),
        pass("dissolve-arrays", |it| !it.is_parallel(), |it| array_reductions::dissolve(it.function)),
        pass("complete-reductions", always, |it| reductions::complete(it.function)),
        pass("localise", always, |it| it.bindings = localise::into_registers(it.function, it.region)),
        pass("choices", always, |it| rewrites::choices(it.function)),
        pass("three-way", always, |it| three_way::simplify(it.function)),
        pass("overwritten-lanes", always, |it| vectors::drop_overwritten(it.function)),
        pass("share-descriptors", |it| it.region.is_joined(), |it| joined::share_descriptors(it.function, it.region)),
        pass("unread-locals", always, |it| {
            localise::drop_unread(it.function);
            it.function.run_passes("loop-simplify");
        }),
        pass("single-elements", always, |it| reach::warn_of_single_elements(it.function, it.region, it.problems)),
        pass("rare-reals", parallel, |it| reductions::refuse_rare_reals(it.function, it.problems)),
        pass("array-reductions", parallel, |it| {
            nans::note_for_arrays(it.function);
            array_reductions::arrange(it.function, it.machine.has_threads, &LIMITS, it.problems);
        }),
        pass("accumulators", parallel, |it| accumulators::infer(it.function, it.region)),
        // The serial version is counted alike, so that it infers the same reductions.
        pass("count", always, |it| it.counted = Loops::count(it.function, it.region, it.problems)),
        pass("last-iteration", always, |it| last_iteration::answer(it.function)),
        pass("scratch", parallel, |it| it.private = scratch::privatise(it.function, it.region, &mut it.counted, it.problems)),
        pass("results", always, |it| {
            localise::settle_results(it.function, &it.counted.directed(it.region), &mut it.bindings);
            localise::warn_of_losses(it.region, &it.bindings, it.problems);
        }),
        pass("ranges", on_device, |it| it.ranges = ranges::infer(it.function, it.region)),
        pass("deal-to-threads", always, |it| teams::shares::deal(it.function, it.region, &mut it.counted, it.problems)),
        pass("last-values", parallel, |it| it.counted.compute_last_values()),
        pass("dependences", parallel, |it| {
            automatic::judge(it.function, it.region, &mut it.counted, &it.file.options, &LIMITS, it.problems)
        }),
        pass("scans", |it| it.may_restructure() && it.region.is_kernels() && it.region.directive.model == Model::OpenAcc, |it| {
            it.edits.extend(scans::parallelise(it.function, it.region, &mut it.counted, it.machine))
        }),
        pass("recompute", |it| it.may_restructure() && it.region.is_kernels(), |it| {
            let options = &it.file.options;
            it.edits.extend(recomputation::recompute(it.function, it.region, &mut it.counted, it.machine, options, &LIMITS))
        }),
        pass("fuse", InRegion::may_restructure, |it| it.edits.extend(fusion::fuse(it.function, it.region, &mut it.counted, &LIMITS)))
            .last_if(InRegion::is_idle_join),
        pass("interchange", InRegion::may_restructure, |it| {
            it.edits.extend(interchange::interchange(it.function, it.region, &mut it.counted, it.machine, &LIMITS))
        }),
        pass("contract", InRegion::may_restructure, |it| it.edits.extend(contraction::contract(it.function, it.region, &it.counted))),
        pass("settle", always, |it| {
            it.loops = loops::settle(std::mem::take(&mut it.counted), it.region, it.is_parallel(), &mut it.kernels.obstacles)
        }),
        pass("keep-nans", parallel, |it| nans::keep(it.function)),
        pass("aim-updates", always, |it| it.atomic_reductions = array_reductions::aim_updates(it.function)),
        pass("signature", always, |it| {
            it.private.splice(0..0, signature::private_scalars(it.function, it.region));
            let (declared, statics) = (&it.file.declared, &it.file.host.statics);
            let (function, mut parameters) = signature::rewrite(it.function, it.region, &it.bindings, it.machine, declared, statics);
            ranges::publish(std::mem::take(&mut it.ranges), function, &mut parameters, it.file.module());
            (it.kernels.all, it.kernels.parameters) = (vec![vec![Version::new(function, false)]], parameters);
            it.has_kernels = true;
            let asked = teams::sizes(function, it.asked());
            signature::place_sizes(&mut it.kernels, asked);
        }),
        pass("distribute", |it| it.may_restructure() && it.machine.has_threads, |it| {
            it.edits.extend(distribution::distribute(&it.kernels, &mut it.loops, it.region, &LIMITS))
        }),
        pass("split", InRegion::has_several_kernels, InRegion::split),
        pass("order-loops", InRegion::may_order_loops, |it| {
            if let Some(edit) = ordering::order(&it.kernels, &it.loops) {
                it.edits.push(edit);
                it.split();
            }
        }),
        pass("take-turns", |it| !it.machine.has_threads, |it| it.functions().into_iter().for_each(teams::turns::take)),
        pass("heap", on_device, |it| it.kernels.versions().for_each(|version| heap::replace(version.function))),
        pass("implied-reductions", InRegion::is_strict, |it| {
            reductions::refuse_implied_reductions(&it.kernels, it.region, it.problems)
        }),
        pass("versions-by-tests", always, InRegion::add_versions_by_tests),
        pass("versions-by-width", |it| it.machine.has_threads, InRegion::add_versions_by_width),
        pass("versions-for-sweeps", |it| it.may_restructure() && it.machine.has_threads, InRegion::add_versions_for_sweeps),
        pass("versions-by-strides", |it| it.machine.has_threads && it.file.module().is_fortran(), InRegion::add_versions_by_strides),
        pass("share-on-heap", |it| it.machine.has_threads, InRegion::share_on_heap),
        pass("plan", always, InRegion::plan),
        pass("lower", always, InRegion::lower).after_no_errors(),
    ]
}

/// The names of all passes, in order.
pub fn names() -> Vec<&'static str> {
    let (file, machine, region) = (of_file(), of_machine(), of_region());
    let names = file.iter().map(|pass| pass.name).chain(machine.iter().map(|pass| pass.name));
    names.chain(region.iter().map(|pass| pass.name)).collect()
}
