//! The calls that keep a `loop` directive, and its reductions, attached to code as it is inlined and simplified.
//!
//! They are tied together by the result of `enter`, so they stay apart when one function is inlined twice.

use std::collections::HashSet;

use gangway_diagnostic::Location;
use gangway_directive::{ClauseKind, Directive, Kind, Operand};
use gangway_ir::{Builder, Function, Type, Value};

use crate::reduction::Reducer;

/// `(text, file, line, independent, a word for each operand...)`
pub const ENTER: &str = "__gangway_enter";
/// `(enter, depth, null, each variable that the loop statement itself steps...)`, in the header of each loop of the
/// directive. Once the loop is counted, `(enter, depth, trips, whether trips < 2^32, each induction phi...)`, with the
/// phi that ends the loop first.
const HEADER: &str = "__gangway_header";
/// `(enter, copy, target, reducer, name, implicit)`. The copy starts here, and joins the target at `exit`.
const REDUCTION: &str = "__gangway_reduction";
/// `(enter)`
const EXIT: &str = "__gangway_exit";

const ENTER_OPERANDS: usize = 4;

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
    instruction.callee().is_some_and(|callee| [ENTER, HEADER, REDUCTION, EXIT].contains(&callee.name().as_str()))
}

pub fn is_header(instruction: Value) -> bool {
    instruction.calls(HEADER)
}

pub fn is_counted_header(instruction: Value) -> bool {
    is_header(instruction) && Header(instruction).is_counted()
}

fn flag(value: bool) -> Value {
    Value::i32(value.into())
}

/// A `loop` construct, or a compute construct that has a reduction.
#[derive(Clone, Debug)]
pub struct Marked {
    pub enter: Value,
    pub directive: Directive,
    pub location: Location,
    /// Whether the user has promised, by a clause or by default, that iterations are independent.
    pub independent: bool,
}

impl Marked {
    pub fn write(
        at: &Builder,
        directive: &Directive,
        location: &Location,
        independent: bool,
        words: &[Value],
    ) -> Marked {
        let module = at.module();
        let (text, file) = (module.string(&directive.to_string()), module.string(&location.file));
        let fixed: [Value; ENTER_OPERANDS] = [text, file, Value::i32(location.line), flag(independent)];
        let enter = call(at, ENTER, &[&fixed, words].concat());
        Marked { enter, directive: directive.clone(), location: location.clone(), independent }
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
        let directive = gangway_directive::parse(&text(0)).expect("a printed directive parses");
        Some(Marked {
            enter,
            directive,
            location: Location::new(text(1), line),
            independent: !enter.operand(3).is_null(),
        })
    }

    pub fn is_loop(&self) -> bool {
        self.directive.kind == Kind::Loop
    }

    /// The values of a clause's arguments; `None` for a star.
    pub fn values(&self, kind: ClauseKind) -> Vec<Option<Value>> {
        let operands = self.directive.operands().enumerate().filter(|(_, (clause, _))| clause.kind == kind);
        let value = |index| self.enter.operand(ENTER_OPERANDS + index);
        operands.map(|(index, (_, argument))| (argument.operand != Operand::Star).then(|| value(index))).collect()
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

    pub fn reductions(&self) -> Vec<Reduction> {
        self.parts(REDUCTION).into_iter().map(Reduction).collect()
    }

    pub fn add_exit(&self, at: &Builder) {
        call(at, EXIT, &[self.enter]);
    }

    /// Empty if the construct never ends.
    pub fn exits(&self) -> Vec<Value> {
        self.parts(EXIT)
    }

    /// The instructions after `enter`, up to and including the exits.
    pub fn extent(&self) -> HashSet<Value> {
        let exits = self.exits();
        self.enter.run_until(|instruction| exits.contains(&instruction)).into_iter().collect()
    }

    pub fn erase(&self) {
        self.enter.users().into_iter().for_each(Value::erase);
        self.enter.erase();
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Header(pub Value);

impl Header {
    pub fn set_count(self, trips: Value, narrow: bool, inductions: &[Value]) {
        let fixed = [self.0.operand(0), self.0.operand(1), trips, flag(narrow)];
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

    pub fn inductions(self) -> Vec<Value> {
        self.0.arguments().split_off(4)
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

    pub fn reducer(self) -> Reducer {
        Reducer::decode(self.0.operand(3), self.copy().allocated_type())
    }

    pub fn name(self) -> String {
        self.0.operand(4).as_string().expect("a reduction has its name")
    }

    pub fn is_implicit(self) -> bool {
        !self.0.operand(5).is_null()
    }

    /// Lets the loop work on the target itself, as the serial program does.
    pub fn dissolve(self) {
        let (copy, target) = (self.copy(), self.target());
        self.0.erase();
        copy.replace_and_erase(target);
    }
}
