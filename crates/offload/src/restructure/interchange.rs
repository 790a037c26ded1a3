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
//!
//! A serial loop around the kernels of a `kernels` region may also count on a test. It then stays as it is for the launches that fail that.

use std::collections::{HashMap, HashSet};

use gangway_diagnostic::Location;
use gangway_directive::ClauseKind;
use gangway_facts::edit::Edit;
use gangway_facts::kernel::Trips;
use gangway_facts::machine::{Limits, Machine};
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, Copies, Function, Value, reachable, reachable_from};

use super::automatic::test_of_independence;
use super::build::{Level, Site, are_alike, is_plain_loop};
use super::conditions::Writer;
use crate::base::access::variables;
use crate::base::counted::Counted;
use crate::base::mark::{self, Claim, Marked};
use crate::base::region::Region;
use crate::base::uses::callees;
use crate::canonical::counters::{Number, run_once};
use crate::canonical::counting::Loops;
use crate::canonical::temporaries::is_scratch;
use crate::tree::Tree;
use crate::tree::dependence::condition::Condition;
use crate::tree::dependence::{Scope, columns};
use crate::tree::facts::observes_index;

pub fn interchange(
    function: Function,
    region: &Region,
    loops: &mut Loops,
    machine: &Machine,
    limits: &Limits,
) -> Vec<(Location, Edit)> {
    let mut code = [function].into_iter().chain(callees(function)).flat_map(Function::instructions);
    if loops.all.len() < 2 || loops.all.iter().any(Marked::is_every_thread) || code.any(observes_index) {
        return Vec::new();
    }
    let (mut edits, mut refused) = (Vec::new(), HashSet::new());
    let mut ways = Ways::new();
    // Each round takes the outermost runs. A loop inside one may move out in the next.
    loop {
        let tree = Tree::new(function, variables(function, region));
        let search = Search::new(&tree, loops, machine, region.is_kernels(), &ways, limits);
        let (mut runs, mut taken) = (Vec::new(), HashSet::<Value>::new());
        for family in search.families() {
            if !taken.contains(&family[0].enter) {
                let found = search.runs(&family, &mut refused, &mut edits);
                taken.extend(found.iter().flat_map(|run| run.code.iter().copied()));
                runs.extend(found);
            }
        }
        if runs.is_empty() {
            return edits;
        }
        edits.extend(runs.iter().map(Run::edit));
        let prepared = Vec::from_iter(runs.iter().map(|run| run.prepare(&tree, &ways)));
        let mut roots = Vec::new();
        for (run, (count, test)) in runs.into_iter().zip(prepared) {
            // A new mark may take the address of one that goes.
            let goes = |enter: &Value| run.parallel.iter().chain(&run.yielding).any(|marked| marked.enter == *enter);
            refused.retain(|ends| !ends.iter().any(goes));
            ways.retain(|enter, _| !goes(enter));
            match test {
                Some(test) => {
                    refused.insert(run.ends.each_ref().map(|marked| marked.enter));
                    let (copy, branch) = run.set_beside(test, loops);
                    let root = copy.wrap(count);
                    ways.insert(root.enter, branch);
                    roots.push(root);
                }
                None => roots.push(run.wrap(count)),
            }
        }
        loops.list_again(function);
        roots.iter().for_each(|root| judge_again(function, region, root, loops));
    }
}

/// By the `enter` mark of each loop that counts on a test, the branch that leads to it.
type Ways = HashMap<Value, Value>;

/// A test of a loop inside `root` may have been made after the serial code, which is now inside too. It must come before the kernel.
fn judge_again(function: Function, region: &Region, root: &Marked, loops: &mut Loops) {
    let inside = root.extent();
    let is_late = |marked: &&Marked| {
        inside.contains(&marked.enter) && marked.test().is_some_and(|test| inside.contains(&test.value()))
    };
    for marked in Vec::from_iter(loops.all.iter().filter(is_late).cloned()) {
        marked.drop_test();
        let tree = Tree::new(function, variables(function, region));
        let scope = if region.is_kernels() { Scope::of_loop(&tree, root) } else { Scope::of_region(&tree) };
        match test_of_independence(&scope.hopeful(), &marked) {
            Ok(test) => test.into_iter().for_each(|(test, precondition)| marked.add_test(test, &precondition)),
            Err(obstacle) => _ = loops.obstacles.insert(marked.enter, obstacle),
        }
    }
}

struct Search<'a> {
    tree: &'a Tree<'a>,
    loops: &'a Loops,
    machine: &'a Machine,
    is_kernels: bool,
    ways: &'a Ways,
    /// The `enter` marks of the parallel loops that could give way to another.
    plain: HashSet<Value>,
}

struct Run {
    /// From the start of its first construct to the end of its last.
    code: Vec<Value>,
    ends: [Marked; 2],
    /// Its outermost parallel loops. Once it has been found legal, the longest is the first.
    parallel: Vec<Marked>,
    /// For each of them, whether it may have fewer iterations than that one.
    is_shorter: Vec<bool>,
    /// The loops around those that could have been parallel, and are to run in order.
    yielding: Vec<Marked>,
}

impl<'a> Search<'a> {
    fn new(
        tree: &'a Tree,
        loops: &'a Loops,
        machine: &'a Machine,
        is_kernels: bool,
        ways: &'a Ways,
        limits: &Limits,
    ) -> Search<'a> {
        let is_plain = |marked: &&Marked| {
            let is_short =
                || marked.claim == Claim::Undirected && tree.trips(marked) < Trips::Constant(limits.worth_lanes);
            let is_idle =
                |phi: Value| marked.claim == Claim::Independent && is_scratch(phi, &Counted::new(marked.headers()[0]));
            loops.is_parallel(marked)
                && are_alike(loops, marked, marked)
                && !is_short()
                && is_plain_loop(marked)
                && carried(marked).into_iter().all(is_idle)
        };
        let plain = loops.all.iter().filter(is_plain).map(|marked| marked.enter).collect();
        Search { tree, loops, machine, is_kernels, ways, plain }
    }

    /// Neighbouring constructs, the outermost first, any stretch of which has the form of a run.
    fn families(&self) -> Vec<Vec<&'a Marked>> {
        let (tree, mut families) = (self.tree, Vec::<Vec<&Marked>>::new());
        let mut latest = HashMap::<_, usize>::new();
        for marked in self.loops.all.iter().filter(|each| self.run(each, each).is_some()) {
            // At the top of `kernels`, neighbours are kernels, which fusion joins where that pays.
            let may_join = self.machine.has_threads && (!self.is_kernels || self.is_in_parallel(marked));
            let place = (tree.parent(tree.position(marked)), tree.loops.index_of(marked.enter.block()));
            let joins = |&index: &usize| {
                may_join && families[index].last().is_some_and(|last| self.run(last, marked).is_some())
            };
            match latest.get(&place).copied().filter(joins) {
                Some(index) => families[index].push(marked),
                None => {
                    // One in a branch may yet become part of a run that closes after it.
                    let follows =
                        |&index: &usize| families[index].last().is_some_and(|last| self.is_skippable(last, marked));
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
        self.tree.dominators.precedes(earlier.enter, later.enter)
            && onward.iter().any(|each| each.followers().is_empty())
    }

    fn is_in_parallel(&self, marked: &Marked) -> bool {
        self.parallel_around(marked).next().is_some()
    }

    fn parallel_around(&self, marked: &Marked) -> impl Iterator<Item = &Marked> {
        let tree = self.tree;
        let around = std::iter::successors(tree.parent(tree.position(marked)), |&index| tree.parent(index));
        around.map(|index| &tree.constructs[index]).filter(|outer| outer.is_loop() && self.loops.is_parallel(outer))
    }

    fn runs(
        &self,
        family: &[&Marked],
        refused: &mut HashSet<[Value; 2]>,
        edits: &mut Vec<(Location, Edit)>,
    ) -> Vec<Run> {
        let (first, last) = (family[0], family[family.len() - 1]);
        if !refused.contains(&[first.enter, last.enter]) {
            let wanted = self.run(first, last).filter(|run| self.pays(run));
            // Of a longer family, the halves have their say.
            let place = wanted.as_ref().filter(|_| family.len() == 1).map(|run| run.parallel[0].statement());
            if let Some(run) = wanted.and_then(|run| self.if_legal(run)) {
                return vec![run];
            }
            refused.insert([first.enter, last.enter]);
            edits.extend(place.map(|place| (place, Edit::NotInterchanged { line: first.statement().line })));
        }
        let halves = family.chunks(family.len().div_ceil(2)).filter(|_| family.len() > 1);
        halves.flat_map(|half| self.runs(half, refused, edits)).collect()
    }

    /// If its form allows: it has one way in and one way out, and only its parallel loops have any effect.
    fn run(&self, first: &Marked, last: &Marked) -> Option<Run> {
        let (tree, [end]) = (self.tree, &last.exits()[..]) else { return None };
        tree.dominators.precedes(first.enter, *end).then_some(())?;
        let code = [vec![first.enter], first.enter.run_until(|each| each == *end)].concat();
        code[1..].iter().all(|each| *each != first.enter && !each.followers().is_empty()).then_some(())?;
        let members = HashSet::<Value>::from_iter(code.iter().copied());
        let (mut parallel, mut yielding, mut inside): (Vec<Marked>, Vec<Marked>, HashSet<Value>) = Default::default();
        for marked in self.loops.all.iter().filter(|each| members.contains(&each.enter)) {
            if inside.contains(&marked.enter) {
                // Only a test that is made at the start of a kernel can be made again.
                let is_late = marked.test().is_some_and(|test| members.contains(&test.value()));
                (!is_late || !self.is_in_parallel(first)).then_some(())?;
            } else if self.yields(marked) {
                yielding.push(marked.clone());
            } else if self.loops.is_parallel(marked) {
                let is_alike = |other: &Marked| {
                    [marked, other].iter().any(|it| it.claim == Claim::Undirected)
                        || are_alike(self.loops, other, marked)
                };
                (self.plain.contains(&marked.enter) && model(&parallel).is_none_or(is_alike)).then_some(())?;
                inside.extend(tree.loops.all[tree.loops_of(marked)[0]].instructions());
                parallel.push(marked.clone());
            } else {
                (marked.is_bare() && marked.claim != Claim::Independent).then_some(())?;
            }
        }
        let is_idle = |each: &Value| {
            !each.has_side_effect() || mark::is_mark(*each) || each.is_hint() || each.is_lifetime_marker()
        };
        let is_fit =
            |each: &Value| !each.is(LLVMAlloca) && !each.is_ordered() && (inside.contains(each) || is_idle(each));
        (!parallel.is_empty() && code.iter().all(is_fit)).then(|| Run {
            code,
            ends: [first.clone(), last.clone()],
            parallel,
            is_shorter: Vec::new(),
            yielding,
        })
    }

    /// Whether it is an outer loop of an array statement, beside loops that the user has given the lanes. Those most likely walk the columns.
    fn yields(&self, marked: &Marked) -> bool {
        let (tree, loops) = (self.tree, self.loops);
        let holds = |outer: &Marked, is_wanted: &dyn Fn(&Marked) -> bool| {
            let position = tree.position(outer);
            loops.all.iter().any(|inner| tree.holds(position, inner.enter) && is_wanted(inner))
        };
        marked.claim == Claim::Undirected
            && loops.is_parallel(marked)
            && marked.is_bare()
            && holds(marked, &|inner| loops.is_parallel(inner))
            && self
                .parallel_around(marked)
                .any(|outer| outer.claim == Claim::Independent && holds(outer, &|it| it.claim == Claim::Independent))
    }

    /// Nothing is gained by a loop that stays in one thread. A core does better to run an innermost loop as vectors. It gains by an outer one, as it then starts its threads once.
    fn pays(&self, run: &Run) -> bool {
        let (tree, first) = (self.tree, &run.parallel[0]);
        let has_inner = !tree.loops.children(tree.loops_of(first)[0]).is_empty();
        let saves = run.parallel.len() > 1 || first.enter != run.ends[0].enter;
        let names_lanes = |outer: &Marked| outer.directive.has(ClauseKind::Vector);
        let is_declared =
            run.yielding.is_empty() || run.parallel.iter().any(|marked| marked.claim == Claim::Independent);
        let has_lanes = !self.parallel_around(first).any(names_lanes);
        saves && is_declared && has_lanes && (self.machine.has_threads || has_inner && !self.is_in_parallel(first))
    }

    /// The new loop's count is computed before the run, which is safe if the program itself always computes it.
    fn if_legal(&self, mut run: Run) -> Option<Run> {
        let (tree, scope, start) = (self.tree, Scope::of_code(self.tree, run.code.clone()), run.ends[0].enter);
        let end = run.ends[1].exits()[0];
        let is_certain = |marked: &Marked| {
            let outermost = tree
                .around(marked.enter)
                .into_iter()
                .rfind(|&index| scope.code.contains(tree.loops.all[index].header.terminator()));
            let top = outermost.map_or(marked.enter, |index| tree.loops.all[index].header.terminator());
            tree.dominators.precedes(top, end) && (outermost.is_none() || tree.always_runs(marked.enter, outermost))
        };
        let longest =
            columns::longest(&scope, &run.parallel, |it| is_certain(it) && scope.can_compute(it.headers()[0].trips()))?;
        run.parallel[..=longest].rotate_right(1);
        run.is_shorter = columns::are_shorter(&scope, &run.parallel);
        let is_kept = |&value: &Value| tree.dominators.precedes(value, end) && scope.can_compute(value);
        let is_legal = tree.loops.index_of(start.block()) == tree.loops.index_of(run.ends[1].enter.block())
            && run.results(&scope).iter().all(is_kept)
            && run.keeps_scratch_to_itself()
            && match columns::separation(&scope, &run.parallel) {
                (test, _) if test == Condition::TRUE || test == Condition::FALSE => test == Condition::TRUE,
                (test, reader) => match way_around(tree, start, self.ways) {
                    Some((root, _)) => test.parts().all(|part| Scope::of_loop(tree, root).can_write(&reader, part)),
                    None => self.is_kernels && !self.is_in_parallel(&run.ends[0]),
                },
            };
        is_legal.then_some(run)
    }
}

/// The loop that counts on a test and holds an instruction, with its branch.
fn way_around<'t>(tree: &'t Tree, instruction: Value, ways: &Ways) -> Option<(&'t Marked, Value)> {
    let mut around = tree.constructs.iter().enumerate().filter(|&(index, _)| tree.holds(index, instruction));
    around.find_map(|(_, marked)| Some((marked, *ways.get(&marked.enter)?)))
}

/// The one whose directive the new loop takes.
fn model(parallel: &[Marked]) -> Option<&Marked> {
    parallel.iter().find(|marked| marked.claim != Claim::Undirected).or(parallel.first())
}

/// The phis of a loop's header that are not its inductions.
fn carried(marked: &Marked) -> Vec<Value> {
    let (header, inductions) = (marked.headers()[0], marked.headers()[0].inductions());
    header.0.block().phis().into_iter().filter(|phi| !inductions.contains(phi)).collect()
}

impl Run {
    /// Whether the scalars that its parallel loops set on only some paths are handed on to nothing but more of those, which never read them.
    fn keeps_scratch_to_itself(&self) -> bool {
        let all = Vec::from_iter(self.parallel.iter().flat_map(carried));
        let later = |marked: &Marked| {
            let own = marked.extent();
            carried(marked).into_iter().flat_map(Value::users).filter(move |user| !own.contains(user))
        };
        let onward = |each: Value| if each.is(LLVMPHI) && !all.contains(&each) { each.users() } else { Vec::new() };
        reachable_from(&Vec::from_iter(self.parallel.iter().flat_map(later)), onward)
            .iter()
            .all(|each| each.is(LLVMPHI))
    }

    /// What it computes for the code after it.
    fn results(&self, scope: &Scope) -> Vec<Value> {
        self.code
            .iter()
            .copied()
            .filter(|each| each.users().into_iter().any(|user| !scope.code.contains(user)))
            .collect()
    }

    fn edit(&self) -> (Location, Edit) {
        let all = || self.ends.iter().chain(&self.parallel).map(|marked| marked.statement().line);
        let lines = [all().min(), all().max()].map(|line| line.expect("a run has loops"));
        (self.parallel[0].statement(), Edit::Interchanged { lines, others: self.parallel.len() - 1 })
    }

    /// Computes before it what is needed there or after it. Returns the trips of its parallel loops, and the number of the last, with
    /// any test that no branch makes yet.
    fn prepare(&self, tree: &Tree, ways: &Ways) -> ([Value; 2], Option<Value>) {
        let (scope, model) = (Scope::of_code(tree, self.code.clone()), &self.parallel[0]);
        let (mut writer, header) = (Writer::new(&scope), model.headers()[0]);
        let test = match (columns::separation(&scope, &self.parallel), way_around(tree, scope.start, ways)) {
            ((test, _), _) if test == Condition::TRUE => None,
            ((test, reader), None) => Some(writer.condition(&reader, &test)),
            ((test, reader), Some((root, branch))) => {
                let whole = Scope::of_loop(tree, root);
                let mut early = Writer::new(&whole);
                early.at = Builder::before(branch);
                let test = early.condition(&reader, &test);
                branch.set_operand(0, early.at.and(branch.operand(0), test));
                None
            }
        };
        let count = [header.trips(), header.last()].map(|value| writer.value(value));
        for result in self.results(&scope) {
            result.replace_uses_if(writer.value(result), |user| !scope.code.contains(user));
        }
        // A local that the parallel loops share must outlive the one that stands for them.
        let own = HashSet::<Value>::from_iter(self.parallel.iter().flat_map(Marked::code));
        for marker in self.code.iter().filter(|each| each.is_lifetime_marker() && !own.contains(each)) {
            if marker.calls_family("llvm.lifetime.start") { marker.move_before(scope.start) } else { marker.erase() }
        }
        (count, test)
    }

    /// Returns a copy that runs in its place if the test holds, and the branch to that.
    fn set_beside(&self, test: Value, loops: &mut Loops) -> (Run, Value) {
        let (start, after) = self.bounds();
        let (tail, head) = (after.split_off_head(), start.split_off_head());
        let blocks = reachable(start.block(), |block| if block == tail { Vec::new() } else { block.successors() });
        let (way, mut copies) = (start.function().add_block("acc.interchanged"), Copies::single());
        let branch = head.reopen().branch(test, way, start.block());
        copies.write(Builder::at_end(way), &blocks, |_| true).jump(after.block());
        loops.follow(&copies);
        let marked = |original: &Marked| original.copy_in(&copies);
        let [parallel, yielding] = [&self.parallel, &self.yielding].map(|all| all.iter().map(marked).collect());
        (
            Run {
                code: Vec::new(),
                ends: self.ends.each_ref().map(marked),
                parallel,
                is_shorter: self.is_shorter.clone(),
                yielding,
            },
            branch,
        )
    }

    /// Its first instruction, and the one after its last.
    fn bounds(&self) -> (Value, Value) {
        (self.ends[0].enter, self.ends[1].exits()[0].next().expect("a call is not a terminator"))
    }

    /// Returns the new loop.
    fn wrap(&self, [trips, last]: [Value; 2]) -> Marked {
        let (model, header) = (model(&self.parallel).expect("a run has one"), self.parallel[0].headers()[0]);
        let (start, after) = self.bounds();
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
        let root = Marked::of(new.0.operand(0)).expect("a header has its construct");
        new.set_count(trips, header.is_narrow(), last, &[index]);
        for (position, marked) in self.parallel.iter().enumerate() {
            let counted = Counted::new(marked.headers()[0]);
            counted.carried().into_iter().for_each(|phi| phi.replace_and_erase(phi.incoming_from(counted.preheader)));
            let own = counted.header.trips();
            run_once(&counted, Number { index, offset: None }, counted.exit);
            if self.is_shorter[position] {
                let at = counted.preheader.reopen();
                at.branch(at.less(index, own), counted.natural.header, counted.exit);
            }
            marked.erase();
        }
        for marked in &self.yielding {
            marked.drop_test();
            marked.with_claim(Claim::InOrder);
        }
        root
    }
}
