//! Recognises the loop that finds the place of an extreme, as in `if (x[i] > most) most = x[i], best = i`.

use std::collections::HashSet;

use gangway_ir::IntPredicate::*;
use gangway_ir::Opcode::*;
use gangway_ir::RealPredicate::*;
use gangway_ir::{Block, Builder, Dominators, Value, reachable_from};

use crate::base::counted::Counted;
use crate::canonical::carried::accumulator;

/// When an element takes the lead.
#[derive(Clone, Copy)]
pub struct Rule {
    pub is_maximum: bool,
    pub is_signed: bool,
    /// Of equal elements the last wins, and otherwise the first.
    pub takes_ties: bool,
    /// A number beats a NaN, as in Fortran's `maxloc`. Otherwise a NaN that has the lead keeps it.
    pub beats_nan: bool,
}

/// What an iteration does with the leader.
pub enum Outcome {
    Keeps,
    Replaces,
    Select(Value, Box<[Outcome; 2]>),
    Join(Block, Vec<(Outcome, Block)>),
}

impl Outcome {
    /// Computes what one more field of the leader's is after the iteration, beside the program's own, at the latest before `at`.
    pub fn follow(&self, at: Value, old: Value, new: Value) -> Value {
        match self {
            Outcome::Keeps => old,
            Outcome::Replaces => new,
            Outcome::Select(test, arms) => {
                let [then, otherwise] = arms.each_ref().map(|arm| arm.follow(at, old, new));
                Builder::before(at).select(*test, then, otherwise)
            }
            Outcome::Join(block, arms) => {
                let phi = Builder::before(block.first_after_phis()).phi(old.ty());
                arms.iter().for_each(|(arm, from)| phi.add_incoming(arm.follow(from.terminator(), old, new), *from));
                phi
            }
        }
    }
}

/// A loop in which each iteration either leaves some carried values alone, or replaces them all because its element beats the first.
pub struct Contest {
    /// The extreme, and then what goes with it.
    pub leader: Vec<Value>,
    pub element: Value,
    /// Whether the element beats the extreme. Nothing else reads the leader.
    pub test: Value,
    pub rule: Rule,
    pub outcome: Outcome,
}

impl Contest {
    pub fn find(counted: &Counted) -> Option<Contest> {
        let carried = counted.carried();
        let inside = |value: Value| Vec::from_iter(value.users().into_iter().filter(|&it| counted.natural.defines(it)));
        let mut comparisons = carried.iter().flat_map(|&phi| inside(phi).into_iter().map(move |user| (phi, user)));
        let (extreme, (element, test, rule)) =
            comparisons.find_map(|(phi, user)| Some((phi, read_test(user, phi)?)))?;
        let follows = |&phi: &Value| phi != extreme && accumulator(phi, &counted.natural).is_none();
        let leader = Vec::from_iter([extreme].into_iter().chain(carried.iter().copied().filter(follows)));
        let is_number = |phi: &Value| (phi.ty().is_int() || phi.ty().is_real()) && phi.ty().bits() <= 64;
        (leader.len() > 1 && leader.iter().all(is_number)).then_some(())?;

        let dependents = reachable_from(&carried, inside);
        let mut walk = Walk { counted, leader: &leader, element, test, dependents, merges: HashSet::new() };
        let nexts = Vec::from_iter(leader.iter().map(|phi| phi.incoming_from(counted.latch)));
        let outcome = walk.outcome(&nexts, false).filter(|_| !walk.dependents.contains(&element))?;
        let own_test = test.slice(|each| each.ty() == test.ty() && !each.is(LLVMPHI));
        let is_passed_on = |each: &Value| leader.contains(each) || walk.merges.contains(each);
        let is_kept_in =
            |&value: &Value| inside(value).iter().all(|user| is_passed_on(user) || own_test.contains(user));
        let is_alone = |&part: &Value| part == test || inside(part).iter().all(|user| own_test.contains(user));
        let logic = |value: Value| if is_passed_on(&value) { Vec::new() } else { inside(value) };
        let only_steers = |each: &Value| {
            is_passed_on(each)
                || each.ty() == test.ty() && each.is_pure()
                || each.is(LLVMBr) && walk.only_replaces(*each)
        };
        (leader.iter().chain(&walk.merges).all(is_kept_in)
            && own_test.iter().all(is_alone)
            && reachable_from(&[test], logic).iter().all(only_steers))
        .then_some(())?;
        Some(Contest { leader, element, test, rule, outcome })
    }
}

/// The element that `comparison` holds against the extreme, the whole test, and its rule.
fn read_test(comparison: Value, extreme: Value) -> Option<(Value, Value, Rule)> {
    let (is_greater, is_signed, takes_ties) = match comparison.opcode()? {
        LLVMICmp => match comparison.int_predicate() {
            LLVMIntEQ | LLVMIntNE => return None,
            other => (
                matches!(other, LLVMIntSGT | LLVMIntSGE | LLVMIntUGT | LLVMIntUGE),
                matches!(other, LLVMIntSGT | LLVMIntSGE | LLVMIntSLT | LLVMIntSLE),
                matches!(other, LLVMIntSGE | LLVMIntSLE | LLVMIntUGE | LLVMIntULE),
            ),
        },
        LLVMFCmp => match comparison.real_predicate() {
            order @ (LLVMRealOGT | LLVMRealOGE | LLVMRealOLT | LLVMRealOLE) => {
                (matches!(order, LLVMRealOGT | LLVMRealOGE), true, matches!(order, LLVMRealOGE | LLVMRealOLE))
            }
            _ => return None,
        },
        _ => return None,
    };
    let comes_first = comparison.operand(1) == extreme;
    let element = comparison.operand(usize::from(!comes_first));
    let asks = |test: Value, predicate, value| {
        test.is(LLVMFCmp) && test.real_predicate() == predicate && test.operands() == [value; 2]
    };
    let is_nan_rule = |test: &Value| {
        let other = test.is(LLVMOr).then(|| test.operand(1)).filter(|other| other.is(LLVMAnd));
        other.is_some_and(|it| asks(it.operand(0), LLVMRealUNE, extreme) && asks(it.operand(1), LLVMRealOEQ, element))
    };
    let whole = comparison.users().into_iter().find(is_nan_rule);
    let rule = Rule { is_maximum: is_greater == comes_first, is_signed, takes_ties, beats_nan: whole.is_some() };
    Some((element, whole.unwrap_or(comparison), rule))
}

/// Goes back from the leader's next values.
struct Walk<'a> {
    counted: &'a Counted,
    leader: &'a [Value],
    element: Value,
    test: Value,
    /// On anything that the loop carries.
    dependents: HashSet<Value>,
    merges: HashSet<Value>,
}

impl Walk<'_> {
    /// `has_won` says that the test has held, if the iteration comes to these values.
    fn outcome(&mut self, values: &[Value], has_won: bool) -> Option<Outcome> {
        let (first, inside) = (values[0], |value: &Value| self.counted.natural.defines(*value));
        if values == self.leader {
            return Some(Outcome::Keeps);
        } else if first == self.element {
            return (has_won && !values.iter().any(|each| self.dependents.contains(each))).then_some(Outcome::Replaces);
        }
        let is_alike = |each: &Value| match first.opcode() {
            Some(LLVMSelect) => each.is(LLVMSelect) && each.operand(0) == first.operand(0),
            Some(LLVMPHI) => {
                each.is(LLVMPHI) && each.block() == first.block() && each.block() != self.counted.natural.header
            }
            _ => false,
        };
        (values.iter().all(inside) && values.iter().all(is_alike) && !self.merges.contains(&first)).then_some(())?;
        self.merges.extend(values);
        if first.is(LLVMSelect) {
            let arm = |index| Vec::from_iter(values.iter().map(|each| each.operand(index)));
            let arms =
                [self.outcome(&arm(1), has_won || self.needs_test(first.operand(0)))?, self.outcome(&arm(2), has_won)?];
            return Some(Outcome::Select(first.operand(0), Box::new(arms)));
        }
        let arm = |(_, from): (Value, Block)| {
            let arms = Vec::from_iter(values.iter().map(|each| each.incoming_from(from)));
            Some((self.outcome(&arms, has_won || self.is_after_test(from))?, from))
        };
        Some(Outcome::Join(first.block(), first.incoming().into_iter().map(arm).collect::<Option<_>>()?))
    }

    /// Whether a condition holds only if the test does.
    fn needs_test(&self, condition: Value) -> bool {
        let is_both = condition.is(LLVMAnd) || condition.is(LLVMSelect) && condition.operand(2).is_null();
        condition == self.test || is_both && [0, 1].into_iter().any(|side| self.needs_test(condition.operand(side)))
    }

    /// The blocks that run only if a branch on the test is taken.
    fn guarded_by(&self, branch: Value) -> Option<Vec<Block>> {
        let (then, dominators) = (branch.block().successors()[0], Dominators::new(branch.function()));
        (self.needs_test(branch.condition()?) && then.predecessors().len() == 1).then_some(())?;
        Some(self.counted.natural.blocks.iter().copied().filter(|&block| dominators.dominates(then, block)).collect())
    }

    fn is_after_test(&self, block: Block) -> bool {
        let mut guarded = self.counted.natural.blocks[1..].iter().filter_map(|each| self.guarded_by(each.terminator()));
        guarded.any(|blocks| blocks.contains(&block))
    }

    /// Whether a branch on the test leads to nothing but the leader's new values.
    fn only_replaces(&self, branch: Value) -> bool {
        let Some(guarded) = self.guarded_by(branch) else { return false };
        let join = branch.block().successors()[1];
        let is_idle = |block: &Block| {
            !block.instructions().into_iter().any(Value::has_side_effect)
                && block.successors().iter().all(|next| *next == join || guarded.contains(next))
        };
        let is_unmoved = |phi: &Value| {
            let mut arms = phi.incoming().into_iter().filter(|(_, from)| guarded.contains(from));
            arms.all(|(arm, _)| arm == phi.incoming_from(branch.block()))
        };
        guarded.iter().all(is_idle) && join.phis().iter().all(|phi| self.merges.contains(phi) || is_unmoved(phi))
    }
}
