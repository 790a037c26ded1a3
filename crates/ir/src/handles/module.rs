//! Modules and their global variables.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::*;

use super::function::Function;
use super::types::Type;
use super::value::Value;
use crate::{Linkage, borrowed, c_string, context, list, message, non_null};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Module(pub(crate) LLVMModuleRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(pub(crate) LLVMValueRef);

impl Module {
    /// Reads bitcode or text.
    pub fn parse(bytes: &[u8]) -> Result<Module, String> {
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr()));
        let (mut module, mut error) = (std::ptr::null_mut(), std::ptr::null_mut());
        let failed = llvm!(ir_reader::LLVMParseIRInContext2(context(), buffer, &mut module, &mut error));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        if failed != 0 { Err(message(error)) } else { Ok(Module(module)) }
    }

    /// Reads bitcode, leaving each function's body unread until it is linked.
    pub fn parse_lazily(bytes: &[u8]) -> Option<Module> {
        let buffer = llvm!(LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr()));
        let mut module = std::ptr::null_mut();
        let is_bitcode = bytes.starts_with(b"BC\xC0\xDE");
        (is_bitcode && llvm!(bit_reader::LLVMGetBitcodeModuleInContext2(context(), buffer, &mut module)) == 0)
            .then_some(Module(module))
    }

    pub fn write_bitcode(self, path: &Path) -> std::io::Result<()> {
        let path = CString::new(path.as_os_str().as_bytes())?;
        match llvm!(bit_writer::LLVMWriteBitcodeToFile(self.0, path.as_ptr())) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        }
    }

    pub fn bitcode(self) -> Vec<u8> {
        let buffer = llvm!(bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.0));
        let bytes =
            llvm!(std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast::<u8>(), LLVMGetBufferSize(buffer)));
        let copy = bytes.to_vec();
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        copy
    }

    pub fn text(self) -> String {
        message(llvm!(LLVMPrintModuleToString(self.0)))
    }

    pub fn verify(self) -> Result<(), String> {
        let mut text = std::ptr::null_mut();
        let action = analysis::LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let failed = llvm!(analysis::LLVMVerifyModule(self.0, action, &mut text));
        let text = message(text);
        if failed != 0 { Err(text) } else { Ok(()) }
    }

    pub fn duplicate(self) -> Module {
        Module(llvm!(LLVMCloneModule(self.0)))
    }

    /// Moves `other`'s definitions here, as code for this module's target. `other` is gone afterwards.
    pub fn link(self, other: Module) {
        llvm!(LLVMSetTarget(other.0, LLVMGetTarget(self.0)));
        llvm!(LLVMSetDataLayout(other.0, LLVMGetDataLayoutStr(self.0)));
        assert!(llvm!(linker::LLVMLinkModules2(self.0, other.0)) == 0, "the compiler's own modules link");
    }

    /// Links what this module uses of `library`, as internal functions.
    pub fn link_library(self, library: Module) {
        for function in library.definitions() {
            function.clear_options();
            if function.linkage() == Linkage::LLVMExternalLinkage {
                function.value().set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            }
        }
        self.link(library);
        for function in self.functions() {
            if function.is_defined() && function.linkage() == Linkage::LLVMLinkOnceODRLinkage {
                function.make_internal();
            }
        }
    }

    pub fn functions(self) -> Vec<Function> {
        list(llvm!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction).into_iter().map(Function).collect()
    }

    pub fn definitions(self) -> Vec<Function> {
        self.functions().into_iter().filter(|function| function.is_defined()).collect()
    }

    pub fn function(self, name: &str) -> Option<Function> {
        non_null(llvm!(LLVMGetNamedFunctionWithLength(self.0, name.as_ptr().cast(), name.len()))).map(Function)
    }

    pub fn calls_to(self, name: &str) -> Vec<Value> {
        self.function(name).map(Function::calls).unwrap_or_default()
    }

    /// A new function; LLVM changes the name if it is taken.
    pub fn add_function(self, name: &str, ty: Type) -> Function {
        Function(llvm!(LLVMAddFunction(self.0, c_string(name).as_ptr(), ty.0)))
    }

    /// The function of that name, declared as one that never throws if it is new.
    pub fn declare(self, name: &str, ty: Type) -> Function {
        self.function(name).unwrap_or_else(|| {
            let function = self.add_function(name, ty);
            function.add_attribute("nounwind");
            function
        })
    }

    pub fn globals(self) -> Vec<Global> {
        list(llvm!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal).into_iter().map(Global).collect()
    }

    pub fn global(self, name: &str) -> Option<Global> {
        non_null(llvm!(LLVMGetNamedGlobalWithLength(self.0, name.as_ptr().cast(), name.len()))).map(Global)
    }

    pub fn declare_global(self, name: &str, ty: Type) -> Global {
        Global(llvm!(LLVMAddGlobal(self.0, ty.0, c_string(name).as_ptr())))
    }

    /// A private variable.
    pub fn add_variable(self, name: &str, contents: Value) -> Global {
        let global = self.declare_global(name, contents.ty());
        global.set_initializer(contents);
        global.set_linkage(Linkage::LLVMPrivateLinkage);
        global
    }

    /// The address of a private constant.
    pub fn add_constant(self, name: &str, contents: Value) -> Value {
        let global = self.add_variable(name, contents);
        llvm!(LLVMSetGlobalConstant(global.0, 1));
        global.value()
    }

    /// The address of a string that ends in a zero byte.
    pub fn string(self, text: &str) -> Value {
        let bytes = Value(llvm!(LLVMConstStringInContext2(context(), text.as_ptr().cast(), text.len(), 0)));
        let string = self.add_constant("gangway.text", bytes).aligned(1);
        llvm!(LLVMSetUnnamedAddress(string.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr));
        string
    }

    /// The address of a private constant that holds these bytes.
    pub fn bytes(self, bytes: &[u8]) -> Value {
        let contents = Value(llvm!(LLVMConstStringInContext2(context(), bytes.as_ptr().cast(), bytes.len(), 1)));
        self.add_constant("gangway.bytes", contents).aligned(16)
    }

    pub fn has_flag(self, key: &str) -> bool {
        !llvm!(LLVMGetModuleFlag(self.0, key.as_ptr().cast(), key.len())).is_null()
    }

    pub fn set_flag(self, key: &str, value: u32) {
        let behaviour = llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorOverride;
        llvm!(LLVMAddModuleFlag(
            self.0,
            behaviour,
            key.as_ptr().cast(),
            key.len(),
            LLVMValueAsMetadata(Value::i32(value).0)
        ));
    }

    /// Has `function` run before `main` and before constructors of a higher `priority`.
    pub fn add_constructor(self, function: Function, priority: u32) {
        const LIST: &str = "llvm.global_ctors";
        let entry = Value::record(&[Value::i32(priority), function.value(), Value::null()]);
        let mut entries = vec![entry];
        if let Some(old) = self.global(LIST) {
            entries.splice(0..0, old.initializer().map(Value::operands).unwrap_or_default());
            old.erase();
        }
        let array = Value(llvm!(LLVMConstArray2(entry.ty().0, entries.as_ptr() as _, entries.len() as _)));
        self.add_variable(LIST, array).set_linkage(Linkage::LLVMAppendingLinkage);
    }

    /// Points every use of an alias at what it stands for, and leaves the alias to be dropped as dead.
    pub fn resolve_aliases(self) {
        for alias in list(llvm!(LLVMGetFirstGlobalAlias(self.0)), LLVMGetNextGlobalAlias) {
            Value(alias).replace_uses(Value(llvm!(LLVMAliasGetAliasee(alias))));
            llvm!(LLVMSetLinkage(alias, Linkage::LLVMInternalLinkage));
        }
        for chooser in list(llvm!(LLVMGetFirstGlobalIFunc(self.0)), LLVMGetNextGlobalIFunc) {
            llvm!(LLVMSetLinkage(chooser, Linkage::LLVMInternalLinkage));
        }
    }

    /// Makes the module's own symbols external, and returns what each was.
    pub fn expose_locals(self) -> Vec<(Value, Linkage)> {
        let symbols =
            self.globals().into_iter().map(Global::value).chain(self.functions().into_iter().map(Function::value));
        let linked = symbols.map(|symbol| (symbol, llvm!(LLVMGetLinkage(symbol.0))));
        let locals: Vec<_> = linked
            .filter(|each| matches!(each.1, Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage))
            .collect();
        for &(symbol, _) in &locals {
            symbol.set_linkage(Linkage::LLVMExternalLinkage);
            if symbol.name().is_empty() {
                symbol.named("unnamed");
            }
        }
        locals
    }

    pub fn clear_assembly(self) {
        llvm!(LLVMSetModuleInlineAsm2(self.0, c"".as_ptr(), 0));
    }

    pub fn strip_debug_info(self) {
        llvm!(debuginfo::LLVMStripModuleDebugInfo(self.0));
    }

    /// Whether flang made it.
    pub fn is_fortran(self) -> bool {
        self.source_name() == "FIRModule"
    }

    pub fn source_name(self) -> String {
        let mut length = 0;
        let text = llvm!(LLVMGetSourceFileName(self.0, &mut length));
        borrowed(text, length)
    }
}

impl Global {
    pub fn value(self) -> Value {
        Value(self.0)
    }

    pub fn name(self) -> String {
        self.value().name()
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn initializer(self) -> Option<Value> {
        non_null(llvm!(LLVMGetInitializer(self.0))).map(Value)
    }

    pub fn set_initializer(self, contents: Value) {
        llvm!(LLVMSetInitializer(self.0, contents.0));
    }

    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn make_constant(self) {
        llvm!(LLVMSetGlobalConstant(self.0, 1));
    }

    pub fn is_thread_local(self) -> bool {
        llvm!(LLVMIsThreadLocal(self.0)) != 0
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetLinkage(self.0, linkage));
    }

    /// Makes this a copy that only this module sees.
    pub fn make_private(self) {
        self.set_linkage(Linkage::LLVMPrivateLinkage);
        llvm!(comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
        llvm!(LLVMSetSection(self.0, c"".as_ptr()));
    }

    /// Makes this a reference to the variable of the same name in another module.
    pub fn make_declaration(self) {
        llvm!(LLVMSetInitializer(self.0, std::ptr::null_mut()));
        llvm!(LLVMGlobalClearMetadata(self.0));
        llvm!(comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
        if self.linkage() != Linkage::LLVMExternalWeakLinkage {
            self.set_linkage(Linkage::LLVMExternalLinkage);
        }
    }

    /// Replaces this definition by one like it, after all the module's other globals. Its debug info is dropped.
    pub fn move_to_end(self, module: Module) {
        let (name, space) = (self.name(), llvm!(LLVMGetPointerAddressSpace(self.value().ty().0)));
        let moved = Global(llvm!(LLVMAddGlobalInAddressSpace(module.0, self.ty().0, c"".as_ptr(), space)));
        moved.set_initializer(self.initializer().expect("only a definition is moved"));
        moved.set_linkage(self.linkage());
        llvm!(LLVMSetAlignment(moved.0, LLVMGetAlignment(self.0)));
        llvm!(LLVMSetGlobalConstant(moved.0, self.is_constant().into()));
        self.value().replace_uses(moved.value());
        self.erase();
        moved.value().named(&name);
    }

    pub fn erase(self) {
        llvm!(LLVMDeleteGlobal(self.0));
    }
}
