//! `gangway-backend`: the one executable that links LLVM. It turns a front end's marked bitcode into host bitcode that
//! carries the kernels of every target.

mod check;
mod cpu;
mod device;
mod job;
mod nvptx;

use std::process::ExitCode;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;
use gangway_ir::Module;
use gangway_offload::Unit;

use crate::job::Job;

fn main() -> ExitCode {
    let job = Job::from_arguments(std::env::args_os().skip(1));
    match job.and_then(|job| compile(&job)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(message) => {
            Diagnostic::error(message).emit();
            ExitCode::FAILURE
        }
    }
}

/// Returns whether the program was free of errors.
fn compile(job: &Job) -> Result<bool, String> {
    let bitcode = std::fs::read(&job.input).map_err(|error| format!("can't read {}: {error}", job.input.display()))?;
    let mask = job.targets.iter().map(|target| target.bit()).sum();
    let module = Module::parse(&bitcode)?;
    job.source.iter().for_each(|name| module.rename_source(name));
    let mut unit = match Unit::new(module, mask) {
        Ok(unit) => unit,
        Err(diagnostics) => {
            diagnostics.iter().for_each(Diagnostic::emit);
            return Ok(false);
        }
    };
    verify(unit.host);
    // Every region has a serial version, for a false `if`.
    let order = [Target::Gpu, Target::Check, Target::Multicore, Target::Host];
    let mut targets = order.into_iter().filter(|target| *target == Target::Host || job.targets.contains(target));
    let mut succeeded = true;
    while succeeded && let Some(target) = targets.next().filter(|_| unit.has_regions()) {
        succeeded = build(&mut unit, target, job)?.is_some();
    }
    if job.remarks && succeeded {
        eprint!("{}", unit.remarks());
    }
    unit.diagnostics().iter().for_each(Diagnostic::emit);
    if succeeded {
        let host = unit.finish();
        if !job.debug {
            host.strip_debug_info();
        }
        verify(host);
        host.write_bitcode(&job.output).map_err(|error| format!("can't write {}: {error}", job.output.display()))?;
    }
    Ok(succeeded)
}

fn build(unit: &mut Unit, target: Target, job: &Job) -> Result<Option<()>, String> {
    let machine = match target {
        Target::Gpu | Target::Check => device::machine(target),
        Target::Multicore | Target::Host => cpu::machine(target),
    };
    let Some(program) = unit.build(&machine) else { return Ok(None) };
    verify(program.module);
    let image = match target {
        Target::Gpu => nvptx::generate(&program, unit.host, job)?,
        Target::Check => check::generate(&program, unit.host),
        Target::Multicore | Target::Host => cpu::generate(&program, unit.host),
    };
    unit.add(&program, image);
    Ok(Some(()))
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
