//! The program of one seed, and what must hold when it runs.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::run::run;
use crate::runner::{self, RUNS, parallel_launch, same_output};
use crate::truth::Nest;
use crate::{data, directives, generate, print, simulate, truth};

pub struct Case {
    pub text: String,
    level: &'static str,
    simulated_output: String,
    /// For each nest that should run in parallel, the lines that its launch may name.
    pub counted: Vec<Nest<RangeInclusive<usize>>>,
}

impl Case {
    pub fn new(seed: u64, bare_pointers: bool) -> Case {
        let rng = &mut Rng::with_seed(seed);
        let level = rng.choice(["-O0", "-O0", "-O0", "-O0", "-O0", "-O1", "-O1", "-O2"]).unwrap();
        let (program, trace) = loop {
            let program = generate::generate(rng);
            if let Some(trace) = simulate::simulate(&program) {
                break (program, trace);
            }
        };
        let directives = directives::choose(&program, &trace, rng);
        let data = data::choose(&program, &trace, rng, bare_pointers);
        let source = print::print(&program, &trace, &directives, &data);
        let lines = |loops: Vec<usize>| loops.iter().map(|&id| source.loop_lines[id].clone()).collect();
        let nests = truth::counted_nests(&program, &trace, &directives).into_iter();
        let counted = nests.map(|nest| Nest { outer: lines(nest.outer), inner: lines(nest.inner) }).collect();
        Case { text: source.text, level, simulated_output: trace.output, counted }
    }

    /// Builds and runs the text, which is in `source`. Returns the line of each counted nest whose outermost loop ran in
    /// order, and whether an inner loop ran in parallel instead.
    pub fn check(&self, source: &Path, folder: &Path) -> Result<Vec<(usize, bool)>, String> {
        let build = |compiler: &str, flags: &[&str], name: &str| {
            let program = folder.join(name);
            runner::build(compiler, flags, source, &program).map(|_| program)
        };
        let serial = run(&mut Command::new(build("cc", &["-O0"], "serial")?))?.succeeded()?;
        // The truth about the loops is only as good as the simulation.
        same_output(&serial, &self.simulated_output, "the generator's simulation")?;

        let program = build(env!("CARGO_BIN_EXE_gwcc"), &[self.level, "-acc=check,multicore"], "program")?;
        let mut launches = Vec::new();
        for settings in RUNS {
            let finished = run(Command::new(&program).envs(settings.iter().copied()))?;
            finished.require(finished.status.success(), &format!("the {} build failed to run", self.level))?;
            same_output(&finished, &serial.stdout, &format!("the serial build, at {}", self.level))?;
            launches = finished.stderr.lines().filter_map(parallel_launch).collect();
        }
        let was_launched = |lines: &RangeInclusive<usize>| launches.iter().any(|line| lines.contains(line));
        let missed = self.counted.iter().filter(|nest| !nest.outer.iter().any(was_launched));
        Ok(missed.map(|nest| (*nest.outer[0].end(), nest.inner.iter().any(was_launched))).collect())
    }
}
