//! Gives each iteration of a `do concurrent` its own copy of the arrays that it uses as scratch space.
//!
//! Fortran lets several iterations define an element, so long as none reads what another has defined. A copy that starts
//! as the array, and whose changes also go to the array, is right for any such loop. So the subscripts only decide which
//! arrays have one: those that are not written in a place of each iteration's own.

use std::collections::HashSet;

use gangway_directive::{ClauseKind, Language, Model};
use gangway_ir::{Builder, Dominators, Function, Loops, Opcode::*, Type, Value, reachable};

use crate::analysis::{Counted, Touch, source_name};
use crate::mark::{Claim, Marked};
use crate::problem::{Problem, Problems};
use crate::region::{Region, Sharing};

/// A label on a store that passes a change on to the array. Another iteration may read the element as it fills its copy,
/// but won't use the value.
pub const WRITES_THROUGH: &str = "gangway.writes_through";
/// In bytes. To copy a larger array in each iteration takes a better reason, and is worth a warning.
const SMALL: u64 = 2048;

struct Array {
    root: Value,
    name: String,
    size: Option<u64>,
    /// The parameter that points to its size, if that is no constant.
    size_at: Option<Value>,
    is_unread_after: bool,
}

impl Array {
    fn is_small(&self) -> bool {
        self.size.is_some_and(|size| size <= SMALL)
    }
}

/// Returns the names of the arrays that have been given copies.
pub fn privatise(function: Function, region: &Region, problems: &mut Problems) -> Vec<String> {
    let mut names = Vec::new();
    for marked in Marked::all(function).into_iter().filter(is_concurrent) {
        let headers = marked.headers();
        if headers.is_empty() || !headers.iter().all(|header| header.is_counted()) {
            continue;
        }
        let nest = Nest::new(headers.into_iter().map(Counted::new).collect());
        for array in arrays(function, region).into_iter().filter(|array| nest.is_scratch(array)) {
            let name = array.name.clone();
            let is_busy = nest.uses(&array).iter().any(|&(user, _, touch)| touch.changes() && nest.is_usual(user));
            let is_cheap = array.is_small() && (array.is_unread_after || !is_busy);
            match nest.copy(&array, &marked) {
                None => problems.report(&marked.location, Problem::ScratchShared { name }),
                Some(()) if is_cheap => names.push(name),
                Some(()) => problems.report(&marked.location, Problem::ScratchCopied { name }),
            }
        }
    }
    names
}

/// In a `target` region it is a loop of the team that asks for no threads.
fn is_concurrent(Marked { directive, claim, .. }: &Marked) -> bool {
    let is_teams = directive.language == Language::Fortran
        && directive.has(ClauseKind::InTeam)
        && !directive.has(ClauseKind::Threads)
        && !directive.has(ClauseKind::OwnState);
    *claim == Claim::Independent && (directive.model == Model::Concurrent || is_teams)
}

fn arrays(function: Function, region: &Region) -> Vec<Array> {
    let parameters = function.parameters();
    let captured = region.variables.iter().zip(&parameters).filter_map(|(variable, &root)| {
        let Sharing::Mapped(mapped) = variable.sharing else { return None };
        let (size, size_at) = (variable.size, variable.size_at.map(|index| parameters[index]));
        Some(Array { root, name: variable.name.clone(), size, size_at, is_unread_after: mapped.is_unread_after })
    });
    let locals = function.instructions().into_iter().filter(|each| each.is(LLVMAlloca));
    let local = |root: Value| Array {
        root,
        name: source_name(root),
        size: root.allocated_size(),
        size_at: None,
        is_unread_after: false,
    };
    captured.chain(locals.map(local)).collect()
}

/// The loops of one `do concurrent`.
struct Nest {
    /// Outermost first.
    loops: Vec<Counted>,
    /// For each, the values that follow from its index.
    varying: Vec<HashSet<Value>>,
    dominators: Dominators,
    cycles: Loops,
}

impl Nest {
    fn new(loops: Vec<Counted>) -> Nest {
        // An index that is stored on its way to a subscript gets there through the loads of the same local.
        let onward = |value: Value| {
            let stored = if value.is(LLVMStore) { value.operand(1).objects() } else { Vec::new() };
            let locals = stored.into_iter().filter(|each| each.is(LLVMAlloca)).flat_map(Value::pointer_uses);
            let loads = locals.map(|(user, _)| user).filter(|user| user.is(LLVMLoad));
            value.users().into_iter().chain(loads).collect()
        };
        let phis = |counted: &Counted| counted.natural.header.instructions().into_iter().filter(|it| it.is(LLVMPHI));
        let varying = loops.iter().map(|each| phis(each).flat_map(|phi| reachable(phi, onward)).collect()).collect();
        let dominators = Dominators::new(loops[0].body.function());
        Nest { varying, cycles: Loops::new(&dominators), dominators, loops }
    }

    fn innermost(&self) -> &Counted {
        self.loops.last().expect("a nest has a loop")
    }

    /// Each use of the array in an iteration, with its address.
    fn uses(&self, array: &Array) -> Vec<(Value, Value, Touch)> {
        let inside = array.root.pointer_uses().into_iter().filter(|(user, _)| self.innermost().contains(user.block()));
        inside.map(|(user, at)| (user, at, Touch::of(user, at))).filter(|each| each.2 != Touch::None).collect()
    }

    /// Whether nothing suggests that only a few iterations come to `user`.
    fn is_usual(&self, user: Value) -> bool {
        let innermost = self.innermost();
        let is_in_inner_loop =
            self.cycles.around(user.block()).next().is_some_and(|it| it.header != innermost.natural.header);
        is_in_inner_loop || self.dominators.dominates(user.block(), innermost.latch)
    }

    fn is_scratch(&self, array: &Array) -> bool {
        let uses = self.uses(array);
        let mut others =
            array.root.pointer_uses().into_iter().filter(|(user, _)| !self.innermost().contains(user.block()));
        let is_own = array.root.is(LLVMAlloca) && others.all(|(user, at)| Touch::of(user, at) == Touch::None);
        if is_own || uses.iter().any(|&(user, _, touch)| user.is_ordered() || touch == Touch::Reduce) {
            return false;
        }
        let indices = |address: Value| self.varying.iter().filter(|values| values.contains(&address)).count();
        let (is_small, is_read) = (array.is_small(), uses.iter().any(|each| each.2 == Touch::Read));
        let is_fixed = uses.iter().all(|&(_, address, _)| indices(address) == 0);
        uses.iter().any(|&(user, address, touch)| match touch {
            Touch::Write if indices(address) < self.loops.len() && self.is_usual(user) => true,
            Touch::Write if indices(address) < self.loops.len() => is_read && (is_small || is_fixed),
            Touch::Write => is_read && is_small && self.may_repeat(address),
            // A callee may be given a whole array to write its own part of. That makes no sense if none is read later.
            Touch::Unknown => array.is_unread_after && is_small && is_fixed && user.is_call(),
            _ => false,
        })
    }

    /// Whether an address follows from an index in a way that can give two iterations the same one.
    fn may_repeat(&self, address: Value) -> bool {
        let varies = |value: &Value| self.varying.iter().any(|values| values.contains(value));
        let sources = |value: Value| if value.is(LLVMPHI) { Vec::new() } else { value.operands() };
        let steps = reachable(address, |value| sources(value).into_iter().filter(varies).collect());
        let keeps_apart = |step: &Value| {
            matches!(
                step.opcode(),
                Some(LLVMGetElementPtr | LLVMAdd | LLVMSub | LLVMMul | LLVMSExt | LLVMTrunc | LLVMPHI)
            )
        };
        !steps.iter().all(keeps_apart)
    }

    /// Changes nothing if the array's size or some use of it is beyond us.
    fn copy(&self, array: &Array, marked: &Marked) -> Option<()> {
        let (uses, function) = (self.uses(array), marked.enter.function());
        let is_word =
            |user: Value| user.is(LLVMStore) && user.access().is_some_and(|(_, ty)| ty.is_scalar() && ty.size() <= 8);
        let can_follow = |&(user, address, touch): &(Value, Value, Touch)| {
            steps(address, array.root).is_some() && (!touch.changes() || array.is_unread_after || is_word(user))
        };
        let before = Builder::after(marked.enter);
        let bytes = match (array.size, array.size_at) {
            _ if !uses.iter().all(can_follow) => return None,
            (Some(size), _) => Value::word(size),
            (_, Some(word)) => before.load(Type::i64(), word),
            _ if array.root.is(LLVMAlloca) => {
                before.mul(array.root.operand(0), Value::word(array.root.allocated_type().size()))
            }
            _ => return None,
        };
        let copy = match array.size {
            Some(size) => function.local(Type::bytes(size), ""),
            None => before.alloca(Type::int(8), bytes),
        };
        copy.aligned(16).named(&format!("{}.private", array.name));
        let start = self.innermost().body.first_after_phis();
        Builder::before(start).copy(copy, array.root, bytes, 1);
        for (user, address, touch) in uses {
            let at = Builder::before(user);
            if touch.changes() && !array.is_unread_after {
                let (value, ty) = (user.operand(0), user.operand(0).ty());
                let store = at.store(value, address).aligned(ty.size() as u32);
                store.make_atomic();
                store.set_label(WRITES_THROUGH, "");
            }
            let mut copies = [(array.root, copy)].into();
            at.replay(&steps(address, array.root)?, &mut copies);
            user.replace_operand(address, copies[&address]);
        }
        Some(())
    }
}

/// The instructions that lead from `root` to `address`, if they only add offsets.
fn steps(address: Value, root: Value) -> Option<Vec<Value>> {
    let back = |step: &Value| step.is(LLVMGetElementPtr).then(|| step.operand(0));
    let mut steps: Vec<Value> = std::iter::successors(Some(address), back).collect();
    (steps.pop() == Some(root)).then(|| steps.into_iter().rev().collect())
}
