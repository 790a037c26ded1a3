//! The elements of a source array, and the numbers in them.

use llvm_sys::debuginfo::LLVMGetDINodeTag;

use super::{DebugType, Extents, at, child, printed, tag};
use crate::handles::value::Value;

impl DebugType {
    /// For an array of numbers or logicals: the size of each, and whether it is complex.
    pub fn scalar_element(self) -> Option<(u64, bool)> {
        let is = |node, wanted| llvm!(LLVMGetDINodeTag(node)) == wanted;
        let element = is(self.0, tag::ARRAY).then(|| child(self.0, at::BASE_TYPE)).flatten()?;
        is(element, tag::BASE).then(|| (DebugType(element).size(), printed(element).contains("DW_ATE_complex_float")))
    }
}

/// What a number's bits mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    Real,
    Complex,
}

/// Numbers of one type that follow each other in an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Numbers {
    pub offset: u64,
    pub count: u64,
    pub size: u64,
    pub encoding: Encoding,
}

/// An array of mixed records inside a record is listed element by element, up to this many runs.
const MOST_RUNS: u64 = 256;

impl DebugType {
    /// What is left of an array once all its dimensions are taken off. Any other type is its own.
    pub fn innermost(self) -> DebugType {
        let ty = self.bare();
        ty.base().filter(|_| ty.tag() == tag::ARRAY).map_or(ty, DebugType::innermost)
    }

    /// Everything in an object of this type, unless it holds something else, such as a pointer or a bit-field.
    pub fn numbers(self) -> Option<Vec<Numbers>> {
        let (ty, size) = (self.bare(), self.size());
        let one = |encoding| Some(vec![Numbers { offset: 0, count: 1, size, encoding }]);
        match ty.tag() {
            _ if ty.is_allocatable() || ty.is_associable() => None,
            tag::BASE => one(ty.encoding()?),
            tag::ENUMERATION => ty.base().map_or_else(|| one(Encoding::Signed), DebugType::numbers),
            // Each library lays `std::complex` out in its own way.
            tag::CLASS | tag::STRUCTURE if ty.name().starts_with("complex<") => match ty.of_members()?[..] {
                [Numbers { encoding: Encoding::Real | Encoding::Complex, .. }] => one(Encoding::Complex),
                _ => None,
            },
            tag::CLASS | tag::STRUCTURE => ty.of_members(),
            tag::ARRAY => {
                let (stride, runs) = (ty.innermost().size(), ty.innermost().numbers()?);
                // flang gives only the extents.
                let size: i64 =
                    ty.size_factors(&Extents::default())?.into_iter().map(Value::as_int).product::<Option<_>>()?;
                let length = (size as u64).checked_div(stride).filter(|&length| length > 0)?;
                match runs[..] {
                    [only] if only.count * only.size == stride => {
                        Some(vec![Numbers { count: only.count * length, ..only }])
                    }
                    _ if length * runs.len() as u64 > MOST_RUNS => None,
                    _ => Some((0..length).flat_map(|index| moved(runs.clone(), index * stride)).collect()),
                }
            }
            _ => None,
        }
    }

    fn of_members(self) -> Option<Vec<Numbers>> {
        let mut all: Vec<Numbers> = Vec::new();
        for field in self.fields().into_iter().filter(|field| !field.is_static()) {
            let runs = field.base().filter(|_| !field.is_bit_field())?.numbers()?;
            for run in moved(runs, field.offset()) {
                match all.last_mut() {
                    Some(last)
                        if Numbers { offset: last.offset + last.count * last.size, count: run.count, ..*last }
                            == run =>
                    {
                        last.count += run.count;
                    }
                    _ => all.push(run),
                }
            }
        }
        Some(all)
    }

    pub(super) fn encoding(self) -> Option<Encoding> {
        let text = printed(self.0);
        let names = [
            ("boolean", Encoding::Boolean),
            ("signed", Encoding::Signed),
            ("unsigned", Encoding::Unsigned),
            ("UTF", Encoding::Unsigned),
            ("float", Encoding::Real),
            ("complex_float", Encoding::Complex),
        ];
        let name = text.split_once("DW_ATE_")?.1;
        names.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, encoding)| encoding)
    }
}

fn moved(runs: Vec<Numbers>, by: u64) -> impl Iterator<Item = Numbers> {
    runs.into_iter().map(move |run| Numbers { offset: run.offset + by, ..run })
}
