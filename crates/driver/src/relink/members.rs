//! Settles what the linker's list leaves open: which of an archive's namesakes it means, which members mold has
//! taken of those that it lists, and what the files define that we can't read.

use std::collections::{BTreeMap, HashSet};
use std::process::Command;

use gangway_carried::Record;

use super::files::Files;
use super::objects::{Object, Symbol};
use super::substitute::Substitutes;
use super::trace::{self, Trace};
use super::{Settings, archive, shared};
use crate::build::Build;
use crate::failure::Result;

pub struct Taken<'a> {
    /// In the linker's order.
    pub objects: Vec<Object<'a>>,
    /// The functions that are also defined where we can't read: in bitcode, or in an object that is gone.
    pub unseen: HashSet<String>,
}

fn read(files: &Files) -> Result<Vec<Object<'_>>> {
    files.parts.iter().map(|part| Object::new(&files.list[part.file], part.bytes.clone(), &part.title)).collect()
}

/// Whether it matters just which of these the linker has taken.
fn is_choice_needed(build: &Build, objects: &[Object]) -> bool {
    let has_settings = |object: &Object| {
        let has = |record: &Record| Settings::NAMES.iter().any(|name| record.option(name).is_some());
        object.file.is_archive() && object.records.iter().any(has)
    };
    let keeps_ir =
        |object: &Object| build.options.has("-shared") && !object.records.is_empty() && !object.is_shared_library();
    objects.iter().any(|it| it.has_wants() || it.cuda.is_some() || keeps_ir(it) || has_settings(it))
}

/// An archive may have several members of one name, which is all that a linker lists. In the copies that this makes, each
/// has a name of its own.
pub fn tell_apart<'a>(build: &'a Build, files: &Files) -> Result<Substitutes<'a>> {
    let (mut substitutes, mut namesakes) = (Substitutes::new(build), BTreeMap::<usize, Vec<usize>>::new());
    for part in files.parts.iter().filter(|part| part.has_namesake) {
        namesakes.entry(part.file).or_default().push(part.bytes.start);
    }
    if !namesakes.is_empty() && is_choice_needed(build, &read(files)?) {
        for (file, starts) in namesakes.into_iter().map(|(number, starts)| (&files.list[number], starts)) {
            substitutes.add(files, file, &archive::number_members(&file.data, &starts))?;
        }
    }
    Ok(substitutes)
}

pub fn taken<'a>(build: &Build, command: &Command, trace: &Trace, files: &'a Files) -> Result<Taken<'a>> {
    let (mut objects, mut unseen) = (read(files)?, HashSet::new());
    if !is_choice_needed(build, &objects) {
        return Ok(Taken { objects, unseen });
    }
    if trace.succeeded() {
        shared::drop_unneeded(&mut objects, build.options.linked_file());
    }
    let witnesses = |object: &Object<'a>| {
        if trace.has_all_members && object.title.ends_with(')') { witnesses(object) } else { Vec::new() }
    };
    let has_unseen = trace.had_temporaries || objects.iter().any(|object| object.elf.is_none());
    let replaceable = objects.iter().filter(|it| has_unseen && !it.records.is_empty()).flat_map(replaceable);
    let symbols = Vec::from_iter(objects.iter().flat_map(witnesses).chain(replaceable));
    if !symbols.is_empty() {
        let definers = trace::definers(build, command, &symbols)?;
        // A member that defines nothing is of use only in an archive that is taken whole.
        objects.retain(|object| {
            let is_found =
                |name: &&str| definers.get(*name).is_some_and(|files| files.iter().any(|it| it == object.title));
            witnesses(object).is_empty() || witnesses(object).iter().any(is_found)
        });
        let read = HashSet::<&str>::from_iter(objects.iter().filter(|it| it.elf.is_some()).map(|it| it.title));
        let elsewhere =
            definers.into_iter().filter(|(_, files)| has_unseen && files.iter().any(|it| !read.contains(&it[..])));
        unseen.extend(elsewhere.map(|(name, _)| name));
    }
    Ok(Taken { objects, unseen })
}

/// The definitions that show whether a member has been taken.
fn witnesses<'a>(member: &Object<'a>) -> Vec<&'a str> {
    let defined = || member.symbols().filter(|it| it.is_defined);
    defined().find(|it| !it.is_weak).map_or_else(|| defined().map(|it| it.name).collect(), |strong| vec![strong.name])
}

/// The functions that a definition in any object would win over. Those of C++ are all alike.
fn replaceable<'a>(object: &Object<'a>) -> Vec<&'a str> {
    let can_lose = |it: &Symbol| if it.is_weak { !it.name.starts_with("_Z") } else { object.is_shared_library() };
    object.symbols().filter(|it| it.is_defined && it.is_function && can_lose(it)).map(|it| it.name).collect()
}
