//! Where in an object a pointer may point.

use gangway_abi as abi;
use gangway_idioms::flang::descriptor::is_descriptor;
use gangway_ir::{Type, Value};
use num_integer::gcd;

use super::{Part, Slots};

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Position {
    /// With every subscript that varies at zero.
    pub offset: i64,
    /// If some do: what each distance that they add is a multiple of. A stride that is counted in bytes is left out.
    step: Option<u64>,
    /// The array that they stay within.
    array: Array,
    /// The type of the record that is known to be around it, and the offset of that.
    record: Option<(Type, i64)>,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Array {
    #[default]
    Unknown,
    Member {
        start: i64,
        size: u64,
    },
    /// It is the last member, and longer than its type says.
    Flexible {
        start: i64,
    },
}

/// The outermost array at `offset` in a record that is at `start`.
fn array_at(record: Type, start: i64, offset: i64) -> Array {
    let count = record.fields().len() as u32;
    let fields = (0..count).map(|index| (record.field(index), index + 1 == count && !is_descriptor(record)));
    let Some(((ty, at), is_last)) = fields.rev().find(|&((_, at), _)| start + at as i64 <= offset) else {
        return Array::Unknown;
    };
    match start + at as i64 {
        start if ty.is_array() && is_last && ty.size() <= ty.element().size() => Array::Flexible { start },
        start if ty.is_array() && offset < start + ty.size() as i64 => Array::Member { start, size: ty.size() },
        start if ty.is_record() => array_at(ty, start, offset),
        _ => Array::Unknown,
    }
}

impl Position {
    pub fn start(record: Option<Type>) -> Position {
        Position { record: record.map(|record| (record, 0)), ..Position::default() }
    }

    pub fn is_fixed(self) -> bool {
        self.step.is_none()
    }

    pub fn moved(self, bytes: i64) -> Position {
        Position { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// After a `getelementptr`.
    pub fn through(self, address: Value) -> Position {
        let (ty, (constant, subscripts)) = (address.indexed_type(), address.displacement().unwrap_or_default());
        let stays_inside = address.operands().len() > 2 && address.operand(1).is_null();
        let record = self.record.or((ty.is_record() && stays_inside).then_some((ty, self.offset)));
        let mut next = Position { record, ..self.moved(constant) };
        if subscripts.is_empty() {
            return next;
        }
        let scales = subscripts.iter().map(|&(_, scale)| scale.unsigned_abs()).filter(|&scale| scale > 1);
        next.step = Some(scales.fold(self.step.unwrap_or(0), gcd));
        if self.is_fixed() {
            // A step over whole records leaves the one that the pointer was in.
            let record = record.filter(|&(record, _)| stays_inside || ty.size() < record.size());
            next.array = record.map_or(Array::Unknown, |(record, start)| array_at(record, start, next.offset));
        }
        next
    }

    /// One that takes in both.
    pub fn or(self, other: Position) -> Position {
        if self == other {
            return self;
        }
        let step = [self.step, other.step].into_iter().flatten().fold(self.offset.abs_diff(other.offset), gcd);
        Position {
            offset: self.offset,
            step: (!self.is_fixed() || !other.is_fixed() || self.offset != other.offset).then_some(step),
            array: if self.array == other.array { self.array } else { Array::Unknown },
            record: self.record.filter(|_| self.record == other.record),
        }
    }

    /// The bytes that an access from here may touch.
    pub fn part(self, size: Option<u64>, is_written: bool) -> Part {
        let flags = u64::from(is_written) * abi::Part::WRITTEN;
        let around = || self.record.map_or(Array::Unknown, |(record, start)| array_at(record, start, self.offset));
        match if self.is_fixed() { around() } else { self.array } {
            Array::Flexible { start } => Part { offset: start, size: None, flags: flags | abi::Part::FLEXIBLE },
            _ if self.is_fixed() && size.is_some() => Part { offset: self.offset, size, flags },
            Array::Member { start, size } if !self.is_fixed() => Part { offset: start, size: Some(size), flags },
            _ => Part { offset: self.offset, size: None, flags },
        }
    }

    /// The pointers that a load from here may find.
    pub fn slots(self) -> Slots {
        match (self.step, self.array) {
            (None, _) => Slots::one(self.offset),
            (Some(step @ 1..), Array::Member { start, size }) => {
                let skipped = (self.offset - start).rem_euclid(step as i64);
                Slots { offset: start + skipped, count: size.saturating_sub(skipped as u64).div_ceil(step), step }
            }
            (Some(step), _) => Slots { offset: self.offset, count: 0, step },
        }
    }
}
