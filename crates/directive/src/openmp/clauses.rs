//! Each OpenMP clause that has a translation, and the clause of ours that it becomes.

use gangway_diagnostic::Diagnostic;

use super::declarations::Declared;
use super::words::Written;
use super::{Step, maps, unsupported};
use crate::table::{DECLARED, operators};
use crate::{Argument, Clause, ClauseKind, Language, Operand, Result, argument, scan};

/// Clauses that take a list or a value just as one of ours does.
const RENAMED: &[(&str, ClauseKind)] = &[
    ("private", ClauseKind::Private),
    ("firstprivate", ClauseKind::FirstPrivate),
    ("is_device_ptr", ClauseKind::DevicePtr),
    ("use_device_ptr", ClauseKind::UseDevice),
    ("use_device_addr", ClauseKind::UseDevice),
];
/// Hints, what the construct itself looks at, and what means nothing where tasks run at once and the planner places variables.
const IDLE: &str = "shared order proc_bind simdlen safelen aligned nontemporal bind depend allocate uses_allocators \
                    grainsize num_tasks nogroup untied mergeable final priority affinity filter";

/// What a directive's clauses ask for.
#[derive(Default)]
pub struct Asked {
    pub clauses: Vec<Clause>,
    /// What must come before the directive.
    pub steps: Vec<Step>,
    /// Each is a most for the threads of a team.
    pub thread_counts: Vec<Argument>,
    /// The size of the chunks that are dealt to teams, or a star.
    pub chunk: Option<Operand>,
    /// A condition may leave `parallel` with one thread.
    pub may_be_serial: bool,
}

impl Asked {
    pub fn read(written: &Written, declared: &Declared) -> Result<Asked> {
        let mut asked = Asked::default();
        written.clauses.iter().try_for_each(|(word, inside)| asked.add(word, inside, written, declared))?;
        Ok(asked)
    }

    fn add(&mut self, word: &str, inside: &str, written: &Written, declared: &Declared) -> Result<()> {
        let (before, value) = scan::split_colon(inside)?.unwrap_or(("", inside));
        let modifiers: Vec<&str> = before.split([',', ' ', '\t']).filter(|it| !it.is_empty()).collect();
        let clause = |kind, text: &str| with_text(kind, word, text, written.language);
        let is_target = written.is("target");
        match (word, &modifiers[..]) {
            ("shared" | "in_reduction", _)
                if !is_target && written.name[0].starts_with("task")
                    || word == "shared" && written.clause("default").is_some_and(|it| it.ends_with("private")) =>
            {
                let plain =
                    names(value).into_iter().filter(|name| name.chars().all(|it| it.is_alphanumeric() || it == '_'));
                self.clauses.extend(
                    Some(Clause::of(ClauseKind::Shared, plain.map(Operand::Name)))
                        .filter(|it| !it.arguments.is_empty()),
                );
            }
            _ if IDLE.split(' ').any(|idle| idle == word) => {}
            _ if let Some(row) = RENAMED.iter().find(|row| row.0 == word) => self.clauses.push(clause(row.1, inside)?),
            // Since OpenMP 5.0 there may be code between the loops.
            ("collapse", _) => self.clauses.push(clause(ClauseKind::Collapse, &format!("force: {inside}"))?),
            ("reduction", [.., identifier]) => {
                let is_known = operators(written.language).iter().any(|row| row.0 == *identifier);
                let operator = if is_known { identifier } else { DECLARED.0 };
                let reduction = clause(ClauseKind::Reduction, &format!("{operator}: {value}"))?;
                self.steps.extend(declared.combiners(identifier, is_known, &reduction).map(Step::Combiner));
                self.clauses.push(reduction);
            }
            ("in_reduction", _) if is_target => {
                self.add("map", &format!("always, tofrom: {value}"), written, declared)?
            }
            ("in_reduction" | "nowait", _) if !is_target => {}
            ("nowait", _) => {
                self.clauses.extend((!written.has("in_reduction")).then(|| Clause::bare(ClauseKind::NoWait)))
            }
            ("lastprivate", []) => self.clauses.push(clause(ClauseKind::LastPrivate, value)?),
            ("linear", _) => {
                let (list, step) = if before.is_empty() { (value, "1") } else { (before, value) };
                self.clauses.extend([
                    clause(ClauseKind::Linear, unwrapped(list, "val"))?,
                    clause(ClauseKind::Step, unwrapped(step, "step"))?,
                ]);
            }
            ("map" | "to" | "from", _) => {
                match maps::read(word, inside, written.language, declared.has_mappers)? {
                    (counters, clauses) if counters.is_empty() => self.clauses.extend(clauses),
                    (counters, clauses) => self.steps.push(maps::repeated(counters, clauses, written.language)),
                };
            }
            ("__result", _) => self.clauses.push(clause(ClauseKind::ImplicitCopy, inside)?),
            ("has_device_addr", _) => {
                let variables = scan::list(inside)?.into_iter().map(|it| it.split(['[', '(']).next().unwrap_or(it));
                self.clauses.push(clause(ClauseKind::DevicePtr, &Vec::from_iter(variables).join(","))?);
            }
            ("if", _) => {
                if is_target && matches!(modifiers[..], [] | ["target", ..]) {
                    self.clauses.push(clause(ClauseKind::If, value)?);
                }
                if written.is("parallel") && matches!(modifiers[..], [] | ["parallel"]) {
                    self.clauses.push(clause(ClauseKind::IfParallel, value)?);
                }
                self.may_be_serial |= written.is("parallel") && matches!(modifiers[..], ["parallel" | "taskloop"])
                    || written.is("parallel") && !is_target && modifiers.is_empty();
            }
            ("device", [] | ["device_num"]) => self.clauses.push(clause(ClauseKind::OnDevice, value)?),
            // Of a range, the upper bound.
            ("num_teams", _) => self.clauses.push(clause(ClauseKind::NumGangs, value)?),
            ("num_threads" | "thread_limit", []) => self.thread_counts.push(Argument::plain(expression(value)?)),
            ("dist_schedule", []) => self.chunk = Some(chunk(value)?.unwrap_or(Operand::Star)),
            ("schedule", _) => {
                let size = chunk(value)?.or(value.starts_with("static").then_some(Operand::Star));
                self.clauses.extend(size.map(|size| Clause::of(ClauseKind::Schedule, [size])));
            }
            ("default", []) if matches!(value, "none" | "shared") => {}
            ("default", []) => self.clauses.push(clause(ClauseKind::ImplicitPrivate, "all")?),
            ("defaultmap", _) => {
                let (behaviour, category) = if before.is_empty() { (value, "all") } else { (before, value) };
                self.clauses.push(clause(ClauseKind::DefaultMap, &format!("{behaviour}, {category}"))?);
            }
            ("device" | "lastprivate", _) => return Err(refusal(&format!("{word}({before}:)"))),
            _ => return Err(refusal(word)),
        }
        Ok(())
    }

    pub fn take(&mut self, kinds: &[ClauseKind]) -> Vec<Clause> {
        self.clauses.extract_if(.., |clause| kinds.contains(&clause.kind)).collect()
    }
}

/// A clause of that kind, whose arguments are the user's own text. Errors call it `word`.
pub fn with_text(kind: ClauseKind, word: &str, text: &str, language: Language) -> Result<Clause> {
    argument::clause(kind.translated_row(), word, Some(text), language)
}

pub fn names(list: &str) -> Vec<String> {
    scan::list(list).unwrap_or_default().into_iter().map(String::from).collect()
}

/// What is between the parentheses, if `text` is `word(...)`.
pub fn argument_of<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    match scan::pieces(text).ok()?[..] {
        [ref name, ref list] if name.text == word => list.inside('('),
        _ => None,
    }
}

fn unwrapped<'a>(text: &'a str, word: &str) -> &'a str {
    argument_of(text, word).unwrap_or(text)
}

fn expression(text: &str) -> Result<Operand> {
    scan::expression(text).map(Operand::Expression)
}

fn chunk(schedule: &str) -> Result<Option<Operand>> {
    scan::list(schedule)?.get(1).copied().map(expression).transpose()
}

pub fn refusal(clause: &str) -> Diagnostic {
    let word = clause.split('(').next().unwrap_or(clause);
    let help = "remove it, or build with -mp to run the region on the host";
    unsupported(&format!("`{clause}` on a device construct"), word, help)
}
