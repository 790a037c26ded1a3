//! Calls from kernels to the `__device__` functions of objects that `nvcc -rdc=true` made.
//!
//! The GPU's driver links their code to ours when the program starts.

mod calls;
mod ptx;

use std::collections::HashMap;

use gangway_ir::{Builder, Module, Type, Value};

use self::ptx::{Interface, Signature};

/// The device code of one object.
pub struct Object {
    pub fat_binary: Vec<u8>,
    interface: Interface,
    /// Its functions that have no host version.
    device_only: Vec<String>,
}

impl Object {
    pub fn new(fat_binary: Vec<u8>, device_only: Vec<String>) -> Object {
        let text = gangway_carried::fat_binary::ptx(&fat_binary).unwrap_or_default();
        Object { interface: Interface::read(&text), fat_binary, device_only }
    }
}

/// The CUDA functions that a file's regions call, and all the objects that those need.
#[derive(Default)]
pub struct Linked {
    functions: HashMap<String, Signature>,
    pub objects: Vec<Object>,
}

impl Linked {
    pub fn new(wanted: &[String], mut others: Vec<Object>) -> Linked {
        let (mut objects, mut needed) = (Vec::<Object>::new(), wanted.to_vec());
        while let Some(name) = needed.pop() {
            let has = |object: &Object| object.interface.defines(&name);
            if let Some(index) = others.iter().position(has).filter(|_| !objects.iter().any(has)) {
                needed.extend(others[index].interface.imports.clone());
                objects.push(others.remove(index));
            }
        }
        let all = objects.iter().flat_map(|object| &object.interface.functions);
        let functions = all.filter(|(name, _)| wanted.contains(name)).map(|(name, each)| (name.clone(), each.clone()));
        Linked { functions: functions.collect(), objects }
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.functions.keys().cloned()
    }

    /// Gives each call the GPU's own convention.
    pub fn adapt_calls(&self, module: Module) -> Result<(), String> {
        let mut called =
            self.functions.iter().filter_map(|(name, signature)| Some((module.function(name)?, signature)));
        called.try_for_each(|(function, signature)| calls::adapt(function, signature))
    }

    /// On the host, nvcc gives a `__device__` function a body that ends the program without a word.
    pub fn explain_host_calls(&self, module: Module) {
        for name in self.objects.iter().flat_map(|object| &object.device_only) {
            let text = format!("FATAL ERROR: a region on the host called `{name}`, which is CUDA device code\n");
            for at in module.calls_to(name).into_iter().map(Builder::before) {
                let write = module.declare("write", Type::i64().function(&[Type::i32(), Type::pointer(), Type::i64()]));
                at.call(write, &[Value::i32(2), module.string(&text), Value::word(text.len() as u64)]);
            }
        }
    }
}
