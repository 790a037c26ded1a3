//! The conversions of an assignment whose two sides differ in type or kind.

use crate::descriptor::Descriptor;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Category {
    Integer,
    Logical,
    Real,
    Complex,
    Character,
    /// One that can only be copied as it is, with its code.
    Other(u8),
}

/// The type and the size of an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    category: Category,
    pub size: usize,
}

enum Number {
    Integer(i128),
    Complex(f64, f64),
}

pub fn is_integer(descriptor: Descriptor) -> bool {
    Element::of(descriptor).category == Category::Integer
}

impl Element {
    pub const BYTE: Element = Element { category: Category::Integer, size: 1 };

    pub fn of(descriptor: Descriptor) -> Element {
        let category = match descriptor.type_code() {
            1..=11 => Category::Integer,
            13..=15 | 39 => Category::Logical,
            27 | 28 => Category::Real,
            34 | 35 => Category::Complex,
            40 => Category::Character,
            code => Category::Other(code),
        };
        Element { category, size: descriptor.element_size() }
    }

    fn read(self, bytes: &[u8]) -> Option<Number> {
        let real = |bytes: &[u8]| match bytes.try_into() {
            Ok(single) => Some(f32::from_ne_bytes(single).into()),
            Err(_) => bytes.try_into().ok().map(f64::from_ne_bytes),
        };
        Some(match self.category {
            Category::Integer | Category::Logical => {
                let sign = -i128::from(bytes.last()? >> 7);
                Number::Integer(bytes.iter().rev().fold(sign, |value, &byte| value << 8 | i128::from(byte)))
            }
            Category::Real => Number::Complex(real(bytes)?, 0.0),
            Category::Complex => Number::Complex(real(&bytes[..self.size / 2])?, real(&bytes[self.size / 2..])?),
            Category::Character | Category::Other(_) => return None,
        })
    }

    fn write(self, number: Number, out: &mut Vec<u8>) -> Option<()> {
        let (whole, single, parts) = match number {
            Number::Integer(value) => (value, value as f32, [value as f64, 0.0]),
            Number::Complex(real, imaginary) => (real as i128, real as f32, [real, imaginary]),
        };
        match (self.category, self.size) {
            (Category::Integer, size) => out.extend(&whole.to_le_bytes()[..size]),
            (Category::Logical, size) => out.extend(&i128::from(whole != 0).to_le_bytes()[..size]),
            (Category::Real, 4) => out.extend(single.to_ne_bytes()),
            (Category::Real, _) => out.extend(parts[0].to_ne_bytes()),
            (Category::Complex, 8) => out.extend([single, parts[1] as f32].map(f32::to_ne_bytes).as_flattened()),
            (Category::Complex, _) => out.extend(parts.map(f64::to_ne_bytes).as_flattened()),
            (Category::Character | Category::Other(_), _) => return None,
        }
        Some(())
    }

    /// `count` elements of this type, as ones of type `to`.
    pub fn convert(self, bytes: Vec<u8>, count: usize, to: Element) -> Result<Vec<u8>> {
        if self == to {
            return Ok(bytes);
        }
        let mut out = Vec::with_capacity(count * to.size);
        for element in (0..count).map(|index| &bytes[index * self.size..][..self.size]) {
            if [self.category, to.category] == [Category::Character; 2] {
                out.extend(element.iter().copied().chain(std::iter::repeat(b' ')).take(to.size));
            } else if self.read(element).and_then(|number| to.write(number, &mut out)).is_none() {
                return Err(Error::new("an assignment to or from device data can't convert between these two types")
                    .fix("convert in a host variable, and assign that"));
            }
        }
        Ok(out)
    }
}
