//! Which of the files that the linker has taken supplies each symbol, and so what each has to offer a kernel.
//!
//! Among those files ELF leaves no choice: an object's strong definition comes first, then the first weak one, and then that
//! of the first shared library.

use std::collections::{HashMap, HashSet};

use gangway_carried::{Names, Offer, Supplier};

use super::objects::{Object, Symbol};
use super::{renames, shared};

pub struct Symbols<'a> {
    objects: &'a [Object<'a>],
    /// How many of them the link names. The others are libraries that those load.
    direct: usize,
    /// With the number of its object.
    definitions: HashMap<&'a str, (usize, Symbol<'a>)>,
    /// The link's own `wrapped` and `assigned`.
    link: Names,
    unseen: HashSet<String>,
    /// See [`shared::exports`].
    exports: Option<HashSet<String>>,
    /// The first shared library that defines each symbol.
    in_libraries: HashMap<&'a str, usize>,
}

impl<'a> Symbols<'a> {
    pub fn new(
        objects: &'a [Object<'a>],
        direct: usize,
        link: Names,
        unseen: HashSet<String>,
        exports: Option<HashSet<String>>,
    ) -> Symbols<'a> {
        let mut candidates = Vec::new();
        for (number, object) in objects.iter().enumerate() {
            // The copies of a C++ inline function are all alike, so one with IR will do for any.
            let rank = |symbol: &Symbol| match (object.is_shared_library(), symbol.is_weak) {
                (false, true) if symbol.is_inline && !object.records.is_empty() => 1,
                (false, is_weak) => 2 * u8::from(is_weak),
                (true, _) => 3,
            };
            candidates.extend(object.symbols().filter(|it| it.is_defined).map(|it| (rank(&it), number, it)));
        }
        candidates.sort_by_key(|&(rank, ..)| rank);
        let (mut definitions, mut in_libraries) = (HashMap::new(), HashMap::new());
        for (_, number, symbol) in candidates {
            if objects[number].is_shared_library() {
                in_libraries.entry(symbol.name).or_insert(number);
            }
            definitions.entry(symbol.name).or_insert((number, symbol));
        }
        Symbols { objects, direct, definitions, link, unseen, exports, in_libraries }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    /// The object whose definition the name leads to, if that is known.
    pub fn supplier(&self, name: &str) -> Option<usize> {
        let is_taken_over = self.unseen.contains(name) || self.link.assigned.iter().any(|(own, _)| own == name);
        self.definitions.get(name).filter(|_| !is_taken_over).map(|&(number, _)| number)
    }

    /// `None` for an object with no IR.
    pub fn offer(&self, number: usize) -> Option<Offer> {
        let object = &self.objects[number];
        let (_, (file, offset, length)) = object.section?;
        let is_supplied = |it: &Symbol| it.is_defined && it.is_function && self.supplier(it.name) == Some(number);
        let link_name = |it: Symbol| match self.link.wrapped.iter().any(|name| name == it.name) {
            true => Names::real(it.name),
            false => it.name.into(),
        };
        let signatures = object.records.iter().flat_map(|it| &it.pointed).map(|it| it.to_string_lossy().into_owned());
        let functions = object.symbols().filter(is_supplied).map(link_name).chain(signatures).collect();
        let (names, supplier) =
            if object.is_shared_library() { self.of_library(number) } else { self.of_object(number) };
        Some(Offer { file: file.to_owned(), offset, length, functions, names, supplier })
    }

    /// The strong functions of an object in whose place an earlier one's are taken, as `--allow-multiple-definition` allows.
    fn overridden(&self, number: usize) -> impl Iterator<Item = &'a str> {
        let strong = self.objects[number].symbols().filter(|it| it.is_defined && !it.is_weak && it.is_function);
        strong.map(|it| it.name).filter(move |name| self.definitions[name].0 != number)
    }

    fn of_object(&self, number: usize) -> (Names, Supplier) {
        let (object, compiled) = (&self.objects[number], renames::compiled(&self.objects[number]));
        let renamed = compiled.iter().filter(|it| it.name != it.current).map(|it| (it.name.into(), it.current.into()));
        let is_strong = |name: &str| self.definitions.get(name).is_some_and(|(_, symbol)| !symbol.is_weak);
        let has_lost = |it: &Symbol| self.supplier(it.name) != Some(number) && (is_strong(it.name) || !it.is_inline);
        let lost = object.symbols().filter(|it| it.is_defined && it.is_weak && it.is_function && has_lost(it));
        // After a partial link, the strong definition may be in the same object.
        let replaced = compiled.iter().filter(|it| it.was_weak && is_strong(it.current)).map(|it| it.current);
        let mut lost = Vec::from_iter(lost.map(|it| it.name).chain(replaced).map(String::from));
        let overridden = Vec::from_iter(self.overridden(number).map(Names::overridden));
        let is_rebuilt = object.has_wants() || !overridden.is_empty();
        lost.extend(overridden);
        lost.sort();
        lost.dedup();
        let needs = object.undefined().filter(|_| is_rebuilt).map(String::from).collect();
        (Names { renamed: renamed.collect(), lost, ..self.link.clone() }, Supplier::Object { needs })
    }

    fn of_library(&self, number: usize) -> (Names, Supplier) {
        let (library, mut linked, mut assigned) = (&self.objects[number], Vec::new(), Vec::new());
        let dynamic = shared::left_to_loader(library);
        for symbol in library.symbols() {
            let is_own = self.supplier(symbol.name) == Some(number);
            // The program can have a copy of any library's function, and the address of only its own libraries' variables.
            let is_far =
                self.definitions.get(symbol.name).is_some_and(|(at, it)| *at >= self.direct && !it.is_function);
            // The program may keep its own definition to itself, and then the name means another to the library.
            let is_programs = self.supplier(symbol.name).is_some_and(|at| !self.objects[at].is_shared_library());
            let is_apart = is_programs && self.exports.as_ref().is_some_and(|all| !all.contains(symbol.name));
            if is_apart
                && symbol.is_function
                && dynamic.contains(symbol.name)
                && self.in_libraries.get(symbol.name) != Some(&number)
            {
                assigned.push((symbol.name.to_owned(), symbol.name.to_owned()));
            } else if !is_far && !is_apart && (is_own || !symbol.is_defined || dynamic.contains(symbol.name)) {
                linked.push(symbol.name.to_owned());
                let is_replaced = symbol.is_function && symbol.is_defined && !is_own && !symbol.is_inline;
                assigned.extend(is_replaced.then(|| (symbol.name.to_owned(), symbol.name.to_owned())));
            }
        }
        (
            Names { assigned, ..Names::default() },
            Supplier::Library { linked, fingerprint: shared::fingerprint(library) },
        )
    }
}
