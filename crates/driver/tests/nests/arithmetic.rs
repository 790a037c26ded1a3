//! C's arithmetic on whole numbers. `None` is a result that is undefined or inexact.

use crate::program::{Op, Type};

#[derive(Clone, Copy)]
pub struct Value(pub i128, pub Type);

impl Value {
    pub fn to(self, ty: Type) -> Option<Value> {
        let Value(value, from) = self;
        let converted = match ty {
            Type::Byte => value as u8 as i128,
            Type::Short => value as i16 as i128,
            Type::Int => value as i32 as i128,
            Type::Unsigned => value as u32 as i128,
            Type::Long => value as i64 as i128,
            Type::Size => value as u64 as i128,
            Type::Float => (value.abs() <= 1 << 24).then_some(value)?,
            Type::Double => (value.abs() <= 1 << 53).then_some(value)?,
        };
        (converted == value || !from.is_real()).then_some(Value(converted, ty))
    }

    pub fn apply(self, op: Op, other: Value) -> Option<Value> {
        let common = self.1.common(other.1);
        let (left, right) = (self.to(common)?.0, other.to(common)?.0);
        let exact = match op {
            Op::Add => left + right,
            Op::Sub => left - right,
            Op::Mul => left.wrapping_mul(right),
            Op::Div => left.checked_div(right)?,
            Op::Rem => left.checked_rem(right)?,
            Op::And => left & right,
            Op::Or => left | right,
            Op::Xor => left ^ right,
            Op::Max => left.max(right),
            Op::Min => left.min(right),
            Op::Lt => (left < right).into(),
            Op::Le => (left <= right).into(),
            Op::Gt => (left > right).into(),
            Op::Ge => (left >= right).into(),
            Op::Eq => (left == right).into(),
            Op::Ne => (left != right).into(),
            Op::Both => (left != 0 && right != 0).into(),
        };
        let ty = op.result(self.1, other.1);
        Value(exact, ty).to(ty).filter(|result| result.0 == exact || ty.is_unsigned())
    }

    /// Whether a sum of up to 2^15 such terms into this total stays exact in every order.
    pub fn sums_safely(self, term: Value) -> bool {
        let bits = match self.1 {
            Type::Int => 30,
            Type::Long | Type::Double => 52,
            _ => return self.1.is_unsigned(),
        };
        self.0.abs() < 1 << bits && term.0.abs() < 1 << (bits - 15)
    }
}
