//! Reads a short nest as cases that each go through the same phases: statements, a long loop, statements, and so on.

use std::collections::{HashMap, HashSet};

use gangway_directive::{Clause, ClauseKind};
use gangway_ir::Opcode::*;
use gangway_ir::Value;

use crate::base::counted::{Counted, between};
use crate::base::kernels::Kernels;
use crate::base::mark::{self, Marked, Reduction};
use crate::base::parameter::{Aliasing, word_of};
use crate::base::replay::is_launch_known;
use crate::base::uses::{Touch, is_short_lived};
use crate::restructure::loops::Settled;
use crate::tree::Tree;

/// Each is a copy of the nest, and a kernel.
const MOST_LOOPS: usize = 12;

/// Phase `2 * k + 1` is the long loop numbered `k`, and the even ones are the statements around them.
pub struct Phases {
    /// Outermost first. Their iterations are the cases.
    pub nest: Vec<Marked>,
    pub outermost: Counted,
    pub loops: Vec<Marked>,
    /// The nest's code, with the phase of each instruction.
    pub code: Vec<(Value, usize)>,
    /// The locals and heap blocks of which each case needs a copy for several phases.
    pub expanded: Vec<Value>,
    /// The function's locals that only one long loop uses.
    pub own: Vec<Value>,
    /// The statements' loads that a later phase can't make again, as memory may have changed.
    pub recorded: Vec<Value>,
}

/// Whether a clause leaves open which gang and which thread runs an iteration.
fn is_harmless(clause: &Clause) -> bool {
    use ClauseKind::*;
    matches!(clause.kind, Auto | Independent | Private | ImplicitPrivate | Reduction | Collapse | Worker | Vector)
        || clause.kind == Gang && clause.arguments.is_empty()
}

fn is_known(value: Value) -> bool {
    is_launch_known(value, |_| false)
}

/// Of an array on the stack or the heap, in units of the second.
pub fn size_of(array: Value) -> (Value, u64) {
    (array.operand(0), if array.is(LLVMAlloca) { array.allocated_type().size() } else { 1 })
}

impl Phases {
    pub fn of(tree: &Tree, root: usize, settled: &Settled, kernels: &Kernels) -> Option<Phases> {
        let children = |outer: usize| {
            Vec::from_iter((outer + 1..tree.constructs.len()).filter(|&it| tree.parent(it) == Some(outer)))
        };
        let is_usable = |marked: &Marked| {
            let (headers, exits) = (marked.headers(), marked.exits());
            let has_one_end = || {
                let counted = Counted::new(headers[0]);
                counted.natural.exits().len() == 1 && exits.len() == 1 && exits[0].block() == counted.exit
            };
            settled.parallel.iter().any(|each| each.enter == marked.enter)
                && marked.directive.clauses.iter().all(is_harmless)
                && !marked.has_pins()
                && has_one_end()
        };
        let has_cases = |marked: &Marked| {
            is_usable(marked) && marked.is_bare() && marked.headers().iter().all(|it| is_known(it.trips()))
        };
        let mut nest = vec![Some(root).filter(|&root| has_cases(&tree.constructs[root]))?];
        while let [inner] = children(nest[nest.len() - 1])[..] {
            let (outer, own) = (&tree.constructs[nest[nest.len() - 1]], &tree.constructs[inner]);
            let is_tight = || {
                let [outer, own] = [outer.headers().pop(), own.headers().first().copied()]
                    .map(|it| Counted::new(it.expect("it is counted")));
                !between(&outer, &own).any(Value::has_side_effect)
            };
            if children(inner).is_empty() || !has_cases(own) || !is_tight() {
                break;
            }
            nest.push(inner);
        }
        let loops = Vec::from_iter(children(nest[nest.len() - 1]).into_iter().map(|it| tree.constructs[it].clone()));
        let nest = Vec::from_iter(nest.into_iter().map(|it| tree.constructs[it].clone()));
        let is_plain = |reduction: Reduction| {
            reduction.is_scalar() && reduction.reducer().ty.is_scalar() && !reduction.reducer().reads_original()
        };
        let is_long = |marked: &Marked| is_usable(marked) && marked.reductions().into_iter().all(is_plain);
        let is_free = |index: usize| {
            let marked = &tree.constructs[index];
            let is_of_nest = nest.iter().any(|each| each.enter == marked.enter);
            !kernels.obstacles.contains_key(&marked.enter)
                && marked.test().is_none_or(|test| is_known(test.value()))
                && (is_of_nest || !marked.directive.has(ClauseKind::Gang))
        };
        let mut all =
            (root..tree.constructs.len()).filter(|&it| it == root || tree.holds(root, tree.constructs[it].enter));
        ((1..=MOST_LOOPS).contains(&loops.len()) && loops.iter().all(is_long) && all.all(is_free)).then_some(())?;

        let code = number_phases(tree, &nest, &loops)?;
        let outermost = Counted::new(nest[0].headers()[0]);
        let mut phases =
            Phases { nest, outermost, loops, code, expanded: Vec::new(), own: Vec::new(), recorded: Vec::new() };
        phases.sort_locals(tree)?;
        phases.find_records(tree, kernels)?;
        Some(phases)
    }

    fn sort_locals(&mut self, tree: &Tree) -> Option<()> {
        let phase_of = HashMap::<Value, usize>::from_iter(self.code.iter().copied());
        for local in
            tree.function.instructions().into_iter().filter(|&each| each.is(LLVMAlloca) || each.calls("malloc"))
        {
            let uses = local.pointer_uses();
            let touches = Vec::from_iter(
                uses.iter().map(|&(user, pointer)| (user, Touch::of(user, pointer), phase_of.get(&user).copied())),
            );
            let is_in_loop = phase_of.get(&local).is_some_and(|phase| phase % 2 == 1);
            if is_in_loop || !touches.iter().any(|(_, touch, phase)| touch.changes() && phase.is_some()) {
                continue;
            }
            let touches = Vec::from_iter(
                touches.into_iter().filter(|(user, touch, _)| *touch != Touch::None && !user.calls("free")),
            );
            let phases = Option::<Vec<usize>>::from_iter(touches.iter().map(|(_, _, phase)| *phase))?;
            let is_target = touches.iter().any(|(user, ..)| {
                Reduction::of(*user).is_some_and(|it| {
                    it.target().objects() == [local] && self.loops.iter().any(|each| each.enter == it.enter())
                })
            });
            if phases.iter().all(|&phase| phase == phases[0] && phase % 2 == 1) && !is_target {
                self.own.push(Some(local).filter(|local| local.is_fixed_local())?);
                continue;
            }
            // A scalar that a long loop writes is each thread's own, and a pointer that has been stored could lead anywhere.
            let is_scalar = local.is_fixed_local()
                && local.allocated_size() == Some(local.allocated_type().size())
                && local.allocated_type().is_scalar();
            let is_fit = |(user, touch, phase): &(Value, Touch, Option<usize>)| match touch {
                Touch::Unknown if !user.is_call() => false,
                Touch::Write | Touch::Unknown => !is_scalar || phase.is_some_and(|phase| phase % 2 == 0),
                _ => true,
            };
            let is_freed = local.is(LLVMAlloca) || is_short_lived(local) && phase_of.contains_key(&local);
            (touches.iter().all(is_fit) && is_freed && is_known(size_of(local).0)).then_some(())?;
            self.expanded.push(local);
        }
        Some(())
    }

    fn find_records(&mut self, tree: &Tree, kernels: &Kernels) -> Option<()> {
        let phase_of = HashMap::<Value, usize>::from_iter(self.code.iter().copied());
        let is_exclusive = |origin: Value| {
            let words = kernels.parameters.iter().filter(|each| each.aliasing == Aliasing::Exclusive);
            let mut words = words.filter_map(|each| word_of(&kernels.parameters, |other| std::ptr::eq(each, other)));
            origin.is(LLVMAlloca)
                || self.expanded.contains(&origin)
                || words.any(|word| tree.function.parameters()[word] == origin)
        };
        for &(statement, phase) in self.code.iter().filter(|(each, phase)| phase % 2 == 0 && !mark::is_mark(*each)) {
            let stays = |origin: Value| {
                let changes = |(user, pointer): (Value, Value)| match Touch::of(user, pointer) {
                    Touch::Unknown => !user.calls("free"),
                    touch => touch.changes() && phase_of.get(&user).is_some_and(|&other| other >= phase),
                };
                is_exclusive(origin) && !origin.pointer_uses().into_iter().any(changes)
            };
            if self.expanded.contains(&statement) || statement.calls_family("llvm.stacksave") {
                continue;
            } else if statement.is(LLVMLoad) && !statement.is_ordered() {
                if !statement.operand(0).objects().into_iter().all(stays) {
                    self.recorded.push(Some(statement).filter(|load| load.ty().is_scalar())?);
                }
            } else if statement.is_used()
                && (statement.has_side_effect() || statement.reads_memory() || statement.is(LLVMAlloca))
            {
                return None;
            }
        }
        Some(())
    }

    /// Whether an even phase has anything to do.
    pub fn has_statements(&self, phase: usize) -> bool {
        let acts = |each: Value| self.recorded.contains(&each) || self.is_action(each);
        let has_sums = phase > 0 && !self.loops[phase / 2 - 1].is_bare();
        has_sums || self.code.iter().any(|&(each, own)| own == phase && acts(each))
    }

    /// Whether a statement does something that the program could tell.
    pub fn is_action(&self, statement: Value) -> bool {
        statement.has_side_effect() && !mark::is_mark(statement) && !self.is_housekeeping(statement)
    }

    /// Whether a statement is only a hint, or begins or ends the life of an array.
    fn is_housekeeping(&self, statement: Value) -> bool {
        statement.is_hint()
            || self.expanded.contains(&statement)
            || statement.calls("free") && self.expanded.contains(&statement.operand(0))
    }

    /// What no kernel has a copy of. An expanded array needs none of it, and a hint may not hold before its phase has come.
    pub fn housekeeping(&self) -> HashSet<Value> {
        let is_expanded = |address: Value| address.objects().iter().any(|it| self.expanded.contains(it));
        let goes = |&&(each, phase): &&(Value, usize)| match phase % 2 {
            0 => self.is_housekeeping(each),
            _ => each.is_lifetime_marker() && is_expanded(each.operand(0)),
        };
        self.code.iter().filter(goes).map(|&(each, _)| each).collect()
    }
}

/// `None` if a serial loop lies between the nest and the long loops, or a value leaves one of those.
fn number_phases(tree: &Tree, nest: &[Marked], loops: &[Marked]) -> Option<Vec<(Value, usize)>> {
    let (cases, naturals) = (
        Vec::from_iter(nest.iter().flat_map(|it| tree.loops_of(it))),
        loops.iter().map(|it| &tree.loops.all[tree.loops_of(it)[0]]),
    );
    let (naturals, mut code, mut passed) = (Vec::from_iter(naturals), Vec::new(), 0);
    for &block in &tree.loops.all[cases[0]].blocks {
        let inside = naturals.iter().position(|natural| natural.contains(block));
        if naturals.iter().any(|natural| natural.header == block) {
            passed += 1;
            (inside == Some(passed - 1)).then_some(())?;
        }
        (inside.is_some() || cases.contains(&tree.loops.index_of(block)?)).then_some(())?;
        for each in block.instructions() {
            let reduces = Reduction::of(each).and_then(|it| loops.iter().position(|marked| marked.enter == it.enter()));
            inside.is_none_or(|own| each.users().iter().all(|&user| naturals[own].defines(user))).then_some(())?;
            code.push((each, inside.or(reduces).map_or(2 * passed, |own| 2 * own + 1)));
        }
    }
    Some(code)
}
