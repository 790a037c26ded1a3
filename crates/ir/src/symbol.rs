//! Symbols and sections, as the system's linker will see them.

use std::fmt::Write;

use llvm_sys::LLVMVisibility;
use llvm_sys::core::*;

use crate::handles::function::Function;
use crate::handles::module::{Global, Module};
use crate::handles::types::Type;
use crate::handles::value::Value;
use crate::{Linkage, c_string, list, non_null};

impl Value {
    /// Of a symbol.
    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    /// Whether this symbol is one that other modules can't name.
    pub fn is_local_symbol(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    pub fn is_defined_symbol(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) == 0
    }

    /// Keeps this symbol, which is not local, out of a shared library's interface.
    pub fn hide(self) {
        llvm!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMHiddenVisibility));
    }

    /// Others may use it, but its own program or library never uses theirs.
    pub fn protect(self) {
        llvm!(LLVMSetVisibility(self.0, LLVMVisibility::LLVMProtectedVisibility));
    }

    /// Whether the loader may give another library's symbol of this name in its place.
    pub fn is_interposable(self) -> bool {
        !self.is_local_symbol() && llvm!(LLVMGetVisibility(self.0)) == LLVMVisibility::LLVMDefaultVisibility
    }

    pub fn symbol_module(self) -> Module {
        Module(llvm!(LLVMGetGlobalParent(self.0)))
    }

    /// Replaces a reference to another module's symbol by one that may lead into a shared library. The C API has no
    /// other way to take back `dso_local`.
    pub fn allow_distance(self) {
        let (name, module) = (self.name(), self.symbol_module());
        let Some(old) = self.as_global() else {
            return self.as_function().into_iter().for_each(|old| {
                self.named("");
                self.replace_uses(module.add_function(&name, old.ty()).value());
                old.erase();
            });
        };
        self.named("");
        let new = module.declare_global(&name, old.ty());
        old.initializer().into_iter().for_each(|contents| new.set_initializer(contents));
        llvm!(LLVMSetGlobalConstant(new.0, old.is_constant().into()));
        new.set_linkage(old.linkage());
        self.replace_uses(new.value().aligned(self.alignment()));
        old.erase();
    }

    /// Whether another module's definition may take the place of this one, and do something else.
    pub fn is_replaceable(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMWeakAnyLinkage | Linkage::LLVMLinkOnceAnyLinkage)
    }

    /// Gives this symbol's name, and all its uses but its aliases, to a new declaration.
    pub fn hand_over(self, new_name: &str) -> Value {
        let (name, module, ty) = (self.name(), self.symbol_module(), Type(llvm!(LLVMGlobalGetValueType(self.0))));
        let aliases = Vec::from_iter(module.aliases().into_iter().filter(|&(_, target)| target == self));
        self.named(new_name);
        let is_code = llvm!(LLVMGetTypeKind(ty.0)) == llvm_sys::LLVMTypeKind::LLVMFunctionTypeKind;
        let new =
            if is_code { module.add_function(&name, ty).value() } else { module.declare_global(&name, ty).value() };
        self.replace_uses(new);
        aliases.into_iter().for_each(|(alias, _)| llvm!(LLVMAliasSetAliasee(alias.0, self.0)));
        new
    }

    /// Makes this definition local, and so free of any of the same name in another module.
    pub fn make_local_symbol(self) {
        self.set_linkage(Linkage::LLVMInternalLinkage);
        llvm!(llvm_sys::comdat::LLVMSetComdat(self.0, std::ptr::null_mut()));
    }
}

impl Module {
    /// The variables and the functions.
    pub fn symbols(self) -> Vec<Value> {
        let functions = self.functions().into_iter().map(Function::value);
        self.globals().into_iter().map(|global| global.value()).chain(functions).collect()
    }

    /// Each alias, and what it stands for.
    pub fn aliases(self) -> Vec<(Value, Value)> {
        let aliases = list(llvm!(LLVMGetFirstGlobalAlias(self.0)), LLVMGetNextGlobalAlias);
        aliases.into_iter().map(|alias| (Value(alias), Value(llvm!(LLVMAliasGetAliasee(alias))))).collect()
    }

    /// The functions whose definitions the loader chooses by calling a resolver.
    pub fn chosen_functions(self) -> Vec<Value> {
        list(llvm!(LLVMGetFirstGlobalIFunc(self.0)), LLVMGetNextGlobalIFunc).into_iter().map(Value).collect()
    }

    /// Of any kind.
    pub fn symbol(self, name: &str) -> Option<Value> {
        let (text, length) = (name.as_ptr().cast(), name.len());
        let plain = self.function(name).map(Function::value).or_else(|| self.global(name).map(Global::value));
        let other = |find: unsafe extern "C" fn(_, _, _) -> _| non_null(llvm!(find(self.0, text, length))).map(Value);
        plain.or_else(|| other(LLVMGetNamedGlobalAlias)).or_else(|| other(LLVMGetNamedGlobalIFunc))
    }

    pub fn assembly(self) -> String {
        let mut length = 0;
        crate::borrowed(llvm!(LLVMGetModuleInlineAsm(self.0, &mut length)), length)
    }

    pub fn add_assembly(self, text: &str) {
        llvm!(LLVMAppendModuleInlineAsm(self.0, text.as_ptr().cast(), text.len()));
    }

    /// `symbol` must not be thread-local, since the C API can't make an alias so.
    pub fn add_alias(self, name: &str, symbol: Value) -> Value {
        let ty = llvm!(LLVMGlobalGetValueType(symbol.0));
        Value(llvm!(LLVMAddAlias2(self.0, ty, 0, symbol.0, c_string(name).as_ptr())))
    }

    /// Puts `contents` in a section of the object that the linker leaves out of programs and shared libraries.
    pub fn add_excluded_section(self, name: &str, contents: &[u8]) {
        let mut text = format!(".pushsection {name},\"e\",%progbits\n");
        for line in contents.chunks(1024) {
            text.push_str(".ascii \"");
            for &byte in line {
                match byte {
                    b' '..=b'~' if !b"\"\\".contains(&byte) => text.push(byte.into()),
                    _ => _ = write!(text, "\\{byte:03o}"),
                }
            }
            text.push_str("\"\n");
        }
        text.push_str(".popsection\n");
        self.add_assembly(&text);
    }
}

impl Function {
    /// Its address, even if `--wrap` or the loader makes its name lead to some function that calls it. Of a definition that the linker may
    /// drop for another, it is the address of the one that is kept.
    pub fn own_address(self) -> Value {
        if self.linkage() != Linkage::LLVMExternalLinkage {
            return self.value();
        }
        let alias = llvm!(LLVMAddAlias2(self.module().0, self.ty().0, 0, self.value().0, c"gangway.own".as_ptr()));
        llvm!(LLVMSetLinkage(alias, Linkage::LLVMPrivateLinkage));
        Value(alias)
    }
}
