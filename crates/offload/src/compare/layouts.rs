//! Source types, as the [`Layout`](abi::Layout)s by which the runtime reads their objects.

use std::collections::HashMap;

use gangway_abi as abi;
use gangway_abi::{Form, Pass};
use gangway_ir::Opcode::*;
use gangway_ir::{Anatomy, Bound, DebugType, Encoding, Field, Module, Subrange, Type, Value};

use crate::base::parameter::Parameter;
use crate::base::record::{array, count, record};
use crate::base::region::{Sharing, Variable};

/// A descriptor has three words, and three more for each dimension.
const DESCRIPTOR_UNIT: u64 = 24;

/// Each is known by its index.
#[derive(Default)]
pub struct Layouts {
    rows: Vec<Row>,
    known: HashMap<Option<DebugType>, u64>,
}

struct Row {
    form: Form,
    size: u64,
    inner: u64,
    members: Vec<(Field, u64)>,
    bounds: Vec<abi::Bounds>,
}

impl Row {
    fn new(form: Form, size: u64) -> Row {
        Row { form, size, inner: 0, members: Vec::new(), bounds: Vec::new() }
    }

    fn pointer(form: Form, inner: u64) -> Row {
        Row { inner, ..Row::new(form, 8) }
    }

    fn number(encoding: Encoding, size: u64) -> Row {
        let form = match (encoding, size) {
            (Encoding::Signed, 1..=16) => Form::Signed,
            (Encoding::Unsigned | Encoding::Boolean, 1..=16) => Form::Unsigned,
            (Encoding::Real, 4 | 8) => Form::Real,
            (Encoding::Complex, 8 | 16) => Form::Complex,
            _ => Form::Opaque,
        };
        Row::new(form, size)
    }
}

impl Layouts {
    /// `addresses` are the parameter's word in each kernel. Where the source says too little of the data, as `void *`,
    /// `char *` and `extern` do, what the kernels store there says more.
    pub fn of_parameter(
        &mut self,
        parameter: &Parameter,
        variable: Option<&Variable>,
        ty: Option<DebugType>,
        addresses: impl Iterator<Item = Value>,
        is_fortran: bool,
    ) -> u64 {
        let is_pointer = variable.is_some_and(|variable| matches!(variable.sharing, Sharing::Pointer(_)));
        if !is_pointer && parameter.pass != Pass::Mapped {
            return self.of(None, is_fortran);
        }
        let own = self.of(ty, is_fortran);
        let Row { form, inner, .. } = self.rows[own as usize];
        // A Fortran scalar that has a descriptor is described as a pointer, and an array with no size is passed as one.
        let is_described = variable.is_some_and(|variable| variable.descriptor.is_some());
        let mut data = match form {
            Form::Pointer | Form::Reference if is_pointer || is_described => inner,
            _ => own,
        };
        if let Some(stored) = stored_number(addresses).filter(|_| self.is_vague(data)) {
            let inner = self.add(stored);
            let bounds = vec![abi::Bounds { lower: is_fortran.into(), count: 0 }];
            let is_many = !is_pointer && parameter.size != Some(self.rows[inner as usize].size);
            data = if is_many { self.add(Row { inner, bounds, ..Row::new(Form::Array, 0) }) } else { inner };
        }
        if is_pointer { self.add(Row::pointer(Form::Pointer, data)) } else { data }
    }

    fn is_vague(&self, layout: u64) -> bool {
        match self.rows[layout as usize] {
            Row { form: Form::Array, inner, .. } => self.is_vague(inner),
            Row { form: Form::Signed | Form::Unsigned, size, .. } => size == 1,
            Row { form, size, .. } => form == Form::Opaque && size == 0,
        }
    }

    fn add(&mut self, row: Row) -> u64 {
        self.rows.push(row);
        self.rows.len() as u64 - 1
    }

    fn of(&mut self, ty: Option<DebugType>, is_fortran: bool) -> u64 {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        // A type may lead back to itself, and an array met on the way needs its size.
        let index = self.add(Row::new(Form::Opaque, ty.map_or(0, DebugType::size)));
        self.known.insert(ty, index);
        if let Some(ty) = ty {
            self.rows[index as usize] = self.row(ty, is_fortran);
        }
        index
    }

    fn row(&mut self, ty: DebugType, is_fortran: bool) -> Row {
        match ty.anatomy() {
            Anatomy::Number(encoding) => Row::number(encoding, ty.size()),
            Anatomy::Text => Row::new(Form::Text, ty.size().max(1)),
            Anatomy::Pointer(target) if !is_fortran => Row::pointer(Form::Pointer, self.of(target, is_fortran)),
            Anatomy::Pointer(target) | Anatomy::Reference(target) => {
                Row::pointer(Form::Reference, self.of(target, is_fortran))
            }
            Anatomy::Record(fields) => {
                let member = |field: Field| {
                    let layout = match field.name.starts_with("_vptr$") {
                        true => self.add(Row::new(Form::VirtualTable, 8)),
                        false => self.of(Some(field.ty), is_fortran),
                    };
                    (field, layout)
                };
                Row { members: fields.into_iter().map(member).collect(), ..Row::new(Form::Record, ty.size()) }
            }
            Anatomy::Array { element, dimensions, has_descriptor } => {
                let mut bounds: Vec<_> = dimensions.into_iter().map(|each| bounds(each, is_fortran)).collect();
                if is_fortran {
                    bounds.reverse();
                }
                let inner = self.of(Some(element), is_fortran);
                let (form, size) = match has_descriptor {
                    true => (Form::Descriptor, DESCRIPTOR_UNIT * (1 + bounds.len() as u64)),
                    false => {
                        (Form::Array, bounds.iter().fold(self.rows[inner as usize].size, |all, it| all * it.count))
                    }
                };
                Row { inner, bounds, ..Row::new(form, size) }
            }
            Anatomy::Other => Row::new(Form::Opaque, ty.size()),
        }
    }

    pub fn records(&self, host: Module) -> Vec<Value> {
        let member = |(field, layout): &(Field, u64)| {
            let [first_bit, bits, layout] = [field.first_bit, field.bits.unwrap_or(0), *layout].map(Value::word);
            record::<abi::Member, 4>([host.string(&field.name), first_bit, bits, layout])
        };
        let bounds = |each: &abi::Bounds| record::<abi::Bounds, 2>([each.lower as u64, each.count].map(Value::word));
        let layout = |row: &Row| {
            record::<abi::Layout, 7>([
                Value::word(row.form as u64),
                Value::word(row.size),
                Value::word(row.inner),
                array(host, "gangway.members", &Vec::from_iter(row.members.iter().map(member))),
                count(&row.members),
                array(host, "gangway.bounds", &Vec::from_iter(row.bounds.iter().map(bounds))),
                count(&row.bounds),
            ])
        };
        self.rows.iter().map(layout).collect()
    }
}

fn bounds(Subrange { lower, count }: Subrange, is_fortran: bool) -> abi::Bounds {
    abi::Bounds {
        lower: match lower {
            Bound::Absent => is_fortran.into(),
            Bound::Constant(lower) => lower,
            Bound::Varying => abi::Bounds::UNKNOWN,
        },
        count: if let Bound::Constant(count @ 0..) = count { count as u64 } else { 0 },
    }
}

/// The type of all that is stored through these addresses, if that is one number wider than a byte. Stores of several
/// types leave the bytes' meaning open.
fn stored_number(addresses: impl Iterator<Item = Value>) -> Option<Row> {
    let uses = addresses.filter(|address| address.ty().is_pointer()).flat_map(Value::pointer_uses);
    let stored = |(user, at): (Value, Value)| user.access().filter(|access| !user.is(LLVMLoad) && access.0 == at);
    let types: Vec<Type> = uses.filter_map(stored).map(|(_, ty)| ty).collect();
    let ty = *types.iter().find(|ty| ty.size() > 1)?;
    let is_one_number = types.iter().all(|&other| other == ty) && (ty.is_real() || ty.is_int());
    let encoding = if ty.is_real() { Encoding::Real } else { Encoding::Signed };
    Some(if is_one_number { Row::number(encoding, ty.size()) } else { Row::new(Form::Opaque, 1) })
}
