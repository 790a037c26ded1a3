//! The stages that take one C or C++ source with directives to an object.

pub mod backend;
mod fortran;
mod rule;
mod warnings;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use gangway_diagnostic::Diagnostic;
use gangway_frontend::{Models, c};

use crate::Dialect;
use crate::build::Build;
use crate::failure::{Failure, Result, cannot};
use crate::input::Input;
use crate::liberties::{may_stage, stages_plain};
use crate::options::{Mode, Options, Role};
use crate::process::{report, with_words};
use crate::scratch::{producing, write};
pub use fortran::FortranUnit;

pub struct Unit<'a> {
    pub build: &'a Build<'a>,
    pub input: &'a Input,
    pub dialect: Dialect,
    pub preprocessed: bool,
    /// What its scratch files are called; no other unit of the build has it.
    pub name: OsString,
}

impl Unit<'_> {
    pub fn compile(&self, output: &Path) -> Result<()> {
        let outputs: Vec<_> =
            [Some(output.to_owned()), rule::file(self.build.options, self.input)].into_iter().flatten().collect();
        producing(&outputs, || self.stages(output))
    }

    /// `-E`, with the macros in directives expanded, so that the text compiles as the source does.
    fn print_preprocessed(&self) -> Result<()> {
        let options = self.build.options;
        let mut command = self.clang_on_original(&[Role::Warnings, Role::Mode])?;
        self.add_rule(command.args(options.flags(&[Role::Dependencies])));
        let output = self.build.runner.capture(command.stdout(Stdio::piped()))?;
        if !output.status.success() || !c::has_directives(&output.stdout, Models::OPENACC) {
            return print(options, &output.stdout).and(report(&output));
        }
        let plain = self.preprocess()?;
        print(options, &c::expand_directives(&output.stdout, &plain, &self.expand(&plain, None)?)).and(report(&output))
    }

    /// Left alone, clang would name both the rule's file and its target after a scratch file.
    fn add_rule(&self, command: &mut Command) {
        let options = self.build.options;
        if let Some(file) = rule::file(options, self.input) {
            command.arg("-MF").arg(file);
            if options.value("-MT").or(options.value("-MQ")).is_none() {
                let named = options.output.clone().filter(|_| options.mode != Mode::Preprocess);
                command.arg("-MQ").arg(named.unwrap_or_else(|| self.input.derived("o")));
            }
        }
    }

    fn stages(&self, output: &Path) -> Result<()> {
        let runner = self.build.runner;
        if self.input.is_stdin() {
            // Several stages read it.
            let copy = self.file("stdin");
            let copied = File::create(&copy).and_then(|mut file| std::io::copy(&mut std::io::stdin(), &mut file));
            copied.map_err(cannot("copy standard input to", &copy))?;
        }
        let options = self.build.options;
        if options.mode == Mode::Preprocess {
            return self.print_preprocessed();
        }
        // A source that plainly has a directive will need both runs of the preprocessor, so they go side by side.
        let is_likely = options.models.openacc
            && !self.preprocessed
            && self.input.path.is_file()
            && !self.input.is_stdin()
            && fs::read(&self.input.path).is_ok_and(|source| c::has_directives(&source, Models::OPENACC));
        let (text, early) = std::thread::scope(|scope| {
            let early = is_likely.then(|| scope.spawn(|| self.run_with_extensions()));
            (self.preprocess(), early.map(|early| early.join().expect("preprocessing doesn't panic")))
        });
        let mut text = text?;
        let inline = if self.dialect == Dialect::C { c::inline_functions(&text) } else { c::Inline::default() };
        text.extend(inline.declarations.bytes());
        let has_directives = options.offloads() && c::has_directives(&text, options.models);
        let job = backend::Job { has_directives, inline: &inline.names, declared: &[] };
        if !has_directives && !stages_plain(options) && (inline.names.is_empty() || !may_stage(options)) {
            return runner.run(self.finish(&mut self.clang_on_original(&[Role::Warnings])?, output));
        } else if !has_directives {
            // The text keeps what `__OPTIMIZE__` chose, though its IR is made as if at -O2.
            let (checked, translated) = std::thread::scope(|scope| {
                let checked = scope.spawn(|| self.check(&[]));
                let translated = self.translate(&text, true);
                (checked.join().expect("checking doesn't panic"), translated)
            });
            report(&checked?)?;
            report(&translated?)?;
            return self.lower(output, &job);
        }

        let (checked, translated) = std::thread::scope(|scope| {
            let checked = scope.spawn(|| self.check(&[]));
            let translated = self.expand(&text, early).map(|expanded| (self.rewrite(&text, &expanded), expanded));
            (checked.join().expect("checking doesn't panic"), translated)
        });
        let (translated, expanded) = translated?;
        let mut checked = checked?;
        if warnings::may_need_later_openmp(&checked, &expanded) {
            checked = self.check(&["-fopenmp-version=52"])?;
        }
        // clang's errors come first: ours would only be their echo.
        report(&warnings::without_refuted(checked, &expanded, || self.check(&["-ferror-limit=0"]))?)?;
        explain(&translated?)?;
        self.lower(output, &job)
    }

    fn lower(&self, output: &Path, job: &backend::Job) -> Result<()> {
        let lowered = self.file("lowered.bc");
        backend::run(self.build, self.input, &self.file("marked.bc"), &lowered, job)?;
        if self.build.options.mode == Mode::SyntaxOnly {
            return Ok(());
        }
        let mut command = self.clang(&[Role::Code, Role::Optimisation, Role::Debug, Role::DebugPaths]);
        self.build.runner.run(self.finish(command.args(["-w", "-fno-lto", "-x", "ir"]).arg(lowered), output))
    }

    fn preprocess(&self) -> Result<Vec<u8>> {
        if self.preprocessed {
            // Hand-made text may have no line marker of its own.
            let path = if self.input.is_stdin() { self.file("stdin") } else { self.input.path.clone() };
            let name = self.input.path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
            let text = read(&path)?;
            let marked = text.starts_with(b"# ");
            return Ok(if marked { text } else { [format!("# 1 \"{name}\"\n").into_bytes(), text].concat() });
        }
        let mut command = self.clang_on_original(&[Role::Dependencies])?;
        self.add_rule(&mut command);
        let file = self.file("preprocessed.i");
        self.build.runner.run(command.args(["-E", "-w", "-o"]).arg(&file))?;
        Ok(c::mend(read(&file)?)?)
    }

    /// clang expands macros inside unknown pragmas only with Microsoft's extensions. Those change other text too,
    /// and may upset headers, so only the directives of this run are used.
    fn run_with_extensions(&self) -> Result<Output> {
        let mut command = self.clang_on_original(&[])?;
        self.build
            .runner
            .capture(command.args(["-E", "-fms-extensions", "-w", "-ferror-limit=0"]).stdout(Stdio::piped()))
    }

    /// `early` is that run, if it has been made.
    fn expand(&self, text: &[u8], early: Option<Result<Output>>) -> Result<Vec<u8>> {
        if self.preprocessed || !self.build.options.models.openacc {
            return Ok(text.to_vec());
        }
        let output = early.unwrap_or_else(|| self.run_with_extensions())?;
        if output.stdout.is_empty() {
            report(&output)?;
        }
        write(&self.file("expanded.i"), &output.stdout)?;
        Ok(c::mend(output.stdout)?)
    }

    /// The user's warnings and errors come from the original, since preprocessed text raises others.
    fn check(&self, more: &[&str]) -> Result<Output> {
        let mut command = self.clang_on_original(&[Role::Warnings])?;
        self.build.runner.capture(command.args(["-fsyntax-only", "-Wno-source-uses-openacc"]).args(more))
    }

    fn rewrite(&self, text: &[u8], expanded: &[u8]) -> Result<Output> {
        let options = self.build.options;
        let text = c::rewrite(text, expanded, self.dialect, options.models).map_err(Failure::Messages)?;
        let checks = Vec::from_iter(options.flags(&[Role::Code]).filter(|flag| checks_arithmetic(flag)));
        for flag in checks.iter().filter(|_| !options.has("-w")) {
            let text = format!("`{}` doesn't check the arithmetic of `{}`", flag.display(), self.input.path.display());
            Diagnostic::warning(text)
                .note("the file has directives")
                .help("-acc=check finds faults in its regions")
                .emit();
        }
        self.translate(&text, checks.is_empty())
    }

    /// Compiles text, with markers in place of any directives, to unoptimised IR with full debug info.
    fn translate(&self, text: &[u8], may_check_arithmetic: bool) -> Result<Output> {
        let (options, marked) = (self.build.options, self.file("marked.i"));
        write(&marked, text)?;

        let mut command = self.clang(&[Role::Language, Role::Code]);
        if !may_check_arithmetic {
            command = with_words(&command, command.get_args().filter(|&flag| flag != "-ftrapv"));
            command.arg("-fno-sanitize=undefined,integer,float-divide-by-zero");
        }
        // `-w` leaves the warnings that are errors unless the user says otherwise.
        command.args(options.flags(&[Role::Warnings]).filter(|flag| flag.as_encoded_bytes().starts_with(b"-Wno-")));
        command.args(["-w", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fdiagnostics-format=clang"]);
        // Below -O2 clang leaves out what kernels need: alias information, lifetimes and inline bodies.
        match options.optimisation() {
            level @ ("-O3" | "-O4" | "-Ofast") => command.arg(level),
            "-O0" => command.args(["-O2", "-fno-strict-aliasing"]),
            _ => command.arg("-O2"),
        };
        if options.debug() {
            command.args(options.flags(&[Role::Debug, Role::DebugPaths]));
        }
        if !options.debug() || options.flags(&[Role::DebugPaths]).next().is_none() {
            // clang shortens a file's name by what it shares with this folder; spelt so, it shares nothing.
            let mut folder = OsString::from("-fdebug-compilation-dir=/.");
            folder.push(std::env::current_dir().unwrap_or_default());
            command.arg(folder);
        }
        command.args(["-g", "-fstandalone-debug", "-fno-discard-value-names", "-fno-lto", "-emit-llvm", "-c"]);
        command.args(["-Xclang", "-disable-llvm-passes", "-x", self.language(true)]);
        self.build.runner.capture(command.arg(marked).arg("-o").arg(self.file("marked.bc")))
    }

    fn finish<'c>(&self, command: &'c mut Command, output: &Path) -> &'c mut Command {
        finish(self.build.options.mode, command, output)
    }

    fn clang(&self, roles: &[Role]) -> Command {
        let mut command = self.build.lenient_clang();
        command.arg("-Qunused-arguments").args(self.build.options.flags(roles));
        command
    }

    /// clang on the user's own file, with every flag that bears on its meaning and those of `more`.
    fn clang_on_original(&self, more: &[Role]) -> Result<Command> {
        use Role::{Code, Debug, DebugPaths, Language, Optimisation, Preprocessor};
        let mut command =
            self.clang(&[&[Preprocessor, Language, Code, Optimisation, Debug, DebugPaths], more].concat());
        command.args(self.build.preprocessor_flags());
        command.args(["-x", self.language(self.preprocessed)]).arg(&self.input.path);
        if self.input.is_stdin() {
            let copy = self.file("stdin");
            command.stdin(File::open(&copy).map_err(cannot("read", &copy))?);
        }
        Ok(command)
    }

    fn language(&self, preprocessed: bool) -> &'static str {
        match (self.dialect, preprocessed) {
            (Dialect::C, false) => "c",
            (Dialect::C, true) => "cpp-output",
            (Dialect::Cxx, false) => "c++",
            (Dialect::Cxx, true) => "c++-cpp-output",
        }
    }

    pub fn file(&self, suffix: &str) -> PathBuf {
        self.build.scratch.file(&self.name, suffix)
    }
}

fn finish<'c>(mode: Mode, command: &'c mut Command, output: &Path) -> &'c mut Command {
    match mode {
        Mode::SyntaxOnly => command.arg("-fsyntax-only"),
        Mode::Assembly => command.args(["-S", "-o"]).arg(output),
        _ => command.args(["-c", "-o"]).arg(output),
    }
}

/// Whether clang would write checks into each loop's own counting, which then can't be shared out.
fn checks_arithmetic(flag: &OsString) -> bool {
    let names =
        flag.to_str().and_then(|flag| flag.strip_prefix("-fsanitize=")).into_iter().flat_map(|it| it.split(','));
    flag == "-ftrapv" || { names }.any(|name| ["undefined", "integer", "signed-integer-overflow"].contains(&name))
}

/// The original has compiled, so an error in the rewrite is an error in a directive.
fn explain(translated: &Output) -> Result<()> {
    if translated.status.success() {
        return Ok(());
    }
    let messages = c::explain(&String::from_utf8_lossy(&translated.stderr));
    if messages.is_empty() { report(translated) } else { Err(Failure::Messages(messages)) }
}

/// Writes the output of `-E` where the user wants it.
fn print(options: &Options, text: &[u8]) -> Result<()> {
    match options.output.as_deref().filter(|path| *path != Path::new("-")) {
        Some(path) => write(path, text),
        // A reader that has left, such as `head`, is no error.
        None => std::io::Write::write_all(&mut std::io::stdout(), text).or(Ok(())),
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(cannot("read", path))
}
