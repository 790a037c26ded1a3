//! Settles what the linker's list leaves open, by asking it about single symbols.

use std::collections::{HashMap, HashSet};
use std::process::Command;

use super::files::Files;
use super::objects::{Object, Symbol};
use super::trace::{self, Trace};
use crate::build::Build;
use crate::failure::Result;

pub struct Taken<'a> {
    /// In the linker's order.
    pub objects: Vec<Object<'a>>,
    /// The functions that are also defined where we can't read: in bitcode, or in an object that is gone.
    pub unseen: HashSet<String>,
}

pub fn taken<'a>(build: &Build, command: &Command, trace: &Trace, files: &'a Files) -> Result<Taken<'a>> {
    let read = files.parts.iter().map(|part| Object::new(&files.list[part.file], part.bytes.clone(), &part.title));
    let objects = read.collect::<Result<Vec<_>>>()?;
    let mut doubtful = Vec::from_iter((0..objects.len()).filter(|&number| files.parts[number].is_doubtful));
    let may_relink = build.options.has("-shared") || objects.iter().any(|it| it.has_wants() || it.cuda.is_some());
    let has_settings = |object: &Object| {
        object.records.iter().any(|it| super::Settings::NAMES.iter().any(|name| it.option(name).is_some()))
    };
    if !may_relink && !doubtful.iter().any(|&number| has_settings(&objects[number])) {
        return Ok(Taken { objects, unseen: HashSet::new() });
    }

    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    objects.iter().for_each(|object| *namesakes.entry(object.title).or_default() += 1);
    let witnesses = |number: usize| witnesses(&objects[number], namesakes[objects[number].title] > 1);
    let has_unseen = trace.had_temporaries || objects.iter().any(|object| object.elf.is_none());
    let replaceable = objects.iter().filter(|it| has_unseen && !it.records.is_empty()).flat_map(replaceable);
    let symbols = doubtful.iter().flat_map(|&number| witnesses(number)).map(|symbol| symbol.name).chain(replaceable);
    let symbols = Vec::from_iter(symbols);
    let mut definers = if symbols.is_empty() { HashMap::new() } else { trace::definers(build, command, &symbols)? };

    // One member's symbols may all be among those of a namesake.
    doubtful.sort_by_cached_key(|&number| std::cmp::Reverse(witnesses(number).len()));
    let is_left = |&number: &usize| !claim(&mut definers, objects[number].title, &witnesses(number));
    let left = HashSet::<usize>::from_iter(doubtful.into_iter().filter(is_left));
    let read = HashSet::<&str>::from_iter(objects.iter().filter(|it| it.elf.is_some()).map(|it| it.title));
    definers.retain(|_, files| has_unseen && files.iter().any(|file| !read.contains(&file[..])));
    let objects = objects.into_iter().enumerate().filter(|(number, _)| !left.contains(number));
    Ok(Taken { objects: objects.map(|(_, object)| object).collect(), unseen: definers.into_keys().collect() })
}

/// The definitions that show whether a member has been taken.
fn witnesses<'a>(member: &Object<'a>, has_namesake: bool) -> Vec<Symbol<'a>> {
    let (weak, mut strong): (Vec<_>, Vec<_>) = member.symbols().filter(|it| it.is_defined).partition(|it| it.is_weak);
    strong.truncate(if has_namesake { usize::MAX } else { 1 });
    if strong.is_empty() { weak } else { strong }
}

/// The functions that a definition in any object would win over. Those of C++ are all alike.
fn replaceable<'a>(object: &Object<'a>) -> Vec<&'a str> {
    let can_lose = |it: &Symbol| if it.is_weak { !it.name.starts_with("_Z") } else { object.is_shared_library() };
    object.symbols().filter(|it| it.is_defined && it.is_function && can_lose(it)).map(|it| it.name).collect()
}

/// Whether the linker has found these definitions in a member of that title. If so, they can't speak for another. A
/// member that defines nothing is of use only in an archive that is taken whole.
fn claim(definers: &mut HashMap<String, Vec<String>>, title: &str, witnesses: &[Symbol]) -> bool {
    let position = |definers: &HashMap<_, Vec<String>>, name| definers.get(name)?.iter().position(|file| file == title);
    let found = Vec::from_iter(witnesses.iter().filter_map(|it| Some((it, position(definers, it.name)?))));
    let is_taken = found.len() == witnesses.len() || found.iter().any(|(symbol, _)| symbol.is_weak);
    for (symbol, position) in found.into_iter().filter(|_| is_taken) {
        definers.get_mut(symbol.name).map(|files| files.remove(position));
    }
    is_taken
}
