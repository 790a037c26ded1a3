//! Writes the static records of [`gangway_abi`]. Each is an array of words, in the order of its fields.

use gangway_abi as abi;
use gangway_diagnostic::Location;
use gangway_ir::{Builder, Module, Value};

/// The fields of a `T`, checked against its size.
pub fn fields<T, const N: usize>(words: [Value; N]) -> [Value; N] {
    const { assert!(size_of::<T>() == 8 * N) };
    words
}

pub(crate) fn record<T, const N: usize>(words: [Value; N]) -> Value {
    Value::record(&fields::<T, N>(words))
}

/// The runtime writes to the `cache` fields, so tables are variables.
pub(crate) fn array(module: Module, name: &str, records: &[Value]) -> Value {
    if records.is_empty() {
        Value::null()
    } else {
        module.add_variable(name, Value::record(records)).value().aligned(8)
    }
}

pub(crate) fn count<T>(items: &[T]) -> Value {
    Value::word(items.len() as u64)
}

pub fn site(module: Module, function: &str, location: &Location) -> Value {
    let words = [module.string(&location.file), module.string(function), Value::word(location.line.into())];
    module.add_constant("gangway.site", record::<abi::Site, 3>(words)).aligned(8)
}

/// The runtime writes to its cache.
pub fn access(module: Module, function: &str, location: &Location, name: Option<&str>, flags: u64) -> Value {
    let (file, function, line) = (module.string(&location.file), module.string(function), location.line.into());
    let name = name.map_or(Value::null(), |name| module.string(name));
    let words = [file, function, Value::word(line), name, Value::word(flags), Value::word(0)];
    array(module, "gangway.access", &[record::<abi::check::Access, 6>(words)])
}

/// An array of addresses and sizes.
pub fn extents(module: Module, name: &str, extents: &[(Value, u64)]) -> Value {
    let extent = |&(at, size): &(Value, u64)| record::<abi::Extent, 2>([at, Value::word(size)]);
    array(module, name, &Vec::from_iter(extents.iter().map(extent)))
}

pub fn image(module: Module, ptx: &str, cuda_objects: &[(Value, u64)]) -> Value {
    let words = [module.string(ptx), extents(module, "gangway.cuda", cuda_objects), count(cuda_objects), Value::null()];
    array(module, "gangway.image", &[record::<abi::Image, 4>(words)])
}

/// Each has its compute capability and its code.
pub fn binaries(module: Module, binaries: &[(u32, Vec<u8>)]) -> (Value, u64) {
    let binary = |(architecture, code): &(u32, Vec<u8>)| {
        record::<abi::Binary, 2>([Value::word((*architecture).into()), module.bytes(code)])
    };
    (array(module, "gangway.binaries", &Vec::from_iter(binaries.iter().map(binary))), binaries.len() as u64)
}

/// Stores `words` from word number `first` of the record at `address`.
pub(crate) fn store_words(at: &Builder, address: Value, first: usize, words: &[Value]) {
    for (index, &word) in words.iter().enumerate() {
        at.store(word, at.offset(address, Value::word(8 * (first + index) as u64)));
    }
}

pub(crate) fn region(module: Module, variants: &[Value]) -> Value {
    record::<abi::Region, 2>([array(module, "gangway.variants", variants), count(variants)])
}
