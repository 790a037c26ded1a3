//! Builds and destroys the private copies of C++ objects and of Fortran derived types.

use gangway_idioms::flang::descriptor::words_after_base;
use gangway_ir::{Builder, DebugType, Function, IntPredicate, Type, Value};

use super::storage;

/// Private objects that follow each other in memory.
pub struct Objects {
    /// `void (ptr object, ptr source, i32 destroys)`
    pub manager: Option<Function>,
    pub address: Value,
    pub bytes: Value,
    /// Of what one call of the manager deals with.
    pub stride: Value,
    /// What to store at some offsets once they are built.
    pub fields: Vec<(u64, Value)>,
    /// Those of the `fields` that are the bases of allocatables. What the code allocates there instead is freed.
    pub bases: Vec<(u64, Value)>,
}

impl Objects {
    pub fn new(manager: Option<Function>, address: Value, bytes: Value, stride: Value) -> Objects {
        Objects { manager, address, bytes, stride, fields: Vec::new(), bases: Vec::new() }
    }

    /// Whether there is nothing to build.
    pub fn are_plain(&self) -> bool {
        self.manager.is_none() && self.fields.is_empty()
    }

    /// Has them hold, at `offset`, a descriptor with this `base`, and otherwise the `size` bytes of
    /// the `original`, as the code at `outside` sees it.
    pub fn hold_descriptor(&mut self, offset: u64, base: Value, outside: &Builder, original: Value, size: u64) {
        self.fields.push((offset, base));
        self.fields
            .extend(words_after_base(outside, original, size).into_iter().map(|(each, word)| (offset + each, word)));
    }

    /// With a null `source`, by their default constructor.
    pub fn construct(&self, at: &Builder, source: Value) {
        self.call(at, source, Value::i32(0));
        store(at, self.address, &self.fields);
    }

    pub fn destroy(&self, at: &Builder) {
        self.call(at, Value::null(), Value::i32(1));
        for &(offset, first) in &self.bases {
            let last = at.load(Type::pointer(), at.offset(self.address, Value::word(offset)));
            let is_unchanged = at.compare(IntPredicate::LLVMIntEQ, last, first);
            at.call_named("free", Type::void(), &[at.select(is_unchanged, Value::null(), last)]);
        }
    }

    /// Calls the manager for each.
    pub fn call(&self, at: &Builder, source: Value, destroys: Value) {
        let Some(manager) = self.manager else { return };
        if self.bytes == self.stride {
            at.call(manager, &[self.address, source, destroys]);
        } else {
            at.call(Self::repeater(manager), &[self.address, source, destroys, self.bytes, self.stride]);
        }
    }

    /// `void (ptr objects, ptr source, i32 destroys, i64 bytes, i64 stride)`
    fn repeater(manager: Function) -> Function {
        let ty = Type::void().function(&[Type::pointer(), Type::pointer(), Type::i32(), Type::i64(), Type::i64()]);
        let function = manager.module().add_function("gangway.each_object", ty);
        function.make_internal();
        let [objects, source, destroys, bytes, stride] = function.parameters()[..] else { unreachable!() };
        let [entry, test, body, end] = ["entry", "test", "body", "end"].map(|name| function.add_block(name));
        Builder::at_end(entry).jump(test);
        let at = Builder::at_end(test);
        let offset = at.phi(Type::i64());
        at.branch(at.compare(IntPredicate::LLVMIntSLT, offset, bytes), body, end);
        let at = Builder::at_end(body);
        at.call(manager, &[at.offset(objects, offset), at.offset(source, offset), destroys]);
        offset.add_incoming(Value::word(0), entry);
        offset.add_incoming(at.add(offset, stride), body);
        at.jump(test);
        Builder::at_end(end).ret();
        function
    }
}

fn store(at: &Builder, address: Value, fields: &[(u64, Value)]) {
    fields.iter().for_each(|&(offset, value)| _ = at.store(value, at.offset(address, Value::word(offset))));
}

/// The pointers in the `ty` at `original`, by their offsets. Inside a region, each leads to its target's device copy.
pub fn pointers(ty: DebugType, outside: &Builder, original: Value) -> Vec<(u64, Value)> {
    let read = |offset| outside.freeze(outside.load(Type::pointer(), outside.offset(original, Value::word(offset))));
    ty.pointer_offsets().into_iter().map(|offset| (offset, read(offset))).collect()
}

/// A copy of the `ty` at `source` for a copy constructor to read, which holds those `pointers`.
pub fn translated(at: &Builder, source: Value, ty: DebugType, pointers: &[(u64, Value)]) -> Value {
    let local = at.block().function().local(Type::bytes(ty.size()), "original").aligned(storage::alignment(Some(ty)));
    at.copy(local, source, Value::word(ty.size()), 1);
    store(at, local, pointers);
    local
}
