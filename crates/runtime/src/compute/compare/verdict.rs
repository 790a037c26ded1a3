//! Decides whether the device's results differ from the host's.
//!
//! A device adds in another order, fuses multiplications, and has its own maths library. No fixed tolerance covers what
//! that does to a long sum or a small difference. So before a difference counts, the host runs the region twice more,
//! rounding up and then down. How far that moves a variable is how far the device's may be from it.

use std::collections::{BTreeMap, HashMap};

use gangway_abi::Form;

use super::layout::Leaf;
use super::replay::{Outcome, Replay};
use super::survey::{Found, Survey};
use super::value::Value;
use crate::error::{Code, Error, Result};
use crate::settings::settings;
use crate::settings::tolerance::Tolerance;

/// The device's rounding errors and the host's may lie on opposite sides, and its maths functions are less exact.
const MARGIN: f64 = 4.0;

/// A leaf that two runs left with different bits.
struct Difference {
    found: Found,
    block: usize,
    /// `None` if its type isn't known.
    values: Option<(Value, Value)>,
}

/// One member of all the elements that one variable leads to.
type Family = (usize, usize, Form);

impl Difference {
    fn family(&self) -> Family {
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

/// The furthest that rounding moves any value of each family.
fn noise(survey: &Survey, host: &Outcome, directed: &[Outcome]) -> HashMap<Family, f64> {
    let mut noise = HashMap::new();
    let mut note = |difference: Difference| {
        let Some((host, moved)) = &difference.values else { return };
        // One real that overflows says nothing of the others.
        let distance = Some(host.distance(moved)).filter(|it| it.is_finite() || !matches!(host, Value::Real { .. }));
        let most = noise.entry(difference.family()).or_insert(0.0);
        *most = f64::max(*most, distance.unwrap_or(0.0));
    };
    directed.iter().for_each(|run| differences(survey, host, |block| run.block(block), &mut note));
    noise
}

/// `results` are the device's. `excuse` is told what could not be compared, and why.
pub fn pass(survey: &Survey, results: &[Vec<u8>], replay: &Replay, excuse: &dyn Fn(&str, &str)) -> Result {
    let tolerance = settings().compare;
    let Some(host) = replay.plain()? else {
        excuse("the region", "it crashed on the host; -acc=check may find an access out of bounds");
        return Ok(());
    };
    let (device, mut any, mut unknown) = (|block: usize| &results[block][..], false, BTreeMap::new());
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
    let noise = noise(survey, &host, &directed);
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
    for family in families {
        let what = format!("some of {}", survey.variable(family.first.found));
        excuse(&what, "its values differ, but rounding alone changes some as much");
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
