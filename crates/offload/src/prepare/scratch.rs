//! Gives each iteration of a `do concurrent` its own copy of the arrays that it uses as scratch space.
//!
//! Fortran lets several iterations define an element, so long as none reads what another has defined. A copy that starts
//! as the array, and whose changes also go to the array, is right for any such loop. So the subscripts only decide which
//! arrays have one: those that are not written in a place of each iteration's own. Where a copy can't be made, or would
//! cost too much, the loop runs in order.

use std::collections::HashSet;
use std::iter::successors;

use gangway_directive::{ClauseKind, Language, Model};
use gangway_ir::{Builder, Dominators, Function, Loops, Opcode::*, Type, Value, reachable};

use crate::analysis::{Counted, Touch, source_name};
use crate::dependence::{Survey, verdict};
use crate::mark::{Claim, Marked, Reduction};
use crate::problem::{Problem, Problems};
use crate::region::{Region, Sharing};

/// A label on a store that passes a change on to the array. Another iteration may read the element as it fills its copy,
/// but won't use the value.
pub const WRITES_THROUGH: &str = "gangway.writes_through";
/// In bytes. To copy a larger array in each iteration takes a better reason, and is worth a warning.
const SMALL: u64 = 2048;
/// An array of up to so many bytes may be scratch space even if its subscripts vary.
const MIDDLING: u64 = 32 << 10;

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
        self.is_at_most(SMALL)
    }

    fn is_at_most(&self, bytes: u64) -> bool {
        self.size.is_some_and(|size| size <= bytes)
    }
}

/// Returns the names of the arrays that have been given copies with no warning.
pub fn privatise(
    function: Function,
    region: &Region,
    loops: &mut super::Loops,
    problems: &mut Problems,
) -> Vec<String> {
    let mut names = Vec::new();
    for marked in Marked::all(function).into_iter().filter(is_concurrent) {
        let headers = marked.headers();
        if headers.is_empty() || !headers.iter().all(|header| header.is_counted()) {
            continue;
        }
        let nest = Nest::new(headers.into_iter().map(Counted::new).collect());
        let raced = raced(function, region, &marked);
        let variables = arrays(function, region);
        let all = nest.behind_pointers(&variables).into_iter().chain(variables);
        let scratch = Vec::from_iter(all.filter(|array| nest.is_scratch(array, raced.as_ref() == Some(&array.name))));
        if let Some(Array { name, .. }) = scratch.iter().find(|array| !nest.can_copy(array)) {
            problems.report(&marked.location, Problem::ScratchShared { name: name.clone() });
            loops.keep_in_order(&marked);
            continue;
        }
        for array in scratch {
            let is_busy = nest.uses(&array).iter().any(|&(user, _, touch)| touch.changes() && nest.is_usual(user));
            nest.copy(&array, &marked);
            match array.is_small() && (array.is_unread_after || !is_busy) {
                true => names.push(array.name),
                false => problems.report(&marked.location, Problem::ScratchCopied { name: array.name }),
            }
        }
    }
    names
}

/// An array that the subscripts show two iterations to write in one place.
fn raced(function: Function, region: &Region, marked: &Marked) -> Option<String> {
    let survey = Survey::new(function, super::variables(function, region));
    Some(survey.loops_of(marked).into_iter().find_map(|each| verdict::race(&survey, marked, each))?.written)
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
    let locals =
        function.instructions().into_iter().filter(|each| each.is(LLVMAlloca) && Reduction::owning(*each).is_none());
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
    /// Those among them that are the index with an offset and a scale, and so differ between its iterations.
    apart: Vec<HashSet<Value>>,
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
        let keeps_apart = |user: &Value| {
            matches!(
                user.opcode(),
                Some(LLVMGetElementPtr | LLVMAdd | LLVMSub | LLVMMul | LLVMSExt | LLVMZExt | LLVMTrunc)
            )
        };
        let scaled = |value: Value| value.users().into_iter().filter(keeps_apart).collect();
        let apart = loops.iter().map(|each| phis(each).flat_map(|phi| reachable(phi, scaled)).collect()).collect();
        let dominators = Dominators::new(loops[0].body.function());
        Nest { varying, apart, cycles: Loops::new(&dominators), dominators, loops }
    }

    fn innermost(&self) -> &Counted {
        self.loops.last().expect("a nest has a loop")
    }

    /// Each use of the array in an iteration, with its address.
    fn uses(&self, array: &Array) -> Vec<(Value, Value, Touch)> {
        let inside = array.root.pointer_uses().into_iter().filter(|(user, _)| self.innermost().contains(user.block()));
        inside.map(|(user, at)| (user, at, Touch::of(user, at))).filter(|each| each.2 != Touch::None).collect()
    }

    /// The arrays that an iteration writes through a pointer in memory, as it does a component. Their sizes are unknown.
    fn behind_pointers(&self, variables: &[Array]) -> Vec<Array> {
        let stores = self.innermost().natural.blocks.iter().flat_map(|block| block.instructions());
        let addresses = stores.filter(|each| each.is(LLVMStore)).map(|store| store.operand(1));
        let array = |root: Value| {
            let back = |pointer: &Value| pointer.is(LLVMLoad).then(|| pointer.operand(0).objects().pop()).flatten();
            let owner = successors(Some(root), back).find_map(|each| variables.iter().find(|it| it.root == each));
            let owner = owner.map_or("a pointer's target".into(), |it| it.name.clone());
            Array { root, name: owner, size: None, size_at: None, is_unread_after: false }
        };
        addresses.flat_map(Value::objects).filter(|each| each.is(LLVMLoad)).map(array).collect()
    }

    /// Whether no branch, other than an inner loop's own, keeps an iteration from `user`.
    fn is_usual(&self, user: Value) -> bool {
        let mut block = user.block();
        for cycle in self.cycles.around(block) {
            if !cycle.latches.iter().all(|&latch| self.dominators.dominates(block, latch)) {
                return false;
            } else if cycle.header == self.innermost().natural.header {
                break;
            }
            block = cycle.header;
        }
        true
    }

    /// How many of the indices an address follows from.
    fn indices(&self, address: Value) -> usize {
        self.varying.iter().filter(|values| values.contains(&address)).count()
    }

    /// Whether each iteration plainly has an address of its own. A window that slides, as in `w(i:i + 3)`, has not.
    fn is_apart(&self, address: Value) -> bool {
        let is_index = |phi: Value| self.loops.iter().any(|each| each.natural.header == phi.block());
        let counters = counters(address, 1).into_iter().filter(|&(phi, _)| self.loops[0].natural.defines(phi));
        let (own, inner): (Vec<_>, Vec<_>) = counters.partition(|&(phi, _)| is_index(phi));
        self.apart.iter().all(|values| values.contains(&address))
            && !own.iter().any(|(_, scale)| inner.iter().any(|(_, other)| scale == other))
    }

    fn is_scratch(&self, array: &Array, is_raced: bool) -> bool {
        let uses = self.uses(array);
        let mut others =
            array.root.pointer_uses().into_iter().filter(|(user, _)| !self.innermost().contains(user.block()));
        let is_own = array.root.is(LLVMAlloca) && others.all(|(user, at)| Touch::of(user, at) == Touch::None);
        if is_own || uses.iter().any(|&(user, _, touch)| user.is_ordered() || touch == Touch::Reduce) {
            return false;
        }
        let is_read = uses.iter().any(|each| each.2 == Touch::Read);
        let is_fixed = uses.iter().all(|&(_, address, _)| self.indices(address) == 0);
        let is_short_lived = array.is_unread_after || array.is_small();
        uses.iter().any(|&(user, address, touch)| match touch {
            Touch::Write if self.indices(address) < self.loops.len() => {
                self.is_usual(user) || is_read && (is_short_lived || is_fixed)
            }
            Touch::Write => is_read && (is_raced || is_short_lived && !self.is_apart(address)),
            // A callee may be given a whole array to write its own part of. That makes no sense if none is read later.
            Touch::Unknown => array.is_unread_after && array.is_at_most(MIDDLING) && is_fixed && user.is_call(),
            _ => false,
        })
    }

    /// An array that is written all over, at subscripts that vary, is most likely far larger than one iteration's part.
    fn can_copy(&self, array: &Array) -> bool {
        let is_word =
            |user: Value| user.is(LLVMStore) && user.access().is_some_and(|(_, ty)| ty.is_scalar() && ty.size() <= 8);
        let can_follow = |(user, address, touch): (Value, Value, Touch)| {
            let is_cheap = self.indices(address) == 0 || array.is_at_most(MIDDLING);
            steps(address, array.root).is_some()
                && (!touch.changes() || is_cheap && (array.is_unread_after || is_word(user)))
        };
        let has_size = array.size.is_some() || array.size_at.is_some() || array.root.is(LLVMAlloca);
        has_size && self.uses(array).into_iter().all(can_follow)
    }

    fn copy(&self, array: &Array, marked: &Marked) {
        let (uses, function, before) = (self.uses(array), marked.enter.function(), Builder::after(marked.enter));
        let bytes = match (array.size, array.size_at) {
            (Some(size), _) => Value::word(size),
            (_, Some(word)) => before.load(Type::i64(), word),
            _ => before.mul(array.root.operand(0), Value::word(array.root.allocated_type().size())),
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
            at.replay(&steps(address, array.root).expect("it can be copied"), &mut copies);
            user.replace_operand(address, copies[&address]);
        }
    }
}

/// The phis that are added into a value, each with its constant factor.
fn counters(value: Value, scale: u64) -> Vec<(Value, u64)> {
    let terms = match value.opcode() {
        Some(LLVMPHI) => return vec![(value, scale)],
        Some(LLVMAdd | LLVMSub | LLVMSExt | LLVMZExt | LLVMTrunc) => {
            value.operands().into_iter().map(|it| (it, 1)).collect()
        }
        Some(LLVMGetElementPtr) => [vec![(value.operand(0), 1)], value.displacement().unwrap_or_default().1].concat(),
        _ => Vec::new(),
    };
    terms.into_iter().flat_map(|(term, factor)| counters(term, scale.wrapping_mul(factor.unsigned_abs()))).collect()
}

/// The instructions that lead from `root` to `address`, if they only add offsets.
fn steps(address: Value, root: Value) -> Option<Vec<Value>> {
    let back = |step: &Value| step.is(LLVMGetElementPtr).then(|| step.operand(0));
    let mut steps: Vec<Value> = successors(Some(address), back).collect();
    (steps.pop() == Some(root)).then(|| steps.into_iter().rev().collect())
}
