//! Finds what a compute region uses from outside, and applies the implicit data rules (OpenACC 3.3, section 2.6.2).

use std::collections::{HashMap, HashSet};

use gangway_directive::{ClauseKind, Kind};
use gangway_ir::{Block, Builder, DebugType, DebugVariable, Dominators, Loops, Opcode::*, Shape, Value};

use super::clauses::Clause;
use super::construct::Construct;
use super::liveness;
use super::place::{Place, Step, is_thread_local_address};
use super::private::Source;
use crate::mark::Reduction;
use crate::problem::{Problem, Problems, location_of};
use crate::region::{Mapped, Pointer, Scalar, Sharing, Variable};

/// What is known of the host function.
pub struct Scope<'a> {
    /// The variable at each address, and the compute construct that declares it, if one does.
    pub declarations: HashMap<Value, (DebugVariable, Option<i64>)>,
    pub sources: HashMap<Value, Source>,
    /// The compute construct that each block is in.
    pub regions: HashMap<Block, i64>,
    pub loops: &'a Loops,
    pub dominators: &'a Dominators,
}

pub struct Capture {
    pub variable: Variable,
    pub origin: Origin,
    /// See [`Clause::offset`].
    pub section_offset: Option<Value>,
}

/// How the host finds a captured variable.
pub enum Origin {
    /// At a place, and of this size if that isn't a constant.
    At(Place, Option<Value>),
    /// It is this value, which is not in memory.
    Value(Value),
    /// It is a pointer to this place.
    AddressOf(Place),
}

/// How a region gets at something from outside, given the address of each capture.
pub enum View {
    /// At the address of a capture.
    Address(usize),
    /// Stored in a capture.
    Stored(usize),
    /// A reference to what is seen.
    Reference(Box<View>),
    /// A lambda: the bytes of a capture, with the pointers at some offsets made to point at what is seen.
    Closure { bytes: usize, size: u64, pointers: Vec<(u64, View)> },
}

#[derive(Default)]
pub struct Captures {
    pub list: Vec<Capture>,
    pub views: Vec<(Value, View)>,
    /// The function's locals that only this region uses.
    pub own: Vec<Value>,
    pub default_present: bool,
}

struct Finder<'a> {
    construct: &'a Construct,
    own_clauses: &'a [Clause],
    outer_clauses: Vec<&'a Clause>,
    scope: &'a Scope<'a>,
    list: Vec<Capture>,
}

/// `outer_clauses` are those of `enclosing` constructs, innermost first, and then of the file's `declare` directives.
pub fn find(
    construct: &Construct,
    enclosing: &[&Construct],
    own_clauses: &[Clause],
    outer_clauses: Vec<&Clause>,
    scope: &Scope,
    problems: &mut Problems,
) -> Captures {
    let inside = |value: Value| value.is_instruction() && scope.regions.get(&value.block()) == Some(&construct.id);
    let mut successors = construct.extent.iter().flat_map(|block| block.successors());
    let ends_here = |block: Block| construct.ends.iter().any(|end| end.block() == block);
    if successors
        .any(|block| !inside(block.terminator()) && !ends_here(block) && !block.first_after_phis().is(LLVMUnreachable))
        || construct.extent.iter().any(|block| block.terminator().is(LLVMRet))
    {
        problems.report(&construct.location, Problem::LeavesRegion);
    }

    let mut finder = Finder { construct, own_clauses, outer_clauses, scope, list: Vec::new() };
    let mut captures = Captures::default();
    let default = [construct]
        .iter()
        .chain(enclosing)
        .find_map(|each| each.names(ClauseKind::Default).first().map(|name| name.to_lowercase()));
    for (root, user) in roots(construct, &inside) {
        let declared_outside = scope.declarations.get(&root).is_some_and(|(_, home)| *home != Some(construct.id));
        if root.is(LLVMAlloca) && !declared_outside && root.users().into_iter().all(inside) {
            captures.own.push(root);
            continue;
        }
        let first = finder.list.len();
        captures.views.push((root, finder.root(root)));
        let is_reduced = root.pointer_uses().iter().any(|&(user, _)| Reduction::of(user).is_some());
        if default.as_deref() == Some("none") && !finder.is_counter(root) && !is_reduced {
            for capture in finder.list[first..].iter().filter(|capture| needs_clause(&capture.variable)) {
                let at = location_of(user).unwrap_or(construct.location.clone());
                problems.report(&at, Problem::NoDataClause { name: capture.variable.name.clone() });
            }
        }
    }
    Captures { list: finder.list, default_present: default.as_deref() == Some("present"), ..captures }
}

fn needs_clause(variable: &Variable) -> bool {
    let implicit = match variable.sharing {
        Sharing::Source => false,
        Sharing::Scalar(_) => true,
        Sharing::Pointer(pointer) => !pointer.named,
        Sharing::Mapped(mapped) => !mapped.named && !mapped.in_pieces,
    };
    implicit && !variable.name.is_empty() && variable.name != "this"
}

/// A kernel carries its own copy of a constant.
pub fn is_variable(symbol: Value) -> bool {
    symbol.as_global().is_some_and(|global| {
        let own_copy = |data: Value| {
            !data.symbols().into_iter().any(|inner| inner.as_global().is_some_and(|inner| !inner.is_constant()))
        };
        let is_type_table = ["_ZTV", "_ZTI", "_ZTS"].iter().any(|prefix| global.name().starts_with(prefix));
        !(is_type_table || global.is_constant() && global.initializer().is_some_and(own_copy))
    })
}

/// The values from outside that the region uses, each with its first user.
fn roots(construct: &Construct, inside: &impl Fn(Value) -> bool) -> Vec<(Value, Value)> {
    let instructions = || construct.extent.iter().flat_map(|block| block.instructions());
    let start = construct.start();
    let mut sunk = HashMap::new();
    for instruction in instructions() {
        instruction.expand_constants(&is_variable);
        // `this` is loaded once, at the function's entry. Only its slot says what it is.
        for operand in instruction.operands() {
            if operand.is(LLVMLoad) && !inside(operand) && operand.operand(0).name() == "this.addr" {
                start.replay(&[operand], &mut sunk);
                instruction.replace_operand(operand, sunk[&operand]);
            }
        }
        if is_thread_local_address(instruction) {
            instruction.replace_and_erase(instruction.operand(0));
        }
    }
    let mut seen = HashSet::new();
    let uses = instructions().flat_map(|user| user.operands().into_iter().map(move |operand| (operand, user)));
    let is_outside =
        |value: Value| value.is_parameter() || value.is_instruction() && !inside(value) || is_variable(value);
    uses.filter(|&(value, _)| is_outside(value) && seen.insert(value)).collect()
}

impl Finder<'_> {
    fn add(&mut self, name: &str, size: Option<u64>, sharing: Sharing, origin: Origin) -> usize {
        let (global, section_offset) = match &origin {
            Origin::At(place, _) | Origin::AddressOf(place) => {
                let whole = matches!(origin, Origin::At(..)) && place.steps.is_empty();
                let global = place.root.as_global().filter(|global| whole && !global.is_thread_local());
                (global.map(|global| global.name()), self.clause(place).and_then(|(clause, _)| clause.offset))
            }
            Origin::Value(_) => (None, None),
        };
        self.list.push(Capture {
            variable: Variable { name: name.into(), size, sharing, global },
            origin,
            section_offset,
        });
        self.list.len() - 1
    }

    fn clauses(&self) -> impl Iterator<Item = (&Clause, bool)> {
        let own = self.own_clauses.iter().map(|clause| (clause, true));
        own.chain(self.outer_clauses.iter().map(|&clause| (clause, false)))
    }

    /// The nearest clause that names `place`, and whether it is on this construct.
    fn clause(&self, place: &Place) -> Option<(&Clause, bool)> {
        self.clauses().find(|(clause, _)| clause.place == *place)
    }

    /// Whether a loop of the region steps this variable.
    fn is_counter(&self, root: Value) -> bool {
        let stores = root.users().into_iter().filter(|user| user.is(LLVMStore) && user.operand(1) == root);
        stores.map(Value::block).any(|block| {
            let steps = self.scope.loops.around(block).next().is_some_and(|around| around.latches.contains(&block));
            steps && self.scope.regions.get(&block) == Some(&self.construct.id) && block.name().starts_with("for.inc")
        })
    }

    fn root(&mut self, root: Value) -> View {
        if let Some(Source { name, bytes }) = self.scope.sources.get(&root) {
            let origin = Origin::At(Place::of(root), Some(*bytes));
            return View::Address(self.add(name, bytes.as_int().map(|bytes| bytes as u64), Sharing::Source, origin));
        }
        let global = root.as_global();
        let declared = self.scope.declarations.get(&root).map(|(variable, _)| variable.clone());
        let declared = declared.or_else(|| global?.variable());
        let ty = global.map(|global| global.ty()).or_else(|| root.is(LLVMAlloca).then(|| root.allocated_type()));
        if ty.is_none() && declared.is_none() {
            let sharing = if root.ty().is_pointer() { Sharing::Pointer(Pointer::default()) } else { Sharing::Source };
            return View::Stored(self.add("", Some(root.ty().size()), sharing, Origin::Value(root)));
        }
        let place = Place::of(root);
        if root.is(LLVMAlloca) && root.allocated_size().is_none() {
            let bytes =
                Builder::before(self.construct.begin).mul(root.operand(0), Value::word(root.allocated_type().size()));
            return self.mapped(
                &declared.map(|variable| variable.name).unwrap_or_default(),
                place,
                None,
                Some(bytes),
                false,
            );
        }
        match (declared, ty) {
            (Some(DebugVariable { name, ty: Some(ty) }), _) => self.typed(&name, place, ty, false),
            // An `extern` global, or the compiler's own temporary.
            (_, ty) => {
                let name = global.map(|global| crate::remark::demangle(&global.name())).unwrap_or_default();
                match ty {
                    Some(ty) if ty.is_pointer() => self.pointer(&name, place, false),
                    Some(ty) if ty.is_scalar() => self.scalar(&name, place, ty.size(), false),
                    _ => self.sized(&name, place, ty.map_or(0, |ty| ty.size()), false),
                }
            }
        }
    }

    /// `captured` is for what a lambda refers to, which behaves as if in `copy`.
    fn typed(&mut self, name: &str, place: Place, ty: DebugType, captured: bool) -> View {
        match ty.shape() {
            Shape::Reference(target) => {
                View::Reference(Box::new(self.typed(name, place.then(Step::Load), target, captured)))
            }
            Shape::Pointer(Some(target)) if name == "this" => {
                View::Reference(Box::new(self.typed(name, place.then(Step::Load), target, captured)))
            }
            Shape::Pointer(_) => self.pointer(name, place, ty.is_restrict()),
            Shape::Scalar => self.scalar(name, place, ty.size(), captured),
            Shape::Aggregate => self.sized(name, place, ty.size(), ty.is_const()),
            Shape::Closure(members) => {
                // A construct inside a lambda treats the lambda's captures as its own variables.
                let captured = captured || name != "this";
                let mut pointers = Vec::new();
                for member in members {
                    let (DebugVariable { name, ty: Some(ty) }, offset) = (&member.variable, member.offset) else {
                        continue;
                    };
                    let field = place.then(Step::Field(offset as i64));
                    if !matches!(ty.shape(), Shape::Scalar | Shape::Aggregate) {
                        pointers.push((offset, self.typed(name, field, *ty, captured)));
                        continue;
                    }
                    for inner in ty.pointers() {
                        let (name, place) =
                            (format!("{name}.{}", inner.variable.name), field.then(Step::Field(inner.offset as i64)));
                        pointers.push((offset + inner.offset, self.pointer(&name, place, false)));
                    }
                }
                let bytes = self.add("", Some(ty.size()), Sharing::Source, Origin::At(place, None));
                View::Closure { bytes, size: ty.size(), pointers }
            }
        }
    }

    fn scalar(&mut self, name: &str, place: Place, size: u64, captured: bool) -> View {
        let local = place.steps.is_empty() && place.root.is(LLVMAlloca);
        if self.clause(&place).is_some() && !(place.steps.is_empty() && self.is_counter(place.root)) {
            return self.sized(name, place, size, false);
        }
        let escapes = !local || liveness::escapes(place.root, self.scope);
        let live_after =
            !name.is_empty() && (escapes || liveness::is_live_after(place.root, self.construct, self.scope));
        let scalar = Scalar { shared: captured || self.construct.directive.kind == Kind::Kernels, escapes, live_after };
        View::Address(self.add(name, Some(size), Sharing::Scalar(scalar), Origin::At(place, None)))
    }

    fn pointer(&mut self, name: &str, place: Place, restrict: bool) -> View {
        let clause = self.clause(&place).map(|(clause, _)| (clause.kind, clause.indirect));
        let about_target = |kind| matches!(kind, ClauseKind::Present | ClauseKind::NoCreate | ClauseKind::DevicePtr);
        if clause.is_some_and(|(kind, indirect)| !indirect && !about_target(kind)) {
            return self.sized(name, place, 8, false);
        }
        let local = place.steps.is_empty() && place.root.is(LLVMAlloca);
        let pointer = Pointer {
            exclusive: restrict && local && !liveness::is_copied(place.root, self.scope),
            device: clause.is_some_and(|(kind, _)| kind == ClauseKind::DevicePtr),
            named: clause.is_some(),
        };
        View::Address(self.add(name, Some(8), Sharing::Pointer(pointer), Origin::At(place, None)))
    }

    fn sized(&mut self, name: &str, place: Place, size: u64, constant: bool) -> View {
        if size > 0 {
            return self.mapped(name, place, Some(size), None, constant);
        }
        // With no size to copy, it can only be found where it is already present.
        let pointer = Pointer { named: self.clause(&place).is_some(), ..Pointer::default() };
        View::Stored(self.add(name, Some(8), Sharing::Pointer(pointer), Origin::AddressOf(place)))
    }

    fn mapped(&mut self, name: &str, place: Place, size: Option<u64>, bytes: Option<Value>, constant: bool) -> View {
        // A global's first member has the global's own place; the pointer stored there is not the variable.
        let clause = self.clauses().find(|(clause, _)| clause.place == place && !clause.indirect);
        let mapped = Mapped {
            named: clause.is_some(),
            settled: clause.is_some_and(|(clause, own)| own || clause.kind == ClauseKind::NoCreate),
            in_pieces: self.clauses().any(|(clause, _)| place.holds(&clause.place) && !clause.indirect),
            constant: place.root.as_global().is_some_and(|global| place.steps.is_empty() && global.is_constant())
                || constant && place.steps.is_empty(),
            distinct: place.steps.is_empty() && !place.root.is_parameter(),
        };
        View::Address(self.add(name, size, Sharing::Mapped(mapped), Origin::At(place, bytes)))
    }
}
