//! Moves parallel loops out through the serial code around them, and makes them one. A thread then keeps its own column for all of that code,
//! with no barrier or launch between its parts.
//!
//! ```text
//! vector i: f[i] = 0                     vector i:
//! for k:                          =>       f[i] = 0
//!   vector i: f[i] += a[k][i]              for k: f[i] += a[k][i]
//! ```
//!
//! The code that moves inside is a **run** of neighbouring loops. It is first taken as long as its form allows, and halved while its accesses stand in the way.

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::Location;
use gangway_directive::ClauseKind;
use gangway_facts::edit::Edit;
use gangway_facts::kernel::Trips;
use gangway_facts::machine::Machine;
use gangway_ir::Opcode::*;
use gangway_ir::{Function, Value};
use gangway_plan::LIMITS;

use super::build::{Level, Site, are_alike, is_plain_loop};
use super::conditions::Writer;
use crate::base::access::variables;
use crate::base::counted::Counted;
use crate::base::mark::{self, Claim, Marked};
use crate::base::region::Region;
use crate::base::uses::callees;
use crate::canonical::counters::{Number, run_once};
use crate::canonical::counting::Loops;
use crate::tree::Tree;
use crate::tree::dependence::{Scope, columns};
use crate::tree::facts::observes_index;

pub fn interchange(function: Function, region: &Region, loops: &mut Loops, machine: &Machine) -> Vec<(Location, Edit)> {
    let mut code = [function].into_iter().chain(callees(function)).flat_map(Function::instructions);
    if loops.all.len() < 2 || loops.all.iter().any(Marked::is_every_thread) || code.any(observes_index) {
        return Vec::new();
    }
    let (mut edits, mut refused) = (Vec::new(), HashSet::new());
    // Each round takes the outermost runs. A loop inside one may move out in the next.
    loop {
        let tree = Tree::new(function, variables(function, region));
        let search = Search::new(&tree, loops, machine, region.is_kernels());
        let (mut runs, mut taken) = (Vec::new(), HashSet::<Value>::new());
        for family in search.families() {
            if !taken.contains(&family[0].enter) {
                let found = search.runs(&family, &mut refused);
                taken.extend(found.iter().flat_map(|run| run.code.iter().copied()));
                runs.extend(found);
            }
        }
        if runs.is_empty() {
            return edits;
        }
        edits.extend(runs.iter().map(Run::edit));
        let counts = Vec::from_iter(runs.iter().map(|run| run.prepare(&tree)));
        runs.iter().zip(counts).for_each(|(run, count)| run.wrap(count));
        loops.list_again(function);
    }
}

struct Search<'a> {
    tree: &'a Tree<'a>,
    loops: &'a Loops,
    machine: &'a Machine,
    is_kernels: bool,
    /// The `enter` marks of the parallel loops that could give way to another.
    plain: HashSet<Value>,
}

struct Run {
    /// From the start of its first construct to the end of its last.
    code: Vec<Value>,
    ends: [Marked; 2],
    /// Its outermost parallel loops.
    parallel: Vec<Marked>,
}

impl<'a> Search<'a> {
    fn new(tree: &'a Tree, loops: &'a Loops, machine: &'a Machine, is_kernels: bool) -> Search<'a> {
        let is_plain = |marked: &&Marked| {
            let inductions = || marked.headers()[0].inductions();
            loops.is_parallel(marked)
                && are_alike(loops, marked, marked)
                && marked.headers()[0].0.block().phis().iter().all(|phi| inductions().contains(phi))
                && is_plain_loop(marked)
        };
        let plain = loops.all.iter().filter(is_plain).map(|marked| marked.enter).collect();
        Search { tree, loops, machine, is_kernels, plain }
    }

    /// Neighbouring constructs, the outermost first, any stretch of which has the form of a run.
    fn families(&self) -> Vec<Vec<&'a Marked>> {
        let (tree, mut families) = (self.tree, Vec::<Vec<&Marked>>::new());
        let mut latest = HashMap::<_, usize>::new();
        for marked in self.loops.all.iter().filter(|each| self.run(each, each).is_some()) {
            // At the top of `kernels`, neighbours are kernels, which fusion joins where that pays.
            let may_join = self.machine.has_threads && (!self.is_kernels || self.is_in_parallel(marked));
            let place = (tree.parent(tree.position(marked)), tree.loops.index_of(marked.enter.block()));
            let joins = |&index: &usize| may_join && families[index].last().is_some_and(|last| self.run(last, marked).is_some());
            match latest.get(&place).copied().filter(joins) {
                Some(index) => families[index].push(marked),
                None => {
                    // One in a branch may yet become part of a run that closes after it.
                    let follows = |&index: &usize| families[index].last().is_some_and(|last| self.is_skippable(last, marked));
                    if !latest.get(&place).is_some_and(follows) {
                        latest.insert(place, families.len());
                    }
                    families.push(vec![marked]);
                }
            }
        }
        families
    }

    /// Whether some way leads from the end of one construct past a later one.
    fn is_skippable(&self, earlier: &Marked, later: &Marked) -> bool {
        let onward = earlier.exits()[0].run_until(|each| each == later.enter);
        self.tree.dominators.precedes(earlier.enter, later.enter) && onward.iter().any(|each| each.followers().is_empty())
    }

    fn is_in_parallel(&self, marked: &Marked) -> bool {
        self.parallel_around(marked).next().is_some()
    }

    fn parallel_around(&self, marked: &Marked) -> impl Iterator<Item = &Marked> {
        let tree = self.tree;
        let around = std::iter::successors(tree.parent(tree.position(marked)), |&index| tree.parent(index));
        around.map(|index| &tree.constructs[index]).filter(|outer| outer.is_loop() && self.loops.is_parallel(outer))
    }

    fn runs(&self, family: &[&Marked], refused: &mut HashSet<[Value; 2]>) -> Vec<Run> {
        let (first, last) = (family[0], family[family.len() - 1]);
        if !refused.contains(&[first.enter, last.enter]) {
            match self.run(first, last).filter(|run| self.pays(run) && self.is_legal(run)) {
                Some(run) => return vec![run],
                None => refused.insert([first.enter, last.enter]),
            };
        }
        let halves = family.chunks(family.len().div_ceil(2)).filter(|_| family.len() > 1);
        halves.flat_map(|half| self.runs(half, refused)).collect()
    }

    /// If its form allows: it has one way in and one way out, and only its parallel loops have any effect.
    fn run(&self, first: &Marked, last: &Marked) -> Option<Run> {
        let (tree, [end]) = (self.tree, &last.exits()[..]) else { return None };
        tree.dominators.precedes(first.enter, *end).then_some(())?;
        let code = [vec![first.enter], first.enter.run_until(|each| each == *end)].concat();
        code[1..].iter().all(|each| *each != first.enter && !each.followers().is_empty()).then_some(())?;
        let members = HashSet::<Value>::from_iter(code.iter().copied());
        let (mut parallel, mut inside): (Vec<Marked>, HashSet<Value>) = Default::default();
        for marked in self.loops.all.iter().filter(|each| members.contains(&each.enter)) {
            if inside.contains(&marked.enter) {
                // An inner loop's test is made before its kernel, and can't wait for the serial code.
                marked.test().is_none_or(|test| !members.contains(&test.value())).then_some(())?;
            } else if self.loops.is_parallel(marked) {
                let is_alike = parallel.first().is_none_or(|model| are_alike(self.loops, model, marked));
                (is_alike && self.plain.contains(&marked.enter)).then_some(())?;
                inside.extend(tree.loops.all[tree.loops_of(marked)[0]].instructions());
                parallel.push(marked.clone());
            } else {
                (marked.is_bare() && marked.claim != Claim::Independent).then_some(())?;
            }
        }
        let is_idle = |each: &Value| !each.has_side_effect() || mark::is_mark(*each) || each.is_hint() || each.is_lifetime_marker();
        let is_fit = |each: &Value| !each.is(LLVMAlloca) && !each.is_ordered() && (inside.contains(each) || is_idle(each));
        (!parallel.is_empty() && code.iter().all(is_fit)).then(|| Run { code, ends: [first.clone(), last.clone()], parallel })
    }

    /// Nothing is gained by a loop that stays in one thread. A core does better to run an innermost loop as vectors. It gains by an outer one, as it then starts its threads once.
    fn pays(&self, run: &Run) -> bool {
        let (tree, first) = (self.tree, &run.parallel[0]);
        let has_inner = !tree.loops.children(tree.loops_of(first)[0]).is_empty();
        let saves = run.parallel.len() > 1 || first.enter != run.ends[0].enter;
        let names_lanes = |outer: &Marked| outer.directive.has(ClauseKind::Vector);
        let is_short = first.claim == Claim::Undirected && tree.trips(first) < Trips::Constant(LIMITS.worth_lanes);
        saves && !is_short && !self.parallel_around(first).any(names_lanes) && (self.machine.has_threads || has_inner && !self.is_in_parallel(first))
    }

    /// The new loop's count is computed before the run, which is safe if the first parallel loop's always is.
    fn is_legal(&self, run: &Run) -> bool {
        let (tree, scope) = (self.tree, Scope::of_code(self.tree, run.code.clone()));
        let (first, start) = (&run.parallel[0], run.ends[0].enter);
        let is_certain = run.ends[0].enter == first.enter || tree.always_runs(first.enter, tree.loops_of(&run.ends[0]).first().copied());
        let is_kept = |&value: &Value| scope.code.is_steady(value) && tree.dominators.precedes(value, *run.ends[1].exits().last().expect("it ends"));
        is_certain
            && tree.loops.index_of(start.block()) == tree.loops.index_of(run.ends[1].enter.block())
            && scope.can_compute(first.headers()[0].trips())
            && run.results(&scope).iter().all(|value| is_kept(value) && scope.can_compute(*value))
            && columns::are_separate(&scope, &Vec::from_iter(&run.parallel))
    }
}

impl Run {
    /// What it computes for the code after it.
    fn results(&self, scope: &Scope) -> Vec<Value> {
        self.code.iter().copied().filter(|each| each.users().into_iter().any(|user| !scope.code.contains(user))).collect()
    }

    fn edit(&self) -> (Location, Edit) {
        let all = || self.ends.iter().chain(&self.parallel).map(|marked| marked.statement().line);
        let lines = [all().min(), all().max()].map(|line| line.expect("a run has loops"));
        (self.parallel[0].statement(), Edit::Interchanged { lines, others: self.parallel.len() - 1 })
    }

    /// Computes before it what is needed there or after it. Returns the trips of its parallel loops, and the number of the last.
    fn prepare(&self, tree: &Tree) -> [Value; 2] {
        let (scope, model) = (Scope::of_code(tree, self.code.clone()), &self.parallel[0]);
        let (mut writer, header) = (Writer::new(&scope), model.headers()[0]);
        let count = [header.trips(), header.last()].map(|value| writer.value(value));
        for result in self.results(&scope) {
            result.replace_uses_if(writer.value(result), |user| !scope.code.contains(user));
        }
        // A local that the parallel loops share must outlive the one that stands for them.
        let own = HashSet::<Value>::from_iter(self.parallel.iter().flat_map(Marked::code));
        for marker in self.code.iter().filter(|each| each.is_lifetime_marker() && !own.contains(each)) {
            if marker.calls_family("llvm.lifetime.start") { marker.move_before(scope.start) } else { marker.erase() }
        }
        count
    }

    fn wrap(&self, [trips, last]: [Value; 2]) {
        let (model, header) = (&self.parallel[0], self.parallel[0].headers()[0]);
        let (start, after) = (self.ends[0].enter, self.ends[1].exits()[0].next().expect("a call is not a terminator"));
        let (tail, head) = (after.split_off_head(), start.split_off_head());
        let at = head.reopen().located(header.0.location());
        let mut index = None;
        let end = Site(model.location.clone()).each(at, Level::Like(model), trips, |inside, number| {
            inside.jump(start.block());
            index = Some(number);
            tail.reopen().located(inside.location())
        });
        end.jump(after.block());
        let index = index.expect("the loop has a body");
        let new = mark::Header(index.block().first_after_phis());
        new.set_count(trips, new.is_narrow(), last, &[index]);
        for marked in &self.parallel {
            let counted = Counted::new(marked.headers()[0]);
            run_once(&counted, Number { index, offset: None }, counted.exit);
            marked.erase();
        }
    }
}
