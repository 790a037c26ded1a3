//! Whole programs in C, C++ and Fortran, with data directives, queues, routines and every schedule.
//!
//! Their loops are independent by construction, and [`data`] tracks where each array is valid. A seed makes the same
//! program in each language, so the serial build of its C form gives the output that any must have.

mod data;
mod kernel;
mod text;

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;

use crate::run::run;
use crate::runner::{self, RUNS, build, same_output};
use text::{Language, Text};

const QUICK_BATCH: Range<u64> = 0..24;

struct Generator {
    rng: fastrand::Rng,
    text: Text,
    arrays: [data::State; 5],
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn steps(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            match self.rng.u8(..12) {
                0..5 => self.kernel(),
                5 | 6 => self.enter_data(),
                7 => self.exit_data(),
                8 | 9 if depth < 2 => self.data_construct(|inside| inside.steps(3, depth + 1)),
                _ => self.change_on_host(),
            }
        }
    }
}

fn generate(seed: u64, language: Language) -> String {
    let mut it =
        Generator { rng: fastrand::Rng::with_seed(seed), text: Text::new(language), arrays: Default::default() };
    let (rows, columns, style) = (it.pick(&[1, 2, 5, 33, 41]), it.pick(&[1, 3, 32, 67, 130]), it.rng.usize(..3));
    it.steps(3, 0);
    it.kernel();
    it.bring_all_home();
    it.text.program(rows, columns, style)
}

fn check(seed: u64, language: Language, source: &Path, folder: &Path) -> Result<(), String> {
    let (program, serial) = (folder.join("program"), folder.join("serial.c"));
    std::fs::write(&serial, generate(seed, Language::C)).unwrap();
    build("cc", &[], &serial, &program)?;
    let expected = run(&mut Command::new(&program))?.succeeded()?.stdout;
    let modules = format!("-J{}", folder.display());
    let (compiler, own) = match language {
        Language::C => (env!("CARGO_BIN_EXE_gwcc"), "-std=c11"),
        Language::Cxx => (env!("CARGO_BIN_EXE_gwcxx"), "-std=c++17"),
        Language::Fortran => (env!("CARGO_BIN_EXE_gwfc"), &*modules),
    };
    let level = if seed.is_multiple_of(4) { "-O0" } else { "-O2" };
    build(compiler, &[own, level, "-mp=gpu", "-acc=multicore,check"], source, &program)?;
    RUNS.into_iter().try_for_each(|settings| {
        let finished = run(Command::new(&program).envs(settings.iter().copied()))?;
        same_output(&finished, &expected, &format!("the serial build, with {settings:?}"))
    })
}

pub fn batch() -> Result<(), Failed> {
    let seeds = runner::seeds("GANGWAY_WHOLE_PROGRAMS", QUICK_BATCH)?;
    let failed = runner::failures(seeds.clone(), |seed| {
        let (language, suffix) =
            [(Language::C, "c"), (Language::Cxx, "cpp"), (Language::Fortran, "f90")][seed as usize % 3];
        let name = format!("whole{seed}.{suffix}");
        runner::with_source(&name, &generate(seed, language), |source, folder| check(seed, language, source, folder))
    });
    println!("\nseeds {seeds:?}: {} failed", failed.len());
    if failed.is_empty() { Ok(()) } else { Err(format!("these seeds failed: {failed:?}").into()) }
}
