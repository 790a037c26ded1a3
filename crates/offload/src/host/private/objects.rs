//! Builds and destroys the private copies of C++ objects, through the function that the front end names.

use gangway_ir::{Builder, DebugType, Function, Type, Value};

/// Private objects that follow each other in memory.
pub struct Objects {
    pub manager: Function,
    pub address: Value,
    pub bytes: Value,
    /// Of what one call of the manager deals with.
    pub stride: Value,
}

impl Objects {
    /// With a null `source`, by their default constructor.
    pub fn construct(&self, at: &Builder, source: Value) {
        self.each(at, source, false);
    }

    pub fn destroy(&self, at: &Builder) {
        // Objects that an earlier release compiled name a function that only constructs.
        if self.manager.parameters().len() > 1 {
            self.each(at, Value::null(), true);
        }
    }

    fn each(&self, at: &Builder, source: Value, destroys: bool) {
        let destroys = Value::i32(destroys.into());
        if self.bytes == self.stride {
            at.call(self.manager, &[self.address, source, destroys][..self.manager.parameters().len()]);
        } else {
            at.call(self.repeater(), &[self.address, source, destroys, self.bytes, self.stride]);
        }
    }

    /// `void (ptr objects, ptr source, i32 destroys, i64 bytes, i64 stride)`
    fn repeater(&self) -> Function {
        let ty = Type::void().function(&[Type::pointer(), Type::pointer(), Type::i32(), Type::i64(), Type::i64()]);
        let function = self.manager.module().add_function("gangway.each_object", ty);
        function.make_internal();
        let [objects, source, destroys, bytes, stride] = function.parameters()[..] else { unreachable!() };
        let [entry, test, body, end] = ["entry", "test", "body", "end"].map(|name| function.add_block(name));
        Builder::at_end(entry).jump(test);
        let at = Builder::at_end(test);
        let offset = at.phi(Type::i64());
        at.branch(at.compare(gangway_ir::IntPredicate::LLVMIntSLT, offset, bytes), body, end);
        let at = Builder::at_end(body);
        at.call(self.manager, &[at.offset(objects, offset), at.offset(source, offset), destroys]);
        offset.add_incoming(Value::word(0), entry);
        offset.add_incoming(at.add(offset, stride), body);
        at.jump(test);
        Builder::at_end(end).ret();
        function
    }
}

/// A copy of the `ty` at `source` for a copy constructor to read, whose pointers lead to their targets' device copies.
/// `original` is the same object as the code at `outside` sees it.
pub fn translated(at: &Builder, source: Value, ty: DebugType, outside: &Builder, original: Value) -> Value {
    let local = at.block().function().local(Type::bytes(ty.size()), "original").aligned(super::alignment(Some(ty)));
    at.copy(local, source, Value::word(ty.size()), 1);
    for offset in ty.pointers().into_iter().map(|member| Value::word(member.offset)) {
        let pointer = outside.load(Type::pointer(), outside.offset(original, offset));
        at.store(outside.freeze(pointer), at.offset(local, offset));
    }
    local
}
