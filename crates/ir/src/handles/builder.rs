//! Writes new instructions.

use llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic as RELAXED;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use super::debug::DebugLocation;
use super::function::{Block, Function};
use super::module::Module;
use super::types::Type;
use super::value::Value;
use crate::Opcode::{self, *};
use crate::{AtomicOp, IntPredicate, RealPredicate, context};

pub(crate) const NO_NAME: *const std::ffi::c_char = c"".as_ptr();

pub struct Builder(pub(crate) LLVMBuilderRef);

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.0));
    }
}

impl Builder {
    pub fn at_end(block: Block) -> Builder {
        let builder = Builder(llvm!(LLVMCreateBuilderInContext(context())));
        llvm!(LLVMPositionBuilderAtEnd(builder.0, block.0));
        builder
    }

    /// New instructions take `instruction`'s source location.
    pub fn before(instruction: Value) -> Builder {
        let builder = Builder(llvm!(LLVMCreateBuilderInContext(context())));
        llvm!(LLVMPositionBuilderBeforeInstrAndDbgRecords(builder.0, instruction.0));
        builder.located(instruction.location())
    }

    /// At the first place where `instruction`'s result can be used.
    pub fn after(instruction: Value) -> Builder {
        let next =
            if instruction.is(LLVMPHI) { Some(instruction.block().first_after_phis()) } else { instruction.next() };
        Builder::before(next.expect("only a terminator is last")).located(instruction.location())
    }

    pub fn located(self, location: Option<DebugLocation>) -> Builder {
        llvm!(LLVMSetCurrentDebugLocation2(self.0, location.map_or(std::ptr::null_mut(), |location| location.0)));
        self
    }

    /// That of the instructions that it writes.
    pub fn location(&self) -> Option<DebugLocation> {
        crate::non_null(llvm!(LLVMGetCurrentDebugLocation2(self.0))).map(DebugLocation)
    }

    pub fn block(&self) -> Block {
        Block(llvm!(LLVMGetInsertBlock(self.0)))
    }

    pub fn module(&self) -> Module {
        self.block().function().module()
    }

    /// Places an instruction that is in no block. It keeps its name and location.
    pub fn insert(&self, instruction: Value) -> Value {
        let (name, location) = (instruction.name(), instruction.location());
        llvm!(LLVMInsertIntoBuilder(self.0, instruction.0));
        instruction.set_location(location);
        if name.is_empty() { instruction } else { instruction.named(&name) }
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.0, opcode, left.0, right.0, NO_NAME)))
    }

    pub fn add(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMAdd, left, right)
    }

    pub fn sub(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMSub, left, right)
    }

    pub fn mul(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMMul, left, right)
    }

    /// Unsigned.
    pub fn div(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMUDiv, left, right)
    }

    /// Unsigned.
    pub fn rem(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMURem, left, right)
    }

    /// Unsigned.
    pub fn max(&self, left: Value, right: Value) -> Value {
        self.select(self.less(left, right), right, left)
    }

    pub fn and(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMAnd, left, right)
    }

    pub fn or(&self, left: Value, right: Value) -> Value {
        self.binary(LLVMOr, left, right)
    }

    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.0, predicate, left.0, right.0, NO_NAME)))
    }

    /// Unsigned.
    pub fn less(&self, left: Value, right: Value) -> Value {
        self.compare(IntPredicate::LLVMIntULT, left, right)
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.compare(IntPredicate::LLVMIntEQ, value, value.ty().zero())
    }

    pub fn compare_reals(&self, predicate: RealPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildFCmp(self.0, predicate, left.0, right.0, NO_NAME)))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(self.0, condition.0, then.0, otherwise.0, NO_NAME)))
    }

    /// A `select` that leaves no instruction if its test is a constant.
    pub fn choose(&self, test: Value, then: Value, otherwise: Value) -> Value {
        match test.as_int() {
            Some(0) => otherwise,
            Some(_) => then,
            None => self.select(test, then, otherwise),
        }
    }

    /// An intrinsic that takes and gives integers or reals of one type, such as `umax` or `maxnum`.
    pub fn intrinsic(&self, name: &str, arguments: &[Value]) -> Value {
        self.overloaded(name, &[arguments[0].ty()], arguments)
    }

    pub fn overloaded(&self, name: &str, types: &[Type], arguments: &[Value]) -> Value {
        let name = format!("llvm.{name}");
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "{name} is an intrinsic");
        let callee = llvm!(LLVMGetIntrinsicDeclaration(self.module().0, id, types.as_ptr() as _, types.len()));
        self.call(Function(callee), arguments)
    }

    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildCast(self.0, opcode, value.0, ty.0, NO_NAME)))
    }

    /// Widens or narrows an integer.
    pub fn resize(&self, value: Value, ty: Type, signed: bool) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.0, value.0, ty.0, signed.into(), NO_NAME)))
    }

    /// A scalar's bits as an integer.
    pub fn bits(&self, value: Value) -> Value {
        let opcode = if value.ty().is_pointer() { LLVMPtrToInt } else { LLVMBitCast };
        self.cast(opcode, value, Type::int(value.ty().bits()))
    }

    /// The scalar that has these bits.
    pub fn reinterpret(&self, bits: Value, ty: Type) -> Value {
        self.cast(if ty.is_pointer() { LLVMIntToPtr } else { LLVMBitCast }, bits, ty)
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.0, value.0, NO_NAME)))
    }

    pub fn extract(&self, aggregate: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildExtractValue(self.0, aggregate.0, index, NO_NAME)))
    }

    pub fn with_field(&self, record: Value, index: u32, field: Value) -> Value {
        Value(llvm!(LLVMBuildInsertValue(self.0, record.0, field.0, index, NO_NAME)))
    }

    pub fn aggregate(&self, ty: Type, fields: &[Value]) -> Value {
        fields.iter().zip(0..).fold(ty.poison(), |record, (&field, index)| self.with_field(record, index, field))
    }

    pub fn phi(&self, ty: Type) -> Value {
        Value(llvm!(LLVMBuildPhi(self.0, ty.0, NO_NAME)))
    }

    pub fn alloca(&self, ty: Type, count: Value) -> Value {
        Value(llvm!(LLVMBuildArrayAlloca(self.0, ty.0, count.0, NO_NAME)))
    }

    pub fn load(&self, ty: Type, address: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(self.0, ty.0, address.0, NO_NAME)))
    }

    pub fn store(&self, value: Value, address: Value) -> Value {
        Value(llvm!(LLVMBuildStore(self.0, value.0, address.0)))
    }

    /// `address` moved by a number of bytes, which may leave its object.
    pub fn offset(&self, address: Value, bytes: Value) -> Value {
        if bytes.as_int() == Some(0) { address } else { self.element(Type::int(8), address, &[bytes]) }
    }

    pub fn element(&self, ty: Type, address: Value, indices: &[Value]) -> Value {
        Value(llvm!(LLVMBuildGEP2(self.0, ty.0, address.0, indices.as_ptr() as _, indices.len() as _, NO_NAME)))
    }

    pub fn copy(&self, to: Value, from: Value, bytes: Value, alignment: u32) -> Value {
        Value(llvm!(LLVMBuildMemCpy(self.0, to.0, alignment, from.0, alignment, bytes.0)))
    }

    pub fn clear(&self, address: Value, bytes: u64) -> Value {
        Value(llvm!(LLVMBuildMemSet(self.0, address.0, Type::int(8).zero().0, Value::word(bytes).0, 1)))
    }

    pub fn atomic(&self, operation: AtomicOp, address: Value, operand: Value) -> Value {
        Value(llvm!(LLVMBuildAtomicRMW(self.0, operation, address.0, operand.0, RELAXED, 0)))
    }

    /// Adds one to a 32-bit counter, acquiring and releasing, and gives what it was.
    pub fn take_ticket(&self, counter: Value) -> Value {
        let (add, ordering) =
            (AtomicOp::LLVMAtomicRMWBinOpAdd, llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingAcquireRelease);
        Value(llvm!(LLVMBuildAtomicRMW(self.0, add, counter.0, Value::i32(1).0, ordering, 0)))
    }

    pub fn fence(&self) -> Value {
        let ordering = llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingSequentiallyConsistent;
        Value(llvm!(LLVMBuildFence(self.0, ordering, 0, c"".as_ptr())))
    }

    /// What was at the address, and whether it was replaced.
    pub fn compare_exchange(&self, address: Value, expected: Value, new: Value) -> (Value, Value) {
        let pair = Value(llvm!(LLVMBuildAtomicCmpXchg(self.0, address.0, expected.0, new.0, RELAXED, RELAXED, 0)));
        (self.extract(pair, 0), self.extract(pair, 1))
    }

    pub fn call(&self, callee: Function, arguments: &[Value]) -> Value {
        self.call_value(callee.ty(), callee.value(), arguments)
    }

    pub fn call_value(&self, ty: Type, callee: Value, arguments: &[Value]) -> Value {
        Value(llvm!(LLVMBuildCall2(self.0, ty.0, callee.0, arguments.as_ptr() as _, arguments.len() as _, NO_NAME)))
    }

    /// Assembly that has no result, and is kept wherever the code around it is.
    pub fn assembly(&self, text: &str, constraints: &str, operands: &[Value]) -> Value {
        let ty = Type::void().function(&Vec::from_iter(operands.iter().map(|operand| operand.ty())));
        let (rules, dialect) = (constraints.as_ptr().cast(), llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT);
        let code =
            llvm!(LLVMGetInlineAsm(ty.0, text.as_ptr().cast(), text.len(), rules, constraints.len(), 1, 0, dialect, 0));
        self.call_value(ty, Value(code), operands)
    }

    /// Calls a function that never throws, declaring it from the arguments if need be.
    pub fn call_named(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let ty = result.function(&arguments.iter().map(|argument| argument.ty()).collect::<Vec<_>>());
        self.call_value(ty, self.module().declare(name, ty).value(), arguments)
    }

    pub fn jump(&self, to: Block) -> Value {
        Value(llvm!(LLVMBuildBr(self.0, to.0)))
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        Value(llvm!(LLVMBuildCondBr(self.0, condition.0, then.0, otherwise.0)))
    }

    /// It has no cases yet: see [`Value::add_case`].
    pub fn switch(&self, value: Value, otherwise: Block) -> Value {
        Value(llvm!(LLVMBuildSwitch(self.0, value.0, otherwise.0, 0)))
    }

    pub fn unreachable(&self) -> Value {
        Value(llvm!(LLVMBuildUnreachable(self.0)))
    }

    /// Returns a value.
    pub fn give(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildRet(self.0, value.0)))
    }

    pub fn ret(&self) -> Value {
        Value(llvm!(LLVMBuildRetVoid(self.0)))
    }
}
