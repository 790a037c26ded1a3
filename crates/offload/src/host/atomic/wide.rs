//! Atomics on what no one instruction covers: complex values, and scalars of 16 bytes. Each is a pair of words.
//!
//! `wide.ll` has the operations, and tells how they exclude one another.

use gangway_ir::Opcode::*;
use gangway_ir::{Builder, IntPredicate, Module, Type, Value};

/// Messages show a symbol up to `.gangway.`.
const FAMILY: &str = "atomic.gangway.";
const EXCHANGE: &str = "atomic.gangway.exchange";
const ADD: &str = "atomic.gangway.add";

/// The bits of a word, the real of that size, and the word that stands for "locked". As the upper word of any real,
/// that is a NaN which no arithmetic gives.
const WORDS: [(u32, &str, u64); 2] = [(32, "float", 0x7fff_5ac3), (64, "double", 0x7fff_5ac3_96e1_d2b7)];

pub fn covers(ty: Type) -> bool {
    match ty.fields()[..] {
        [real, imaginary] => real == imaginary && real.is_real() && [4, 8].contains(&real.size()),
        _ => ty.is_scalar() && ty.size() == 16,
    }
}

fn words_of(ty: Type) -> Type {
    Type::record(&[Type::int(4 * ty.size() as u32); 2])
}

fn parts(at: &Builder, pair: Value) -> [Value; 2] {
    [0, 1].map(|index| at.extract(pair, index))
}

fn words(at: &Builder, value: Value) -> [Value; 2] {
    if value.ty().is_record() {
        return parts(at, value).map(|part| at.bits(part));
    }
    let bits = at.resize(at.bits(value), Type::int(128), false);
    [bits, at.binary(LLVMLShr, bits, bits.ty().constant(64))].map(|word| at.resize(word, Type::i64(), false))
}

/// The value of type `ty` that has these words.
pub fn value(at: &Builder, words: Value, ty: Type) -> Value {
    if let Some(&real) = ty.fields().first() {
        return at.aggregate(ty, &parts(at, words).map(|word| at.reinterpret(word, real)));
    }
    let [low, high] = parts(at, words).map(|word| at.resize(word, Type::int(128), false));
    let bits = at.or(low, at.binary(LLVMShl, high, high.ty().constant(64)));
    at.reinterpret(at.resize(bits, Type::int(ty.bits()), false), ty)
}

fn exchange(at: &Builder, address: Value, expected: [Value; 2], new: [Value; 2]) -> Value {
    let word = new[0].ty();
    let arguments = [address, expected[0], expected[1], new[0], new[1]];
    at.call_named(&format!("{EXCHANGE}.{}", word.bits()), Type::record(&[word; 2]), &arguments)
}

/// The words of the variable of type `ty` at `address`.
pub fn read(at: &Builder, address: Value, ty: Type) -> Value {
    let zeros = parts(at, words_of(ty).zero());
    exchange(at, address, zeros, zeros)
}

/// The words that were at `address`, and whether they were `expected` and so have been replaced.
pub fn compare_exchange(at: &Builder, address: Value, expected: Value, new: Value) -> (Value, Value) {
    let expected = parts(at, expected);
    let seen = exchange(at, address, expected, words(at, new));
    let same = |index: usize| at.compare(IntPredicate::LLVMIntEQ, at.extract(seen, index as u32), expected[index]);
    (seen, at.and(same(0), same(1)))
}

/// Adds to a complex variable.
pub fn add(at: &Builder, address: Value, [real, imaginary]: [Value; 2]) {
    at.call_named(&format!("{ADD}.{}", real.ty().bits()), Type::void(), &[address, real, imaginary]);
}

/// Defines the operations that the module calls. Sums need no lock unless the file has other operations of their width.
pub fn supply(module: Module) {
    for (bits, real, locked) in WORDS {
        let [exchange, add] = [EXCHANGE, ADD].map(|name| format!("{name}.{bits}"));
        let locks = module.function(&exchange).is_some();
        if !locks && module.function(&add).is_none() {
            continue;
        }
        let text = include_str!("wide.ll").replace("BITS", &bits.to_string()).replace("REAL", real);
        module.link(Module::parse(text.replace("LOCKED", &locked.to_string()).as_bytes()).expect("it is valid IR"));
        let defined = |name: &str| module.function(name).expect("it was linked");
        let [chosen, other] = if locks { ["locking", "by_parts"] } else { ["by_parts", "locking"] };
        defined(&format!("{add}.{other}")).erase();
        let chosen = defined(&format!("{add}.{chosen}"));
        if let Some(declared) = module.function(&add) {
            declared.value().replace_uses(chosen.value());
            declared.erase();
        }
        chosen.make_internal();
        defined(&exchange).make_internal();
    }
}

/// Once kernels have their barriers. A GPU has no atomics on a thread's own memory, which LLVM must be able to see.
pub fn allow_inlining(module: Module) {
    for function in module.definitions().into_iter().filter(|each| each.name().starts_with(FAMILY)) {
        function.remove_attribute("noinline");
        function.add_attribute("alwaysinline");
    }
}

/// Whether this is an atomic operation of any width, or the read that one starts from.
pub fn is_atomic_step(instruction: Value) -> bool {
    instruction.is_atomic() || instruction.calls_family(FAMILY)
}

/// Whether this is an atomic on more than 8 bytes.
pub fn is_too_wide(instruction: Value) -> bool {
    instruction.calls_family(FAMILY) && instruction.operand(1).ty().size() == 8
}
