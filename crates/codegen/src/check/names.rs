//! Labels each access with the variable that the source has there, such as `wire.volts`, while the IR still shows it.

use std::collections::HashMap;

use gangway_ir::Opcode::*;
use gangway_ir::{DebugType, DebugVariable, Module, Shape, Value};
use gangway_offload::base::primitive::NAME;

/// The label of what a block copy reads.
pub const SOURCE_NAME: &str = "gangway.source_name";
/// Debug info can describe a chain of any length, but a name this long helps nobody.
const MOST_STEPS: usize = 24;

/// Some bytes into an object of a type.
#[derive(Clone)]
struct Path {
    text: String,
    ty: Option<DebugType>,
    offset: i64,
    /// What goes between the text and a member.
    joint: &'static str,
}

struct Namer {
    variables: HashMap<Value, (DebugVariable, Value)>,
    is_fortran: bool,
}

pub fn label(module: Module) {
    let is_fortran = module.is_fortran();
    for function in module.definitions() {
        let namer = Namer { variables: function.variables(), is_fortran };
        for instruction in function.instructions() {
            let label = |key, address, size| namer.name(address, size).inspect(|name| instruction.set_label(key, name));
            if let Some((address, ty)) = instruction.access() {
                label(NAME, address, ty.size());
            } else if instruction.is_block_write() {
                let size = instruction.operand(2).as_int().map_or(u64::MAX, |size| size as u64);
                label(NAME, instruction.operand(0), size);
                instruction.is_block_copy().then(|| label(SOURCE_NAME, instruction.operand(1), size));
            } else if instruction.callee().is_some_and(|callee| !callee.is_defined() && !callee.is_intrinsic()) {
                // It may be what frees the variable.
                let first = instruction.arguments().into_iter().next().filter(|first| first.ty().is_pointer());
                first.and_then(|first| label(NAME, first, u64::MAX));
            }
        }
    }
}

impl Namer {
    fn name(&self, address: Value, size: u64) -> Option<String> {
        let text = self.narrow(self.path(address, 0)?, size).text;
        (!text.is_empty() && text != "this" && !text.starts_with('_')).then_some(text)
    }

    fn path(&self, address: Value, steps: usize) -> Option<Path> {
        let known = self.variables.get(&address).map(|(variable, _)| variable.clone());
        if let Some(DebugVariable { name, ty }) = known.or_else(|| address.as_global()?.variable()) {
            return Some(Path { text: name, ty, offset: 0, joint: "." });
        }
        let from = |operand: Value| (steps < MOST_STEPS).then(|| self.path(operand, steps + 1)).flatten();
        match address.opcode()? {
            LLVMGetElementPtr => {
                let ((constant, variable), path) = (address.displacement()?, from(address.operand(0))?);
                let joint = if variable.is_empty() || path.joint != "->" { path.joint } else { "[]." };
                Some(Path { offset: path.offset.wrapping_add(constant), joint, ..path })
            }
            LLVMLoad => from(address.operand(0)).map(|pointer| self.follow(self.narrow(pointer, 8))),
            // flang copies a descriptor before each use.
            LLVMAlloca => {
                let copy = address.users().into_iter().find(|user| user.is_block_copy() && user.operand(0) == address);
                from(copy.filter(|_| self.is_fortran)?.operand(1))
            }
            // What an accessor such as `operator[]` returns is taken to be part of its object.
            LLVMCall | LLVMInvoke => {
                let object = from(*address.arguments().first().filter(|first| first.ty().is_pointer())?)?;
                Some(Path { ty: None, ..self.narrow(object, address.first_argument_size().unwrap_or(u64::MAX)) })
            }
            _ => None,
        }
    }

    /// From a pointer, a reference or a descriptor to its target.
    fn follow(&self, path: Path) -> Path {
        let (ty, joint) = match path.ty.map(|ty| (ty, ty.shape())) {
            Some((_, Shape::Pointer(target))) => (target, "->"),
            Some((_, Shape::Reference(target))) => (Some(target), "."),
            Some((ty, _)) if ty.is_described() => (Some(ty.innermost()), "."),
            _ => (None, "."),
        };
        let is_row = path.joint == "[]." && !self.is_fortran;
        Path { text: path.text + if is_row { "[]" } else { "" }, ty, offset: 0, joint }
    }

    /// Goes into members for as long as one holds all `size` bytes. Those of the standard library are left out.
    fn narrow(&self, mut path: Path, size: u64) -> Path {
        while let Some(ty) = path.ty.filter(|ty| !ty.is_described()) {
            let (element, is_array) = (ty.innermost(), ty.is_array());
            let offset = path.offset.checked_rem_euclid(element.size() as i64).unwrap_or(path.offset);
            let Some(member) = element.member_around(offset as u64, size) else {
                return Path { ty: Some(element), ..path };
            };
            let DebugVariable { name, ty } = member.variable;
            let joint = if is_array { "[]." } else { path.joint };
            let text = match &*path.text {
                _ if name.is_empty() || name.starts_with('_') && name != "__this" => path.text,
                "" | "this" | "__this" => name,
                _ if matches!(element.shape(), Shape::Closure(_)) => name,
                text => format!("{text}{}{name}", if self.is_fortran { "%" } else { joint }),
            };
            path = Path { text, ty, offset: offset - member.offset as i64, joint: "." };
        }
        path
    }
}
