//! Reads a command line against the table.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;

use super::gpu;
use super::table::{Action, SECTIONS};
use crate::Compiler;
use crate::failure::{Failure, Result, cannot};
use crate::input::Input;
use crate::options::{Argument, Mode, Options, Role};

const AUTOPAR: [&str; 2] = ["autopar", "noautopar"];
const STRICT: [&str; 2] = ["strict", "verystrict"];
/// The values that nvc takes after `-Minfo=`. Only the first two print anything here.
const REMARK_KINDS: &[&str] =
    &["accel", "all", "ccff", "ftn", "inline", "intensity", "ipa", "loop", "lre", "mp", "opt", "par", "stdpar", "vect"];

/// Stops a file of flags that names itself.
const MOST_RESPONSE_FILES: usize = 1000;

struct Spelling {
    name: &'static str,
    /// Whether more may follow the name in the same word.
    joined: bool,
    /// Whether the bare name takes the next word.
    separate: bool,
    action: Action,
}

fn spellings() -> impl Iterator<Item = Spelling> {
    SECTIONS.iter().flat_map(|(_, flags)| *flags).flat_map(|flag| {
        flag.spellings.iter().map(|text| {
            let (name, rest) = text.split_at(text.find(['*', '<', '[', ' ']).unwrap_or(text.len()));
            let (joined, separate) = (rest.starts_with(['*', '<', '[']), rest.starts_with(['[', ' ']));
            Spelling { name, joined, separate, action: flag.action }
        })
    })
}

pub fn parse(words: impl Iterator<Item = OsString>, compiler: Compiler) -> Result<Options> {
    let mut words = expand_response_files(words.collect())?.into_iter();
    let mut parser = Parser { options: Options::new(compiler), language: None, plain_acc: false };
    while let Some(word) = words.next() {
        let bytes = word.as_bytes();
        if !bytes.starts_with(b"-") || bytes == b"-" {
            let input = Input { path: word.into(), language: parser.language.clone() };
            parser.options.arguments.push(Argument::Input(input));
            continue;
        }
        let spelling = spellings()
            .filter(|it| bytes.strip_prefix(it.name.as_bytes()).is_some_and(|rest| it.joined || rest.is_empty()))
            .max_by_key(|it| it.name.len())
            .ok_or_else(|| unknown_flag(&word.to_string_lossy()))?;
        let mut value = OsStr::from_bytes(&bytes[spelling.name.len()..]).to_owned();
        let mut flag = vec![word];
        if spelling.separate && value.is_empty() {
            value = words.next().ok_or_else(|| Diagnostic::error(format!("`{}` needs a value", spelling.name)))?;
            flag.push(value.clone());
        }
        parser.apply(&spelling, flag, value)?;
    }
    Ok(parser.finish())
}

struct Parser {
    options: Options,
    language: Option<String>,
    plain_acc: bool,
}

impl Parser {
    fn apply(&mut self, spelling: &Spelling, flag: Vec<OsString>, value: OsString) -> Result<()> {
        let options = &mut self.options;
        let text = value.to_string_lossy().into_owned();
        match spelling.action {
            Action::Acc if !spelling.joined => self.plain_acc = true,
            Action::Acc => {
                for name in text.split(',') {
                    match Target::ALL.into_iter().find(|target| target.name() == name) {
                        Some(target) => _ = options.targets.insert(target),
                        None if AUTOPAR.contains(&name) => {
                            (options.no_autopar, self.plain_acc) = (name != AUTOPAR[0], true)
                        }
                        None if STRICT.contains(&name) => (options.strict, self.plain_acc) = (true, true),
                        None => {
                            return Err(unknown_value(
                                "-acc",
                                name,
                                &[&Target::ALL.map(Target::name)[..], &AUTOPAR, &STRICT].concat(),
                            ));
                        }
                    }
                }
            }
            Action::Gpu => text.split(',').try_for_each(|option| gpu::apply(options, "-gpu", option))?,
            Action::Accelerator => gpu::accelerators(options, &text)?,
            Action::Cuda => {
                options.cuda = true;
                text.split(',').filter(|_| spelling.joined).try_for_each(|it| gpu::apply(options, "-Mcuda", it))?;
            }
            Action::CudaLibraries => text.split(',').try_for_each(|name| gpu::library(options, name))?,
            Action::Remarks if !spelling.joined => options.remarks = true,
            Action::Remarks => {
                for kind in text.split(',') {
                    if !REMARK_KINDS.contains(&kind) {
                        return Err(unknown_value("-Minfo", kind, REMARK_KINDS));
                    }
                    options.remarks |= matches!(kind, "accel" | "all");
                }
            }
            Action::Processor => {
                let choose = if cfg!(target_arch = "x86_64") { "-march" } else { "-mcpu" };
                let cpu = if text == "host" { "native" } else { &text };
                options.arguments.push(Argument::Flag(Role::Code, vec![format!("{choose}={cpu}").into()]));
            }
            Action::Ieee => options.ieee = true,
            Action::Output => options.output = Some(value.into()),
            Action::Modules => options.module_folder = Some(value.into()),
            Action::Flang(theirs) => options.arguments.push(Argument::Flag(Role::Fortran, vec![theirs.into()])),
            Action::Language => self.language = (text != "none").then_some(text),
            Action::Verbose => options.verbose = true,
            Action::Stop(mode) => {
                options.mode = options.mode.min(mode);
                options.arguments.push(Argument::Flag(Role::Mode, flag));
            }
            Action::Clang(role) => options.arguments.push(Argument::Flag(role, flag)),
        }
        Ok(())
    }

    fn finish(self) -> Options {
        let mut options = self.options;
        if self.plain_acc && options.targets.is_empty() {
            options.targets = [Target::Gpu, Target::Multicore].into();
        }
        if options.openacc() && !options.debug() && options.flags(&[Role::Optimisation]).next().is_none() {
            options.arguments.insert(0, Argument::Flag(Role::Optimisation, vec!["-O2".into()]));
        }
        let has_input = options.inputs().next().is_some() || options.flags(&[Role::Linker]).next().is_some();
        if options.verbose && !has_input {
            options.mode = options.mode.min(Mode::Query);
        }
        options
    }
}

/// Left to clang, a source named in such a file would be compiled without its directives.
fn expand_response_files(mut pending: VecDeque<OsString>) -> Result<Vec<OsString>> {
    let (mut words, mut files) = (Vec::new(), 0);
    while let Some(word) = pending.pop_front() {
        let Some(name) = word.as_bytes().strip_prefix(b"@") else {
            words.push(word);
            continue;
        };
        let path = Path::new(OsStr::from_bytes(name));
        let refuse = |problem| Diagnostic::error(format!("the file of flags `{}` {problem}", path.display()));
        files += 1;
        if files > MOST_RESPONSE_FILES {
            return Err(refuse("includes itself").into());
        }
        let text = std::fs::read(path).map_err(cannot("read", path))?;
        for inner in shlex::bytes::split(&text).ok_or_else(|| refuse("has an unclosed quote"))?.into_iter().rev() {
            pending.push_front(OsString::from_vec(inner));
        }
    }
    Ok(words)
}

fn unknown_flag(word: &str) -> Failure {
    let (name, value) = word.split_at(word.find('=').map_or(word.len(), |at| at + 1));
    let names = spellings().map(|it| it.name).filter(|known| known.ends_with('=') == name.ends_with('='));
    let help = match closest(name, names) {
        Some(known) => format!("did you mean `{known}{value}`?"),
        None => "`--help` lists the flags".into(),
    };
    Diagnostic::error(format!("unknown flag `{word}`")).help(help).into()
}

pub(super) fn unknown_value(flag: &str, value: &str, known: &[&'static str]) -> Failure {
    let help = match closest(value, known.iter().copied()) {
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("the values are {}", known.join(", ")),
    };
    Diagnostic::error(format!("unknown value `{value}` for `{flag}`")).help(help).into()
}

fn closest(word: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let (distance, best) = known.map(|it| (strsim::damerau_levenshtein(word, it), it)).min()?;
    (distance <= (word.len() / 3).max(1)).then_some(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(line: &str) -> Options {
        parse(line.split(' ').map(OsString::from), Compiler::C).unwrap()
    }

    #[test]
    fn nvc_flags_are_not_taken_for_clangs() {
        let options = options("-acc -gpu=cc90,keep -gpu=cc80 -Minfo=accel,vect -fopenacc a.c");
        assert_eq!((options.arch, options.keep_ptx, options.remarks), (Some(80), true, true));
        assert_eq!(options.flags(&[Role::Debug, Role::Dependencies, Role::Code]).count(), 0);
        assert_eq!(options.mode, Mode::Link);
    }

    #[test]
    fn older_spellings_choose_targets_and_options() {
        let old = options("-ta=tesla:cc80,managed,multicore -Mcuda=nordc -cudalib=cublas");
        assert_eq!(old.targets, [Target::Gpu, Target::Multicore].into());
        assert_eq!((old.arch, old.heap.name(), old.rdc, old.cuda), (Some(80), "managed", false, true));
        assert_eq!(old.cuda_libraries, ["cublas", "cublasLt"]);
        assert_eq!(options("-gpu=managed -gpu=mem:separate:pinnedalloc").heap.name(), "pinned");
    }

    #[test]
    fn named_targets_combine_and_replace_the_default() {
        assert_eq!(options("-acc").targets, [Target::Gpu, Target::Multicore].into());
        assert_eq!(options("-acc -acc=check -acc=host").targets, [Target::Host, Target::Check].into());
    }

    #[test]
    fn acc_optimises_unless_told_otherwise() {
        for (line, level) in [("-acc", "-O2"), ("-acc -g", "-O0"), ("-acc -g -g0", "-O2"), ("-acc -O1", "-O1")] {
            assert_eq!(options(line).optimisation(), level, "{line}");
        }
        assert_eq!(options("a.c").optimisation(), "-O0");
    }

    #[test]
    fn a_separate_value_is_no_input() {
        let options = options("-I include -MF deps -Xlinker -z -o out -x c a -l m");
        assert_eq!(options.inputs().map(|input| input.path.to_str().unwrap()).collect::<Vec<_>>(), ["a"]);
        assert_eq!(options.value("-MF").unwrap(), "deps");
    }
}
