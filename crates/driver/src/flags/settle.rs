//! What follows from a command line as a whole, once each of its flags has been read.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;

use super::parse::Parser;
use crate::failure::Result;
use crate::input::Kind;
use crate::options::{Argument, Compiler, Heap, Mode, Options, Role};

impl Parser {
    /// Reads the preprocessor's words as the flags that they are, so that Fortran and the make rule see them too.
    fn settle_preprocessor(&mut self) -> Result<()> {
        let mut words = std::mem::take(&mut self.preprocessor_words).into_iter();
        while let Some(word) = words.next() {
            let flag: Vec<OsString> = match word.as_bytes() {
                b"-MD" | b"-MMD" => [word, "-MF".into()].into_iter().chain(words.next()).collect(),
                b"-D" | b"-U" | b"-I" | b"-include" | b"-imacros" | b"-isystem" | b"-MF" | b"-MT" | b"-MQ" => {
                    [word].into_iter().chain(words.next()).collect()
                }
                [b'-', b'D' | b'U' | b'I', ..] | b"-MP" => vec![word],
                _ => {
                    self.pass(Role::Preprocessor, vec!["-Xpreprocessor".into(), word]);
                    continue;
                }
            };
            self.read(flag)?;
        }
        Ok(())
    }

    /// A `-Bstatic` that is never undone is for the whole program, with the C library.
    fn settle_static(&mut self) {
        let is_static = self.options.choice("-Bstatic", "-Bdynamic") == Some(true);
        let flags = self.options.arguments.iter_mut().filter_map(|argument| match argument {
            Argument::Flag(_, words) => words.first_mut(),
            Argument::Input(_) => None,
        });
        for flag in flags.filter(|flag| *flag == "-Bstatic" || *flag == "-Bdynamic") {
            *flag = if is_static { "-static".into() } else { format!("-Wl,{}", flag.display()).into() };
        }
    }

    /// Each model runs on the targets of `-acc`, if that is given. A GPU that another flag asks for has the cores to
    /// fall back on.
    fn settle_models(&mut self) {
        let options = &mut self.options;
        let has_fortran = options.compiler == Compiler::Fortran
            || options.inputs().any(|input| matches!(input.kind(options.dialect), Kind::Fortran));
        if self.wants_concurrent && self.concurrent_targets.is_empty() {
            self.concurrent_targets =
                if self.default_targets.is_empty() { [Target::Gpu].into() } else { self.default_targets.clone() };
        }
        options.models.openmp |= self.default_targets.contains(&Target::Gpu) && !self.names_openmp_target;
        let wants_concurrent = !self.concurrent_targets.is_empty();
        if wants_concurrent && !has_fortran && options.compiler == Compiler::Cxx {
            let warning = Diagnostic::warning("`-stdpar` has no effect on C++").note("its algorithms stay on the host");
            options.warnings.push(warning);
        }
        options.models.openacc = self.wants_acc || options.offloads();
        options.models.openmp &= options.openmp();
        options.models.concurrent = wants_concurrent && has_fortran;
        let has_cuf = options.inputs().any(|input| input.is_cuda_fortran());
        options.cuda |= has_cuf;
        options.models.cuda = has_cuf || self.wants_cuda && has_fortran;
        let is_concurrent_on_gpu = options.models.concurrent && self.concurrent_targets.contains(&Target::Gpu);
        if !options.offloads() {
            options.targets = match () {
                _ if self.wants_acc && !self.default_targets.is_empty() => std::mem::take(&mut self.default_targets),
                _ if self.wants_acc || options.models.openmp || is_concurrent_on_gpu || options.models.cuda => {
                    [Target::Gpu, Target::Multicore].into()
                }
                _ => options.models.concurrent.then_some(Target::Multicore).into_iter().collect(),
            };
        }
        options.heap = self.heap.unwrap_or(if is_concurrent_on_gpu { Heap::Managed } else { Heap::Plain });
    }

    pub(super) fn finish(mut self) -> Result<Options> {
        self.settle_preprocessor()?;
        self.settle_static();
        if self.options.mode != Mode::Preprocess && self.options.has("-C") {
            self.options.arguments.retain(|argument| !matches!(argument, Argument::Flag(_, words) if words[0] == "-C"));
            self.read(Vec::from_iter((self.options.compiler == Compiler::Fortran).then(|| "-Mbounds".into())))?;
        }
        for (_, complaint) in std::mem::take(&mut self.complaints) {
            if complaint.is_error() {
                return Err(complaint.into());
            }
            self.options.warnings.extend((!self.options.warnings.contains(&complaint)).then_some(complaint));
        }
        self.settle_models();
        let mut options = self.options;
        options.arch = options.arch.filter(|_| !self.wants_any_gpu);
        let optimises = options.offloads() && (self.keeps_optimising || !options.debug());
        if optimises && options.flags(&[Role::Optimisation]).next().is_none() {
            options.arguments.insert(0, Argument::Flag(Role::Optimisation, vec!["-O2".into()]));
        }
        let has_input = options.inputs().next().is_some() || options.flags(&[Role::Linker]).next().is_some();
        if options.verbose && !has_input {
            options.mode = options.mode.min(Mode::Query);
        }
        Ok(options)
    }
}
