//! The calls that keep a `loop` directive, and its reductions, attached to code as it is inlined and simplified.
//!
//! They are tied together by the result of `enter`, so they stay apart when one function is inlined twice.

use std::collections::HashSet;

use gangway_diagnostic::Location;
use gangway_directive::{ClauseKind, Directive, Kind, Label, Operand};
use gangway_ir::{Builder, Function, Opcode::*, Type, Value};

use crate::plan::Proviso;
use crate::problem::location_of;
use crate::reduction::{Elements, Reducer};

/// `(text, file, line, claim, a word for each operand...)`
pub const ENTER: &str = "__gangway_enter";
/// `(enter, depth, null, each variable that the loop statement itself steps...)`, in the header of each loop of the
/// directive. Once the loop is counted, `(enter, depth, trips, whether trips < 2^32, last, each induction phi...)`,
/// with the phi that ends the loop first.
const HEADER: &str = "__gangway_header";
/// `(enter, copy, target, reducer, name, implicit)`. The copy starts here, and joins the target at `exit`. An
/// array or a record has two more operands: its bytes, and its elements.
const REDUCTION: &str = "__gangway_reduction";
/// `(enter, test, text, whether it is about strides)`. The iterations are independent only if the test passes.
const TEST: &str = "__gangway_test";
/// `(enter, local)`. It only keeps the local in memory.
const PIN: &str = "__gangway_pin";
/// `(values...)`, which belongs to no loop. It only keeps them alive.
const HOLD: &str = "__gangway_hold";
/// `(enter)`
const EXIT: &str = "__gangway_exit";

const ENTER_OPERANDS: usize = 4;
const SCALAR_OPERANDS: usize = 6;

fn call(at: &Builder, name: &str, arguments: &[Value]) -> Value {
    let result = if name == ENTER { Type::i32() } else { Type::void() };
    let function = at.module().declare(name, result.variadic_function());
    function.add_attribute("convergent");
    function.add_attribute("nomerge");
    if name == HEADER {
        function.keep_off_memory();
    }
    at.call(function, arguments)
}

pub fn is_mark(instruction: Value) -> bool {
    instruction
        .callee()
        .is_some_and(|callee| [ENTER, HEADER, REDUCTION, TEST, PIN, HOLD, EXIT].contains(&callee.name().as_str()))
}

pub fn is_header(instruction: Value) -> bool {
    instruction.calls(HEADER)
}

pub fn is_counted_header(instruction: Value) -> bool {
    is_header(instruction) && Header(instruction).is_counted()
}

pub fn hold(at: &Builder, values: &[Value]) -> Value {
    call(at, HOLD, values)
}

fn flag(value: bool) -> Value {
    Value::i32(value.into())
}

/// What the user has said of a loop's iterations, by a clause or by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    InOrder,
    Independent,
    Auto,
    /// A `loop` with no level, in a routine.
    Orphan,
    Undirected,
}

impl Claim {
    const ALL: [Claim; 5] = [Claim::InOrder, Claim::Independent, Claim::Auto, Claim::Orphan, Claim::Undirected];

    /// `usual` is the claim of a `loop` with no clauses in the same place.
    pub fn of(directive: &Directive, usual: Claim) -> Claim {
        let has = |kind| directive.has(kind);
        match usual {
            _ if has(ClauseKind::Seq) => Claim::InOrder,
            _ if has(ClauseKind::Auto) => Claim::Auto,
            Claim::Auto if has(ClauseKind::Independent) => Claim::Independent,
            Claim::Orphan if [ClauseKind::Gang, ClauseKind::Worker, ClauseKind::Vector].into_iter().any(has) => {
                Claim::Independent
            }
            _ => usual,
        }
    }

    /// Whether dependence analysis decides.
    pub fn is_automatic(self) -> bool {
        !matches!(self, Claim::InOrder | Claim::Independent)
    }
}

/// A `loop` construct, a loop that may become one, or a compute construct that has a reduction.
#[derive(Clone, Debug)]
pub struct Marked {
    pub enter: Value,
    pub directive: Directive,
    pub location: Location,
    /// Until the clauses for one device have been chosen, that of a `loop` with no clauses in the same place.
    pub claim: Claim,
}

impl Marked {
    pub fn write(at: &Builder, directive: &Directive, location: &Location, claim: Claim, words: &[Value]) -> Marked {
        let module = at.module();
        let (text, file) = (module.string(&directive.to_string()), module.string(&location.file));
        let fixed: [Value; ENTER_OPERANDS] = [text, file, Value::i32(location.line), Value::i32(claim as u32)];
        let enter = call(at, ENTER, &[&fixed, words].concat());
        Marked { enter, directive: directive.clone(), location: location.clone(), claim }
    }

    /// Every construct of `function`, each before those inside it.
    pub fn all(function: Function) -> Vec<Marked> {
        let blocks = gangway_ir::reachable(function.entry(), |block| block.successors());
        let instructions = blocks.into_iter().flat_map(|block| block.instructions());
        instructions.filter_map(Marked::of).collect()
    }

    pub fn of(enter: Value) -> Option<Marked> {
        if !enter.calls(ENTER) {
            return None;
        }
        let text = |index| enter.operand(index).as_string().expect("`enter` has its text");
        let line = enter.operand(2).as_int().expect("`enter` has its line") as u32;
        let directive = gangway_directive::reread(&text(0)).expect("a printed directive parses");
        Some(Marked {
            enter,
            directive,
            location: Location::new(text(1), line),
            claim: Claim::ALL[enter.operand(3).as_int().expect("`enter` has its claim") as usize],
        })
    }

    pub fn is_loop(&self) -> bool {
        self.directive.kind == Kind::Loop
    }

    /// Of the loop itself, which comes after its directive.
    pub fn statement(&self) -> Location {
        self.headers().first().and_then(|header| location_of(header.0)).unwrap_or(self.location.clone())
    }

    /// The values of a clause's arguments; `None` for a star.
    pub fn values(&self, kind: ClauseKind) -> Vec<Option<Value>> {
        let operands = self.directive.operands().enumerate().filter(|(_, (clause, _))| clause.kind == kind);
        let value = |index| self.enter.operand(ENTER_OPERANDS + index);
        operands.map(|(index, (_, argument))| (argument.operand != Operand::Star).then(|| value(index))).collect()
    }

    /// The value of a clause's argument that has this label; `Some(None)` for a star.
    pub fn labelled(&self, kind: ClauseKind, label: Option<Label>) -> Option<Option<Value>> {
        let labels = self.directive.operands().filter(|(clause, _)| clause.kind == kind).map(|(_, each)| each.label);
        labels.zip(self.values(kind)).find(|(own, _)| *own == label).map(|(_, value)| value)
    }

    /// `None` if it is not a valid one.
    pub fn gang_dimension(&self) -> Option<u8> {
        let given = self.labelled(ClauseKind::Gang, Some(Label::Dim)).flatten();
        given.map_or(Some(1), Value::as_int).filter(|each| (1..=3).contains(each)).map(|each| each as u8)
    }

    /// Takes this one's place. `positions` has where each of the new directive's operands is among the old one's.
    pub fn rewritten(&self, directive: &Directive, positions: &[usize], claim: Claim) -> Marked {
        let words: Vec<Value> =
            positions.iter().map(|position| self.enter.operand(ENTER_OPERANDS + position)).collect();
        let new = Marked::write(&Builder::before(self.enter), directive, &self.location, claim, &words);
        self.enter.replace_and_erase(new.enter);
        new
    }

    fn parts(&self, name: &str) -> Vec<Value> {
        self.enter.users().into_iter().filter(|user| user.calls(name)).collect()
    }

    pub fn add_header(&self, at: &Builder, depth: usize, stepped: &[Value]) {
        call(at, HEADER, &[&[self.enter, Value::i32(depth as u32), Value::null()], stepped].concat());
    }

    /// Outermost first.
    pub fn headers(&self) -> Vec<Header> {
        let mut calls = self.parts(HEADER);
        calls.sort_by_key(|call| call.operand(1).as_int());
        calls.into_iter().map(Header).collect()
    }

    pub fn add_reduction(
        &self,
        at: &Builder,
        reducer: Reducer,
        name: &str,
        target: Value,
        implicit: bool,
    ) -> Reduction {
        let copy = self.enter.function().local(reducer.ty, name);
        let name = at.module().string(name);
        Reduction(call(at, REDUCTION, &[self.enter, copy, target, reducer.encode(), name, flag(implicit)]))
    }

    pub fn add_array_reduction(
        &self,
        at: &Builder,
        elements: &Elements,
        bytes: Value,
        name: &str,
        target: Value,
        implicit: bool,
    ) -> Reduction {
        let copy = match bytes.as_int() {
            Some(bytes) => self.enter.function().local(Type::bytes(bytes as u64), ""),
            None => at.alloca(Type::int(8), bytes),
        };
        copy.named(&format!("{name}.copy"));
        let (reducer, name) = (elements.runs[0].reducer.encode(), at.module().string(name));
        let fixed: [Value; SCALAR_OPERANDS] = [self.enter, copy.aligned(16), target, reducer, name, flag(implicit)];
        Reduction(call(at, REDUCTION, &[&fixed[..], &[bytes, elements.encode(at.module())]].concat()))
    }

    pub fn reductions(&self) -> Vec<Reduction> {
        self.parts(REDUCTION).into_iter().map(Reduction).collect()
    }

    pub fn dissolve_implicit_reductions(&self) {
        self.reductions().into_iter().filter(|each| each.is_implicit()).for_each(Reduction::dissolve);
    }

    pub fn add_test(&self, test: Value, proviso: &Proviso) {
        // The test may have been computed just after `enter`.
        let at = Builder::before(self.enter.block().terminator());
        call(
            &at,
            TEST,
            &[self.enter, test, at.module().string(&proviso.to_string()), flag(!proviso.strided.is_empty())],
        );
    }

    pub fn test(&self) -> Option<Test> {
        self.parts(TEST).pop().map(Test)
    }

    /// Takes back what was done to a loop that is not declared parallel, in the hope that it could be.
    pub fn run_in_order(&self) {
        if self.claim.is_automatic() {
            self.dissolve_implicit_reductions();
        }
        if self.claim == Claim::Undirected {
            return self.erase();
        }
        self.parts(TEST).into_iter().for_each(Value::erase);
        for (depth, Header(old)) in self.headers().into_iter().enumerate() {
            self.add_header(&Builder::before(old), depth, &[]);
            old.erase();
        }
    }

    /// Whether it has no reduction and keeps no variable in memory.
    pub fn is_bare(&self) -> bool {
        self.parts(REDUCTION).is_empty() && self.parts(PIN).is_empty()
    }

    pub fn pin(&self, local: Value) {
        call(&Builder::after(self.enter), PIN, &[self.enter, local]);
    }

    pub fn add_exit(&self, at: &Builder) {
        call(at, EXIT, &[self.enter]);
    }

    /// Empty if the construct never ends.
    pub fn exits(&self) -> Vec<Value> {
        self.parts(EXIT)
    }

    /// The instructions after `enter`, up to and including the exits.
    pub fn code(&self) -> Vec<Value> {
        let exits = self.exits();
        self.enter.run_until(|instruction| exits.contains(&instruction))
    }

    pub fn extent(&self) -> HashSet<Value> {
        self.code().into_iter().collect()
    }

    pub fn erase(&self) {
        self.enter.users().into_iter().for_each(Value::erase);
        self.enter.erase();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Header(pub Value);

impl Header {
    pub fn set_count(self, trips: Value, narrow: bool, last: Value, inductions: &[Value]) {
        let fixed = [self.0.operand(0), self.0.operand(1), trips, flag(narrow), last];
        call(&Builder::before(self.0), HEADER, &[&fixed, inductions].concat());
        self.0.erase();
    }

    pub fn is_counted(self) -> bool {
        self.0.operand(2).ty().is_int()
    }

    /// Until the loop is counted.
    pub fn stepped(self) -> Vec<Value> {
        self.0.arguments().split_off(3)
    }

    pub fn trips(self) -> Value {
        self.0.operand(2)
    }

    pub fn is_narrow(self) -> bool {
        !self.0.operand(3).is_null()
    }

    /// The trips less one, when there are any, in a form that shows how it follows from the loop's bounds: the
    /// span from the first counter to the bound if the step is one, and `(span + step) / step - 1` for other constants.
    pub fn last(self) -> Value {
        self.0.operand(4)
    }

    pub fn inductions(self) -> Vec<Value> {
        self.0.arguments().split_off(5)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Test(Value);

impl Test {
    pub fn value(self) -> Value {
        self.0.operand(1)
    }

    pub fn text(self) -> String {
        self.0.operand(2).as_string().expect("a test has its text")
    }

    pub fn is_about_strides(self) -> bool {
        !self.0.operand(3).is_null()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reduction(pub Value);

impl Reduction {
    pub fn of(instruction: Value) -> Option<Reduction> {
        instruction.calls(REDUCTION).then_some(Reduction(instruction))
    }

    /// The reduction whose private copy is at `address`.
    pub fn owning(address: Value) -> Option<Reduction> {
        let users = if address.is_instruction() { address.users() } else { Vec::new() };
        users.into_iter().filter_map(Reduction::of).find(|reduction| reduction.copy() == address)
    }

    pub fn enter(self) -> Value {
        self.0.operand(0)
    }

    pub fn copy(self) -> Value {
        self.0.operand(1)
    }

    pub fn target(self) -> Value {
        self.0.operand(2)
    }

    pub fn set_target(self, target: Value) {
        self.0.set_operand(2, target);
    }

    pub fn is_scalar(self) -> bool {
        self.0.arguments().len() == SCALAR_OPERANDS
    }

    /// Of an array or a record, it tells only the operator.
    pub fn reducer(self) -> Reducer {
        let ty = if self.is_scalar() { self.copy().allocated_type() } else { Type::bytes(1) };
        Reducer::decode(self.0.operand(3), ty)
    }

    pub fn bytes(self) -> Value {
        if self.is_scalar() { Value::word(self.reducer().ty.size()) } else { self.0.operand(SCALAR_OPERANDS) }
    }

    /// `None` for a scalar.
    pub fn elements(self) -> Option<Elements> {
        let operator = self.reducer().operator.filter(|_| !self.is_scalar())?;
        Some(Elements::decode(self.0.operand(SCALAR_OPERANDS + 1), operator))
    }

    pub fn name(self) -> String {
        self.0.operand(4).as_string().expect("a reduction has its name")
    }

    pub fn is_implicit(self) -> bool {
        !self.0.operand(5).is_null()
    }

    /// The loads of an array's copy that are no part of an update, and may lie outside the section.
    pub fn open_loads(self) -> Vec<Value> {
        let (copy, uses) = (self.copy(), if self.is_scalar() { Vec::new() } else { self.copy().pointer_uses() });
        let is_updated = |address: Value| uses.iter().any(|&(user, pointer)| user.is(LLVMStore) && pointer == address);
        let is_within = |address: Value| {
            let (base, offset) = address.base_and_offset();
            base == copy && (0..self.bytes().as_int().unwrap_or(1)).contains(&offset)
        };
        let is_open = |&&(user, address): &&(Value, Value)| {
            user.is(LLVMLoad) && address.objects() == [copy] && !is_updated(address) && !is_within(address)
        };
        uses.iter().filter(is_open).map(|&(load, _)| load).collect()
    }

    /// Lets the loop work on the target itself, as the serial program does.
    pub fn dissolve(self) {
        let (copy, target) = (self.copy(), self.target());
        self.0.erase();
        copy.replace_and_erase(target);
    }
}
