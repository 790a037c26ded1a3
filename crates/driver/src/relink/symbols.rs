//! Foresees which definition of each symbol the linker will take, and so which members of archives.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use gangway_carried::Offer;
use object::{Object as _, ObjectSymbol, SymbolKind};

use super::objects::{Elf, Object};

pub struct Symbols<'a> {
    /// For each name, the number of the object that defines it, and whether as a function.
    definitions: HashMap<&'a [u8], (usize, bool)>,
    linked: HashSet<usize>,
}

impl<'a> Symbols<'a> {
    /// `take_all` counts every member of every archive as linked.
    pub fn resolve(objects: &'a [Object], take_all: bool) -> Symbols<'a> {
        let mut candidates = Vec::new();
        for (number, object) in objects.iter().enumerate() {
            let is_library = object.member.is_some() || object.is_shared_library();
            // Reading a shared library's symbols pays only if it has IR to offer.
            let exported =
                object.elf.iter().filter(|_| !object.records.is_empty()).flat_map(|elf| elf.dynamic_symbols());
            let symbols = object.elf.iter().flat_map(|elf| elf.symbols()).chain(exported);
            for symbol in symbols.filter(|it| it.is_global() && !it.is_undefined()) {
                // An object on the command line comes before any library, and among those a weak symbol comes last.
                let rank = if is_library { 2 } else { u8::from(symbol.is_weak()) };
                let is_function = symbol.kind() == SymbolKind::Text;
                candidates.push((rank, number, symbol.name_bytes().unwrap_or_default(), is_function));
            }
        }
        candidates.sort_by_key(|&(rank, ..)| rank);
        let mut definitions = HashMap::new();
        for (_, number, name, is_function) in candidates {
            definitions.entry(name).or_insert((number, is_function));
        }

        let mut queue: Vec<usize> = (0..objects.len()).filter(|&it| take_all || objects[it].member.is_none()).collect();
        queue.extend(definitions.get(&b"main"[..]).map(|&(number, _)| number));
        let mut linked = HashSet::new();
        while let Some(number) = queue.pop() {
            if let Some(elf) = objects[number].elf.as_ref().filter(|_| linked.insert(number)) {
                let used = elf.symbols().chain(elf.dynamic_symbols()).filter(|symbol| symbol.is_undefined());
                let used = used.filter_map(|symbol| symbol.name_bytes().ok());
                // The optimiser may have dropped a call that the IR still has.
                let wanted = objects[number].records.iter().flat_map(|it| &it.wanted).map(|name| name.as_bytes());
                queue.extend(used.filter_map(|name| definitions.get(name)).map(|&(number, _)| number));
                queue.extend(wanted.filter_map(|name| definitions.get(name)).map(|&(number, _)| number));
            }
        }
        Symbols { definitions, linked }
    }

    pub fn is_linked(&self, object: usize) -> bool {
        self.linked.contains(&object)
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name.as_bytes())
    }

    /// For each object that carries IR: the functions that the linker takes from it, and its targets' signatures.
    pub fn offers(&self, objects: &[Object]) -> Vec<Option<Offer>> {
        let offer = |(number, object): (usize, &Object)| {
            let (file, offset, length) = object.section?;
            let pointed = object.records.iter().filter(|_| self.is_linked(number)).flat_map(|it| it.pointed.clone());
            Some(Offer { file: file.to_owned(), offset, length, functions: pointed.collect(), is_cuda: false })
        };
        let mut offers: Vec<Option<Offer>> = objects.iter().enumerate().map(offer).collect();
        for (name, &(number, is_function)) in &self.definitions {
            if let Some(offer) = offers[number].as_mut().filter(|_| is_function) {
                offer.functions.push(OsStr::from_bytes(name).to_owned());
            }
        }
        offers
    }
}

/// Whether `new` defines all that only `old` could have given to a link.
pub fn replaces(new: &Elf, old: &Elf) -> bool {
    fn strong<'a>(elf: &Elf<'a>) -> HashSet<&'a [u8]> {
        let defined = elf.symbols().filter(|it| it.is_global() && !it.is_weak() && !it.is_undefined());
        defined.filter_map(|symbol| symbol.name_bytes().ok()).collect()
    }
    strong(old).is_subset(&strong(new))
}
