//! Where code is in the source.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;

use super::{at, child, operands, tag, text};
use crate::handles::function::Function;
use crate::handles::instruction::metadata_kind;
use crate::handles::module::Module;
use crate::handles::value::Value;
use crate::{borrowed, context, non_null};

fn subprogram_name(node: LLVMMetadataRef) -> String {
    let name = text(node, at::SUBPROGRAM_NAME);
    // flang writes only a main program's name in capitals.
    // The body of an OpenMP construct is called after the symbol of the function that has it.
    if let Some((symbol, _)) = name.split_once(".omp_outlined") {
        return symbol.into();
    } else if let Some((symbol, _)) = name.split_once("..omp_par") {
        let last = symbol.rsplit(|c: char| c.is_ascii_uppercase()).next().unwrap_or(symbol);
        return if symbol.starts_with("_Q") { last } else { last.strip_suffix('_').unwrap_or(last) }.into();
    }
    if text(node, at::LINKAGE_NAME) == "_QQmain" { name.to_lowercase() } else { name }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugLocation(pub(crate) LLVMMetadataRef);

/// A place in one source function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: String,
    pub file: String,
    pub line: u32,
    pub column: u32,
}

pub(super) fn name_of_file(file: LLVMMetadataRef) -> String {
    let mut length = 0;
    let name = non_null(file).map(|file| llvm!(LLVMDIFileGetFilename(file, &mut length)));
    name.map(|name| borrowed(name, length as usize)).unwrap_or_default()
}

fn file_name(scope: LLVMMetadataRef) -> String {
    name_of_file(llvm!(LLVMDIScopeGetFile(scope)))
}

impl Frame {
    /// Where a function's definition starts.
    pub(super) fn of_subprogram(node: LLVMMetadataRef) -> Frame {
        let line = llvm!(LLVMDISubprogramGetLine(node));
        Frame { function: subprogram_name(node), file: file_name(node), line, column: 0 }
    }
}

impl DebugLocation {
    fn inlined_at(self) -> Option<DebugLocation> {
        non_null(llvm!(LLVMDILocationGetInlinedAt(self.0))).map(DebugLocation)
    }

    fn subprogram(self) -> Option<LLVMMetadataRef> {
        let scope = llvm!(LLVMDILocationGetScope(self.0));
        let mut scopes = std::iter::successors(Some(scope), |&scope| child(scope, at::ENCLOSING_SCOPE));
        scopes.find(|&scope| llvm!(LLVMGetDINodeTag(scope)) == tag::SUBPROGRAM)
    }

    /// Whether it is in the function that clang or flang has made of an OpenMP construct, which the user knows nothing of.
    fn is_in_outlined_body(self) -> bool {
        let name = self.subprogram().map(|node| text(node, at::SUBPROGRAM_NAME)).unwrap_or_default();
        name.contains(".omp_outlined") || name.contains("..omp_par")
    }

    pub fn frame(self) -> Frame {
        let scope = llvm!(LLVMDILocationGetScope(self.0));
        let subprogram = self.chain().find(|each| !each.is_in_outlined_body()).unwrap_or(self).subprogram();
        Frame {
            function: subprogram.map(subprogram_name).unwrap_or_default(),
            file: file_name(scope),
            line: llvm!(LLVMDILocationGetLine(self.0)),
            column: llvm!(LLVMDILocationGetColumn(self.0)),
        }
    }

    /// Of its file, from the folder that it was compiled in.
    pub fn path(self) -> PathBuf {
        let (file, mut length) = (non_null(llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(self.0)))), 0);
        let folder = file.map(|file| llvm!(LLVMDIFileGetDirectory(file, &mut length)));
        let folder = folder.map(|folder| borrowed(folder, length as usize)).unwrap_or_default();
        Path::new(&folder).join(self.frame().file).components().collect()
    }

    /// This place, then each call that it was inlined into.
    pub fn chain(self) -> impl Iterator<Item = DebugLocation> {
        std::iter::successors(Some(self), |location| location.inlined_at())
    }

    /// The frames of that chain, but for the calls of outlined bodies.
    pub fn frames(self) -> Vec<Frame> {
        let callees = [None].into_iter().chain(self.chain().map(Some));
        let own = self.chain().zip(callees).filter(|(each, callee)| {
            each.inlined_at().is_none() || !callee.is_some_and(DebugLocation::is_in_outlined_body)
        });
        own.map(|(each, _)| each.frame()).collect()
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

    pub fn start(self) -> Option<Frame> {
        non_null(llvm!(LLVMGetSubprogram(self.0))).map(Frame::of_subprogram)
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
}

impl Module {
    /// Gives each location a line of its own, from 1, at column 1 and in no inlined call. Returns what each line stands for.
    pub fn number_locations(self) -> Vec<DebugLocation> {
        let (mut all, mut lines) = (Vec::new(), HashMap::new());
        for function in self.definitions() {
            let Some(subprogram) = non_null(llvm!(LLVMGetSubprogram(function.0))) else { continue };
            function.fill_locations();
            for instruction in function.instructions() {
                let old = instruction.location().expect("each has been given one");
                let line = *lines.entry(old).or_insert_with(|| {
                    all.push(old);
                    all.len() as u32
                });
                instruction.set_location(Some(DebugLocation(llvm!(LLVMDIBuilderCreateDebugLocation(
                    context(),
                    line,
                    1,
                    subprogram,
                    null_mut()
                )))));
            }
        }
        all
    }

    /// A copy whose line tables become `.loc` directives and nothing more. Any other debug info would have NVIDIA's
    /// compiler turn optimisation off. The C API can't say this, so it is said in the module's text.
    pub fn with_line_directives_only(self) -> Result<Module, String> {
        let change = |line: &str| match line.starts_with('!') && line.contains(" = distinct !DICompileUnit(") {
            true => line.replace("emissionKind: LineTablesOnly", "emissionKind: DebugDirectivesOnly"),
            false => line.to_owned(),
        };
        Module::parse(self.text().split_inclusive('\n').map(change).collect::<String>().as_bytes())
    }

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
