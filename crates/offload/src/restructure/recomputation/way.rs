//! Writes a second way through a region, without its work arrays, for the launches that pass the tests.
//!
//! It starts as a copy of the whole region. The statements that only write those arrays go. Each of the others then starts its iterations by
//! running those iterations of the writers that it needs.

use std::collections::{BTreeSet, HashMap};

use gangway_abi::flang::descriptor;
use gangway_diagnostic::Location;
use gangway_facts::edit::Edit;
use gangway_facts::machine::Limits;
use gangway_ir::IntPredicate::LLVMIntEQ;
use gangway_ir::Opcode::*;
use gangway_ir::{Block, Builder, Copies, Function, Polynomial, Type, Value, reachable};

use super::Array;
use super::choice::{Choice, Instance};
use super::statements::Statement;
use crate::base::counted::Counted;
use crate::base::mark::{self, Marked};
use crate::base::parameter::IS_TRANSIENT;
use crate::base::region::Region;
use crate::canonical::counting::Loops;
use crate::canonical::induction::advance;
use crate::restructure::build::replace;
use crate::restructure::conditions::Writer;
use crate::restructure::fusion;
use crate::tree::dependence::forms::Atom;

/// A region of more instructions gets no further way for arrays whose lower bounds are 1.
const WORTH_TWO_WAYS: usize = 4000;

/// Two nests of a way that read the same elements of some work array, and so most likely have the same loops. The branch leads to that way.
pub struct Neighbours {
    branch: Value,
    nests: [Marked; 2],
}

pub fn add_all(choice: Choice, region: &Region, loops: &mut Loops) -> Vec<Neighbours> {
    let (scope, function) = (choice.scope, choice.scope.tree.function);
    let mut writer = Writer::new(scope);
    let test = test(&choice, &mut writer);
    // Fortran's sections are a distance from a lower bound. Only a known one shows which loads are the same.
    let shifts =
        choice.elements.iter().flatten().flat_map(|it| &it.source).flat_map(|it| &it.numbers).map(|(_, shift)| shift);
    let mut bounds = BTreeSet::from_iter(shifts.flat_map(Polynomial::atoms));
    bounds.retain(|&atom| matches!(choice.reader.atoms[atom], Atom::Value(value, _) if is_lower_bound(value, region)));
    let mut ways = vec![(test, BTreeSet::new())];
    if !bounds.is_empty() && function.instructions().len() <= WORTH_TWO_WAYS {
        let values =
            Vec::from_iter(bounds.iter().map(|&atom| writer.polynomial(&choice.reader, &Polynomial::atom(atom))));
        let at = &writer.at;
        ways.push((
            values.into_iter().fold(test, |all, bound| at.and(all, at.compare(LLVMIntEQ, bound, Value::word(1)))),
            bounds,
        ));
    }
    let words = choice
        .elements
        .iter()
        .flatten()
        .flat_map(|it| &it.source)
        .flat_map(|it| &it.numbers)
        .flat_map(|(_, shift)| shift.atoms());
    let words =
        HashMap::from_iter(words.map(|atom| (atom, writer.polynomial(&choice.reader, &Polynomial::atom(atom)))));

    let (head, mut neighbours) = (scope.start.split_off_head(), Vec::new());
    let original = reachable(scope.start.block(), Block::successors);
    let nest =
        |statement: &Statement| statement.constructs.iter().flat_map(Marked::headers).map(Counted::new).collect();
    let nests = Vec::from_iter(choice.statements.iter().map(nest));
    for (test, ones) in ways {
        let (start, otherwise) = (function.add_block("acc.recomputing"), function.add_block("acc.otherwise"));
        Builder::at_end(otherwise).jump(head.successors()[0]);
        let fork = function.add_block("acc.fork");
        head.reopen().jump(fork);
        let branch = Builder::at_end(fork).branch(test, start, otherwise);
        let mut copies = Copies::single();
        copies.write(Builder::at_end(start), &original, |_| true).ret();
        loops.follow(&copies);
        let way = Way { choice: &choice, nests: &nests, copies, ones, words: &words };
        neighbours.extend(way.edit().into_iter().map(|nests| Neighbours { branch, nests }));
    }
    function.run_passes("unreachableblockelim,mem2reg");
    loops.list_again(function);
    neighbours
}

/// Fuses those neighbours that can be, if their way's launches pass some more tests.
pub fn join_all(
    function: Function,
    region: &Region,
    loops: &mut Loops,
    all: Vec<Neighbours>,
    limits: &Limits,
) -> Vec<(Location, Edit)> {
    let join = |Neighbours { branch, nests }: Neighbours| {
        let require = |test| branch.set_operand(0, Builder::before(branch).and(branch.operand(0), test));
        fusion::fuse_if(function, region, loops, nests, &require, limits)
    };
    // The later of three joins the one before it while that is still there.
    all.into_iter().rev().filter_map(join).collect()
}

fn test(choice: &Choice, writer: &mut Writer) -> Value {
    let mut parts = vec![writer.condition(&choice.reader, &choice.test)];
    for (statement, _) in choice.statements.iter().zip(&choice.elements).filter(|(_, elements)| !elements.is_empty()) {
        parts.extend(statement.constructs.iter().filter_map(Marked::test).map(|test| writer.value(test.value())));
        let is_source = choice.arrays.iter().any(|&array| statement.writes(array));
        for header in statement.constructs.iter().flat_map(Marked::headers).filter(|_| is_source) {
            let trips = writer.value(header.trips());
            parts.push(writer.at.is_zero(writer.at.is_zero(writer.at.freeze(trips))));
        }
    }
    let at = &writer.at;
    for position in choice.arrays.iter().filter_map(|array| array.created) {
        parts.push(at.is_zero(at.is_zero(at.call_named(IS_TRANSIENT, Type::i64(), &[Value::word(position as u64)]))));
    }
    parts.into_iter().reduce(|all, part| at.and(all, part)).expect("there is one")
}

fn is_lower_bound(value: Value, region: &Region) -> bool {
    let Some((base, offset)) = value.is(LLVMLoad).then(|| value.operand(0).base_and_offset()) else { return false };
    let position = value.function().parameters().iter().position(|&each| each == base);
    let within = (offset as usize).checked_sub(descriptor::size(0));
    position.is_some()
        && region.variables.iter().any(|variable| variable.descriptor == position)
        && within.is_some_and(|bytes| bytes % descriptor::DIMENSION_BYTES == 8 * descriptor::LOWER as usize)
}

struct Way<'a> {
    choice: &'a Choice<'a>,
    /// The loops of each statement, as they are written.
    nests: &'a [Vec<Counted>],
    copies: Copies,
    /// The atoms that it takes to be 1, and the value of each.
    ones: BTreeSet<usize>,
    words: &'a HashMap<usize, Value>,
}

/// What one iteration of a statement that stays has computed so far.
struct Iteration {
    numbers: Vec<Value>,
    values: HashMap<Instance, Vec<(Array, Value)>>,
}

impl Way<'_> {
    fn of(&self, value: Value) -> Value {
        self.copies.get(value, [0, 0])
    }

    /// Returns its neighbours.
    fn edit(&self) -> Vec<[Marked; 2]> {
        let (kept, statements) = (self.choice.kept(), self.choice.statements);
        let mut nests: Vec<(Marked, Vec<Instance>)> = Vec::new();
        for &position in &kept {
            let computed = self.compute_again(position);
            nests.extend(statements[position].constructs.first().map(|root| (root.copy_in(&self.copies), computed)));
        }
        for statement in
            (0..statements.len()).filter(|position| !kept.contains(position)).map(|position| &statements[position])
        {
            let root = statement.constructs[0].copy_in(&self.copies);
            replace(&root, |at| (at, Vec::new()));
            root.erase();
        }
        let function = self.choice.scope.tree.function;
        function.run_passes("unreachableblockelim");
        for array in self.choice.arrays.iter().map(|array| self.of(array.origin)).filter(|it| it.calls("malloc")) {
            array.replace_uses(Value::null());
            function
                .module()
                .calls_to("free")
                .into_iter()
                .filter(|it| it.function() == function && it.operand(0).is_null())
                .for_each(Value::erase);
            array.erase();
        }
        let are_alike = |pair: &&[(Marked, Vec<Instance>)]| pair[0].1.iter().any(|each| pair[1].1.contains(each));
        nests.windows(2).filter(are_alike).map(|pair| [pair[0].0.clone(), pair[1].0.clone()]).collect()
    }

    /// Has a statement that stays work on locals in place of the arrays. Returns the instances that it runs for them.
    fn compute_again(&self, position: usize) -> Vec<Instance> {
        let statement = &self.choice.statements[position];
        if self.choice.elements[position].is_empty() {
            return Vec::new();
        }
        let headers =
            Vec::from_iter(statement.constructs.iter().flat_map(|original| original.copy_in(&self.copies).headers()));
        let nest = Vec::from_iter(headers.into_iter().map(Counted::new));
        let start = nest.last().map_or(self.of(statement.ends[0]), |innermost| innermost.body.first_after_phis());
        let mut iteration =
            Iteration { numbers: nest.iter().map(Counted::add_number).collect(), values: HashMap::new() };
        let at = start.split_off_head().reopen().located(start.location());
        let (at, locals) = self.start_locals(at, &Instance::own(position, nest.len()), &mut iteration);
        at.jump(start.block());
        self.redirect(position, &locals, |access| self.of(access));
        iteration.values.into_keys().collect()
    }

    /// A local for each of an instance's elements, with what its source has stored.
    fn start_locals(&self, mut at: Builder, instance: &Instance, iteration: &mut Iteration) -> (Builder, Vec<Value>) {
        let mut locals = Vec::new();
        for element in &self.choice.elements[instance.statement] {
            let (_, ty) = element.accesses[0].access().expect("it is an access");
            let local = at.block().function().local(ty, "element");
            if let Some(source) = element.source.as_ref().map(|source| self.simplified(source.within(instance))) {
                at = self.run(at, &source, iteration);
                let stored = iteration.values[&source].iter().find(|(array, _)| *array == element.array);
                at.store(stored.expect("a source writes its array").1, local);
            } else {
                at.store(ty.zero(), local);
            }
            locals.push(local);
        }
        (at, locals)
    }

    fn simplified(&self, mut instance: Instance) -> Instance {
        for (_, shift) in &mut instance.numbers {
            *shift =
                self.ones.iter().fold(shift.clone(), |shift, &atom| shift.substitute(atom, &Polynomial::constant(1)));
        }
        instance
    }

    fn redirect(&self, statement: usize, locals: &[Value], of: impl Fn(Value) -> Value) {
        for (element, &local) in self.choice.elements[statement].iter().zip(locals) {
            for access in element.accesses.iter().map(|&access| of(access)) {
                let at = Builder::before(access);
                access.replace_and_erase(if access.is(LLVMLoad) {
                    at.load(access.ty(), local)
                } else {
                    at.store(access.operand(0), local)
                });
            }
        }
    }

    /// Runs an instance for what it stores in the arrays, unless that has been done.
    fn run(&self, at: Builder, instance: &Instance, iteration: &mut Iteration) -> Builder {
        if iteration.values.contains_key(instance) {
            return at;
        }
        let (at, locals) = self.start_locals(at, instance, iteration);
        let (statement, elements) =
            (&self.choice.statements[instance.statement], &self.choice.elements[instance.statement]);
        let (inside, mut known) = (statement.constructs[0].extent(), HashMap::new());
        // What comes before the statement is this way's own. What lies between its loops is computed again.
        let here = |value: Value, known: &mut HashMap<Value, Value>| {
            let slice = value.slice(|each| inside.contains(&each) && !known.contains_key(&each));
            let inputs =
                slice.iter().flat_map(|each| each.operands()).chain([value]).filter(|each| !inside.contains(each));
            known.extend(inputs.map(|each| (each, self.of(each))).collect::<Vec<_>>());
            at.replay(&slice, known);
            known[&value]
        };
        let nest = &self.nests[instance.statement];
        for (counted, (level, shift)) in nest.iter().zip(&instance.numbers) {
            let number = at.add(
                level.map_or(Value::word(0), |level| iteration.numbers[level]),
                shift.write(&at, |atom| self.words[&atom]),
            );
            for phi in counted.header.inductions() {
                let [start, step] = [phi.incoming_from(counted.preheader), phi.incoming_from(counted.latch).operand(1)]
                    .map(|it| here(it, &mut known));
                known.insert(phi, advance(&at, start, step, number));
            }
        }
        let body = &nest[nest.len() - 1].natural.blocks[1..];
        let is_kept = |each: Value| {
            !mark::is_mark(each)
                && !each.is_lifetime_marker()
                && (!each.is(LLVMStore) || elements.iter().any(|it| it.accesses.contains(&each)))
        };
        let code = body.iter().flat_map(|block| block.instructions()).filter(|&each| is_kept(each));
        let mut copies = Copies::single();
        for input in
            code.flat_map(Value::operands).filter(|each| each.is_instruction() && !body.contains(&each.block()))
        {
            copies.set(input, [0, 0], here(input, &mut known));
        }
        let at = copies.write(at, body, is_kept);
        self.redirect(instance.statement, &locals, |access| copies.get(access, [0, 0]));
        let stored = elements
            .iter()
            .zip(locals)
            .filter(|(element, _)| element.accesses.iter().any(|access| access.is(LLVMStore)));
        iteration.values.insert(
            instance.clone(),
            stored.map(|(element, local)| (element.array, at.load(local.allocated_type(), local))).collect(),
        );
        at
    }
}
