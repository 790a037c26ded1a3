//! Runs a list of passes, and prints, times or verifies each as `GANGWAY_PASSES` asks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// What a list of passes works on.
pub(crate) trait Work {
    /// What messages call it.
    fn title(&self) -> String;
    fn has_errors(&self) -> bool;
    /// The IR, and what the passes have decided so far.
    fn text(&self) -> String;
    /// The same, with the loop tree in place of the IR.
    fn tree(&self) -> String;
    fn verify(&self) -> Result<(), String>;
}

pub(crate) struct Pass<W> {
    pub name: &'static str,
    when: fn(&W) -> bool,
    run: fn(&mut W),
    needs_no_errors: bool,
    is_last: fn(&W) -> bool,
}

pub(crate) fn pass<W>(name: &'static str, when: fn(&W) -> bool, run: fn(&mut W)) -> Pass<W> {
    Pass { name, when, run, needs_no_errors: false, is_last: |_| false }
}

pub(crate) fn always<W>(_: &W) -> bool {
    true
}

impl<W> Pass<W> {
    /// The list ends here if the user's program has had an error. Other passes go on, so as to report more than one.
    pub fn after_no_errors(self) -> Pass<W> {
        Pass { needs_no_errors: true, ..self }
    }

    /// The list ends after it, if it has run and that holds.
    pub fn last_if(self, is_last: fn(&W) -> bool) -> Pass<W> {
        Pass { is_last, ..self }
    }
}

#[derive(Default)]
pub struct Runner {
    /// The passes around which the IR is printed, and those around which the tree is.
    printed: Vec<String>,
    trees: Vec<String>,
    verifies: bool,
    /// `None` unless the passes are timed.
    times: Option<RefCell<HashMap<&'static str, Duration>>>,
}

impl Runner {
    pub const VARIABLE: &str = "GANGWAY_PASSES";

    /// `words` is a comma list of `print=NAME`, `tree=NAME`, `time` and `verify`.
    pub fn new(words: &str) -> Result<Runner, String> {
        let mut runner = Runner::default();
        for word in words.split(',').filter(|word| !word.is_empty()) {
            match word.split_once('=') {
                Some(("print" | "tree", name)) if !super::names().contains(&name) => {
                    return Err(format!("there is no pass `{name}`; the passes are {}", super::names().join(", ")));
                }
                Some(("print", name)) => runner.printed.push(name.into()),
                Some(("tree", name)) => runner.trees.push(name.into()),
                None if word == "time" => runner.times = Some(RefCell::default()),
                None if word == "verify" => runner.verifies = true,
                _ => {
                    return Err(format!(
                        "{} takes print=NAME, tree=NAME, time and verify, not `{word}`",
                        Self::VARIABLE
                    ));
                }
            }
        }
        Ok(runner)
    }

    pub(crate) fn run<W: Work>(&self, passes: &[Pass<W>], work: &mut W) {
        for pass in passes {
            if pass.needs_no_errors && work.has_errors() {
                return;
            } else if !(pass.when)(work) {
                continue;
            }
            self.print("before", pass.name, work);
            self.timed(pass.name, || (pass.run)(work));
            self.print("after", pass.name, work);
            // A pass that has reported an error may leave its work half done.
            if let Some(Err(complaint)) = (self.verifies && !work.has_errors()).then(|| work.verify()) {
                panic!("the pass `{}` has broken {}: {complaint}", pass.name, work.title());
            }
            if (pass.is_last)(work) {
                return;
            }
        }
    }

    /// Counts the time of some work under that name.
    pub fn timed<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        self.times.iter().for_each(|times| *times.borrow_mut().entry(name).or_default() += start.elapsed());
        result
    }

    fn print<W: Work>(&self, when: &str, pass: &str, work: &W) {
        for (names, text) in [(&self.printed, W::text as fn(&W) -> String), (&self.trees, W::tree)] {
            if names.iter().any(|name| name == pass) {
                eprintln!(";; {when} {pass}: {}\n{};; end", work.title(), text(work));
            }
        }
    }

    /// Prints the time of each pass that has run, the longest first.
    pub fn report_times(&self) {
        let mut times = Vec::from_iter(self.times.iter().flat_map(|times| times.take()));
        times.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        times.iter().for_each(|(name, time)| eprintln!("{:9.3} ms  {name}", time.as_secs_f64() * 1e3));
    }
}
