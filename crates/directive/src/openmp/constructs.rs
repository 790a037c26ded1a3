//! Puts the translation of a construct together, from its leaves and its clauses.

use super::clauses::{Asked, names};
use super::declarations::Declared;
use super::file::bare;
use super::words::Written;
use super::{Meaning, Step, directive, unsupported};
use crate::{Argument, Clause, ClauseKind as C, Kind, Label, Language, Operand, Result, scan};

const LEAVES: &str = "target teams distribute parallel for loop simd task taskloop master masked workdistribute";
/// The clauses of a combined construct that only `target` takes.
const OF_TARGET: &str = "map device defaultmap nowait depend is_device_ptr has_device_addr thread_limit uses_allocators in_reduction allocate";

pub fn is_loop(own: &Written) -> bool {
    ["distribute", "for", "loop", "simd", "taskloop"].iter().any(|leaf| own.is(leaf))
}

pub fn is_targets((word, inside): &(String, String)) -> bool {
    OF_TARGET.split(' ').any(|each| each == word) || word == "if" && modifier(inside) == Some("target")
}

fn modifier(inside: &str) -> Option<&str> {
    scan::split_colon(inside).ok().flatten().map(|(before, _)| before)
}

/// The `target` of a combined construct, for when the rest stands apart. It maps the results of the rest (section 2.21.7).
pub fn target_part(own: &Written) -> Written {
    let list = |inside: &str| {
        scan::split_colon(inside).ok().flatten().map(|(before, after)| [before, after].map(String::from))
    };
    let part = |clause @ (word, inside): &(String, String)| match (&**word, list(inside)) {
        ("firstprivate", _) => {
            let last = Vec::from_iter(
                own.all("lastprivate").flat_map(|it| names(&list(it).map_or(it.into(), |[_, after]| after))),
            );
            let first = Vec::from_iter(names(inside).into_iter().filter(|name| !last.contains(name)));
            (!first.is_empty()).then(|| (word.clone(), first.join(", ")))
        }
        ("if", None) => Some(clause.clone()),
        ("reduction" | "lastprivate", Some([_, list])) | ("linear", Some([list, _])) => Some(("__result".into(), list)),
        ("lastprivate" | "linear", None) => Some(("__result".into(), inside.clone())),
        _ => is_targets(clause).then(|| clause.clone()),
    };
    Written { name: vec!["target"], clauses: own.clauses.iter().filter_map(part).collect(), language: own.language }
}

/// The stock compilers would give each thread one block of iterations, which a GPU's threads read slowly.
pub fn interleaved(own: &Written) -> Written {
    let is_scan = own.all("reduction").any(|inside| inside.starts_with("inscan"));
    let is_open = own.is("for") && !own.has("schedule") && !own.has("ordered") && !is_scan;
    let schedule = is_open.then(|| ("schedule".into(), "static, 1".into()));
    Written { clauses: own.clauses.iter().cloned().chain(schedule).collect(), ..own.clone() }
}

/// flang compiles few forms of `loop`, so it becomes the construct that it amounts to.
pub fn bound_loop(own: &Written, is_shared: bool) -> Written {
    let clauses = own.clauses.iter().filter(|clause| !matches!(&*clause.0, "bind" | "order")).cloned().collect();
    interleaved(&Written { name: vec![if is_shared { "for" } else { "simd" }], clauses, ..*own })
}

/// It can't compile `taskloop simd` either, and a thread's iterations run in order anyway.
pub fn without_simd(own: &Written) -> Written {
    let is_hint = |word: &str| ["simdlen", "safelen", "aligned", "nontemporal", "order"].contains(&word);
    let clauses = own.clauses.iter().filter(|clause| !is_hint(&clause.0)).cloned().collect();
    Written { name: own.name[..own.name.len() - 1].into(), clauses, ..*own }
}

/// A loop directive needs a loop over the unrolled groups, which clang makes only for a tile.
pub fn unrolled(own: &Written) -> Vec<Step> {
    let factor = own.clause("partial").filter(|factor| !factor.is_empty());
    let tile = |factor: &str| Written { name: vec!["tile"], clauses: vec![("sizes".into(), factor.into())], ..*own };
    Vec::from_iter(factor.map(tile).map(Step::Stock))
}

/// A directive, with those inside it that bear on its translation.
pub struct Site<'a> {
    pub own: &'a Written,
    /// Its shape and its variables are the launch's.
    pub teams: Option<&'a Written>,
    pub scan: Option<&'a Written>,
    pub declared: &'a Declared,
}

impl Site<'_> {
    pub fn target(&self) -> Result<Vec<Step>> {
        let own = self.own;
        let (kind, first): (_, &[C]) = match &own.name[1..] {
            ["data"] if own.has("use_device_ptr") || own.has("use_device_addr") => (Kind::Data, &[C::IfPresent]),
            ["data"] => (Kind::Data, &[]),
            ["enter", "data"] => (Kind::EnterData, &[]),
            ["exit", "data"] => (Kind::ExitData, &[]),
            ["update"] => (Kind::Update, &[C::IfPresent]),
            _ if self.is_for_stock_compiler() => {
                let clauses = own.clauses.iter().filter(|clause| !is_targets(clause)).cloned().collect();
                let rest = interleaved(&Written { name: own.name[1..].into(), clauses, ..*own });
                let outer = Site { own: &target_part(own), teams: None, ..*self }.compute()?;
                return Ok([outer, vec![Step::Stock(rest)]].concat());
            }
            _ => return self.compute(),
        };
        Ok(self.finish(kind, bare(first), self.asked(own)?))
    }

    fn asked(&self, written: &Written) -> Result<Asked> {
        Asked::read(written, self.declared)
    }

    /// Whether it starts threads that do more than share a loop in the ways that we know.
    fn is_for_stock_compiler(&self) -> bool {
        let own = self.own;
        let is_first = |name: &String| own.all("firstprivate").flat_map(names).any(|first| first == *name);
        let is_rare = ["ordered", "copyin"].iter().any(|word| own.has(word))
            || own.all("lastprivate").any(|list| modifier(list).is_some() || names(list).iter().any(is_first));
        own.is("parallel") && !own.is("distribute") && (!is_loop(own) || is_rare)
    }

    fn compute(&self) -> Result<Vec<Step>> {
        let (own, teams) = (self.own, self.teams.filter(|_| self.own.name.len() == 1));
        let mut asked = self.checked()?;
        // Only a combined construct implies that its results are mapped (section 2.21.7).
        let mut results = whole_variables(&asked, &[C::Reduction]);
        let mut reduced_inside = Vec::new();
        // An error in it is reported at its own line.
        if let Some((teams, Ok(mut inner))) = teams.map(|teams| (teams, self.asked(teams))) {
            reduced_inside = whole_variables(&inner, &[C::Reduction]);
            asked.clauses.extend(for_launch(teams, &mut inner));
            asked.thread_counts.extend(inner.thread_counts);
            asked.steps.extend(inner.steps.into_iter().filter(|_| !is_loop(teams)));
        }
        // An implicit copy of a result needs no device memory of its own, nor a transfer.
        let is_plain = |clause: &&mut Clause| clause.kind == C::Copy && clause.modifiers.is_empty();
        for copy in asked.clauses.iter_mut().filter(is_plain).filter(|_| !self.declared.has_mappers) {
            let is_result = |each: &mut Argument| results.contains(each) || reduced_inside.contains(each);
            let implicit = Vec::from_iter(copy.arguments.extract_if(.., is_result));
            results.extend(implicit.into_iter().filter(|each| reduced_inside.contains(each)));
        }
        asked.clauses.retain(|clause| clause.kind != C::Copy || !clause.arguments.is_empty());
        results.extend(whole_variables(&asked, &[C::LastPrivate, C::Linear]));
        // A third count, from `target`'s own `thread_limit`, gives way to that of `teams`.
        let counts = asked.thread_counts.split_off(asked.thread_counts.len().saturating_sub(2));
        for (kind, arguments) in [(C::ImplicitCopy, results), (C::VectorLength, counts)] {
            asked.clauses.extend((!arguments.is_empty()).then(|| Clause { arguments, ..Clause::bare(kind) }));
        }
        let (kind, first) = match is_loop(own) {
            true => (Kind::ParallelLoop, self.levels(&asked)),
            false if teams.unwrap_or(own).is("teams") => (Kind::Parallel, bare(&[C::Teams])),
            false => (Kind::Parallel, Vec::new()),
        };
        let default = self.declared.has_mappers.then(|| Clause::of(C::Mapper, [Operand::Name("default".into())]));
        Ok(self.finish(kind, default.into_iter().chain(first).collect(), asked))
    }

    /// A construct inside `target`, where no thread of the stock compiler's has started.
    pub fn inner(&self) -> Result<Vec<Step>> {
        let own = self.own;
        if self.is_for_stock_compiler() {
            return Ok(vec![Step::Stock(interleaved(own))]);
        }
        let mut asked = self.checked()?;
        let mut first = if is_loop(own) { self.levels(&asked) } else { Vec::new() };
        if own.is("teams") {
            for_launch(own, &mut asked);
        } else {
            first.extend(asked.thread_counts.pop().map(|count| Clause::of(C::NumThreads, [count.operand])));
            first.retain(|clause| clause.kind != C::ThreadCopies);
        }
        let is_task = own.is("task") || own.is("taskloop") && !own.is("parallel");
        first.extend(
            (is_task && !own.has("default")).then(|| Clause::of(C::ImplicitPrivate, [Operand::Name("task".into())])),
        );
        Ok(match is_loop(own) {
            true => self.finish(Kind::Loop, first, asked),
            false if own.is("teams") => Vec::new(),
            false => self.finish(Kind::Scope, first, asked),
        })
    }

    fn checked(&self) -> Result<Asked> {
        let help = "write the constructs one inside the other";
        match self.own.name.iter().find(|leaf| LEAVES.split(' ').all(|known| known != **leaf)) {
            Some(leaf) => Err(unsupported(&format!("`{leaf}` in this combination"), leaf, help)),
            None => self.asked(self.own),
        }
    }

    /// The clauses that say who shares a loop.
    fn levels(&self, asked: &Asked) -> Vec<Clause> {
        let own = self.own;
        let copies = own.all("firstprivate").flat_map(names).filter(|name| !name.contains(['/', '.', '-', '[']));
        let copies = Some(Clause::of(C::ThreadCopies, copies.map(Operand::Name))).filter(|it| !it.arguments.is_empty());
        let threads =
            if own.is("parallel") { bare(&[C::Threads]).into_iter().chain(copies).collect() } else { Vec::new() };
        let is_within_teams = own.is("parallel") || own.is("simd");
        // With `simd` alone, an iteration may depend on an earlier statement of another (section 2.11.5).
        let is_independent =
            ["parallel", "for", "loop"].iter().any(|leaf| own.is(leaf)) || own.has("order") && own.is("simd");
        let levels = match asked.chunk.clone() {
            _ if let Some(scan) = self.scan => {
                return bare(&[C::InTeam, C::Auto, if scan.has("inclusive") { C::Inclusive } else { C::Exclusive }]);
            }
            _ if own.clause("bind") == Some("thread") => bare(&[C::Seq]),
            Some(operand) => {
                let chunk = Argument { label: Some(Label::Static), operand };
                let gang = Clause { arguments: vec![chunk], ..Clause::bare(C::Gang) };
                [vec![gang], bare(is_within_teams.then_some(C::Vector).as_slice())].concat()
            }
            None if own.is("distribute") && !is_within_teams => bare(&[C::Gang]),
            None if own.is("distribute") || own.is("teams") => Vec::new(),
            None if asked.may_be_serial || !is_independent => bare(&[C::InTeam, C::Auto]),
            None if own.is("parallel") || own.is("target") || own.name == ["simd"] => bare(&[C::InTeam]),
            None if own.is("for") => bare(&[C::InTeam, C::OwnState]),
            None => Vec::new(),
        };
        let last = bare((own.is("simd") || own.is("loop")).then_some(C::LastCounters).as_slice());
        [levels, threads, last].concat()
    }

    /// `first` has the clauses that the directive's name stands for.
    fn finish(&self, kind: Kind, first: Vec<Clause>, asked: Asked) -> Vec<Step> {
        let (own, mut steps) = (self.own, asked.steps);
        let is_unbound = own.name == ["loop"] && own.clause("bind") != Some("thread");
        let is_unified = own.is("target") && self.declared.is_unified;
        let is_deferred = own.has("depend") && asked.clauses.iter().any(|clause| clause.kind == C::NoWait);
        let last = [(is_deferred, C::Depends), (is_unified, C::Unified), (is_unbound, C::Unbound)]
            .into_iter()
            .filter(|it| it.0);
        let clauses = [first, asked.clauses, last.map(|it| Clause::bare(it.1)).collect()].concat();
        let task = own.is("target").then(|| host_task(own)).flatten();
        // A deferred directive finds its task just before it. Any other waits before it evaluates its clauses.
        steps.splice(if is_deferred { steps.len()..steps.len() } else { 0..0 }, task);
        steps.push(Step::Ours(directive(kind, clauses, own.language)));
        steps
    }
}

/// The task by which a directive takes part in the host's dependences and reductions.
fn host_task(own: &Written) -> Option<Step> {
    let mut task = Written { name: vec!["task"], ..own.clone() };
    task.clauses.retain(|clause| matches!(&*clause.0, "depend" | "in_reduction"));
    let never = if own.language == Language::C { "0" } else { ".false." };
    let at_once = ("if".into(), never.into());
    if task.has("in_reduction") {
        task.clauses.extend([at_once, ("default".into(), "shared".into())]);
        return Some(Step::Stock(task));
    }
    let has_dependences = !task.clauses.is_empty();
    task.clauses.extend((!own.has("nowait")).then_some(at_once));
    has_dependences.then_some(Step::Task(task))
}

/// The variables without subscripts in clauses of these kinds.
fn whole_variables(asked: &Asked, kinds: &[C]) -> Vec<Argument> {
    let is_whole = |each: &&Argument| matches!(&each.operand, Operand::Variable(it) if it.subscripts.is_empty() && !it.base.contains(['[', '(']));
    let clauses = asked.clauses.iter().filter(|clause| kinds.contains(&clause.kind));
    clauses.flat_map(|clause| &clause.arguments).filter(is_whole).cloned().collect()
}

/// Takes the clauses of a `teams` directive that go to the `target` around it.
fn for_launch(teams: &Written, asked: &mut Asked) -> Vec<Clause> {
    match is_loop(teams) {
        true => asked.take(&[C::NumGangs, C::FirstPrivate]),
        false => asked.take(&[C::NumGangs, C::FirstPrivate, C::Private, C::Reduction, C::ImplicitPrivate, C::Shared]),
    }
}

/// One that orders memory, or compares, is compiled to instructions that a kernel can run as they are.
pub fn atomic(own: &Written, declared: &Declared) -> Meaning {
    let words = own.clauses.iter().map(|clause| clause.0.as_str()).filter(|word| !matches!(*word, "relaxed" | "hint"));
    let form: &[C] = match Vec::from_iter(words)[..] {
        _ if declared.orders_atomics && !own.has("relaxed") => return Meaning::Stock,
        [] => &[],
        ["read"] => &[C::Read],
        ["write"] => &[C::Write],
        ["update"] => &[C::Update],
        ["capture"] | ["update", "capture"] => &[C::Capture],
        _ => return Meaning::Stock,
    };
    Meaning::Steps(vec![Step::Ours(directive(Kind::Atomic, bare(form), own.language))])
}
