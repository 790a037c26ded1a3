//! Which source variable is at which address.

use std::collections::HashMap;

use llvm_sys::LLVMDbgRecordKind;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::location::name_of_file;
use super::{DebugType, Extents, Frame, at, child, printed, tag, text};
use crate::handles::function::Function;
use crate::handles::instruction::metadata_kind;
use crate::handles::module::Global;
use crate::handles::value::Value;
use crate::{list, non_null};

#[derive(Clone, Debug)]
pub struct DebugVariable {
    pub name: String,
    pub ty: Option<DebugType>,
}

impl DebugVariable {
    fn read(node: LLVMMetadataRef) -> DebugVariable {
        DebugVariable { name: text(node, at::VARIABLE_NAME), ty: child(node, at::VARIABLE_TYPE).map(DebugType) }
    }
}

fn records(instruction: Value, kind: LLVMDbgRecordKind) -> Vec<LLVMDbgRecordRef> {
    let (mut all, kind) = (list(llvm!(LLVMGetFirstDbgRecord(instruction.0)), LLVMGetNextDbgRecord), kind as u32);
    all.retain(|&record| llvm!(LLVMDbgRecordGetKind(record)) as u32 == kind);
    all
}

impl Function {
    /// Each record that gives a variable's address, with that address and the instruction that it precedes.
    fn declarations(self) -> Vec<(LLVMDbgRecordRef, Value, Value)> {
        let of = |instruction: Value| {
            let declares = records(instruction, LLVMDbgRecordKind::LLVMDbgRecordDeclare).into_iter();
            declares.filter_map(move |record| {
                non_null(llvm!(LLVMDbgVariableRecordGetValue(record, 0)))
                    .map(|address| (record, Value(address), instruction))
            })
        };
        self.instructions().into_iter().flat_map(of).collect()
    }

    /// Each address that has just one variable, with the instruction that follows its declaration.
    pub fn declared_once(self) -> Vec<(Value, Value)> {
        let (all, mut counts) = (self.declarations(), HashMap::<Value, usize>::new());
        all.iter().for_each(|each| *counts.entry(each.1).or_default() += 1);
        all.into_iter().filter(|each| counts[&each.1] == 1).map(|(_, address, next)| (address, next)).collect()
    }

    fn declare_again(self, record: LLVMDbgRecordRef, address: Value, place: Value) {
        let builder = llvm!(LLVMCreateDIBuilder(self.module().0));
        let (variable, at) = llvm!((LLVMDbgVariableRecordGetVariable(record), LLVMDbgRecordGetDebugLoc(record)));
        let expression = llvm!(LLVMDbgVariableRecordGetExpression(record));
        llvm!(LLVMDIBuilderInsertDeclareRecordBefore(builder, address.0, variable, expression, at, place.0));
        llvm!(LLVMDisposeDIBuilder(builder));
    }

    /// Moving an instruction leaves its debug records behind, so some of a function's own variables end up declared
    /// in code that was outlined from it. This declares them again in their function, before `place`.
    pub fn return_declarations(self, place: Value) {
        for (record, address, _) in self.declarations() {
            if address.is_parameter() || address.is_instruction() && address.function() == place.function() {
                self.declare_again(record, address, place);
            }
        }
    }

    /// The source variable at each address, and the instruction that follows its declaration.
    pub fn variables(self) -> HashMap<Value, (DebugVariable, Value)> {
        let mut variables: HashMap<Value, (DebugVariable, Value)> = HashMap::new();
        // A constant address is in a global, which has its own name. This one is from `associate` or `equivalence`.
        for (record, mut address, instruction) in self.declarations().into_iter().filter(|it| !it.1.is_constant()) {
            let mut variable = DebugVariable::read(llvm!(LLVMDbgVariableRecordGetVariable(record)));
            let expression = printed(llvm!(LLVMDbgVariableRecordGetExpression(record)));
            // One that is passed or returned by address has that address kept in a slot for the debugger.
            let stores = address.users().into_iter().filter(|user| user.is(crate::Opcode::LLVMStore));
            match stores.map(|store| store.operand(0)).find(|value| value.is_parameter()) {
                Some(parameter) if expression.contains("(DW_OP_deref)") => address = parameter,
                _ if expression.contains("DW_OP") => variable.ty = None,
                _ => {}
            }
            // Several names for one address are its parts, as in a structured binding or an anonymous union. But in
            // Fortran the first is the variable, and a later one only stands for it.
            let is_whole = |known: &DebugVariable| known.name == variable.name || self.module().is_fortran();
            let shared = |(known, _): &mut (DebugVariable, Value)| known.ty = known.ty.filter(|_| is_whole(known));
            if !variable.name.is_empty() {
                variables.entry(address).and_modify(shared).or_insert((variable.clone(), instruction));
            }
        }
        variables
    }

    /// The variables whose addresses are in memory, each with a record and the offset in it at which that is.
    pub fn variables_behind_pointers(self) -> Vec<(Value, i64, DebugVariable)> {
        let read = |(record, address, _)| {
            let expression = printed(llvm!(LLVMDbgVariableRecordGetExpression(record)));
            let offset = match expression.split_once('(')?.1.strip_suffix("DW_OP_deref)")? {
                "" => 0,
                step => step.strip_prefix("DW_OP_plus_uconst, ")?.strip_suffix(", ")?.parse().ok()?,
            };
            Some((address, offset, DebugVariable::read(llvm!(LLVMDbgVariableRecordGetVariable(record)))))
        };
        self.declarations().into_iter().filter_map(read).collect()
    }

    /// The values of the hidden variables that hold the extents of this function's arrays.
    pub fn extents(self) -> Extents {
        let entry = |record| {
            let value = non_null(llvm!(LLVMDbgVariableRecordGetValue(record, 0)))?;
            Some((llvm!(LLVMDbgVariableRecordGetVariable(record)), Value(value)))
        };
        let (mut values, mut declared) = (HashMap::new(), HashMap::new());
        for instruction in self.instructions() {
            let of_kind = |kind| records(instruction, kind).into_iter().filter_map(entry);
            let here = HashMap::from_iter(of_kind(LLVMDbgRecordKind::LLVMDbgRecordValue));
            declared
                .extend(of_kind(LLVMDbgRecordKind::LLVMDbgRecordDeclare).map(|(_, address)| (address, here.clone())));
            values.extend(here);
        }
        Extents { values: values.into(), declared, ..Extents::default() }
    }
}

impl Global {
    /// Each source variable that lives in this one, as its node and its offset.
    fn residents(self) -> Vec<(LLVMMetadataRef, u64)> {
        let mut count = 0;
        let entries = llvm!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let is_debug = |&index: &u32| llvm!(LLVMValueMetadataEntriesGetKind(entries, index)) == metadata_kind("dbg");
        let nodes =
            (0..count as u32).filter(is_debug).map(|index| llvm!(LLVMValueMetadataEntriesGetMetadata(entries, index)));
        let resident = |node| {
            let expression = printed(llvm!(LLVMDIGlobalVariableExpressionGetExpression(node)));
            let offset = expression
                .split_once("DW_OP_plus_uconst, ")
                .and_then(|(_, rest)| rest.trim_end_matches(')').parse().ok());
            (llvm!(LLVMDIGlobalVariableExpressionGetVariable(node)), offset.unwrap_or(0))
        };
        let residents = nodes.map(resident).collect();
        llvm!(LLVMDisposeValueMetadataEntries(entries));
        residents
    }

    pub fn variable(self) -> Option<DebugVariable> {
        match self.residents()[..] {
            [(node, 0)] => Some(DebugVariable::read(node)),
            _ => None,
        }
    }

    /// The line of its definition.
    pub fn line(self) -> Option<u32> {
        self.residents().first().map(|&(node, _)| llvm!(LLVMDIVariableGetLine(node)))
    }

    /// The file of its definition, as a [`Frame`] names it.
    pub fn file(self) -> Option<String> {
        self.residents().first().map(|&(node, _)| name_of_file(llvm!(LLVMDIVariableGetFile(node))))
    }

    fn subprogram(self) -> Option<LLVMMetadataRef> {
        let scope = non_null(llvm!(LLVMDIVariableGetScope(self.residents().first()?.0)));
        let tag_of = |scope: LLVMMetadataRef| llvm!(LLVMGetDINodeTag(scope));
        let mut scopes = std::iter::successors(scope, |&scope| child(scope, at::ENCLOSING_SCOPE));
        let outermost = scopes.find(|&scope| tag_of(scope) != tag::LEXICAL_BLOCK)?;
        (tag_of(outermost) == tag::SUBPROGRAM).then_some(outermost)
    }

    /// If this is a static or saved local: where its function starts.
    pub fn owner(self) -> Option<Frame> {
        self.subprogram().map(Frame::of_subprogram)
    }

    /// If this is a static local: what its function returns, unless that is `void`.
    pub fn result_of_owner(self) -> Option<DebugType> {
        let signature = child(self.subprogram()?, at::SUBPROGRAM_TYPE)?;
        child(child(signature, at::SIGNATURE_TYPES)?, 0).map(DebugType)
    }

    /// If this is a Fortran common block: its members and their offsets, as `function` declares them, or else as any
    /// procedure does.
    pub fn common_members(self, function: Function) -> Vec<(u64, DebugVariable)> {
        let block = |node| {
            non_null(llvm!(LLVMDIVariableGetScope(node)))
                .filter(|&scope| llvm!(LLVMGetDINodeTag(scope)) == tag::COMMON_BLOCK)
        };
        let mut members = self.residents();
        members.retain(|&(node, _)| block(node).is_some());
        let is_own = |&(node, _): &(LLVMMetadataRef, u64)| {
            block(node).and_then(|block| child(block, 0)) == non_null(llvm!(LLVMGetSubprogram(function.0)))
        };
        if members.iter().any(is_own) {
            members.retain(is_own);
        }
        members.into_iter().map(|(node, offset)| (offset, DebugVariable::read(node))).collect()
    }
}
