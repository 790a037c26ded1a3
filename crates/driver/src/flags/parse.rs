//! Reads a command line against the table.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use gangway_abi::Target;
use gangway_diagnostic::Diagnostic;

use super::response;
use super::table::{Action, Flag, SECTIONS};
use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::options::{Argument, Compiler, Heap, Options, Role};

struct Spelling {
    name: &'static str,
    /// What the table has after the name.
    form: &'static str,
    row: &'static Flag,
}

impl Spelling {
    fn matches(&self, word: &[u8]) -> bool {
        word.strip_prefix(self.name.as_bytes()).is_some_and(|rest| match self.form.as_bytes() {
            [] | [b' ', ..] => rest.is_empty(),
            [b'[', b'=', ..] => rest.is_empty() || rest.starts_with(b"="),
            _ => true,
        })
    }

    /// Whether the bare name takes the next word.
    fn takes_next(&self) -> bool {
        self.form.starts_with(' ') || self.form.starts_with("[ ]")
    }

    fn is_list(&self) -> bool {
        matches!(self.row.action, Action::List)
    }
}

fn spellings() -> impl Iterator<Item = Spelling> {
    SECTIONS.iter().flat_map(|(_, flags)| *flags).flat_map(|row| {
        row.spellings.iter().map(move |text| {
            let (name, form) = text.split_at(text.find(['*', '<', '[', ' ']).unwrap_or(text.len()));
            Spelling { name, form, row }
        })
    })
}

/// The row of `word` itself, as opposed to that of a list. Of two with one name, the one with no value is closer.
fn single(word: &[u8]) -> Option<Spelling> {
    spellings().filter(|it| !it.is_list() && it.matches(word)).max_by_key(|it| (it.name.len(), it.form.is_empty()))
}

/// Whether a row has `word`, and its name takes in the colon after `option`.
pub fn has_row_under(word: &str, option: &str) -> bool {
    single(word.as_bytes()).is_some_and(|it| it.name.contains(&format!("{option}:")))
}

pub fn parse(words: impl Iterator<Item = OsString>, compiler: Compiler) -> Result<Options> {
    let mut parser = Parser {
        options: Options::new(compiler),
        language: None,
        wants_acc: false,
        wants_cuda: false,
        concurrent_targets: BTreeSet::new(),
        heap: None,
        default_targets: BTreeSet::new(),
        wants_any_gpu: false,
        keeps_optimising: false,
        wants_concurrent: false,
        names_openmp_target: false,
        forgives_unknown: false,
        preprocessor_words: Vec::new(),
        complaints: Vec::new(),
    };
    let words = response::expand(words.collect())?;
    parser.forgives_unknown = words.iter().any(|word| word == "-noswitcherror");
    parser.options.words.clone_from(&words);
    parser.read(words)?;
    parser.finish()
}

pub struct Parser {
    pub options: Options,
    /// The `-x` in force.
    pub language: Option<String>,
    pub wants_acc: bool,
    pub wants_cuda: bool,
    /// Those that `-stdpar` names.
    pub concurrent_targets: BTreeSet<Target>,
    pub heap: Option<Heap>,
    pub default_targets: BTreeSet<Target>,
    pub wants_any_gpu: bool,
    /// Whatever `-g` says.
    pub keeps_optimising: bool,
    /// There is a plain `-stdpar`.
    pub wants_concurrent: bool,
    pub names_openmp_target: bool,
    pub forgives_unknown: bool,
    /// Those of `-Wp,` and `-Xpreprocessor`, which come after all other flags.
    pub preprocessor_words: Vec<OsString>,
    /// The flags that draw a warning or are refused, unless a later one takes them back.
    pub(super) complaints: Vec<(OsString, Diagnostic)>,
}

impl Parser {
    pub(super) fn read(&mut self, words: Vec<OsString>) -> Result<()> {
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let bytes = word.as_bytes();
            if !bytes.starts_with(b"-") || bytes == b"-" {
                let input = Input { path: word.into(), language: self.language.clone() };
                self.options.arguments.push(Argument::Input(input));
            } else if let Some(list) = spellings().find(|it| it.is_list() && it.matches(bytes)) {
                self.list(list.name, &word.to_string_lossy()[list.name.len()..])?;
            } else {
                let Some(spelling) = single(bytes) else {
                    self.forgive(&word, unknown_flag(&word.to_string_lossy()))?;
                    continue;
                };
                // CMake writes nvc's form of it.
                words.next_if(|next| word == "-Werror" && next == "all-warnings");
                let mut flag = vec![word];
                if spelling.takes_next() && flag[0] == spelling.name {
                    let missing = || Diagnostic::error(format!("`{}` needs a value", spelling.name));
                    flag.push(words.next().ok_or_else(missing)?);
                }
                self.apply(&spelling, flag)?;
            }
        }
        Ok(())
    }

    /// `-acc=noautopar` is also `-acc`, and `-mp=bind` also `-mp`.
    fn list(&mut self, name: &str, values: &str) -> Result<()> {
        if let switch @ ("-acc" | "-mp") = name.trim_end_matches('=') {
            self.read(vec![switch.into()])?;
        }
        values.split(',').try_for_each(|value| self.value(name, value))
    }

    /// One value of the list called `name`, which ends with its `=`.
    pub fn value(&mut self, name: &str, value: &str) -> Result<()> {
        let word = format!("{name}{value}");
        let Some(spelling) = single(word.as_bytes()).filter(|it| it.name.starts_with(name)) else {
            let known = spellings().filter(|it| !it.is_list()).filter_map(|it| it.name.strip_prefix(name));
            return self
                .forgive(word.as_ref(), unknown_value(name.trim_end_matches('='), value, &Vec::from_iter(known)));
        };
        self.apply(&spelling, vec![word.into()])
    }

    fn forgive(&mut self, word: &OsStr, failure: Failure) -> Result<()> {
        self.options.warnings.push(Diagnostic::warning(format!("the unknown flag `{}` is ignored", word.display())));
        if self.forgives_unknown { Ok(()) } else { Err(failure) }
    }

    fn apply(&mut self, spelling: &Spelling, flag: Vec<OsString>) -> Result<()> {
        let joined = OsStr::from_bytes(&flag[0].as_bytes()[spelling.name.len()..]);
        let (value, help) = (flag.get(1).map_or(joined, |next| next), spelling.row.help);
        let written = flag[0].display();
        match spelling.row.action {
            Action::Pass(role) => self.pass(role, flag),
            Action::Stop(mode) => {
                self.options.mode = self.options.mode.min(mode);
                self.pass(Role::Mode, flag);
            }
            Action::Means(others) => self.read(others.iter().map(OsString::from).collect())?,
            Action::Undo(starts) => self.undo(starts),
            Action::Set(set) => set(self),
            Action::Read(read) => read(self, &value.to_string_lossy())?,
            Action::Path(set) => set(self, value.into()),
            Action::List | Action::Ignore => {}
            Action::Warn(words) => {
                self.complaints.push((flag[0].clone(), Diagnostic::warning(format!("`{written}` {words}")).note(help)));
            }
            Action::Refuse => {
                let error = Diagnostic::error(format!("`{written}` is not supported")).note(help);
                self.complaints.push((flag[0].clone(), error));
            }
        }
        Ok(())
    }

    pub fn pass(&mut self, role: Role, flag: Vec<OsString>) {
        self.options.arguments.push(Argument::Flag(role, flag));
    }

    pub fn push(&mut self, role: Role, flag: &str) {
        self.pass(role, vec![flag.into()]);
    }

    /// Takes back the earlier flags that start like one of these.
    pub fn undo(&mut self, starts: &[&str]) {
        let is_undone = |flag: &OsStr| starts.iter().any(|start| flag.as_bytes().starts_with(start.as_bytes()));
        self.options.arguments.retain(|argument| !matches!(argument, Argument::Flag(_, words) if is_undone(&words[0])));
        self.complaints.retain(|(flag, _)| !is_undone(flag));
    }

    /// With no flag for a heap, `-stdpar` has the managed one.
    pub fn undo_heap(&mut self, undone: Heap) {
        if self.heap.unwrap_or(Heap::Managed) == undone {
            self.heap = Some(Heap::Plain);
        }
    }

    pub fn keep_denormals(&mut self, setting: &str) {
        self.options.startup.remove(setting);
        self.options.keeps_denormals = true;
    }

    pub fn follow_ieee(&mut self, follows: bool) {
        let is_fast = self.options.optimisation() == "-Ofast" || self.options.has("-ffast-math");
        if (std::mem::replace(&mut self.options.ieee, follows) || follows) && is_fast {
            self.push(Role::Code, if follows { "-fno-fast-math" } else { "-ffast-math" });
            self.options.keeps_denormals = follows;
        }
    }

    pub fn tell_linker(&mut self, option: &str, value: PathBuf) {
        self.pass(Role::Linker, vec!["-Xlinker".into(), option.into(), "-Xlinker".into(), value.into()]);
    }

    pub fn target(&mut self, target: Target) {
        self.options.targets.insert(target);
    }
}

pub fn unknown_flag(word: &str) -> Failure {
    let (name, value) = word.split_at(word.find('=').map_or(word.len(), |at| at + 1));
    let fits = |it: &Spelling| it.name.ends_with('=') == name.ends_with('=');
    let names = spellings().filter(fits).map(|it| it.name);
    let help = match closest(name, names) {
        Some(known) => format!("did you mean `{known}{value}`?"),
        None => "`--help` lists the flags".into(),
    };
    Diagnostic::error(format!("unknown flag `{word}`")).help(help).into()
}

pub fn unknown_value(flag: &str, value: &str, known: &[&'static str]) -> Failure {
    let help = match closest(value, known.iter().copied()) {
        Some(known) => format!("did you mean `{known}`?"),
        None if known.len() > 12 => "`--help` lists the values".into(),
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
    use crate::options::Mode;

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
        assert_eq!(options("-gpu=managed,nopinned").heap.name(), "managed");
        assert_eq!(options("-gpu=pinned,nomanaged").heap.name(), "pinned");
        assert_eq!(options("-gpu=managed -gpu=mem:separate:pinnedalloc").heap.name(), "pinned");
    }

    #[test]
    fn an_older_option_keeps_its_own_colons() {
        let old = options("-ta=nvidia:cc3x:maxregcount:64,mem:separate:pinnedalloc:nofma,7.5,host");
        assert_eq!((old.arch, old.heap.name(), old.gpu_no_fma), (Some(30), "pinned", true));
        assert_eq!(old.targets, [Target::Gpu, Target::Host].into());
    }

    #[test]
    fn every_alias_and_every_bare_spelling_is_understood() {
        for spelling in spellings().filter(|it| it.form.is_empty() || it.form.starts_with("[=")) {
            let parsed = parse([spelling.name.into()].into_iter(), Compiler::C);
            assert_eq!(parsed.is_err(), matches!(spelling.row.action, Action::Refuse), "{}", spelling.name);
            assert_eq!(single(spelling.name.as_bytes()).unwrap().row.help, spelling.row.help, "{}", spelling.name);
        }
    }

    #[test]
    fn target_only_chooses_for_a_plain_acc() {
        assert_eq!(options("-target=multicore -acc").targets, [Target::Multicore].into());
        assert_eq!(options("-target=gpu -acc=host").targets, [Target::Host].into());
        assert!(!options("-target=gpu").offloads() && !options("-acc=gpu -noacc").offloads());
    }

    #[test]
    fn each_model_has_its_own_flag_and_all_run_on_the_targets_of_acc() {
        let read = |line: &str| {
            let Options { models, targets, heap, .. } = options(&format!("{line} a.f90"));
            let targets = Vec::from_iter(targets.iter().map(|target| target.name())).join(",");
            ([models.openacc, models.openmp, models.concurrent].map(u8::from), targets, heap.name())
        };
        assert_eq!(read("-mp=gpu"), ([0, 1, 0], "multicore,gpu".into(), "plain"));
        assert_eq!(read("-mp=gpu -nomp"), ([0, 0, 0], String::new(), "plain"));
        assert_eq!(read("-stdpar"), ([0, 0, 1], "multicore,gpu".into(), "managed"));
        assert_eq!(read("-stdpar=multicore"), ([0, 0, 1], "multicore".into(), "plain"));
        assert_eq!(read("-gpu=mem:separate -stdpar=gpu -mp=gpu -acc=check"), ([1, 1, 1], "check".into(), "plain"));
    }

    #[test]
    fn named_targets_combine_and_replace_the_default() {
        assert_eq!(options("-acc").targets, [Target::Gpu, Target::Multicore].into());
        assert_eq!(options("-acc -acc=check -acc=host").targets, [Target::Host, Target::Check].into());
    }

    #[test]
    fn acc_optimises_unless_told_otherwise() {
        for (line, level) in
            [("-acc", "-O2"), ("-acc -g", "-O0"), ("-acc -g -g0", "-O2"), ("-acc -gopt", "-O2"), ("-acc -O1", "-O1")]
        {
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
