//! Which work arrays can vanish, whether that pays, and what a launch must have for it.
//!
//! Each element that is read must be one that the array's last writer has stored, in an iteration that lies a fixed distance from the reader's.
//! Nothing that this iteration loads may have changed since. All of the arrays are tried at first, and one is given up for each failure.

use std::collections::{BTreeMap, HashSet};

use gangway_diagnostic::Location;
use gangway_facts::edit::{Edit, Stored};
use gangway_facts::machine::Limits;
use gangway_ir::Opcode::*;
use gangway_ir::{Polynomial, Value};

use super::Array;
use super::statements::Statement;
use crate::base::access::Access;
use crate::base::mark::Marked;
use crate::base::uses::Touch;
use crate::tree::dependence::Scope;
use crate::tree::dependence::condition::Condition;
use crate::tree::dependence::forms::{Atom, Reader};
use crate::tree::facts::cost;

/// More would take long to judge, or make too long a loop.
const MOST_STATEMENTS: usize = 64;
const MOST_INSTANCES: usize = 128;
const MOST_PAIRS: usize = 400;

/// One iteration of a statement, in terms of another's. Each of its numbers is a shift, which is added to the number in one of that one's loops, if any.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub statement: usize,
    pub numbers: Vec<(Option<usize>, Polynomial)>,
}

impl Instance {
    pub fn own(statement: usize, depth: usize) -> Instance {
        Instance { statement, numbers: (0..depth).map(|level| (Some(level), Polynomial::default())).collect() }
    }

    /// This one, where that other is `outer`.
    pub fn within(&self, outer: &Instance) -> Instance {
        let number = |(level, shift): &(Option<usize>, Polynomial)| match level {
            Some(level) => (outer.numbers[*level].0, shift.clone() + &outer.numbers[*level].1),
            None => (None, shift.clone()),
        };
        Instance { statement: self.statement, numbers: self.numbers.iter().map(number).collect() }
    }
}

/// One element of a work array, as an iteration of some statement has it.
pub struct Element {
    pub array: Array,
    pub accesses: Vec<Value>,
    /// What last stored it, unless the iteration itself does so first, or nothing has.
    pub source: Option<Instance>,
}

pub struct Choice<'a> {
    pub scope: &'a Scope<'a>,
    pub reader: Reader<'a>,
    pub statements: &'a [Statement],
    pub arrays: Vec<Array>,
    /// For each statement.
    pub elements: Vec<Vec<Element>>,
    pub test: Condition,
}

/// An attempt fails with the array that is to stay, and the reason.
type Attempt<T = ()> = Result<T, (Array, Stored)>;

pub struct Chooser<'a>(Choice<'a>, &'a Limits);

impl<'a> Chooser<'a> {
    /// Adds to `edits` why each of the program's own arrays stays, if it does.
    pub fn best(
        scope: &'a Scope,
        statements: &'a [Statement],
        mut arrays: Vec<Array>,
        limits: &'a Limits,
        edits: &mut Vec<(Location, Edit)>,
    ) -> Option<Choice<'a>> {
        while !arrays.is_empty() && statements.len() <= MOST_STATEMENTS {
            let (reader, test) = (Reader::new(scope.tree, &scope.code, None), Condition::TRUE);
            let mut chooser = Chooser(
                Choice { scope, reader, statements, arrays: arrays.clone(), elements: Vec::new(), test },
                limits,
            );
            match chooser.attempt() {
                Ok(()) => return Some(chooser.0),
                Err((array, cause)) => {
                    let name = scope.tree.variables.name(array.origin);
                    let writer =
                        statements.iter().find(|each| each.writes(array)).and_then(|each| each.constructs.first());
                    let place = writer
                        .filter(|root| !name.is_empty() && !root.extent().contains(&array.origin))
                        .map(Marked::statement);
                    edits.extend(place.map(|place| (place, Edit::NotRecomputed { name, cause })));
                    arrays.retain(|&each| each != array);
                }
            }
        }
        None
    }

    fn attempt(&mut self) -> Attempt {
        let (arrays, count) = (self.0.arrays.clone(), self.0.statements.len());
        arrays.iter().try_for_each(|&array| self.has_form(array).then_some(()).ok_or((array, Stored::Form)))?;
        for statement in 0..count {
            let elements = arrays.iter().map(|&array| self.elements(statement, array).ok_or((array, Stored::Distance)));
            let elements = Attempt::<Vec<_>>::from_iter(elements)?;
            self.0.elements.push(elements.into_iter().flatten().collect());
        }
        let mut pairs = Vec::new();
        for reader in self.0.kept() {
            pairs.extend(self.examine(reader)?);
        }
        for &array in &arrays {
            let (own, others): (Vec<&Access>, Vec<&Access>) =
                self.0.scope.code.accesses.iter().partition(|it| it.origins.contains(&array.origin));
            pairs.extend(own.iter().flat_map(|&one| others.iter().map(move |&other| (array, one, other))));
        }
        self.keep_apart(pairs)?;
        let duties = self.0.scope.duties(&mut self.0.reader);
        self.require(duties).ok_or((arrays[0], Stored::Distance))
    }

    fn require(&mut self, condition: Condition) -> Option<()> {
        self.0.test = self.0.test.clone().and(condition);
        (self.0.test != Condition::FALSE).then_some(())
    }

    /// Whether it is only loaded and stored, as one type, in the bodies of statements that follow each other for certain.
    fn has_form(&self, array: Array) -> bool {
        let Choice { scope, statements, .. } = self.0;
        let (tree, users) = (scope.tree, Vec::from_iter(statements.iter().filter(|it| it.of(array).next().is_some())));
        let accesses = || users.iter().flat_map(|statement| statement.of(array).map(move |access| (statement, access)));
        let types =
            HashSet::<_>::from_iter(accesses().map(|(_, access)| access.instruction.access().map(|(_, ty)| ty)));
        let is_plain = |(statement, access): (&&Statement, &Access)| {
            let own = access.instruction;
            let is_in_body =
                statement.ends[0] == own || statement.loops.last().copied() == tree.loops.index_of(own.block());
            (own.is(LLVMLoad) || own.is(LLVMStore) && statement.is_repeatable)
                && !own.is_ordered()
                && access.origins == [array.origin]
                && is_in_body
        };
        let is_seen = |(user, pointer): (Value, Value)| {
            user.is_lifetime_marker()
                || user.calls("free")
                || user.is(LLVMPtrToInt) && !Touch::of(user, pointer).changes()
                || user.access().is_some_and(|(address, _)| {
                    address == pointer && !(user.is(LLVMStore) && user.operand(0) == pointer)
                })
        };
        let host_loop = |statement: &Statement| tree.loops.index_of(statement.ends[0].block());
        let is_certain = |(position, user): (usize, &&Statement)| {
            let is_tested_early =
                user.constructs.iter().filter_map(Marked::test).all(|test| scope.can_compute(test.value()));
            let is_counted_early =
                user.constructs.iter().flat_map(Marked::headers).all(|header| scope.can_compute(header.trips()));
            let comes_first =
                users[position + 1..].iter().all(|later| tree.dominators.precedes(user.ends[1], later.ends[0]));
            is_tested_early && (!user.writes(array) || is_counted_early && comes_first)
        };
        matches!(Vec::from_iter(types)[..], [Some(ty)] if ty.is_scalar() && !ty.is_pointer())
            && accesses().all(is_plain)
            && array.origin.pointer_uses().into_iter().all(is_seen)
            && accesses().any(|(_, access)| !access.writes)
            && users.iter().all(|each| host_loop(each) == host_loop(users[0]))
            && users.iter().enumerate().all(is_certain)
    }

    /// Those of one array in one statement, which writes at most one.
    fn elements(&mut self, position: usize, array: Array) -> Option<Vec<Element>> {
        let (tree, statement) = (self.0.scope.tree, &self.0.statements[position]);
        let mut places = BTreeMap::<Polynomial, Vec<Value>>::new();
        for access in statement.of(array) {
            places.entry(self.0.reader.read(access.address?)).or_default().push(access.instruction);
        }
        let is_store = |each: &&Value| each.is(LLVMStore);
        (places.values().filter(|accesses| accesses.iter().any(|each| is_store(&each))).count() <= 1).then_some(())?;
        let element = |(address, accesses): (Polynomial, Vec<Value>)| {
            let is_first = |&store: &Value| {
                tree.always_runs(store, statement.loops.last().copied())
                    && accesses.iter().all(|&other| other.is(LLVMStore) || tree.dominators.precedes(store, other))
            };
            // What a statement leaves out of a new temporary, as `where` does, is never used.
            let is_new = array.origin.calls("malloc")
                && tree.loops.index_of(array.origin.block()) == tree.loops.index_of(statement.ends[0].block())
                && accesses.iter().all(|each| is_store(&each))
                && !self.0.statements[..position].iter().any(|earlier| earlier.writes(array));
            let source = if is_new || accesses.iter().filter(is_store).any(is_first) {
                None
            } else {
                Some(self.source(position, array, &address)?)
            };
            Some(Element { array, accesses, source })
        };
        places.into_iter().map(element).collect()
    }

    /// The iteration of the array's last writer that has stored at an address. The launch is to have it within that one's loops.
    fn source(&mut self, position: usize, array: Array, address: &Polynomial) -> Option<Instance> {
        let Choice { scope, statements, reader, .. } = &mut self.0;
        let statement = statements[..position].iter().rposition(|each| each.writes(array))?;
        let (own, writer) = (&statements[position], &statements[statement]);
        let stored = reader.read(writer.of(array).find(|access| access.writes)?.address?);
        let mut take_apart = |address: &Polynomial, loops: &[usize]| {
            let mut rest = address.clone();
            let stride = |&index: &usize| {
                let (stride, others) = rest.split(reader.number(Atom::Iteration(index)));
                rest = others;
                stride
            };
            (Vec::from_iter(loops.iter().map(stride)), rest)
        };
        let [(strides, start), (own_strides, own_start)] =
            [take_apart(&stored, &writer.loops), take_apart(address, &own.loops)];
        let levels = Vec::from_iter(strides.iter().map(|stride| own_strides.iter().position(|each| each == stride)));
        // A reader with more iterations than its writer would compute each element many times.
        let is_alike =
            (0..own_strides.len()).all(|level| levels.iter().filter(|&&each| each == Some(level)).count() == 1);
        let distance = own_start - &start;
        (is_alike && strides.iter().chain([&distance]).all(|each| reader.is_fixed(each))).then_some(())?;
        let numbers = Vec::from_iter(levels.into_iter().zip(in_strides(distance, &strides)?));

        let mut test = Condition::TRUE;
        for ((level, shift), &index) in numbers.iter().zip(&writer.loops) {
            let number =
                level.map_or(Polynomial::default(), |level| reader.atom(Atom::Iteration(own.loops[level]))) + shift;
            let last = reader.last(index).filter(|last| reader.is_fixed(last) && scope.can_write(reader, shift))?;
            for within in [last - &number, number] {
                test = test.and(scope.never_negative(reader, &within, &own.loops));
            }
        }
        self.require(test).map(|()| Instance { statement, numbers })
    }

    /// Prices what a statement that stays would compute again. Returns the pairs of accesses that must not meet for that, each with the array to give up.
    fn examine(&mut self, position: usize) -> Attempt<Vec<(Array, &'a Access, &'a Access)>> {
        let Choice { scope, statements, .. } = self.0;
        let (own, mut instances, mut pairs) =
            (&statements[position], Vec::<(Instance, Array, Array)>::new(), Vec::new());
        let sources = |elements: &[Element]| {
            Vec::from_iter(elements.iter().filter_map(|it| Some((it.source.clone()?, it.array))))
        };
        let mut left = Vec::from_iter(
            sources(&self.0.elements[position]).into_iter().map(|(source, array)| (source, array, array)),
        );
        while let Some((instance, array, first)) = left.pop() {
            if !instances.iter().any(|(known, ..)| *known == instance) {
                let more = sources(&self.0.elements[instance.statement]).into_iter();
                left.extend(more.map(|(source, array)| (source.within(&instance), array, first)));
                instances.push((instance, array, first));
                (instances.len() <= MOST_INSTANCES).then_some(()).ok_or((first, Stored::Cost))?;
            }
        }
        for (instance, array, first) in &instances {
            let writer = &statements[instance.statement];
            let times = instances.iter().filter(|(other, ..)| other.statement == instance.statement).count();
            self.pays(writer, *array, times as u64).then_some(()).ok_or((*array, Stored::Cost))?;
            let since = HashSet::<Value>::from_iter(writer.ends[0].run_until(|each| each == own.ends[1]));
            let is_real = |access: &&Access| !self.0.arrays.iter().any(|array| access.origins == [array.origin]);
            let writes = Vec::from_iter(
                scope.code.accesses.iter().filter(|it| it.writes && since.contains(&it.instruction)).filter(is_real),
            );
            for load in Vec::from_iter(writer.accesses.iter().filter(|it| !it.writes).filter(is_real)) {
                let ends = |each: &Value| {
                    (each.calls("free") || each.is_lifetime_marker()) && load.origins.contains(&each.operand(0))
                        || each.calls_family("llvm.stackrestore")
                            && load.origins.iter().any(|origin| origin.is(LLVMAlloca))
                };
                (!since.iter().any(ends)).then_some(()).ok_or((*first, Stored::Inputs))?;
                let threats = writes.iter().filter(|write| !self.comes_after_in_place(write, load, instance, own));
                pairs.extend(threats.map(|&write| (*first, write, load)));
            }
        }
        Ok(pairs)
    }

    /// Whether the reader itself stores, in each iteration, just where an instance has loaded at the start of that iteration.
    fn comes_after_in_place(&mut self, write: &Access, load: &Access, instance: &Instance, own: &Statement) -> bool {
        let is_own = own.accesses.iter().any(|each| each.instruction == write.instruction);
        let Some((stored, loaded)) = write
            .address
            .zip(load.address)
            .filter(|_| is_own && write.origins == load.origins && write.size == load.size)
        else {
            return false;
        };
        let (reader, writer) = (&mut self.0.reader, &self.0.statements[instance.statement]);
        let mut address = reader.read(loaded);
        for ((level, shift), &index) in instance.numbers.iter().zip(&writer.loops) {
            let number =
                level.map_or(Polynomial::default(), |level| reader.atom(Atom::Iteration(own.loops[level]))) + shift;
            address = address.substitute(reader.number(Atom::Iteration(index)), &number);
        }
        let follows = |index: &usize| address.atoms().any(|atom| reader.loop_of(atom) == Some(*index));
        !own.loops.is_empty()
            && own.loops.iter().all(follows)
            && reader.is_affine(&address)
            && address == reader.read(stored)
    }

    fn pays(&self, writer: &Statement, array: Array, times: u64) -> bool {
        let body = self.0.scope.tree.loops.all[writer.loops[writer.loops.len() - 1]].instructions();
        let bytes = writer.of(array).filter_map(|access| access.size?.as_int()).max().unwrap_or(0) as u64;
        // Subscripts are mostly shared.
        let is_work = |each: &Value| each.ty().is_real() || each.is(LLVMLoad) || each.is_division();
        (times - 1) * body.into_iter().filter(is_work).map(cost).sum::<u64>() < 2 * bytes * self.1.operations_for_byte
    }

    fn keep_apart(&mut self, pairs: Vec<(Array, &Access, &Access)>) -> Attempt {
        let (scope, mut seen) = (self.0.scope, HashSet::new());
        for (array, one, other) in pairs
            .into_iter()
            .filter(|(_, one, other)| (one.writes || other.writes) && scope.tree.variables.may_meet(one, other))
        {
            let reaches = [one, other].map(|access| self.0.reader.reach(access));
            let [Some(one), Some(other)] = reaches.map(|reach| reach.filter(|_| one.origins != other.origins)) else {
                return Err((array, Stored::Inputs));
            };
            if seen.insert([one.clone(), other.clone()]) {
                let disjoint = scope.disjoint(&mut self.0.reader, &one, &other);
                self.require(disjoint).filter(|()| seen.len() <= MOST_PAIRS).ok_or((array, Stored::Inputs))?;
            }
        }
        Ok(())
    }
}

/// A distance as a multiple of each stride. Any such set will do, since the launch tests that it leads to an iteration.
fn in_strides(mut distance: Polynomial, strides: &[Polynomial]) -> Option<Vec<Polynomial>> {
    let mut order = Option::<Vec<_>>::from_iter(
        strides.iter().enumerate().map(|(level, stride)| Some((level, stride.leading()?))),
    )?;
    order.sort_by_key(|&(_, (atoms, size))| std::cmp::Reverse((atoms.len(), size.abs())));
    let mut shifts = vec![Polynomial::default(); strides.len()];
    for (level, (lead, size)) in order {
        let quotient = |(atoms, coefficient): (&[usize], i128)| {
            let mut rest = atoms.to_vec();
            lead.iter().try_for_each(|atom| {
                rest.iter().position(|each| each == atom).map(|position| _ = rest.remove(position))
            })?;
            let nearest = (2 * coefficient * size.signum() + size.abs()).div_euclid(2 * size.abs());
            Some(rest.into_iter().fold(Polynomial::constant(nearest), |term, atom| term * &Polynomial::atom(atom)))
        };
        shifts[level] = distance.terms().filter_map(quotient).fold(Polynomial::default(), |sum, term| sum + &term);
        distance = distance - &(shifts[level].clone() * &strides[level]);
    }
    distance.is_zero().then_some(shifts)
}

impl Choice<'_> {
    /// The statements that do more than write those arrays.
    pub fn kept(&self) -> Vec<usize> {
        let is_real =
            |access: &Access| access.writes && !self.arrays.iter().any(|array| access.origins == [array.origin]);
        let stays = |statement: &Statement| {
            !statement.is_repeatable
                || statement.accesses.iter().any(is_real)
                || !statement.accesses.iter().any(|it| it.writes)
        };
        (0..self.statements.len()).filter(|&position| stays(&self.statements[position])).collect()
    }

    pub fn edits(&self) -> Vec<(Location, Edit)> {
        let edit = |&array: &Array| {
            let writer = self.statements.iter().find(|statement| statement.writes(array)).expect("it is written");
            let (name, is_created) = (self.scope.tree.variables.name(array.origin), array.created.is_some());
            (writer.constructs[0].statement(), Edit::Recomputed { name, is_created })
        };
        self.arrays.iter().map(edit).collect()
    }
}
