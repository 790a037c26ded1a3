//! What can be asked of a value that is an instruction.

use llvm_sys::LLVMAtomicOrdering::*;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMMetadataRef;
use llvm_sys::*;

use super::builder::Builder;
use super::function::{Block, Function, attribute_kind};
use super::types::Type;
use super::value::Value;
use crate::Opcode::{self, *};
use crate::{AtomicOp, IntPredicate, RealPredicate, context, non_null};

/// In the value of a `memory` attribute, each kind of location has a read bit and, above it, a write bit.
const WRITE_BITS: u64 = 0xAAAA;
const ARGUMENT_BITS: u64 = 3;

impl Value {
    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self.0)))
    }

    pub fn function(self) -> Function {
        self.block().function()
    }

    pub fn next(self) -> Option<Value> {
        non_null(llvm!(LLVMGetNextInstruction(self.0))).map(Value)
    }

    pub fn is_terminator(self) -> bool {
        !llvm!(LLVMIsATerminatorInst(self.0)).is_null()
    }

    pub fn is_cast(self) -> bool {
        !llvm!(LLVMIsACastInst(self.0)).is_null()
    }

    /// Of integers, which may trap.
    pub fn is_division(self) -> bool {
        matches!(self.opcode(), Some(LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem))
    }

    /// Any remaining use becomes poison.
    pub fn erase(self) {
        if self.is_used() {
            self.replace_uses(self.ty().poison());
        }
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }

    pub fn replace_and_erase(self, new: Value) {
        self.replace_uses(new);
        self.erase();
    }

    pub fn move_before(self, other: Value) {
        if self == other {
            return;
        }
        llvm!(LLVMInstructionRemoveFromParent(self.0));
        Builder::before(other).insert(self);
    }

    /// A copy that is in no block yet.
    pub fn duplicate(self) -> Value {
        Value(llvm!(LLVMInstructionClone(self.0)))
    }

    pub fn int_predicate(self) -> IntPredicate {
        llvm!(LLVMGetICmpPredicate(self.0))
    }

    pub fn real_predicate(self) -> RealPredicate {
        llvm!(LLVMGetFCmpPredicate(self.0))
    }

    pub fn has_no_signed_wrap(self) -> bool {
        self.is_instruction()
            && [LLVMAdd, LLVMSub, LLVMMul].into_iter().any(|opcode| self.is(opcode))
            && llvm!(LLVMGetNSW(self.0)) != 0
    }

    /// Whether it is an addition that doesn't wrap as one of unsigned numbers.
    pub fn is_unsigned_sum(self) -> bool {
        self.is_instruction() && self.is(LLVMAdd) && llvm!(LLVMGetNUW(self.0)) != 0
    }

    /// The operation on signed numbers that this instruction stands for, if its flags promise the same result with no overflow.
    pub fn signed_opcode(self) -> Option<Opcode> {
        match self.opcode().filter(|_| self.is_instruction())? {
            LLVMZExt => (llvm!(LLVMGetNNeg(self.0)) != 0).then_some(LLVMSExt),
            LLVMOr => (llvm!(LLVMGetIsDisjoint(self.0)) != 0).then_some(LLVMAdd),
            own @ (LLVMAdd | LLVMSub | LLVMMul | LLVMShl) => (llvm!(LLVMGetNSW(self.0)) != 0).then_some(own),
            _ => None,
        }
    }

    pub fn set_no_signed_wrap(self, promise: bool) -> Value {
        if self.is_instruction() {
            llvm!(LLVMSetNSW(self.0, promise.into()));
        }
        self
    }

    /// Lets the optimiser regroup this floating-point operation with others like it.
    pub fn allow_reassociation(self) {
        self.relax(LLVMFastMathAllowReassoc);
    }

    /// Lets this multiplication or addition be half of a fused one.
    pub fn allow_fusing(self) {
        self.relax(LLVMFastMathAllowContract);
    }

    pub fn forbid_fusing(self) {
        if llvm!(LLVMCanValueUseFastMathFlags(self.0)) != 0 {
            llvm!(LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(self.0) & !LLVMFastMathAllowContract));
        }
    }

    pub fn allow_approximation(self) {
        self.relax(LLVMFastMathApproxFunc | LLVMFastMathAllowReciprocal | LLVMFastMathAllowContract);
    }

    fn relax(self, flags: LLVMFastMathFlags) {
        if llvm!(LLVMCanValueUseFastMathFlags(self.0)) != 0 {
            llvm!(LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(self.0) | flags));
        }
    }

    pub fn may_be_fused(self) -> bool {
        self.is_relaxed(LLVMFastMathAllowContract)
    }

    pub fn may_be_reassociated(self) -> bool {
        self.is_relaxed(LLVMFastMathAllowReassoc)
    }

    fn is_relaxed(self, flag: LLVMFastMathFlags) -> bool {
        llvm!(LLVMCanValueUseFastMathFlags(self.0) != 0 && LLVMGetFastMathFlags(self.0) & flag != 0)
    }

    /// Whether this floating-point operation may assume that it meets no NaN.
    pub fn excludes_nans(self) -> bool {
        self.is_relaxed(LLVMFastMathNoNaNs)
    }

    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self.0)))
    }

    /// The bytes that an `alloca` reserves, if that is a constant.
    pub fn allocated_size(self) -> Option<u64> {
        self.operand(0).as_int().map(|count| count as u64 * self.allocated_type().size())
    }

    pub fn incoming(self) -> Vec<(Value, Block)> {
        let edge =
            |index| llvm!((Value(LLVMGetIncomingValue(self.0, index)), Block(LLVMGetIncomingBlock(self.0, index))));
        (0..llvm!(LLVMCountIncoming(self.0))).map(edge).collect()
    }

    pub fn incoming_from(self, block: Block) -> Value {
        self.incoming().into_iter().find(|edge| edge.1 == block).expect("a phi covers each predecessor").0
    }

    pub fn add_incoming(self, mut value: Value, mut block: Block) {
        llvm!(LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1));
    }

    /// Of a `switch`.
    pub fn add_case(self, value: Value, block: Block) {
        llvm!(LLVMAddCase(self.0, value.0, block.0))
    }

    /// The condition of a two-way branch.
    pub fn condition(self) -> Option<Value> {
        (self.is(LLVMBr) && llvm!(LLVMIsConditional(self.0)) != 0).then(|| Value(llvm!(LLVMGetCondition(self.0))))
    }

    pub fn is_call(self) -> bool {
        self.is(LLVMCall) || self.is(LLVMInvoke)
    }

    pub fn called_value(self) -> Value {
        Value(llvm!(LLVMGetCalledValue(self.0)))
    }

    pub fn called_type(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.0)))
    }

    /// The function that this calls directly, if it is a call.
    pub fn callee(self) -> Option<Function> {
        self.is_call().then(|| self.called_value().as_function()).flatten()
    }

    pub fn calls(self, name: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name() == name)
    }

    pub fn calls_family(self, prefix: &str) -> bool {
        self.callee().is_some_and(|callee| callee.name().starts_with(prefix))
    }

    pub fn is_lifetime_marker(self) -> bool {
        self.calls_family("llvm.lifetime.")
    }

    pub fn arguments(self) -> Vec<Value> {
        (0..llvm!(LLVMGetNumArgOperands(self.0)) as usize).map(|index| self.operand(index)).collect()
    }

    fn call_attribute(self, index: u32, name: &str) -> Option<u64> {
        let kind = attribute_kind(name);
        let own = non_null(llvm!(LLVMGetCallSiteEnumAttribute(self.0, index, kind)));
        let found = own.or_else(|| non_null(llvm!(LLVMGetEnumAttributeAtIndex(self.callee()?.0, index, kind))))?;
        Some(if llvm!(LLVMIsTypeAttribute(found)) != 0 { 0 } else { llvm!(LLVMGetEnumAttributeValue(found)) })
    }

    pub fn call_has(self, attribute: &str) -> bool {
        self.call_attribute(LLVMAttributeFunctionIndex, attribute).is_some()
    }

    /// Whether the callee only reads through this argument, and keeps no copy of it.
    pub fn only_reads_argument(self, argument: usize) -> bool {
        let attribute = |name| self.call_attribute(argument as u32 + 1, name);
        let reads = attribute("readonly").or(attribute("readnone")).is_some();
        attribute("byval").is_some() || reads && attribute("captures") == Some(0)
    }

    /// Whether the call says this of an argument.
    pub fn argument_has(self, argument: usize, name: &str) -> bool {
        !llvm!(LLVMGetCallSiteEnumAttribute(self.0, argument as u32 + 1, attribute_kind(name))).is_null()
    }

    /// The bytes that a call's first argument is said to point to, as for `this` and a reference.
    pub fn first_argument_size(self) -> Option<u64> {
        let name = "dereferenceable";
        let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
        non_null(llvm!(LLVMGetCallSiteEnumAttribute(self.0, 1, kind))).map(|it| llvm!(LLVMGetEnumAttributeValue(it)))
    }

    pub fn add_call_attribute(self, name: &str, value: u64) {
        let attribute = llvm!(LLVMCreateEnumAttribute(context(), attribute_kind(name), value));
        llvm!(LLVMAddCallSiteAttribute(self.0, LLVMAttributeFunctionIndex, attribute));
    }

    pub fn remove_call_attribute(self, name: &str) {
        llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, LLVMAttributeFunctionIndex, attribute_kind(name)));
    }

    /// Calls that tell the optimiser something, and do nothing.
    pub fn is_hint(self) -> bool {
        let hints = ["lifetime.", "assume", "experimental.noalias", "stacksave", "stackrestore", "invariant.", "dbg."];
        let name = self.callee().map(Function::name).unwrap_or_default();
        name.strip_prefix("llvm.").is_some_and(|name| hints.iter().any(|hint| name.starts_with(hint)))
    }

    /// Atomic or volatile.
    pub fn is_ordered(self) -> bool {
        match self.opcode() {
            Some(LLVMLoad | LLVMStore) => self.is_atomic() || llvm!(LLVMGetVolatile(self.0)) != 0,
            _ => self.is_atomic(),
        }
    }

    pub fn is_atomic(self) -> bool {
        match self.opcode() {
            Some(LLVMLoad | LLVMStore) => llvm!(LLVMGetOrdering(self.0)) != LLVMAtomicOrderingNotAtomic,
            opcode => matches!(opcode, Some(LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence)),
        }
    }

    /// Whether it is an atomic update that acquires or releases.
    pub fn is_ordering_update(self) -> bool {
        self.is(LLVMAtomicRMW) && llvm!(LLVMGetOrdering(self.0)) != LLVMAtomicOrderingMonotonic
    }

    /// Whether it is a call after which nothing but the return may come.
    pub fn must_be_tail_call(self) -> bool {
        self.is(LLVMCall) && llvm!(LLVMGetTailCallKind(self.0)) == llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail
    }

    /// Keeps a load or store as it is written.
    pub fn make_volatile(self) -> Value {
        llvm!(LLVMSetVolatile(self.0, 1));
        self
    }

    /// Makes a load or store indivisible, with no ordering against other accesses.
    pub fn make_atomic(self) {
        llvm!(LLVMSetOrdering(self.0, LLVMAtomicOrderingMonotonic));
    }

    /// The whole system's has no name.
    pub fn has_sync_scope(self, scope: &str) -> bool {
        llvm!(LLVMGetAtomicSyncScopeID(self.0) == LLVMGetSyncScopeID(context(), scope.as_ptr().cast(), scope.len()))
    }

    pub fn set_sync_scope(self, scope: &str) {
        llvm!(LLVMSetAtomicSyncScopeID(self.0, LLVMGetSyncScopeID(context(), scope.as_ptr().cast(), scope.len())));
    }

    /// The address and type that a load, store or atomic operation accesses.
    pub fn access(self) -> Option<(Value, Type)> {
        match self.opcode()? {
            LLVMLoad => Some((self.operand(0), self.ty())),
            LLVMStore => Some((self.operand(1), self.operand(0).ty())),
            LLVMAtomicRMW | LLVMAtomicCmpXchg => Some((self.operand(0), self.operand(1).ty())),
            _ => None,
        }
    }

    /// Whether this is `memcpy`, `memmove` or `memset`: each has the destination first and the length third.
    pub fn is_block_write(self) -> bool {
        self.is_block_copy() || self.calls_family("llvm.memset.")
    }

    pub fn is_block_copy(self) -> bool {
        self.calls_family("llvm.memcpy.") || self.calls_family("llvm.memmove.")
    }

    fn call_effects(self) -> u64 {
        if self.is_hint() { 0 } else { self.call_attribute(LLVMAttributeFunctionIndex, "memory").unwrap_or(u64::MAX) }
    }

    /// Whether this call touches no memory but what its arguments point to.
    pub fn keeps_to_arguments(self) -> bool {
        self.call_effects() & !ARGUMENT_BITS == 0
    }

    /// The operation of an `atomicrmw`.
    pub fn atomic_operation(self) -> Option<AtomicOp> {
        self.is(LLVMAtomicRMW).then(|| llvm!(LLVMGetAtomicRMWBinOp(self.0)))
    }

    /// Whether running this twice could differ from running it once. An ordered load counts.
    pub fn has_side_effect(self) -> bool {
        if self.is_call() {
            return self.call_effects() & WRITE_BITS != 0 || self.call_has("noreturn");
        }
        self.is(LLVMStore) || self.is(LLVMVAArg) || self.is_ordered()
    }

    pub fn reads_memory(self) -> bool {
        if self.is_call() { self.call_effects() != 0 } else { self.access().is_some() && !self.is(LLVMStore) }
    }

    /// Whether the result depends on the operands alone, so that it can be computed anywhere they are.
    pub fn is_pure(self) -> bool {
        let tied: [Opcode; 4] = [LLVMPHI, LLVMAlloca, LLVMLandingPad, LLVMFreeze];
        self.is_instruction()
            && !(self.has_side_effect() || self.reads_memory() || self.is_terminator() || self.is_hint())
            && !tied.into_iter().any(|opcode| self.is(opcode))
    }

    /// Whether it is a local whose size is a constant.
    pub fn is_fixed_local(self) -> bool {
        self.is(LLVMAlloca) && self.allocated_size().is_some()
    }

    pub fn remove_metadata(self, kind: &str) {
        llvm!(LLVMSetMetadata(self.0, metadata_kind(kind), std::ptr::null_mut()));
    }

    /// Gives the loop whose back edge this is one property, such as `llvm.loop.unroll.count`.
    pub fn set_loop_property(self, name: &str, value: Value) {
        let name = llvm!(LLVMMDStringInContext2(context(), name.as_ptr().cast(), name.len()));
        let property = llvm!(LLVMMDNodeInContext2(context(), [name, LLVMValueAsMetadata(value.0)].as_mut_ptr(), 2));
        self.set_loop_properties(&[property]);
    }

    pub(crate) fn set_loop_properties(self, properties: &[LLVMMetadataRef]) {
        let node = distinct_node(properties);
        llvm!(LLVMSetMetadata(self.0, metadata_kind("llvm.loop"), LLVMMetadataAsValue(context(), node)));
    }
}

/// A node that starts with itself, and so equals no other.
pub(crate) fn distinct_node(rest: &[LLVMMetadataRef]) -> LLVMMetadataRef {
    let itself = llvm!(debuginfo::LLVMTemporaryMDNode(context(), std::ptr::null_mut(), 0));
    let mut operands = [&[itself], rest].concat();
    let node = llvm!(LLVMMDNodeInContext2(context(), operands.as_mut_ptr(), operands.len()));
    llvm!(debuginfo::LLVMMetadataReplaceAllUsesWith(itself, node));
    node
}

pub(crate) fn metadata_kind(name: &str) -> u32 {
    llvm!(LLVMGetMDKindIDInContext(context(), name.as_ptr().cast(), name.len() as _))
}
