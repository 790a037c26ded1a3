//! A safe layer over LLVM IR, with the analyses that LLVM's C API leaves out.
//!
//! Handles are small `Copy` values into one context per thread, which lasts as long as the thread. The one rule left
//! to callers is LLVM's own: a handle is not used after its object has been erased, by hand or by a pass.

/// Calls LLVM's C API.
macro_rules! llvm {
    ($call:expr) => {
        // SAFETY: handles come only from LLVM, are not `Send`, and belong to this thread's context, which is never
        // disposed of. Strings and arrays outlive the call that borrows them.
        unsafe { $call }
    };
}

mod address;
mod aggregate;
mod alias;
mod arithmetic;
mod cfg;
mod copies;
mod edit;
mod footprint;
mod handles;
mod loops;
mod machine;
mod note;
mod parts;
mod polynomial;
mod symbol;
mod vectors;

use std::ffi::{CStr, CString, c_char};

use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMContextRef, LLVMDiagnosticInfoRef};
pub use llvm_sys::{
    LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as IntPredicate, LLVMLinkage as Linkage, LLVMOpcode as Opcode,
    LLVMRealPredicate as RealPredicate,
};

pub use crate::handles::builder::Builder;
pub use crate::handles::debug::{
    Anatomy, Bound, DebugLocation, DebugType, DebugVariable, Encoding, Extents, Field, Frame, Member, Numbers, Shape,
    Subrange,
};
pub use crate::handles::function::{Block, Function};
pub use crate::handles::module::{Global, Module};
pub use crate::handles::types::Type;
pub use crate::handles::value::Value;
pub use alias::{AliasClass, set_all_apart, set_apart};
pub use arithmetic::Arithmetic;
pub use cfg::{Dominators, reachable, reachable_from};
pub use copies::{Copies, Place, influence};
pub use footprint::Footprint;
pub use loops::{Loop, Loops};
pub use machine::TargetMachine;
pub use polynomial::Polynomial;

fn context() -> LLVMContextRef {
    thread_local!(static CONTEXT: LLVMContextRef = {
        let context = llvm!(LLVMContextCreate());
        llvm!(LLVMContextSetDiagnosticHandler(context, Some(report), std::ptr::null_mut()));
        context
    });
    CONTEXT.with(|context| *context)
}

/// LLVM's warnings are about code that we wrote, such as a hint that it couldn't follow. Its errors are our bugs.
extern "C" fn report(diagnostic: LLVMDiagnosticInfoRef, _: *mut std::ffi::c_void) {
    if llvm!(LLVMGetDiagInfoSeverity(diagnostic)) == llvm_sys::LLVMDiagnosticSeverity::LLVMDSError {
        panic!("LLVM: {}", message(llvm!(LLVMGetDiagInfoDescription(diagnostic))));
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("names hold no zero byte")
}

/// Copies text that LLVM still owns.
fn borrowed(text: *const c_char, length: usize) -> String {
    if text.is_null() {
        return String::new();
    }
    String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(text.cast(), length))).into_owned()
}

/// Copies and frees a message from LLVM.
fn message(text: *mut c_char) -> String {
    let copy = llvm!(CStr::from_ptr(text)).to_string_lossy().into_owned();
    llvm!(LLVMDisposeMessage(text));
    copy
}

fn non_null<T>(pointer: *mut T) -> Option<*mut T> {
    (!pointer.is_null()).then_some(pointer)
}

/// Collects one of LLVM's linked lists, so that callers may edit it as they go.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    std::iter::successors(non_null(first), |&item| non_null(llvm!(next(item)))).collect()
}
