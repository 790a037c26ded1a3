//! Functions and their blocks.

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::*;

use super::builder::Builder;
use super::module::Module;
use super::types::Type;
use super::value::Value;
use crate::{Linkage, Opcode, borrowed, c_string, context, list, non_null};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub(crate) LLVMValueRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) LLVMBasicBlockRef);

pub(crate) fn attribute_kind(name: &str) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()))
}

impl Function {
    pub fn value(self) -> Value {
        Value(self.0)
    }

    pub fn name(self) -> String {
        self.value().name()
    }

    pub fn module(self) -> Module {
        Module(llvm!(LLVMGetGlobalParent(self.0)))
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn is_defined(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) == 0
    }

    pub fn is_intrinsic(self) -> bool {
        llvm!(LLVMGetIntrinsicID(self.0)) != 0
    }

    pub fn parameters(self) -> Vec<Value> {
        list(llvm!(LLVMGetFirstParam(self.0)), LLVMGetNextParam).into_iter().map(Value).collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        list(llvm!(LLVMGetFirstBasicBlock(self.0)), LLVMGetNextBasicBlock).into_iter().map(Block).collect()
    }

    pub fn entry(self) -> Block {
        Block(llvm!(LLVMGetEntryBasicBlock(self.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// LLVM's complaint, if the function breaks its rules.
    pub fn verify(self) -> Result<(), String> {
        let action = llvm_sys::analysis::LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let is_broken = llvm!(llvm_sys::analysis::LLVMVerifyFunction(self.value().0, action)) != 0;
        if is_broken { self.module().verify() } else { Ok(()) }
    }

    pub fn returns(self) -> Vec<Value> {
        self.blocks().into_iter().map(Block::terminator).filter(|end| end.is(Opcode::LLVMRet)).collect()
    }

    /// The instructions that call this directly.
    pub fn calls(self) -> Vec<Value> {
        self.value().users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    pub fn add_block(self, name: &str) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(context(), self.0, c_string(name).as_ptr())))
    }

    /// A new local variable, in the entry block.
    pub fn local(self, ty: Type, name: &str) -> Value {
        let entry = self.entry();
        let builder = entry.first().map_or_else(|| Builder::at_end(entry), Builder::before);
        builder.located(None).alloca(ty, Value::i32(1)).named(name)
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    pub fn make_internal(self) {
        llvm!(LLVMSetLinkage(self.0, Linkage::LLVMInternalLinkage));
        llvm!(comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
    }

    /// Drops the body.
    pub fn make_declaration(self) {
        let name = self.name();
        self.value().named("");
        self.value().replace_uses(self.module().declare(&name, self.ty()).value());
        self.erase();
    }

    pub fn make_gpu_entry(self) {
        llvm!(LLVMSetFunctionCallConv(self.0, LLVMCallConv::LLVMPTXKernelCallConv as _));
    }

    /// Of a C++ method. The address for a result may come before `this`.
    pub fn size_of_this(self) -> Option<u64> {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(c"dereferenceable".as_ptr(), "dereferenceable".len()));
        let attribute =
            (1..=2).find_map(|position| crate::non_null(llvm!(LLVMGetEnumAttributeAtIndex(self.0, position, kind))))?;
        Some(llvm!(LLVMGetEnumAttributeValue(attribute)))
    }

    pub fn has_attribute(self, name: &str) -> bool {
        !llvm!(LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute_kind(name))).is_null()
    }

    fn add_attribute_at(self, index: u32, name: &str, value: u64) {
        let attribute = llvm!(LLVMCreateEnumAttribute(context(), attribute_kind(name), value));
        llvm!(LLVMAddAttributeAtIndex(self.0, index, attribute));
    }

    pub fn add_attribute(self, name: &str) {
        self.add_attribute_at(LLVMAttributeFunctionIndex, name, 0);
    }

    pub fn add_parameter_attribute(self, parameter: usize, name: &str) {
        self.add_attribute_at(parameter as u32 + 1, name, 0);
    }

    pub fn remove_parameter_attribute(self, parameter: usize, name: &str) {
        llvm!(LLVMRemoveEnumAttributeAtIndex(self.0, parameter as u32 + 1, attribute_kind(name)));
    }

    /// Promises that calls touch no memory that the program can name. They still stay where they are.
    pub fn keep_off_memory(self) {
        const INACCESSIBLE_READ_WRITE: u64 = 0b1100;
        self.add_attribute_at(LLVMAttributeFunctionIndex, "memory", INACCESSIBLE_READ_WRITE);
    }

    pub fn remove_attribute(self, name: &str) {
        llvm!(LLVMRemoveEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute_kind(name)));
    }

    pub fn set_option(self, key: &str, value: &str) {
        let (key_length, length) = (key.len() as _, value.len() as _);
        let attribute =
            llvm!(LLVMCreateStringAttribute(context(), key.as_ptr().cast(), key_length, value.as_ptr().cast(), length));
        llvm!(LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute));
    }

    pub fn option(self, key: &str) -> Option<String> {
        let (index, mut length) = (LLVMAttributeFunctionIndex, 0);
        let attribute = llvm!(LLVMGetStringAttributeAtIndex(self.0, index, key.as_ptr().cast(), key.len() as _));
        let text = llvm!(LLVMGetStringAttributeValue(non_null(attribute)?, &mut length));
        Some(borrowed(text, length as usize))
    }

    fn options(self) -> Vec<LLVMAttributeRef> {
        let count = llvm!(LLVMGetAttributeCountAtIndex(self.0, LLVMAttributeFunctionIndex));
        let mut attributes = vec![std::ptr::null_mut(); count as usize];
        llvm!(LLVMGetAttributesAtIndex(self.0, LLVMAttributeFunctionIndex, attributes.as_mut_ptr()));
        attributes.retain(|&attribute| llvm!(LLVMIsStringAttribute(attribute)) != 0);
        attributes
    }

    /// Takes another function's code-generation options, such as its CPU, and its unwind tables.
    pub fn copy_options_from(self, other: Function) {
        let tables = llvm!(LLVMGetEnumAttributeAtIndex(other.0, LLVMAttributeFunctionIndex, attribute_kind("uwtable")));
        for attribute in other.options().into_iter().chain(non_null(tables)) {
            llvm!(LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute));
        }
    }

    /// Puts in the place of this function, which nothing calls, one that takes the parameters at the `kept` positions, and then `more`.
    /// The others have no uses.
    pub fn with_parameters(self, kept: impl Fn(usize) -> bool, more: &[Type]) -> Function {
        let (positions, old): (Vec<usize>, Vec<Value>) =
            self.parameters().into_iter().enumerate().filter(|&(position, _)| kept(position)).unzip();
        let name = self.name();
        let types = Vec::from_iter(old.iter().map(|each| each.ty()).chain(more.iter().copied()));
        self.value().named("");
        let new = self.module().add_function(&name, Type::void().function(&types));
        llvm!(LLVMSetFunctionCallConv(new.0, LLVMGetFunctionCallConv(self.0)));
        let indices = positions.into_iter().map(|position| position as u32 + 1).zip(1..);
        for (index, new_index) in indices.chain([(LLVMAttributeFunctionIndex, LLVMAttributeFunctionIndex)]) {
            let mut attributes =
                vec![std::ptr::null_mut(); llvm!(LLVMGetAttributeCountAtIndex(self.0, index)) as usize];
            llvm!(LLVMGetAttributesAtIndex(self.0, index, attributes.as_mut_ptr()));
            attributes.into_iter().for_each(|each| llvm!(LLVMAddAttributeAtIndex(new.0, new_index, each)));
        }
        new.take_debug_info(self);
        self.blocks().into_iter().for_each(|block| block.move_to(new));
        old.into_iter().zip(new.parameters()).for_each(|(old, new)| old.replace_uses(new));
        self.erase();
        new
    }

    pub fn clear_options(self) {
        for attribute in self.options() {
            let mut length = 0;
            let key = llvm!(LLVMGetStringAttributeKind(attribute, &mut length));
            llvm!(LLVMRemoveStringAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, key, length));
        }
    }

    /// Whether it may have exception handlers.
    pub fn has_personality(self) -> bool {
        llvm!(LLVMHasPersonalityFn(self.0)) != 0
    }

    pub fn clear_personality(self) {
        llvm!(LLVMSetPersonalityFn(self.0, std::ptr::null_mut()));
    }

    /// Any remaining use becomes poison.
    pub fn erase(self) {
        self.value().replace_uses(Type::pointer().poison());
        llvm!(LLVMDeleteFunction(self.0));
    }
}

impl Value {
    /// Whether this parameter is `noalias`.
    pub fn is_unaliased(self) -> bool {
        self.has_parameter_attribute("noalias")
    }

    /// Of a parameter.
    pub fn is_only_read(self) -> bool {
        self.has_parameter_attribute("readonly")
    }

    /// Whether this is the parameter through which a nested function reaches the variables of the one around it.
    pub fn is_host_link(self) -> bool {
        self.is_parameter() && self.has_parameter_attribute("nest")
    }

    fn has_parameter_attribute(self, name: &str) -> bool {
        let function = Function(llvm!(LLVMGetParamParent(self.0)));
        let index = function.parameters().iter().position(|&each| each == self).expect("it is a parameter") as u32;
        !llvm!(LLVMGetEnumAttributeAtIndex(function.0, index + 1, attribute_kind(name))).is_null()
    }
}

impl Block {
    pub fn function(self) -> Function {
        Function(llvm!(LLVMGetBasicBlockParent(self.0)))
    }

    pub fn name(self) -> String {
        Value(llvm!(LLVMBasicBlockAsValue(self.0))).name()
    }

    pub fn first(self) -> Option<Value> {
        non_null(llvm!(LLVMGetFirstInstruction(self.0))).map(Value)
    }

    pub fn instructions(self) -> Vec<Value> {
        list(llvm!(LLVMGetFirstInstruction(self.0)), LLVMGetNextInstruction).into_iter().map(Value).collect()
    }

    fn walk(self) -> impl Iterator<Item = Value> {
        std::iter::successors(self.first(), |instruction| instruction.next())
    }

    pub fn phis(self) -> Vec<Value> {
        self.walk().take_while(|instruction| instruction.is(Opcode::LLVMPHI)).collect()
    }

    pub fn first_after_phis(self) -> Value {
        self.walk().find(|instruction| !instruction.is(Opcode::LLVMPHI)).expect("a block ends in a terminator")
    }

    pub fn terminator(self) -> Value {
        Value(non_null(llvm!(LLVMGetBasicBlockTerminator(self.0))).expect("a block ends in a terminator"))
    }

    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..llvm!(LLVMGetNumSuccessors(end))).map(|index| Block(llvm!(LLVMGetSuccessor(end, index)))).collect()
    }

    pub fn predecessors(self) -> Vec<Block> {
        let users = Value(llvm!(LLVMBasicBlockAsValue(self.0))).users();
        users.into_iter().filter(|user| user.is_terminator()).map(Value::block).collect()
    }

    /// Sends this block's edges to `old` to `new` instead. Phis are left to the caller.
    pub fn redirect(self, old: Block, new: Block) {
        for (index, successor) in self.successors().into_iter().enumerate() {
            if successor == old {
                llvm!(LLVMSetSuccessor(self.terminator().0, index as _, new.0));
            }
        }
    }

    pub fn move_to(self, function: Function) {
        llvm!(LLVMRemoveBasicBlockFromParent(self.0));
        llvm!(LLVMAppendExistingBasicBlock(function.0, self.0));
    }

    pub(crate) fn place_after(self, other: Block) {
        llvm!(LLVMMoveBasicBlockAfter(self.0, other.0));
    }
}
