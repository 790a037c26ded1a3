//! The stages that take one Fortran source to an object.

mod cuda;
mod declared;
mod flags;
mod modules;
mod mpi;
mod stored;
mod text;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use gangway_diagnostic::Diagnostic;
use gangway_frontend::fortran::{self, Remedy, Source};

use super::{backend, read, rule, write};
use crate::build::{Build, IDENTITY, OPENACC_MACRO, fortran_version};
use crate::failure::{Failure, Result, cannot};
use crate::input::Input;
use crate::liberties::{may_stage, stages_plain};
use crate::options::{Mode, Role};
use crate::process::report;
use crate::scratch::producing;

/// flang's own optimisations and none of LLVM's. Below `-O2` it leaves out alias information and makes array
/// assignments runtime calls, and loop versioning would duplicate markers.
const UNOPTIMISED_IR: &[&str] = &[
    "-O2",
    "-g",
    "-fno-version-loops-for-stride",
    "-fno-lto",
    "-mllvm",
    "-opt-bisect-limit=0",
    "-mllvm",
    "-opt-bisect-verbose=false",
    "-emit-llvm",
    "-c",
];

/// These say how to read the user's text, and the rewrite is always plain free form.
const SOURCE_FLAGS: &[&str] = &["-cpp", "-nocpp", "-ffixed-form", "-ffixed-line-length"];

pub struct FortranUnit<'a> {
    build: &'a Build<'a>,
    input: &'a Input,
    /// What its scratch files are called; no other unit of the build has it.
    name: OsString,
    /// See [`modules::library`].
    library: PathBuf,
    /// See [`mpi::module`].
    mpi: Option<PathBuf>,
    /// The modules of CUDA Fortran, if the source has turned out to need them.
    cuda: Option<PathBuf>,
    /// What flang reads in place of a source that it would refuse.
    mended: Option<PathBuf>,
    /// See [`stored::migrate`].
    migrated: Option<PathBuf>,
    /// See [`flags::warnings`].
    warnings: Vec<OsString>,
}

impl<'a> FortranUnit<'a> {
    pub fn new(build: &'a Build<'a>, input: &'a Input, name: OsString) -> Result<Self> {
        let (library, warnings) = (modules::library(build)?, flags::warnings(build)?);
        let mut unit =
            FortranUnit { build, input, name, library, mpi: None, cuda: None, mended: None, migrated: None, warnings };
        unit.mpi = mpi::module(build, &unit.module_folders());
        Ok(unit)
    }

    pub fn compile(mut self, output: &Path) -> Result<()> {
        let options = self.build.options;
        if self.input.is_stdin() {
            // Several stages read it.
            let copy = self.file("stdin");
            let copied = File::create(&copy).and_then(|mut file| std::io::copy(&mut std::io::stdin(), &mut file));
            copied.map_err(cannot("copy standard input to", &copy))?;
        }
        self.include_first()?;
        let rule = rule::file(options, self.input);
        if options.mode != Mode::Preprocess {
            let source = self.mend(self.read(&self.original()?))?;
            let used = module_files(&source);
            let text = rule.as_ref().map(|_| self.rule(&used)).transpose()?;
            // If that fails, it will again once the preprocessor has shown which lines count.
            let may_be_cuda = !matches!(self.cuda_modules(&source), Ok(None));
            let libraries = Vec::from_iter([&*self.library].into_iter().chain(self.cuda.as_deref()));
            self.migrated = stored::migrate(&used, &self.module_folders(), &libraries, &self.file("migrated"))?;
            return producing(&Vec::from_iter(rule.iter().cloned().chain([output.to_owned()])), || {
                self.stages(source, may_be_cuda, output)?;
                rule.as_ref().zip(text).map_or(Ok(()), |(rule, text)| write(rule, &text))
            });
        }
        let text = || self.rule(&module_files(&self.read(&self.original()?)));
        if options.has("-M") || options.has("-MM") {
            return match options.value("-MF") {
                Some(file) => write(Path::new(&file), &text()?),
                None => super::print(options, &text()?),
            };
        }
        rule.map_or(Ok(()), |rule| write(&rule, &text()?))?;
        let mut command = self.preprocessor(&[Role::Warnings, Role::Mode])?;
        let output = self.capture(command.stdout(Stdio::piped()))?;
        report(&output)?;
        // flang indents for fixed form. Tools that look for their own lines in free form, as Meson does, expect none of that.
        let is_bare = options.has("-P") && self.form() == fortran::Form::Free;
        let lines =
            text::lines(&output.stdout).map(|line| line.strip_prefix(b"      ").filter(|_| is_bare).unwrap_or(line));
        super::print(options, &Vec::from_iter(lines.flatten().copied()))
    }

    /// The make rule, for a source that uses these module files.
    fn rule(&self, used: &[String]) -> Result<Vec<u8>> {
        let find = |name: &String| self.module_folders().into_iter().map(|it| it.join(name)).find(|it| it.is_file());
        let files = self.files_read(&Vec::from_iter(used.iter().filter_map(find)))?;
        Ok(rule::text(self.build.options, self.input, &files))
    }

    fn stages(&mut self, source: Source, may_be_cuda: bool, output: &Path) -> Result<()> {
        let options = self.build.options;
        if let Some(folder) = &options.module_folder {
            fs::create_dir_all(folder).map_err(cannot("create", folder))?;
        }
        let foreign = |unit: &Self, source: &Source| modules::foreign(source.modules_used(), &unit.module_folders());
        // The preprocessor may take a `use` away, but with no model on it is worth running only for a suspect.
        let is_plain = !options.offloads()
            && !may_be_cuda
            && foreign(self, &source).is_none()
            && !self.identify(&mut source.clone());
        if is_plain && self.compile_plain(&source, output)? {
            return Ok(());
        }
        let mut source = self.preprocessed(source)?;
        foreign(self, &source).map_or(Ok(()), Err)?;
        let cuda = self.cuda_modules(&source)?;
        let is_cuda = cuda.map(|modules| source.translate_cuda(modules, &gangway_modules::implicit_names())).is_some();
        let needs_rewrite = self.identify(&mut source) || is_cuda || options.offloads() && source.has_directives();
        if !is_plain && !needs_rewrite && self.compile_plain(&source, output)? {
            return Ok(());
        }

        source.imported.extend(
            options.models.openmp.then(|| declared::openmp(&source, &self.module_folders())).into_iter().flatten(),
        );
        let made_modules = self.new_folder("modules")?;
        let (checked, mut translated) = std::thread::scope(|scope| {
            let checked = scope.spawn(|| (!is_cuda).then(|| self.check()).transpose());
            let translated = self.translate(source.clone(), &made_modules);
            (checked.join().expect("checking doesn't panic"), translated)
        });
        // flang's errors come first: ours would only be their echo.
        if let Some(checked) = checked? {
            if self.remedy(&checked, &mut source)? {
                translated = self.translate(source.clone(), &made_modules);
            } else if !options.models.openmp
                || !fortran::is_only_about_translated(&String::from_utf8_lossy(&checked.stderr))
            {
                report(&checked)?;
            }
        }
        // Only the rewrite shows flang the expressions of directives.
        let mut translated = translated?;
        if self.remedy(&translated, &mut source)? {
            translated = self.translate(source, &made_modules)?;
        }
        explain(&translated, if is_cuda { fortran::errors } else { fortran::explain })?;

        let declared = declared::symbols(&read(&self.file("marked.f90"))?, &made_modules, &self.module_folders());
        self.lower(output, &backend::Job { has_directives: options.offloads(), declared: &declared, inline: &[] })?;
        modules::publish(&made_modules, options.module_folder.as_deref().unwrap_or(Path::new(".")))
    }

    /// See [`Source::identify`].
    fn identify(&self, source: &mut Source) -> bool {
        source.identify(&fortran_version(), &self.build.options.words.join(OsStr::new(" ")).to_string_lossy())
    }

    /// Returns false if flang has refused only what has a [`Remedy`], which takes a rewrite.
    fn compile_plain(&self, source: &Source, output: &Path) -> Result<bool> {
        let options = self.build.options;
        let mut command = self.flang_on_original(&[Role::Warnings], None)?;
        // The back end supplies a right one.
        let is_staged = stages_plain(options) || source.may_call("selected_real_kind(") && may_stage(options);
        if is_staged {
            command.args((options.optimisation() == "-Ofast").then_some("-ffast-math"));
            command.args(UNOPTIMISED_IR).arg("-o").arg(self.file("marked.bc"));
        } else {
            self.finish(command.args(flags::large_arrays(options)), output);
        }
        let compiled = self.capture(&mut command)?;
        if remedies(&compiled).is_some() {
            return Ok(false);
        }
        report(&compiled)?;
        if is_staged { self.lower(output, &backend::Job::default()).map(|()| true) } else { Ok(true) }
    }

    /// Says whether flang has refused only habits of nvfortran's, which `source` is now rid of.
    fn remedy(&self, compiled: &Output, source: &mut Source) -> Result<bool> {
        let (options, Some(all)) = (self.build.options, remedies(compiled)) else { return Ok(false) };
        let is_lenient = !options.models.strict && !options.makes_warnings_errors();
        let left = Vec::from_iter(all.iter().filter(|each| !(is_lenient && each.apply(source))).map(Remedy::error));
        if !left.is_empty() {
            return Err(Failure::Messages(left));
        }
        all.iter().filter(|_| !options.has("-w")).for_each(|each| each.warning().emit());
        Ok(true)
    }

    fn lower(&self, output: &Path, job: &backend::Job) -> Result<()> {
        let (options, lowered) = (self.build.options, self.file("lowered.bc"));
        backend::run(self.build, self.input, &self.file("marked.bc"), &lowered, job)?;
        if options.mode == Mode::SyntaxOnly {
            return Ok(());
        }
        // flang can't assemble the section in which the object carries its IR.
        let mut command = self.build.clang();
        command.args(options.flags(&[Role::Code, Role::Optimisation, Role::Debug]));
        command.args(["-w", "-Qunused-arguments", "-fno-lto", "-x", "ir"]).arg(lowered);
        self.build.runner.run(self.finish(&mut command, output))
    }

    /// The user's warnings and errors come from the original, whose lines they quote.
    fn check(&self) -> Result<Output> {
        let unused_modules = self.new_folder("checked")?;
        let mut command = self.flang_on_original(&[Role::Warnings], Some(&unused_modules))?;
        self.capture(command.args(["-fsyntax-only", "-Qunused-arguments"]))
    }

    /// Rewrites directives to markers, and compiles the result to unoptimised IR with full debug info.
    fn translate(&self, source: Source, made_modules: &Path) -> Result<Output> {
        let (options, marked) = (self.build.options, self.file("marked.f90"));
        write(&marked, &source.rewrite().map_err(Failure::Messages)?)?;

        let mut command = self.flang()?;
        let reads_source = |flag: &&OsString| SOURCE_FLAGS.iter().any(|it| flag.as_bytes().starts_with(it.as_bytes()));
        command.args(flags::for_flang(options, &[Role::Fortran, Role::Code]).iter().filter(|flag| !reads_source(flag)));
        command.args((options.optimisation() == "-Ofast").then_some("-ffast-math"));
        self.add_folders(&mut command, Some(made_modules));
        command.args(["-ffree-form", "-nocpp", "-w", "-fno-color-diagnostics"]).args(UNOPTIMISED_IR);
        self.capture(command.arg(marked).arg("-o").arg(self.file("marked.bc")))
    }

    /// The folders for module files, in the order that flang searches them.
    fn module_folders(&self) -> Vec<&Path> {
        let users = self.build.options.module_folder.as_deref();
        [Path::new(".")].into_iter().chain(self.include_folders()).chain(users).collect()
    }

    fn finish<'c>(&self, command: &'c mut Command, output: &Path) -> &'c mut Command {
        super::finish(self.build.options.mode, command, output)
    }

    /// Left alone, flang knows only OpenMP 3.1. The user's own choice follows, and so wins.
    fn flang(&self) -> Result<Command> {
        let mut command = self.build.flang()?;
        command.args(self.build.options.openmp().then_some("-fopenmp-version=51"));
        Ok(command)
    }

    /// Runs flang, and keeps its messages but for warnings about that version and CUDA's, which no flag turns off.
    fn capture(&self, command: &mut Command) -> Result<Output> {
        let mut output = self.build.runner.capture(command)?;
        let is_kept = |line: &&[u8]| {
            !line.ends_with(b"version 51 in flang is still incomplete\n")
                && !line.ends_with(b"[-Wunknown-cuda-version]\n")
        };
        output.stderr = text::lines(&output.stderr).filter(is_kept).flatten().copied().collect();
        Ok(output)
    }

    fn run(&self, command: &mut Command) -> Result<()> {
        report(&self.capture(command)?)
    }

    /// flang on the user's own file, with every flag that bears on its meaning and those of `more`.
    fn flang_on_original(&self, more: &[Role], made_modules: Option<&Path>) -> Result<Command> {
        use Role::{Code, Debug, Fortran, Optimisation};
        let (options, mut command) = (self.build.options, self.flang()?);
        let others = Vec::from_iter(more.iter().copied().filter(|&role| role != Role::Warnings));
        command.args(flags::for_flang(options, &[&[Fortran, Code, Optimisation, Debug], &others[..]].concat()));
        command.args(self.warnings.iter().filter(|_| more.contains(&Role::Warnings)));
        command.args(IDENTITY).args(options.models.openacc.then_some(OPENACC_MACRO));
        for (flag, value) in options.values(Role::Preprocessor, &["-D", "-U"]) {
            command.arg(flag).arg(value);
        }
        if self.mended.is_some() {
            command.arg("-I").arg(self.input.path.with_file_name("."));
        }
        self.add_folders(&mut command, made_modules);
        command.args(self.input.language.iter().flat_map(|language| ["-x", language]));
        // Only the preprocessor reads such a source. This defines `_CUDA`, and keeps `!$cuf` lines.
        command.args(["-x", "cuda"].into_iter().filter(|_| options.models.cuda));
        command.arg(self.mended.as_ref().unwrap_or(&self.input.path));
        if self.input.is_stdin() {
            let copy = self.file("stdin");
            command.stdin(File::open(&copy).map_err(cannot("read", &copy))?);
        }
        Ok(command)
    }

    /// With `made_modules`, new module files go there, and the user's folder for them is only searched.
    fn add_folders(&self, command: &mut Command, made_modules: Option<&Path>) {
        let users = self.build.options.module_folder.as_deref();
        for folder in
            self.include_folders().chain(made_modules.and(users)).chain([&*self.library]).chain(self.cuda.as_deref())
        {
            command.arg("-I").arg(folder);
        }
        if let Some(folder) = made_modules.or(users) {
            command.arg("-module-dir").arg(folder);
        }
    }

    fn include_folders(&self) -> impl Iterator<Item = &Path> {
        let users = self.build.options.values(Role::Preprocessor, &["-I", "-isystem", "-iquote", "-idirafter"]);
        self.migrated
            .as_deref()
            .into_iter()
            .chain(self.mpi.as_deref())
            .chain(users.map(|(_, folder)| Path::new(folder)))
    }

    /// Empty, even if an earlier build's files have been kept.
    fn new_folder(&self, suffix: &str) -> Result<PathBuf> {
        let folder = self.file(suffix);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).map_err(cannot("create", &folder))?;
        Ok(folder)
    }

    fn file(&self, suffix: &str) -> PathBuf {
        self.build.scratch.file(&self.name, suffix)
    }
}

fn remedies(compiled: &Output) -> Option<Vec<Remedy>> {
    Remedy::for_all(&String::from_utf8_lossy(&compiled.stderr)).filter(|_| !compiled.status.success())
}

/// If the original has compiled, an error in the rewrite is an error in a directive. flang can't read one that is CUDA Fortran.
fn explain(translated: &Output, read: fn(&str) -> Vec<Diagnostic>) -> Result<()> {
    if translated.status.success() {
        return Ok(());
    }
    let messages = read(&String::from_utf8_lossy(&translated.stderr));
    if messages.is_empty() { report(translated) } else { Err(Failure::Messages(messages)) }
}

fn module_files(source: &Source) -> Vec<String> {
    source.modules_used().into_iter().map(|(stem, _)| format!("{stem}.mod")).collect()
}
