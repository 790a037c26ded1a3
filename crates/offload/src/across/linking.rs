//! One file's dealings with the others of its link, from the first import to the finished object.

use std::collections::{HashMap, HashSet};

use gangway_abi::Target;
use gangway_idioms::host_libraries::is_hosts;
use gangway_ir::{Function, Linkage, Module, Value};

use super::import::{Copied, follow_names, import};
use super::{Aside, Library, Origin, is_hidden, missing, names, origins};
use crate::base::region::Region;
use crate::base::source::Source;
use crate::base::uses::has_marks;
use crate::host::statics::Owners;
use crate::indirect::Reach;

#[derive(Default)]
pub struct Linking {
    aside: Aside,
    copied: Vec<Copied>,
    pub owners: Owners,
    /// For each region.
    pub origins: Vec<Vec<Origin>>,
    makes_library: bool,
    /// In the link step: the symbols that the first object had the linker look for, and the others that this one may name.
    references: Option<(Vec<String>, Vec<String>)>,
}

impl Linking {
    /// Has the module say what the kernels are to run. Only the link step has a `library`.
    pub fn new(
        source: &Source,
        regions: &mut [&mut Region],
        declared: &mut HashSet<String>,
        library: Option<&mut dyn Library>,
    ) -> Linking {
        let (module, origins) = (source.module, vec![Vec::new(); regions.len()]);
        let Some(library) = library else {
            let aside = if regions.is_empty() { Aside::default() } else { Aside::new(module, None) };
            return Linking { aside, origins, ..Linking::default() };
        };
        for link in source.links.iter().chain([library.own_names()]) {
            names::rename(module, &link.renamed);
            follow_names(regions, declared, &HashMap::from_iter(link.renamed.iter().cloned()));
        }
        let mut aside = Aside::new(module, Some(library.own_names()));
        let (mut copied, owners) = import(module, source.id, regions, declared, library, &mut aside);
        // The kernels' copy of one of the file's own weak functions is as open to replacement as any other's.
        let reached = Reach::of(module, &Vec::from_iter(regions.iter().map(|region| region.name.clone()))).functions;
        let own = module.definitions().into_iter().filter(|it| reached.contains(it) && it.value().is_replaceable());
        copied.extend(own.map(|function| Copied { name: function.name(), library: None, is_replaceable: true }));
        let makes_library = library.makes_library();
        let origins =
            regions.iter().map(|region| origins::find(module, &region.name, &copied, makes_library)).collect();
        let others = module.symbols().into_iter().filter(|&symbol| is_reference(symbol)).map(Value::name).collect();
        let references = Some((library.own_needs().to_vec(), others));
        Linking { aside, copied, owners, origins, makes_library, references }
    }

    /// The weak functions whose bodies the kernels have.
    pub fn weak(&self) -> Vec<String> {
        self.copied.iter().filter(|each| each.is_replaceable).map(|each| each.name.clone()).collect()
    }

    /// The module with calls in place of the copies that could be wrong when the program runs, and the targets that are
    /// to start from it. The serial version always does, as it stands in for the others then. `None` if there are none.
    pub fn with_calls(&self, module: Module, regions: &[String]) -> Option<(Module, &'static [Target])> {
        let doubtful = Vec::from_iter(self.copied.iter().filter(|each| self.makes_library || each.library.is_some()));
        let plain = (!doubtful.is_empty()).then(|| module.duplicate())?;
        doubtful.iter().filter_map(|each| plain.symbol(&each.name)).for_each(|symbol| _ = names::forget(symbol));
        let is_all_own = doubtful.iter().all(|each| each.library.is_none());
        match is_all_own || Self::cores_need_libraries(module, plain, regions) {
            true => Some((plain, &[Target::Host])),
            false => Some((plain, &[Target::Host, Target::Multicore])),
        }
    }

    /// Whether the cores need the libraries' code, to share out its loops, and can reach all that it uses.
    fn cores_need_libraries(module: Module, plain: Module, regions: &[String]) -> bool {
        let code = Reach::of(module, regions).functions;
        let own = HashSet::<String>::from_iter(Reach::of(plain, regions).functions.into_iter().map(Function::name));
        let names_hidden = |user: Value| {
            let operands = if user.callee().is_some() { user.arguments() } else { user.operands() };
            operands.into_iter().flat_map(Value::symbols).any(|symbol| is_hidden(&symbol.name()))
        };
        let called = missing(plain, regions);
        code.iter().any(|&function| has_marks(function) && !own.contains(&function.name()))
            && missing(module, regions).iter().all(|name| called.contains(name))
            && !code.iter().flat_map(|function| function.instructions()).any(names_hidden)
    }

    /// Gives the host's code its own callees back.
    pub fn restore(&mut self, module: Module) {
        std::mem::take(&mut self.aside).restore(module);
    }

    /// Makes the object take the same members from archives as the first did, whatever has been inlined since.
    pub fn settle_references(&self, module: Module) {
        let Some((needs, others)) = &self.references else { return };
        let (needed, mut weak) = (HashSet::<&String>::from_iter(needs), Vec::new());
        for name in others.iter().filter(|name| !needed.contains(name) && !is_hosts(name)) {
            let Some(symbol) = module.symbol(name).filter(|&symbol| is_reference(symbol)) else { continue };
            if symbol.is_defined_symbol() && self.copied.iter().all(|each| each.name != *name) {
                continue;
            }
            let symbol = if symbol.is_defined_symbol() { names::forget(symbol) } else { symbol };
            symbol.set_linkage(Linkage::LLVMExternalWeakLinkage);
            weak.push(symbol);
        }
        // lld takes no member for a library's reference once it has seen a weak one.
        weak.into_iter().filter(|symbol| !symbol.is_used()).filter_map(Value::as_function).for_each(Function::erase);
        // It takes them in the order of an object's symbols, which is that of their first mention.
        let kept = needs.iter().filter(|name| module.symbol(name).is_some_and(is_reference));
        module.add_assembly(&String::from_iter(kept.map(|name| format!(".globl \"{name}\"\n"))));
    }
}

/// Whether another object defines it. Thread-local symbols have references of their own kind, and are left alone.
fn is_reference(symbol: Value) -> bool {
    let is_copy = !symbol.is_defined_symbol() || symbol.linkage() == Linkage::LLVMAvailableExternallyLinkage;
    is_copy && symbol.as_global().is_none_or(|global| !global.is_thread_local())
}
