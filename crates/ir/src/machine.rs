//! LLVM's own passes and its PTX code generator.

use std::ffi::CStr;

use llvm_sys::core::*;
use llvm_sys::error::*;
use llvm_sys::target::*;
use llvm_sys::target_machine::*;
use llvm_sys::transforms::pass_builder::*;

use crate::handles::function::Function;
use crate::handles::module::Module;
use crate::{borrowed, c_string, message};

#[derive(Clone, Copy)]
pub struct TargetMachine(LLVMTargetMachineRef);

const NVPTX: &CStr = c"nvptx64-nvidia-cuda";

impl TargetMachine {
    pub fn nvptx(processor: &str, features: &str) -> Result<TargetMachine, String> {
        llvm!(LLVMInitializeNVPTXTargetInfo());
        llvm!(LLVMInitializeNVPTXTarget());
        llvm!(LLVMInitializeNVPTXTargetMC());
        llvm!(LLVMInitializeNVPTXAsmPrinter());
        let (mut target, mut error) = (std::ptr::null_mut(), std::ptr::null_mut());
        if llvm!(LLVMGetTargetFromTriple(NVPTX.as_ptr(), &mut target, &mut error)) != 0 {
            return Err(message(error));
        }
        Ok(TargetMachine(llvm!(LLVMCreateTargetMachine(
            target,
            NVPTX.as_ptr(),
            c_string(processor).as_ptr(),
            c_string(features).as_ptr(),
            LLVMCodeGenOptLevel::LLVMCodeGenLevelAggressive,
            LLVMRelocMode::LLVMRelocDefault,
            LLVMCodeModel::LLVMCodeModelDefault,
        ))))
    }

    pub fn retarget(self, module: Module) {
        llvm!(LLVMSetTarget(module.0, NVPTX.as_ptr()));
        llvm!(LLVMSetModuleDataLayout(module.0, LLVMCreateTargetDataLayout(self.0)));
    }

    pub fn run_passes(self, module: Module, pipeline: &str) {
        run(pipeline, |passes, options| llvm!(LLVMRunPasses(module.0, passes, self.0, options)));
    }

    pub fn assembly(self, module: Module) -> Result<String, String> {
        let (mut buffer, mut error) = (std::ptr::null_mut(), std::ptr::null_mut());
        let kind = LLVMCodeGenFileType::LLVMAssemblyFile;
        if llvm!(LLVMTargetMachineEmitToMemoryBuffer(self.0, module.0, kind, &mut error, &mut buffer)) != 0 {
            return Err(message(error));
        }
        let text = borrowed(llvm!(LLVMGetBufferStart(buffer)), llvm!(LLVMGetBufferSize(buffer)));
        llvm!(LLVMDisposeMemoryBuffer(buffer));
        Ok(text)
    }
}

impl Module {
    /// Runs a pipeline, written as for `opt -passes=`, with no knowledge of the target.
    pub fn run_passes(self, pipeline: &str) {
        TargetMachine(std::ptr::null_mut()).run_passes(self, pipeline);
    }
}

impl Function {
    pub fn run_passes(self, pipeline: &str) {
        run(pipeline, |passes, options| llvm!(LLVMRunPassesOnFunction(self.0, passes, std::ptr::null_mut(), options)));
    }
}

fn run(pipeline: &str, start: impl FnOnce(*const std::ffi::c_char, LLVMPassBuilderOptionsRef) -> LLVMErrorRef) {
    let options = llvm!(LLVMCreatePassBuilderOptions());
    let error = start(c_string(pipeline).as_ptr(), options);
    llvm!(LLVMDisposePassBuilderOptions(options));
    if !error.is_null() {
        panic!("bad pipeline {pipeline}: {}", llvm!(CStr::from_ptr(LLVMGetErrorMessage(error))).to_string_lossy());
    }
}
