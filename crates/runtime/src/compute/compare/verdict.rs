//! Decides whether the device's results differ from the host's.
//!
//! A device adds in another order, fuses multiplications, and has its own maths library. No fixed tolerance covers what
//! that does to a long sum or a small difference. So before a difference counts, the host runs the region twice more,
//! rounding up and then down. How far that moves a variable is how far the device's may be from it.

use std::collections::HashMap;
use std::fmt;

use gangway_abi::Form;

use super::Tolerance;
use super::layout::Leaf;
use super::replay::{Outcome, Replay};
use super::survey::{Found, Survey};
use crate::error::{Code, Error, Result};
use crate::settings::settings;

/// The device's rounding errors and the host's may lie on opposite sides, and its maths functions are less exact.
const MARGIN: f64 = 4.0;

#[derive(Clone, PartialEq)]
enum Value {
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
    fn read(leaf: Leaf, bytes: &[u8]) -> Option<Value> {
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
    fn distance(&self, other: &Value) -> f64 {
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

    fn limits(&self, tolerance: Tolerance) -> Option<(f64, f64)> {
        if let Value::Real { is_single, .. } = *self { Some(tolerance.limits(is_single)) } else { None }
    }

    /// How much further `other` is from this than the tolerance allows.
    fn excess(&self, other: &Value, tolerance: Tolerance) -> f64 {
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

/// A leaf that two runs left with different bits.
struct Difference {
    found: Found,
    block: usize,
    /// `None` if its type isn't known.
    values: Option<(Value, Value)>,
}

impl Difference {
    /// The same for one member of all the elements that one variable leads to.
    fn family(&self) -> (usize, usize, Form) {
        (self.found.root, self.found.leaf.member, self.found.leaf.form)
    }
}

fn value_in(survey: &Survey, block: usize, bytes: &[u8], found: Found) -> Option<Value> {
    let start = found.address.checked_sub(survey.blocks[block].span.start)?;
    Value::read(found.leaf, bytes.get(start..start + found.leaf.size)?)
}

/// Tells `visit` of each, in the order of the variables and then of their addresses. The host's value comes first.
fn differences<'a>(
    survey: &Survey,
    host: &Outcome,
    other: impl Fn(usize) -> &'a [u8],
    mut visit: impl FnMut(Difference),
) {
    for (index, block) in survey.blocks.iter().enumerate() {
        let (ours, theirs, mut bit) = (host.block(index), other(index), 0);
        while let Some(first) = first_difference(ours, theirs, bit) {
            let address = block.span.start + first / 8;
            let Some(found) = survey.locate(block, address, first % 8) else {
                bit = first + 1;
                continue;
            };
            let Leaf { form, lead, size, bits, .. } = found.leaf;
            bit = 8 * (first / 8) + bits.map_or(8 * size, |(shift, width)| (shift + width) as usize) - 8 * lead;
            let values = value_in(survey, index, ours, found).zip(value_in(survey, index, theirs, found));
            if values.is_some() || form == Form::Opaque {
                visit(Difference { found, block: index, values });
            }
        }
    }
}

/// The first bit, from bit number `from`, in which they differ.
fn first_difference(left: &[u8], right: &[u8], from: usize) -> Option<usize> {
    const RUN: usize = 256;
    let mut byte = from / 8;
    let rest = (left.get(byte)? ^ right[byte]) >> (from % 8);
    if rest != 0 {
        return Some(from + rest.trailing_zeros() as usize);
    }
    byte += 1;
    byte += RUN * left[byte..].chunks(RUN).zip(right[byte..].chunks(RUN)).position(|(left, right)| left != right)?;
    byte += left[byte..].iter().zip(&right[byte..]).position(|(left, right)| left != right)?;
    Some(8 * byte + (left[byte] ^ right[byte]).trailing_zeros() as usize)
}

/// The values of one family that are beyond the tolerance.
struct Suspects {
    /// The first that its own sensitivity to rounding doesn't explain.
    first: Difference,
    count: usize,
    /// Whether the sensitivity of the family's most sensitive value fails to explain some.
    is_wrong: bool,
}

/// `results` are the device's. `excuse` is told what could not be compared, and why.
pub fn pass(survey: &Survey, results: &[Vec<u8>], replay: &Replay, excuse: &dyn Fn(&str, &str)) -> Result {
    let tolerance = settings().compare;
    let Some(host) = replay.plain()? else {
        excuse("the region", "it crashed on the host; -acc=check may find an access out of bounds");
        return Ok(());
    };
    let (device, mut any, mut unknown) = (|block: usize| &results[block][..], false, HashMap::new());
    differences(survey, &host, device, |Difference { found, values, .. }| match values {
        Some((host, device)) => any |= host.excess(&device, tolerance) > 0.0,
        None => _ = unknown.insert(found.root, found),
    });
    for found in unknown.into_values() {
        excuse(&format!("some of {}", survey.variable(found)), "its bytes differ but their type is unknown");
    }
    if !any {
        return Ok(());
    }

    let directed = if tolerance.is_strict { Vec::new() } else { replay.directed(&host)? };
    let mut noise = HashMap::new();
    for run in &directed {
        differences(
            survey,
            &host,
            |block| run.block(block),
            |difference| {
                let Some((host, moved)) = &difference.values else { return };
                // One real that overflows says nothing of the others.
                let distance =
                    Some(host.distance(moved)).filter(|it| it.is_finite() || host.limits(tolerance).is_none());
                let most = noise.entry(difference.family()).or_insert(0.0);
                *most = f64::max(*most, distance.unwrap_or(0.0));
            },
        );
    }
    let mut families: Vec<Suspects> = Vec::new();
    differences(survey, &host, device, |difference| {
        let Difference { found, block, values: Some((ours, theirs)) } = &difference else { return };
        let moved = directed.iter().filter_map(|run| value_in(survey, *block, run.block(*block), *found));
        let (excess, own) = (ours.excess(theirs, tolerance), moved.map(|it| ours.distance(&it)).fold(0.0, f64::max));
        if excess > MARGIN * own {
            let is_wrong = excess > MARGIN * noise.get(&difference.family()).unwrap_or(&0.0);
            match families.iter_mut().find(|it| it.first.family() == difference.family()) {
                Some(known) => (known.count, known.is_wrong) = (known.count + 1, known.is_wrong || is_wrong),
                None => families.push(Suspects { first: difference, count: 1, is_wrong }),
            }
        }
    });
    if let Some(wrong) = families.iter().find(|family| family.is_wrong) {
        return Err(report(survey, wrong, tolerance));
    }
    let is_exact = |family: &&Suspects| !matches!(family.first.values, Some((Value::Real { .. }, _)));
    for family in families.iter().filter(is_exact) {
        excuse(&survey.variable(family.first.found).to_string(), "its integers depend on how reals are rounded");
    }
    Ok(())
}

fn report(survey: &Survey, Suspects { first, count, .. }: &Suspects, tolerance: Tolerance) -> Error {
    let (host, device) = first.values.as_ref().expect("only values are suspected");
    let name = survey.name(first.found);
    let mut error = Error::new(format!("autocompare: {name} is {device} on the device and {host} on the host"))
        .code(Code::Execution);
    if *count > 1 {
        error =
            error.note(format!("it is the first of {count} values in {} that differ", survey.variable(first.found)));
    }
    error = error.fix("look for a race, or a missing private, reduction or atomic; -acc=check names the lines");
    match host.limits(tolerance) {
        Some((relative, absolute)) => {
            error.fix(format!("if that is close enough, raise GANGWAY_COMPARE from rel={relative:e},abs={absolute:e}"))
        }
        None => error,
    }
}
