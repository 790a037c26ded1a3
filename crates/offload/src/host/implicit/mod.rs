//! The implicit data rules (OpenACC 3.3, section 2.6.2): what each thing that a region uses from outside is, and how
//! the region comes to see it.

mod pointers;
mod scalars;

use gangway_abi::Action;
use gangway_diagnostic::Problems;
use gangway_directive::ClauseKind;
use gangway_idioms::flang::descriptor::Descriptor;
use gangway_idioms::flang::type_tests::is_type_address;
use gangway_idioms::names::demangle;
use gangway_ir::Opcode::*;
use gangway_ir::{Builder, DebugType, DebugVariable, Shape, Type, Value};

use super::capture::{Capture, Origin, Scope, View};
use super::clauses::Clause;
use super::construct::Construct;
use super::liveness;
use super::place::{Place, Step};
use super::private::Source;
use crate::base::region::{Mapped, Pointer, Scalar, Sections, Sharing, Variable};

pub struct Finder<'a> {
    pub construct: &'a Construct,
    pub own_clauses: &'a [Clause],
    pub outer_clauses: Vec<&'a Clause>,
    pub scope: &'a Scope<'a>,
    pub list: Vec<Capture>,
    pub problems: &'a mut Problems,
}

impl Finder<'_> {
    fn add(&mut self, name: &str, size: Option<u64>, sharing: Sharing, origin: Origin) -> usize {
        let (global, place) = match &origin {
            Origin::At(place, _) | Origin::AddressOf(place) => {
                let whole = matches!(origin, Origin::At(..)) && place.steps.is_empty();
                let global = place.root.as_global().filter(|global| whole && !global.is_thread_local());
                (global.map(|global| global.name()), Some(place.clone()))
            }
            Origin::Value(_) => (None, None),
        };
        let index = self.list.len();
        let variable = Variable { global, ..Variable::new(name, size, sharing) };
        self.list.push(Capture { variable, origin, section_offset: (0, None) });
        if let Some(place) = place.filter(|_| matches!(sharing, Sharing::Mapped(_) | Sharing::Pointer(_))) {
            self.note_sections(index, &place);
        }
        index
    }

    /// Records the source's type of a variable that is seen directly.
    fn note_type(&mut self, view: View, ty: Option<DebugType>) -> View {
        let seen = if let View::Returned { variable, .. } = &view { variable } else { &view };
        if let &(View::Address(index) | View::Stored(index)) = seen {
            self.list[index].variable.ty = ty;
        }
        view
    }

    fn clauses(&self) -> impl Iterator<Item = (&Clause, bool)> {
        let own = self.own_clauses.iter().filter(|it| it.kind != ClauseKind::ImplicitCopy).map(|clause| (clause, true));
        own.chain(self.outer_clauses.iter().map(|&clause| (clause, false))).filter(|(clause, _)| !clause.means_target)
    }

    /// The nearest clause that names `place`, and whether it is on this construct.
    fn clause(&self, place: &Place) -> Option<(&Clause, bool)> {
        let names = naming(place);
        self.clauses().find(|(clause, _)| names(clause))
    }

    /// Says where the sections that the visible clauses name are. A pointer is also found through the members of its
    /// target, as in `copy(p->cells[0:n])`.
    fn note_sections(&mut self, index: usize, place: &Place) {
        let (target, names) = (place.then(Step::Load), naming(place));
        let own = Vec::from_iter(self.clauses().map(|(clause, _)| clause).filter(|clause| names(clause)));
        let members = self.clauses().map(|(clause, _)| clause).filter(|it| target.holds(&it.place) && !it.indirect);
        let mut offsets: Vec<(i64, Option<Value>)> = Vec::new();
        for clause in own.iter().copied().chain(members) {
            let fields = clause.place.steps.iter().skip(target.steps.len());
            let offset =
                (fields.map(|step| if let Step::Field(offset) = step { *offset } else { 0 }).sum(), clause.offset);
            offsets.extend((!offsets.contains(&offset)).then_some(offset));
        }
        let are_named = own.iter().any(|clause| clause.is_section);
        let element =
            own.first().filter(|_| own.iter().all(|it| it.element.is_some())).and_then(|it| it.element.clone());
        self.list[index].section_offset = offsets.first().copied().unwrap_or((0, None));
        let more = offsets.into_iter().skip(1).map(|offset| {
            let section = self.word(Value::word(0));
            self.list[section].section_offset = offset;
            section
        });
        let more = more.collect();
        self.list[index].variable.sections = Sections { are_named, more, element };
    }

    /// What OpenMP's `defaultmap` does with a category of variables.
    pub fn default_map(&self, category: &str) -> Option<&str> {
        let names = self.construct.names(ClauseKind::DefaultMap);
        let own = names.chunks(2).find(|pair| pair[1] == "all" || pair[1] == category)?;
        Some(own[0]).filter(|&behaviour| !matches!(behaviour, "default" | "none"))
    }

    /// The action for a variable in no clause, if that is not left to its uses.
    fn default_action(&self, category: &str) -> Option<Action> {
        Some(match self.default_map(category)? {
            "to" => Action::CopyIn,
            "from" => Action::CopyOut,
            "alloc" => Action::Create,
            "present" => Action::Present,
            _ => return None,
        })
    }

    fn is_inside(&self, instruction: Value) -> bool {
        self.scope.regions.get(&instruction.block()) == Some(&self.construct.id)
    }

    pub fn root(&mut self, root: Value) -> View {
        // A loaded address may be a variable's own, with a declaration, so the place goes no further back.
        let place = Place { root, steps: Vec::new() };
        if let Some(Source { name, bytes }) = self.scope.sources.get(&root) {
            let size = bytes.as_int().map(|bytes| bytes as u64);
            return View::Address(self.add(name, size, Sharing::Source, Origin::At(place, Some(*bytes))));
        }
        let global = root.as_global();
        if global.is_some_and(|global| is_type_address(&global.name())) {
            return View::Address(self.add("", Some(8), Sharing::Source, Origin::At(place, None)));
        }
        let declared = self.scope.declarations.get(&root).map(|(variable, _)| variable.clone());
        let DebugVariable { name, ty } = declared.or_else(|| global?.variable()).unwrap_or_else(|| DebugVariable {
            name: global.map(|global| demangle(&global.name())).unwrap_or_default(),
            ty: None,
        });
        let at = Builder::before(self.construct.begin);
        if let Some(descriptor) = self.scope.extents.as_ref().and_then(|_| Descriptor::new(&at, root)) {
            return self.described(&name, place, ty, &descriptor, &at);
        }
        if root.is(LLVMAlloca) && root.allocated_size().is_none() {
            let bytes = at.mul(root.operand(0), Value::word(root.allocated_type().size()));
            let view = self.mapped(&name, place, None, Some(bytes), false);
            return self.note_type(view, ty);
        }
        let stored = global
            .map(|global| global.ty().size())
            .or_else(|| root.is(LLVMAlloca).then(|| root.allocated_size()).flatten());
        let factors = ty.zip(self.scope.extents.as_ref()).and_then(|(ty, extents)| ty.size_factors(&extents.of(root)));
        let view = match (ty, stored, factors) {
            (Some(ty), None, Some(factors)) if ty.size() == 0 => {
                let bytes = factors
                    .into_iter()
                    .fold(Value::word(1), |product, each| at.mul(product, at.resize(each, Type::i64(), true)));
                self.mapped(&name, place, bytes.as_int().map(|bytes| bytes as u64), Some(bytes), false)
            }
            (Some(ty), _, _) if ty.size() > 0 || stored.is_none() || matches!(ty.shape(), Shape::Reference(_)) => {
                self.typed(&name, place, ty, false)
            }
            // An `extern` global, the compiler's own temporary, or an array whose debug info gives no size.
            (_, Some(size), _) => match global.map_or_else(|| root.allocated_type(), |global| global.ty()) {
                stored if stored.is_pointer() => self.pointer(&name, place, false),
                stored if stored.is_scalar() && stored.size() == size => self.scalar(&name, place, size, false),
                _ => self.sized(&name, place, size, false),
            },
            _ if root.ty().is_pointer() => {
                View::Stored(self.add(&name, Some(8), Sharing::Pointer(Pointer::default()), Origin::Value(root)))
            }
            _ => View::Stored(self.word(root)),
        };
        if let (View::Address(index), Some(ty), Some(extents)) = (&view, ty, &self.scope.extents)
            && let Sharing::Mapped(mapped) = &mut self.list[*index].variable.sharing
        {
            let last = ty.dimensions(&extents.of(root)).pop().and_then(|[_, count]| count?.as_int());
            mapped.is_open_ended = root.is_parameter() && last == Some(1);
        }
        self.note_type(view, ty)
    }

    /// An iteration of `do concurrent` may turn out to need its own copy of an array.
    fn note_size(&mut self, index: usize, bytes: Value) {
        if self.scope.extents.is_some() && !bytes.is_constant() {
            self.list[index].variable.size_at = Some(self.word(bytes));
        }
    }

    fn word(&mut self, value: Value) -> usize {
        self.add("", Some(value.ty().size()), Sharing::Source, Origin::Value(value))
    }

    /// A Fortran descriptor goes by value, and the data that it describes is mapped like any array.
    fn described(
        &mut self,
        name: &str,
        place: Place,
        ty: Option<DebugType>,
        descriptor: &Descriptor,
        at: &Builder,
    ) -> View {
        let clause = self.clause(&place);
        let is_unaliased = place.root.is_parameter() && self.scope.plain_dummies.contains(name);
        let mapped = Mapped {
            named: clause.is_some(),
            settled: clause.is_some_and(settles)
                && !self.scope.allocated_ahead.contains(&(self.construct.id, place.root)),
            distinct: if place.root.is_parameter() { is_unaliased } else { ty.is_some_and(DebugType::is_allocatable) },
            is_unaliased,
            action: self.default_action(match ty {
                Some(ty) if ty.is_allocatable() => "allocatable",
                Some(ty) if ty.is_associable() => "pointer",
                _ => "aggregate",
            }),
            ..Mapped::default()
        };
        let (below, bytes) = descriptor.span(at);
        let lowest = at.freeze(at.offset(descriptor.base(at), at.sub(Value::word(0), below)));
        let data = self.add(name, None, Sharing::Mapped(mapped), Origin::At(Place::of(lowest), Some(bytes)));
        self.note_sections(data, &place);
        self.note_size(data, bytes);
        let base = match below.as_int() {
            Some(0) => View::Address(data),
            _ => View::Displaced(Box::new(View::Address(data)), self.word(below)),
        };
        let (size, origin) = (descriptor.ty.size(), Origin::At(Place::of(at.freeze(descriptor.address)), None));
        let bytes = self.add("", Some(size), Sharing::Source, origin);
        (self.list[data].variable.ty, self.list[data].variable.descriptor) = (ty, Some(bytes));
        let view = View::Closure { bytes, size, pointers: vec![(0, View::Reference(Box::new(base)))] };
        if ty.is_some_and(DebugType::is_allocatable) { view } else { self.hand_back(name, &place, size, view) }
    }

    /// `captured` is for what a lambda refers to, which behaves as if in `copy`.
    fn typed(&mut self, name: &str, place: Place, ty: DebugType, captured: bool) -> View {
        let view = match ty.shape() {
            Shape::Reference(target) => {
                View::Reference(Box::new(self.typed(name, place.then(Step::Load), target, captured)))
            }
            Shape::Pointer(Some(target)) if name == "this" => {
                View::Reference(Box::new(self.typed(name, place.then(Step::Load), target, captured)))
            }
            Shape::Pointer(_) => self.pointer(name, place, ty.is_restrict()),
            Shape::Scalar => self.scalar(name, place, ty.size(), captured),
            Shape::Aggregate if self.clause(&place).is_some_and(|(clause, _)| clause.holds_address) => View::Address(
                self.add(name, Some(ty.size()), Sharing::Scalar(Scalar::default()), Origin::At(place, None)),
            ),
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
                        let view = self.pointer(&name, place, false);
                        pointers.push((offset + inner.offset, self.note_type(view, inner.variable.ty)));
                    }
                }
                let bytes = self.add("", Some(ty.size()), Sharing::Source, Origin::At(place, None));
                View::Closure { bytes, size: ty.size(), pointers }
            }
        };
        self.note_type(view, Some(ty))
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
        let clause = self.clause(&place).filter(|(clause, _)| !clause.indirect);
        let whole = place.steps.is_empty();
        let is_unread_after =
            whole && self.scope.extents.is_some() && liveness::is_unread_after(place.root, self.construct, self.scope);
        let mapped = Mapped {
            named: clause.is_some(),
            settled: clause.is_some_and(settles),
            in_pieces: self.clauses().any(|(clause, _)| place.holds(&clause.place) && !clause.indirect),
            constant: constant || whole && place.root.as_global().is_some_and(|global| global.is_constant()),
            is_open_ended: false,
            is_unaliased: false,
            action: self.default_action("aggregate"),
            is_copied_as_declared: self
                .clauses()
                .map(|(clause, _)| clause)
                .filter(|it| naming(&place)(it))
                .any(|clause| !clause.is_section && super::action(clause.kind).is_some_and(Action::creates)),
            is_unread_after,
            may_repeat: is_unread_after && liveness::may_repeat(place.root, self.construct),
            distinct: whole
                && if place.root.is_parameter() {
                    place.root.is_unaliased()
                } else {
                    !place.root.is(LLVMLoad) && !place.root.is(LLVMGetElementPtr)
                },
        };
        let index = self.add(name, size, Sharing::Mapped(mapped), Origin::At(place, bytes));
        bytes.into_iter().for_each(|bytes| self.note_size(index, bytes));
        View::Address(index)
    }
}

/// Whether a clause names `place`, or the common block that has it.
fn naming(place: &Place) -> impl Fn(&Clause) -> bool {
    let spelt_out = place.spelt_out();
    let block = place.root.is(LLVMFreeze).then(|| Place::of(spelt_out.root));
    move |clause| [Some(place), Some(&spelt_out), block.as_ref()].contains(&Some(&clause.place))
}

/// Whether a clause, which may be the construct's own, leaves nothing for an implicit action to do.
fn settles((clause, own): (&Clause, bool)) -> bool {
    own || matches!(clause.kind, ClauseKind::NoCreate | ClauseKind::DevicePtr)
}
