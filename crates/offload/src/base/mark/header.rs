//! The mark in the header of each loop that a construct covers.

use gangway_ir::{Builder, Value};

use super::{Marked, call, flag};

/// `(enter, depth, null, each variable that the loop statement itself steps...)`, in the header of each loop of the
/// directive. Once the loop is counted, `(enter, depth, trips, whether trips < 2^32, last, each induction phi...)`,
/// with the phi that ends the loop first.
pub(super) const HEADER: &str = "__gangway_header";

pub fn is_header(instruction: Value) -> bool {
    instruction.calls(HEADER)
}

pub fn is_counted_header(instruction: Value) -> bool {
    is_header(instruction) && Header(instruction).is_counted()
}

impl Marked {
    pub fn add_header(&self, at: &Builder, depth: usize, stepped: &[Value]) {
        call(at, HEADER, &[&[self.enter, Value::i32(depth as u32), Value::null()], stepped].concat());
    }

    /// Outermost first.
    pub fn headers(&self) -> Vec<Header> {
        let mut calls = self.parts(HEADER);
        calls.sort_by_key(|call| call.operand(1).as_int());
        calls.into_iter().map(Header).collect()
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

    /// Among the loops of its construct.
    pub fn depth(self) -> Option<i64> {
        self.0.operand(1).as_int()
    }

    pub fn is_counted(self) -> bool {
        self.0.operand(2).ty().is_int()
    }

    /// The variables that the loop statement steps. The mark has them only until the loop is counted.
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
