//! The whole of `gangway-backend`, the one executable that links LLVM. It turns a front end's marked bitcode into host
//! bitcode that carries the kernels of every target.

mod carry;
mod catalogue;
mod check;
mod cpu;
mod cuda;
mod device;
mod fast_maths;
mod fortran;
mod job;
mod kinds;
mod line_info;
mod modules;
mod names;
mod nvptx;
mod reference;
mod resources;
mod stack;
mod vector_maths;

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;

use gangway_offload::Options;
use gangway_offload::Placed;
use gangway_offload::passes::Runner;

use gangway_abi::Target;
use gangway_carried::Names;
use gangway_diagnostic::Diagnostic;
use gangway_facts::machine::Machine;
use gangway_ir::{Function, Linkage, Module};
use gangway_offload::{Library, Unit};

use crate::catalogue::Catalogue;
use crate::job::Job;

pub fn main() -> ExitCode {
    let job = Job::from_arguments(std::env::args_os().skip(1));
    let compiled = job.and_then(|job| {
        let runner = Runner::new(&std::env::var(Runner::VARIABLE).unwrap_or_default())?;
        compile(&job, &runner).inspect(|_| runner.report_times())
    });
    match compiled {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            Diagnostic::error(message).emit();
            ExitCode::FAILURE
        }
    }
}

/// Returns whether the program was free of errors. In the link step it prints the names that it has looked up.
fn compile(job: &Job, runner: &Runner) -> Result<bool, String> {
    let bitcode = std::fs::read(&job.input).map_err(|error| format!("can't read {}: {error}", job.input.display()))?;
    let bitcode = carry::reproducible(bitcode, job.source.as_deref().filter(|_| job.catalogue.is_none()))?;
    let targets = job.targets.iter().filter(|_| !job.plain).map(|target| target.bit()).sum();
    let is_checked = job.targets.contains(&Target::Check);
    let mut source = carry::source(&bitcode, job.source.as_deref(), job.declared.clone(), is_checked)?;
    (source.tells_shapes, source.traps, source.is_optimised) =
        (is_checked || job.autocompare, job.traps, job.is_optimised());
    let procedures = source.module.definitions().into_iter().filter(|_| source.module.is_fortran());
    let procedures = Vec::from_iter(procedures.map(Function::name));
    if job.openmp {
        gangway_offload::redirect_openmp_routines(source.module);
    }
    let catalogue =
        job.catalogue.as_deref().map(|path| Catalogue::read(path, job.own_offer, is_checked)).transpose()?;
    source.links = catalogue.as_ref().map(Catalogue::own_links).transpose()?.unwrap_or_default();
    let renamed = catalogue.as_ref().map(|it| Names { renamed: it.own_names().renamed.clone(), ..Names::default() });
    let links = source.links.iter().cloned().chain(renamed).collect();
    let options = Options {
        targets,
        is_strict: job.strict,
        autopar: !job.no_autopar,
        restructures: !job.no_restructure,
        copies_deeply: job.deep_copy,
        is_unified: job.unified,
        is_compared: job.autocompare,
        explains: job.remarks,
    };
    let catalogue = catalogue.map(|catalogue| Rc::new(RefCell::new(catalogue)));
    let unit = Unit::new(source, options, catalogue.clone().map(|it| it as Rc<RefCell<dyn Library>>), runner);
    if let Some(mut catalogue) = catalogue.as_ref().map(|it| it.borrow_mut()) {
        catalogue.failure.take().map_or(Ok(()), Err)?;
        catalogue.asked.iter().for_each(|name| println!("{name}"));
    }
    let mut unit = match unit {
        Ok(unit) => unit,
        Err(diagnostics) => {
            diagnostics.iter().for_each(Diagnostic::emit);
            return Ok(false);
        }
    };
    verify(unit.host);
    if is_checked {
        check::host::mark(unit.host);
    }
    let may_call_cuda = !unit.wanted().is_empty() && job.targets.contains(&Target::Gpu);
    let cuda_objects = catalogue.as_ref().filter(|_| may_call_cuda).map(|it| it.borrow().cuda_objects()).transpose()?;
    let cuda = cuda::Linked::new(unit.wanted(), cuda_objects.unwrap_or_default());
    let can_wait = catalogue.is_none() && !job.no_rdc;
    // Every region has a serial version, for a false `if`.
    let order = [Target::Gpu, Target::Check, Target::Multicore, Target::Host];
    let mut targets = order.into_iter().filter(|target| *target == Target::Host || job.targets.contains(target));
    let (mut succeeded, mut incomplete) = (true, false);
    while succeeded && let Some(target) = targets.next().filter(|_| unit.has_regions()) {
        let machine = machine(target, unit.host, job, &cuda);
        if can_wait && unit.awaits_link(&machine) {
            incomplete = true;
        } else {
            succeeded = build(&mut unit, &machine, job, &cuda, runner)?.is_some();
        }
    }
    // The link step will have the whole of the remarks and warnings.
    let is_final = !incomplete || !succeeded;
    if job.remarks && succeeded && is_final {
        eprint!("{}", unit.remarks());
    }
    unit.diagnostics()
        .iter()
        .filter(|each| is_final && (each.is_error() || !job.no_warnings))
        .for_each(Diagnostic::emit);
    if succeeded {
        // After the link step, only a later link's choice among weak functions can matter.
        let wanted = if can_wait { unit.wanted() } else { &unit.weak() };
        let names = [wanted, unit.pointed()].map(|names| names.iter().map(Into::into).collect());
        let host = unit.finish();
        share_inline(host, &job.inline);
        if is_checked {
            check::host::watch(host, job.is_optimised());
        }
        stack::spare(host, &procedures);
        kinds::supply(host);
        modules::supply(host);
        if job.is_optimised() {
            // A helper that only regions have called would make the object name all that it calls.
            host.run_passes("globaldce");
        }
        if !job.no_rdc {
            carry::add_sections(host, job, &bitcode, names, incomplete, links);
        }
        if !job.debug {
            host.strip_debug_info();
        }
        verify(host);
        host.write_bitcode(&job.output).map_err(|error| format!("can't write {}: {error}", job.output.display()))?;
    }
    Ok(succeeded)
}

fn machine(target: Target, host: Module, job: &Job, cuda: &cuda::Linked) -> Machine {
    match target {
        Target::Gpu => device::machine(target, job, cuda.names()),
        Target::Check => device::machine(target, job, std::iter::empty()),
        Target::Multicore | Target::Host => cpu::machine(target, host, job),
    }
}

fn build(
    unit: &mut Unit,
    machine: &Machine,
    job: &Job,
    cuda: &cuda::Linked,
    runner: &Runner,
) -> Result<Option<()>, String> {
    let Some(mut program) = unit.build(machine) else { return Ok(None) };
    verify(program.module);
    if job.autocompare && machine.separate_memory && reference::add(&mut program, unit, machine, cuda).is_none() {
        return Ok(None);
    }
    let generate = || match machine.target {
        Target::Gpu => {
            names::make_readable(&mut program, unit.host);
            nvptx::generate(&program, unit, job, cuda)
        }
        Target::Check => Ok(check::generate(&program, unit.host)),
        Target::Multicore | Target::Host => {
            cuda.explain_host_calls(program.module);
            cpu::generate(&program, machine, unit.host);
            Ok(Placed::default())
        }
    };
    let placed = runner.timed(machine.target.name(), generate)?;
    unit.add(&program, placed);
    Ok(Some(()))
}

/// Lets any number of objects define each of these, as in C++. That suits code for both C99's `inline` and gnu89's.
fn share_inline(host: Module, names: &[String]) {
    for function in names.iter().filter_map(|name| host.function(name)).filter(|function| function.is_defined()) {
        match function.linkage() {
            Linkage::LLVMExternalLinkage => function.value().set_linkage(Linkage::LLVMWeakODRLinkage),
            Linkage::LLVMAvailableExternallyLinkage => function.value().set_linkage(Linkage::LLVMLinkOnceODRLinkage),
            _ => {}
        }
    }
}

/// Broken IR is our own bug, and must not get as far as a wrong answer.
fn verify(module: Module) {
    if let Err(complaint) = module.verify() {
        if std::env::var_os("GANGWAY_KEEP_TEMPS").is_some() {
            eprintln!("{}", module.text());
        }
        panic!("the compiler wrote invalid IR:\n{complaint}");
    }
}
