//! A safe layer over LLVM IR.
