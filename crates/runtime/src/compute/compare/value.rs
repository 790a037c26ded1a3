//! One number or string of a region's results, and how far it is from another.

use std::fmt;

use gangway_abi::Form;

use super::layout::Leaf;
use crate::settings::tolerance::Tolerance;

#[derive(Clone, PartialEq)]
pub enum Value {
    Signed(i128),
    Unsigned(u128),
    /// The imaginary part is there if it is complex.
    Real {
        re: f64,
        im: Option<f64>,
        is_single: bool,
    },
    Text(Vec<u8>),
}

impl Value {
    /// `None` for what is not compared. Addresses are not, as each side allocates its own.
    pub fn read(leaf: Leaf, bytes: &[u8]) -> Option<Value> {
        let real = |bytes: &[u8]| match *bytes {
            [a, b, c, d] => f32::from_le_bytes([a, b, c, d]).into(),
            _ => f64::from_le_bytes(bytes.try_into().expect("a real has four bytes or eight")),
        };
        // With its highest bit as the highest of all.
        let raised = || {
            let (shift, width) = leaf.bits.unwrap_or((0, 8 * bytes.len() as u32));
            let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
            (word >> shift << (128 - width), 128 - width)
        };
        Some(match leaf.form {
            Form::Signed => Value::Signed(raised().0 as i128 >> raised().1),
            Form::Unsigned => Value::Unsigned(raised().0 >> raised().1),
            Form::Real => Value::Real { re: real(bytes), im: None, is_single: bytes.len() == 4 },
            Form::Complex => {
                let (re, im) = bytes.split_at(bytes.len() / 2);
                Value::Real { re: real(re), im: Some(real(im)), is_single: re.len() == 4 }
            }
            Form::Text => Value::Text(bytes.to_vec()),
            _ => return None,
        })
    }

    /// Infinite between exact values that differ, and between a number and what isn't one.
    pub fn distance(&self, other: &Value) -> f64 {
        let apart = |a: f64, b: f64| match (a - b).abs() {
            _ if a == b || a.is_nan() && b.is_nan() => 0.0,
            distance if distance.is_nan() => f64::INFINITY,
            distance => distance,
        };
        match (self, other) {
            (&Value::Real { re, im, .. }, &Value::Real { re: other_re, im: other_im, .. }) => {
                length(apart(re, other_re), im.zip(other_im).map(|(im, other)| apart(im, other)))
            }
            _ if self == other => 0.0,
            _ => f64::INFINITY,
        }
    }

    pub fn limits(&self, tolerance: Tolerance) -> Option<(f64, f64)> {
        if let Value::Real { is_single, .. } = *self { Some(tolerance.limits(is_single)) } else { None }
    }

    /// How much further `other` is from this than the tolerance allows.
    pub fn excess(&self, other: &Value, tolerance: Tolerance) -> f64 {
        let size = if let Value::Real { re, im, .. } = *self { length(re, im) } else { 0.0 };
        let (relative, absolute) = self.limits(tolerance).unwrap_or_default();
        self.distance(other) - absolute - if size.is_finite() { relative * size } else { 0.0 }
    }
}

fn length(re: f64, im: Option<f64>) -> f64 {
    im.map_or(re.abs(), |im| re.hypot(im))
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let real = |value: f64, is_single| if is_single { format!("{:?}", value as f32) } else { format!("{value:?}") };
        match *self {
            Value::Signed(value) => write!(f, "{value}"),
            Value::Unsigned(value) => write!(f, "{value}"),
            Value::Real { re, im: None, is_single } => f.write_str(&real(re, is_single)),
            Value::Real { re, im: Some(im), is_single } => {
                write!(f, "({}, {})", real(re, is_single), real(im, is_single))
            }
            Value::Text(ref bytes) => write!(f, "'{}'", bytes.escape_ascii()),
        }
    }
}
