//! Source locations, and the source types of variables, from debug info.

use std::collections::{HashMap, HashSet};
use std::ptr::null_mut;

use llvm_sys::LLVMDbgRecordKind;
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use crate::instruction::metadata_kind;
use crate::{Function, Global, Module, Value, borrowed, context, list, message, non_null};

/// Positions of operands that the C API has no accessor for.
mod at {
    pub const VARIABLE_NAME: usize = 1;
    pub const VARIABLE_TYPE: usize = 3;
    pub const ENCLOSING_SCOPE: usize = 1;
    pub const SUBPROGRAM_NAME: usize = 2;
    pub const LINKAGE_NAME: usize = 3;
    pub const SUBPROGRAM_UNIT: u32 = 5;
    pub const BASE_TYPE: usize = 5;
    pub const ELEMENTS: usize = 6;
}

/// DWARF tags.
mod tag {
    pub const CLASS: u16 = 0x02;
    pub const ENUMERATION: u16 = 0x04;
    pub const MEMBER: u16 = 0x0d;
    pub const POINTER: u16 = 0x0f;
    pub const REFERENCE: u16 = 0x10;
    pub const ARRAY: u16 = 0x01;
    pub const STRING: u16 = 0x12;
    pub const COMMON_BLOCK: u16 = 0x1a;
    pub const STRUCTURE: u16 = 0x13;
    pub const INHERITANCE: u16 = 0x1c;
    pub const TYPEDEF: u16 = 0x16;
    pub const MEMBER_POINTER: u16 = 0x1f;
    pub const BASE: u16 = 0x24;
    pub const CONST: u16 = 0x26;
    pub const SUBPROGRAM: u16 = 0x2e;
    pub const VOLATILE: u16 = 0x35;
    pub const RESTRICT: u16 = 0x37;
    pub const RVALUE_REFERENCE: u16 = 0x42;
    pub const ATOMIC: u16 = 0x47;
}

fn operands(node: LLVMMetadataRef) -> Vec<LLVMValueRef> {
    let node = llvm!(LLVMMetadataAsValue(context(), node));
    let mut operands = vec![null_mut(); llvm!(LLVMGetMDNodeNumOperands(node)) as usize];
    llvm!(LLVMGetMDNodeOperands(node, operands.as_mut_ptr()));
    operands
}

fn records(instruction: Value, kind: LLVMDbgRecordKind) -> Vec<LLVMDbgRecordRef> {
    let (mut all, kind) = (list(llvm!(LLVMGetFirstDbgRecord(instruction.0)), LLVMGetNextDbgRecord), kind as u32);
    all.retain(|&record| llvm!(LLVMDbgRecordGetKind(record)) as u32 == kind);
    all
}

fn child(node: LLVMMetadataRef, index: usize) -> Option<LLVMMetadataRef> {
    non_null(*operands(node).get(index)?).map(|child| llvm!(LLVMValueAsMetadata(child)))
}

fn text(node: LLVMMetadataRef, index: usize) -> String {
    let mut length = 0;
    let text = non_null(operands(node)[index]).map(|string| llvm!(LLVMGetMDString(string, &mut length)));
    text.map(|text| borrowed(text, length as usize)).unwrap_or_default()
}

fn subprogram_name(node: LLVMMetadataRef) -> String {
    let name = text(node, at::SUBPROGRAM_NAME);
    // flang writes only a main program's name in capitals.
    if text(node, at::LINKAGE_NAME) == "_QQmain" { name.to_lowercase() } else { name }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DebugLocation(pub(crate) LLVMMetadataRef);

/// A place in one source function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl DebugLocation {
    fn inlined_at(self) -> Option<DebugLocation> {
        non_null(llvm!(LLVMDILocationGetInlinedAt(self.0))).map(DebugLocation)
    }

    pub fn frame(self) -> Frame {
        let scope = llvm!(LLVMDILocationGetScope(self.0));
        let mut scopes = std::iter::successors(Some(scope), |&scope| child(scope, at::ENCLOSING_SCOPE));
        let subprogram = scopes.find(|&scope| llvm!(LLVMGetDINodeTag(scope)) == tag::SUBPROGRAM);
        let mut length = 0;
        let file =
            non_null(llvm!(LLVMDIScopeGetFile(scope))).map(|file| llvm!(LLVMDIFileGetFilename(file, &mut length)));
        Frame {
            function: subprogram.map(subprogram_name).unwrap_or_default(),
            file: file.map(|file| borrowed(file, length as usize)).unwrap_or_default(),
            line: llvm!(LLVMDILocationGetLine(self.0)),
            column: llvm!(LLVMDILocationGetColumn(self.0)),
        }
    }

    /// This place, then each call that it was inlined into.
    pub fn frames(self) -> Vec<Frame> {
        std::iter::successors(Some(self), |location| location.inlined_at()).map(DebugLocation::frame).collect()
    }

    /// The same place, with `call` as the outermost frame, added or in place of the old one.
    fn under(self, call: DebugLocation, replace: bool) -> DebugLocation {
        let outer = match self.inlined_at() {
            Some(outer) => outer.under(call, replace),
            None if replace => return call,
            None => call,
        };
        let (line, column) = llvm!((LLVMDILocationGetLine(self.0), LLVMDILocationGetColumn(self.0)));
        let scope = llvm!(LLVMDILocationGetScope(self.0));
        DebugLocation(llvm!(LLVMDIBuilderCreateDebugLocation(context(), line, column, scope, outer.0)))
    }
}

impl Value {
    /// A loop's properties, such as `#pragma unroll`, include its place in the function that it came from.
    fn drop_loop_locations(self) {
        if let Some(node) = non_null(llvm!(LLVMGetMetadata(self.0, metadata_kind("llvm.loop")))) {
            let all = operands(llvm!(LLVMValueAsMetadata(node))).into_iter().skip(1).filter_map(non_null);
            let kind = |&each: &LLVMMetadataRef| llvm!(LLVMGetMetadataKind(each));
            let is_property = |each: &LLVMMetadataRef| matches!(kind(each), LLVMMetadataKind::LLVMMDTupleMetadataKind);
            self.set_loop_properties(
                &all.map(|each| llvm!(LLVMValueAsMetadata(each))).filter(is_property).collect::<Vec<_>>(),
            );
        }
    }

    pub fn location(self) -> Option<DebugLocation> {
        non_null(llvm!(LLVMInstructionGetDebugLoc(self.0))).map(DebugLocation)
    }

    pub fn set_location(self, location: Option<DebugLocation>) {
        llvm!(LLVMInstructionSetDebugLoc(self.0, location.map_or(null_mut(), |location| location.0)));
    }
}

impl Function {
    /// The name in the source, without scope or parameters.
    pub fn source_name(self) -> String {
        non_null(llvm!(LLVMGetSubprogram(self.0))).map_or_else(|| self.name(), subprogram_name)
    }

    /// Gives a function outlined from `origin` debug info of its own, at `line`. Its code then looks as if inlined
    /// there, so it keeps its lines. If `origin` was itself adopted, `again` drops that frame.
    pub fn adopt_locations(self, origin: Function, line: u32, again: bool) {
        let Some(parent) = non_null(llvm!(LLVMGetSubprogram(origin.0))) else { return };
        let builder = llvm!(LLVMCreateDIBuilder(self.module().0));
        let (file, name) = (llvm!(LLVMDIScopeGetFile(parent)), self.name());
        let ty = llvm!(LLVMDIBuilderCreateSubroutineType(builder, file, null_mut(), 0, LLVMDIFlagZero));
        let (text, length) = (name.as_ptr().cast(), name.len());
        let subprogram = llvm!(LLVMDIBuilderCreateFunction(
            builder, file, text, length, text, length, file, line, ty, 1, 1, line, 0, 1
        ));
        let unit = child(parent, at::SUBPROGRAM_UNIT as usize).expect("a defined function has a unit");
        llvm!(LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context(), subprogram), at::SUBPROGRAM_UNIT, unit));
        llvm!(LLVMDIBuilderFinalizeSubprogram(builder, subprogram));
        llvm!(LLVMDisposeDIBuilder(builder));
        llvm!(LLVMSetSubprogram(self.0, subprogram));
        let start = DebugLocation(llvm!(LLVMDIBuilderCreateDebugLocation(context(), line, 0, subprogram, null_mut())));
        for instruction in self.instructions() {
            instruction.set_location(Some(instruction.location().map_or(start, |old| old.under(start, again))));
            instruction.drop_loop_locations();
        }
    }

    /// Takes over the debug info of a function whose code has all moved here.
    pub fn take_debug_info(self, old: Function) {
        llvm!(LLVMSetSubprogram(self.0, LLVMGetSubprogram(old.0)));
        llvm!(LLVMGlobalClearMetadata(old.0));
    }

    /// Puts each instruction that has no location at the function's own line.
    pub fn fill_locations(self) {
        let Some(subprogram) = non_null(llvm!(LLVMGetSubprogram(self.0))) else { return };
        let line = llvm!(LLVMDISubprogramGetLine(subprogram));
        let start = DebugLocation(llvm!(LLVMDIBuilderCreateDebugLocation(context(), line, 0, subprogram, null_mut())));
        for instruction in self.instructions().into_iter().filter(|each| each.location().is_none()) {
            instruction.set_location(Some(start));
        }
    }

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
        for (record, mut address, instruction) in self.declarations() {
            let mut variable = DebugVariable::read(llvm!(LLVMDbgVariableRecordGetVariable(record)));
            let expression = printed(llvm!(LLVMDbgVariableRecordGetExpression(record)));
            // One that is passed or returned by address has that address kept in a slot for the debugger.
            let stores = address.users().into_iter().filter(|user| user.is(crate::Opcode::LLVMStore));
            match stores.map(|store| store.operand(0)).find(|value| value.is_parameter()) {
                Some(parameter) if expression.contains("(DW_OP_deref)") => address = parameter,
                _ if expression.contains("DW_OP") => variable.ty = None,
                _ => {}
            }
            // Several names for one address are its parts, as in a structured binding or an anonymous union.
            let shared =
                |(known, _): &mut (DebugVariable, Value)| known.ty = known.ty.filter(|_| known.name == variable.name);
            if !variable.name.is_empty() {
                variables.entry(address).and_modify(shared).or_insert((variable.clone(), instruction));
            }
        }
        variables
    }

    /// The values of the hidden variables that hold the extents of this function's arrays.
    pub fn extents(self) -> Extents {
        let all = self.instructions().into_iter().flat_map(|each| records(each, LLVMDbgRecordKind::LLVMDbgRecordValue));
        let entry = |record| {
            let value = non_null(llvm!(LLVMDbgVariableRecordGetValue(record, 0)))?;
            Some((llvm!(LLVMDbgVariableRecordGetVariable(record)), Value(value)))
        };
        Extents(all.filter_map(entry).collect())
    }
}

fn printed(node: LLVMMetadataRef) -> String {
    message(llvm!(LLVMPrintValueToString(LLVMMetadataAsValue(context(), node))))
}

impl Module {
    /// Gives the file that the module was compiled from another name in the debug info.
    pub fn rename_source(self, name: &str) {
        let subprograms =
            self.definitions().into_iter().filter_map(|function| non_null(llvm!(LLVMGetSubprogram(function.0))));
        let scopes = subprograms.flat_map(|each| [Some(each), child(each, at::SUBPROGRAM_UNIT as usize)]).flatten();
        let files: HashSet<LLVMMetadataRef> =
            scopes.filter_map(|scope| non_null(llvm!(LLVMDIScopeGetFile(scope)))).collect();
        let directory = std::env::current_dir().unwrap_or_default();
        for file in files {
            for (index, text) in [name, &directory.to_string_lossy()].into_iter().enumerate() {
                let text = llvm!(LLVMMDStringInContext2(context(), text.as_ptr().cast(), text.len()));
                llvm!(LLVMReplaceMDNodeOperandWith(LLVMMetadataAsValue(context(), file), index as _, text));
            }
        }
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

#[derive(Clone, Copy, Debug)]
pub struct DebugType(LLVMMetadataRef);

/// See [`Function::extents`].
#[derive(Default)]
pub struct Extents(HashMap<LLVMMetadataRef, Value>);

/// What a type is once its names and qualifiers are set aside.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Arithmetic, complex or an enumeration.
    Scalar,
    Pointer(Option<DebugType>),
    Reference(DebugType),
    /// A class with no name, as a lambda has.
    Closure(Vec<Member>),
    Aggregate,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub variable: DebugVariable,
    pub offset: u64,
}

impl DebugType {
    fn tag(self) -> u16 {
        llvm!(LLVMGetDINodeTag(self.0))
    }

    fn name(self) -> String {
        let mut length = 0;
        let text = llvm!(LLVMDITypeGetName(self.0, &mut length));
        borrowed(text, length)
    }

    fn base(self) -> Option<DebugType> {
        child(self.0, at::BASE_TYPE).map(DebugType)
    }

    /// This type, then what is under each name or qualifier.
    fn layers(self) -> impl Iterator<Item = DebugType> {
        let wrappers = [tag::TYPEDEF, tag::CONST, tag::VOLATILE, tag::RESTRICT, tag::ATOMIC];
        std::iter::successors(Some(self), move |ty| wrappers.contains(&ty.tag()).then(|| ty.base()).flatten())
    }

    fn bare(self) -> DebugType {
        self.layers().last().expect("a type is its own first layer")
    }

    pub fn is_restrict(self) -> bool {
        self.layers().any(|ty| ty.tag() == tag::RESTRICT)
    }

    pub fn is_const(self) -> bool {
        self.layers().any(|ty| ty.tag() == tag::CONST)
    }

    /// Zero if incomplete, or known only at run time.
    pub fn size(self) -> u64 {
        llvm!(LLVMDITypeGetSizeInBits(self.bare().0)) / 8
    }

    /// The size of a Fortran array or string as factors, some of which only the running function knows.
    pub fn size_factors(self, extents: &Extents) -> Option<Vec<Value>> {
        let ty = self.bare();
        let count = |operand: LLVMValueRef| match non_null(operand).map(Value)? {
            constant if constant.as_int().is_some() => Some(constant),
            _ => extents.0.get(&llvm!(LLVMValueAsMetadata(operand))).copied(),
        };
        match ty.tag() {
            _ if ty.size() > 0 => Some(vec![Value::word(ty.size())]),
            tag::STRING => Some(vec![count(operands(ty.0)[at::BASE_TYPE])?]),
            tag::ARRAY => {
                let ranges =
                    operands(child(ty.0, at::ELEMENTS)?).into_iter().map(|range| llvm!(LLVMValueAsMetadata(range)));
                let counts: Option<Vec<Value>> = ranges.map(|range| count(operands(range)[0])).collect();
                Some([counts?, ty.base()?.size_factors(extents)?].concat())
            }
            _ => None,
        }
    }

    pub fn is_allocatable(self) -> bool {
        printed(self.bare().0).contains(" allocated: ")
    }

    /// Whether this is a Fortran pointer to an array.
    pub fn is_associable(self) -> bool {
        printed(self.bare().0).contains(" associated: ")
    }

    /// Whether copying an object of this class, or destroying it, runs code.
    pub fn has_copy_constructor(self) -> bool {
        const PASSED_BY_REFERENCE: i32 = 1 << 23;
        llvm!(LLVMDITypeGetFlags(self.bare().0)) & PASSED_BY_REFERENCE != 0
    }

    pub fn shape(self) -> Shape {
        let ty = self.bare();
        match ty.tag() {
            tag::BASE | tag::ENUMERATION | tag::MEMBER_POINTER => Shape::Scalar,
            tag::POINTER => Shape::Pointer(ty.base()),
            tag::REFERENCE | tag::RVALUE_REFERENCE => ty.base().map_or(Shape::Aggregate, Shape::Reference),
            tag::CLASS if ty.name().is_empty() => Shape::Closure(ty.members()),
            _ => Shape::Aggregate,
        }
    }

    /// The pointers anywhere in a record, apart from those in arrays and unions.
    pub fn pointers(self) -> Vec<Member> {
        let is_record = matches!(self.bare().tag(), tag::CLASS | tag::STRUCTURE);
        let inside = |member: Member| match member.variable.ty.map(|ty| (ty, ty.shape())) {
            Some((_, Shape::Pointer(_))) => vec![member],
            Some((ty, _)) => ty
                .pointers()
                .into_iter()
                .map(|inner| Member { offset: member.offset + inner.offset, ..inner })
                .collect(),
            None => Vec::new(),
        };
        if is_record { self.bare().members().into_iter().flat_map(inside).collect() } else { Vec::new() }
    }

    fn members(self) -> Vec<Member> {
        let elements = child(self.0, at::ELEMENTS).map(operands).unwrap_or_default();
        let elements = elements.into_iter().map(|element| DebugType(llvm!(LLVMValueAsMetadata(element))));
        let member = |field: DebugType| Member {
            variable: DebugVariable { name: field.name(), ty: field.base() },
            offset: llvm!(LLVMDITypeGetOffsetInBits(field.0)) / 8,
        };
        elements.filter(|element| matches!(element.tag(), tag::MEMBER | tag::INHERITANCE)).map(member).collect()
    }
}
