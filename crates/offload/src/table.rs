//! Writes the tables through which the runtime finds a region's kernels, and learns how to pass its variables.

use gangway_abi as abi;
use gangway_ir::{Function, Global, Module, Value};

use crate::across::Origin;
use crate::base::parameter::Parameter;
use crate::base::record::{array, count, record, site};
use crate::base::usage::{Link, Object, Part, Slots, Usage};
use crate::lower::Kernel;
use crate::{Placed, Variant};

fn parameter(module: Module, parameter: &Parameter) -> Value {
    let symbol = |name: &String| module.symbol(name).expect("the host has the symbol");
    record::<abi::Parameter, 11>([
        module.string(&parameter.name),
        Value::word(parameter.pass as u64),
        Value::word(parameter.action as u64),
        Value::word(parameter.flags),
        Value::word(parameter.capture.map_or(abi::Parameter::NO_CAPTURE, |index| index as u64)),
        parameter.global.as_ref().map_or(Value::null(), symbol),
        Value::word(parameter.offset),
        Value::word(parameter.size.unwrap_or(0)),
        parameter.range.map_or(Value::null(), Function::value),
        parameter.usage.as_ref().map_or(Value::null(), |own| usage(module, own)),
        Value::word(parameter.in_table),
    ])
}

pub(crate) fn usage(module: Module, usage: &Usage) -> Value {
    let part =
        |part: &Part| record::<abi::Part, 3>([part.offset as u64, part.size.unwrap_or(0), part.flags].map(Value::word));
    let link = |link: &Link| {
        let Slots { offset, count, step } = link.slots;
        let [offset, count, step, flags, target] =
            [offset as u64, count, step, link.flags, link.target as u64].map(Value::word);
        record::<abi::Link, 6>([module.string(&link.name), offset, count, step, flags, target])
    };
    let object = |object: &Object| {
        let parts = array(module, "gangway.parts", &Vec::from_iter(object.parts.iter().map(part)));
        let links = array(module, "gangway.links", &Vec::from_iter(object.links.iter().map(link)));
        record::<abi::Object, 6>([
            parts,
            count(&object.parts),
            links,
            count(&object.links),
            Value::word(object.is_polymorphic.into()),
            Value::word(object.record_size),
        ])
    };
    let classes = module.global(crate::indirect::CLASSES);
    let words = [
        array(module, "gangway.objects", &Vec::from_iter(usage.objects.iter().map(object))),
        count(&usage.objects),
        Value::word(usage.descriptor.map_or(abi::Parameter::NO_CAPTURE, |index| index as u64)),
        classes.map_or(Value::null(), Global::value),
        Value::word(classes.map_or(0, |table| table.ty().size() / size_of::<abi::Class>() as u64)),
    ];
    array(module, "gangway.usage", &[record::<abi::Usage, 5>(words)])
}

fn origins(module: Module, origins: &[Origin]) -> Value {
    let origin = |Origin { symbol, fingerprint, .. }: &Origin| {
        let address = module.symbol(symbol).expect("the host has the symbol");
        record::<abi::Origin, 3>([module.string(symbol), address, Value::word(*fingerprint)])
    };
    let list = array(module, "gangway.origin", &Vec::from_iter(origins.iter().map(origin)));
    array(module, "gangway.origins", &[record::<abi::Origins, 3>([list, count(origins), Value::word(0)])])
}

fn kernel(module: Module, function: &str, kernel: &Kernel) -> Value {
    // A CPU target has linked its entry into the host's module; a GPU's is only in the image.
    let entry = module.function(&kernel.name);
    entry.inspect(|entry| entry.make_internal());
    record::<abi::Kernel, 7>([
        site(module, function, &kernel.location),
        module.string(&kernel.name),
        entry.map_or(Value::null(), |entry| entry.value()),
        kernel.measure.value(),
        Value::word(kernel.flags),
        Value::word(kernel.shared_bytes),
        Value::null(),
    ])
}

pub(crate) fn variant(module: Module, variant: &Variant, origins: &[Origin], placed: Placed) -> Value {
    let parameters: Vec<_> = variant.parameters.iter().map(|each| parameter(module, each)).collect();
    let kernels: Vec<_> = variant.kernels.iter().map(|each| kernel(module, &variant.plan.function, each)).collect();
    let words = [
        Value::word(variant.plan.target as u64),
        array(module, "gangway.parameters", &parameters),
        count(&parameters),
        array(module, "gangway.kernels", &kernels),
        count(&kernels),
        placed.image.unwrap_or(Value::null()),
        placed.binaries.map_or(Value::null(), |(array, _)| array),
        Value::word(placed.binaries.map_or(0, |(_, count)| count)),
        placed.constants.map_or(Value::null(), |(array, _)| array),
        Value::word(placed.constants.map_or(0, |(_, count)| count)),
        variant.launcher.map_or(Value::null(), Function::value),
        variant.comparison.unwrap_or(Value::null()),
        if origins.is_empty() { Value::null() } else { self::origins(module, origins) },
    ];
    array(module, "gangway.variant", &[record::<abi::Variant, 13>(words)])
}
