//! Copies into a file the functions of other files that its regions reach.
//!
//! They arrive as C's inline definitions do: bodies to read, of symbols that their own objects still define.

use std::collections::{HashMap, HashSet};

use gangway_carried::Names;
use gangway_idioms::indirect::targets::{is_signature, targets};
use gangway_ir::{Function, Global, Linkage, Module, Value};

use super::shared::{Shared, reached};
use super::{Aside, Batch, Library, missing, names};
use crate::base::region::Region;
use crate::base::source::Source;
use crate::host;
use crate::host::statics::{self, Owners};

/// Takes the addresses of a file's targets, so that linking brings them and they still count as targets.
const HOLDER: &str = "gangway.holder";

/// A definition that has been copied.
pub struct Copied {
    pub name: String,
    /// The shared library that it is from, and its source's fingerprint there.
    pub library: Option<(u64, u64)>,
    /// It is weak, so a later link may replace it.
    pub is_replaceable: bool,
}

/// Another file's code, ready to be copied from.
struct File {
    module: Module,
    batch: usize,
    /// As in [`Copied`].
    library: Option<(u64, u64)>,
}

/// `own` is the file's id. Adds to `declared` the globals that the other files declare. Returns what it has copied, and
/// those files' static locals.
pub fn import(
    module: Module,
    own: u64,
    regions: &mut [&mut Region],
    declared: &mut HashSet<String>,
    library: &mut dyn Library,
    aside: &mut Aside,
) -> (Vec<Copied>, Owners) {
    let statics: Vec<(String, Value)> =
        module.symbols().into_iter().filter(|each| each.is_local_symbol()).map(|each| (each.name(), each)).collect();
    let hosts = HashSet::<String>::from_iter(module.symbols().into_iter().map(Value::name));
    let names: Vec<String> = regions.iter().map(|region| region.name.clone()).collect();
    let (mut files, mut theirs, mut before) = (Vec::new(), HashSet::new(), Vec::new());
    let (mut taken, mut copied) = (HashSet::new(), Vec::new());
    loop {
        let wanted = missing(module, &names);
        if wanted == before {
            break;
        }
        for batch in wanted.iter().flat_map(|name| library.batches(name)) {
            files.extend(open_all(&batch, own, &mut theirs));
        }
        for (number, file) in files.iter().enumerate() {
            let is_offered = |name: &&String| names::is_hidden(name) || library.offers(file.batch, name);
            let is_new = |name: &&String| match is_signature(name) {
                true => taken.insert((number, name.to_string())),
                false => definition(file.module, name).is_some() && definition(module, name).is_none(),
            };
            let offered: Vec<&String> = wanted.iter().filter(is_offered).filter(is_new).collect();
            if offered.is_empty() {
                continue;
            }
            let part = cut(file.module.duplicate(), &offered);
            for symbol in part.symbols().into_iter().filter(|each| each.is_defined_symbol() && !each.is_local_symbol())
            {
                let name = symbol.name();
                let declaration = module.symbol(&name).filter(|it| hosts.contains(&name) && !it.is_defined_symbol());
                declaration.into_iter().for_each(|declaration| aside.add(declaration));
                if symbol.linkage() == Linkage::LLVMAvailableExternallyLinkage {
                    let is_replaceable = file.module.symbol(&name).is_some_and(Value::is_replaceable);
                    copied.push(Copied { name, library: file.library, is_replaceable });
                }
            }
            part.globals().into_iter().for_each(|theirs| widen(module, theirs, &hosts, aside));
            module.link(part);
            module
                .global(HOLDER)
                .into_iter()
                .for_each(|holder| holder.value().named("gangway.held").make_local_symbol());
        }
        // A wrapper may call the real function back in this file.
        for name in &library.own_names().wrapped {
            let real = module.function(&Names::real(name)).filter(|it| !it.is_defined() && !hosts.contains(&it.name()));
            real.zip(definition(module, name))
                .into_iter()
                .for_each(|(real, own)| real.value().replace_uses(own.value()));
        }
        before = wanted;
    }

    // A static gives way to an external symbol of the same name.
    let renamed: HashMap<String, String> = statics.into_iter().map(|(old, symbol)| (old, symbol.name())).collect();
    follow_names(regions, declared, &renamed);
    for variable in regions.iter_mut().flat_map(|region| &mut region.variables) {
        let global = variable.global.as_ref().and_then(|name| module.global(name));
        variable.size = variable.size.map(|own| own.max(global.map_or(0, |it| it.ty().size())));
    }
    declared.extend(theirs);
    let owners = files.iter().flat_map(|file| statics::owners(file.module));
    (copied, owners.filter(|(name, _)| !names::is_hidden(name)).collect())
}

/// Files may give a common block, or a tentative definition, different sizes, and the linker takes the largest.
fn widen(module: Module, theirs: Global, hosts: &HashSet<String>, aside: &mut Aside) {
    let (name, is_plain) =
        (theirs.name(), |it: Global| !it.value().is_local_symbol() && !it.is_thread_local() && !it.is_constant());
    let is_smaller =
        |own: &Global| is_plain(*own) && is_plain(theirs) && (1..theirs.ty().size()).contains(&own.ty().size());
    if let Some(own) = module.global(&name).filter(is_smaller) {
        hosts.contains(&name).then(|| aside.add(own.value()));
        let smaller = module.global(&name).expect("a declaration has the name");
        smaller.value().named("").replace_uses(module.declare_global(&name, theirs.ty()).value());
        smaller.erase();
    }
}

/// Brings up to date the names by which the regions know globals.
pub fn follow_names(regions: &mut [&mut Region], declared: &mut HashSet<String>, renamed: &HashMap<String, String>) {
    let current = |name: String| renamed.get(&name).cloned().unwrap_or(name);
    for variable in regions.iter_mut().flat_map(|region| &mut region.variables) {
        variable.global = variable.global.take().map(current);
    }
    *declared = declared.drain().map(current).collect();
}

/// Of several sources' definitions of one name, the linker has taken the strong one, or else the first.
fn open_all(batch: &Batch, own: u64, declared: &mut HashSet<String>) -> Vec<File> {
    let sources = batch.sources.iter().filter(|source| source.id != own);
    let file = |source: &Source| File {
        module: open(source, batch, declared),
        batch: batch.number,
        library: batch.library.as_ref().map(|library| (library.id, source.fingerprint.unwrap_or(library.fingerprint))),
    };
    let files = Vec::from_iter(sources.map(file));
    let functions = files.iter().flat_map(|file| file.module.definitions()).map(Function::value);
    let (weak, strong): (Vec<_>, Vec<_>) =
        functions.filter(|each| !each.is_local_symbol()).partition(|each| each.is_replaceable());
    let mut defined = HashSet::<String>::from_iter(strong.into_iter().map(Value::name));
    weak.into_iter().filter(|each| !defined.insert(each.name())).for_each(|each| _ = names::forget(each));
    files
}

/// Lowers another file's directives, and drops what only its own object needs.
fn open(source: &Source, batch: &Batch, declared: &mut HashSet<String>) -> Module {
    let module = source.module;
    let host = host::lower_quietly(source);
    let regions: Vec<String> = host.regions.iter().map(|(region, _)| region.name.clone()).collect();
    let shared = Shared::find(module, source.id, &regions);
    statics::make_constants(&module.globals(), |addresses| shared.is_enough_for(module, addresses));
    shared.refer();
    host::routine::export_choices(module);
    // A static that is still local can't be reached, and its name may mean something else in the importing file.
    let is_external = |name: &String| module.global(name).is_some_and(|global| !global.value().is_local_symbol());
    declared.extend(host.declared_globals().into_iter().filter(is_external));
    regions.iter().filter_map(|name| module.function(name)).for_each(Function::erase);
    names::choose_versions(module);
    module.clear_assembly();
    module.globals().into_iter().filter(|global| global.name().starts_with("llvm.")).for_each(|global| global.erase());
    names::choose_clones(module);
    source.links.iter().chain([&batch.names]).for_each(|link| names::apply(module, link));
    if let Some(library) = &batch.library {
        names::hide(module, &library.linked, &names::hidden_suffix(library.id));
    }
    names::unwrap(module, &batch.wrapped);
    module
}

/// C++ makes one of a constructor's two symbols an alias of the other.
fn definition(file: Module, name: &str) -> Option<Function> {
    let is_it = |(alias, _): &(Value, Value)| alias.name() == name && !alias.is_local_symbol();
    let aliased = || file.aliases().into_iter().find(is_it)?.1.as_function();
    let own = file.function(name).filter(|function| !function.value().is_local_symbol());
    own.or_else(aliased).filter(|function| function.is_defined())
}

/// Arranges that linking `file` brings only the `wanted` functions and what they reach, and defines nothing twice.
fn cut(file: Module, wanted: &[&String]) -> Module {
    let found: Vec<_> = wanted.iter().filter_map(|name| Some((name, definition(file, name)?.value()))).collect();
    file.resolve_aliases();
    file.aliases().into_iter().for_each(|(alias, _)| _ = alias.named(""));
    let mut roots = Vec::new();
    for (name, function) in found {
        // A function that is wanted under two names gets the second in the next round.
        if !roots.contains(&function) {
            if function.name() != **name {
                function.named(name).set_linkage(Linkage::LLVMExternalLinkage);
            }
            roots.push(function);
        }
    }
    let targets = targets(file).into_iter().filter(|target| wanted.contains(&&target.signature));
    let pointed: Vec<Value> = targets.map(|target| target.symbol).collect();
    roots.extend(&pointed);
    let reached = reached(file, roots);
    for symbol in file.symbols().into_iter().filter(|each| each.is_defined_symbol() && !each.is_local_symbol()) {
        match symbol.as_global() {
            // LLVM links a local symbol only when something that it links uses it.
            _ if !reached.contains(&symbol) => symbol.make_local_symbol(),
            Some(global) if !global.is_constant() || symbol.is_replaceable() => global.make_declaration(),
            // The file's own object may have inlined it everywhere, and dropped it.
            _ if symbol.linkage() == Linkage::LLVMLinkOnceODRLinkage => {}
            _ => symbol.make_available_externally(),
        }
    }
    if !pointed.is_empty() {
        file.add_constant(HOLDER, Value::record(&pointed)).set_linkage(Linkage::LLVMExternalLinkage);
    }
    file
}
