//! The link step: compiles again each object whose regions call functions of other files, now that those are at hand.
//!
//! The linker is given the new objects, and copies of archives that hold them. The user's files stay as they are.

mod cuda;
mod files;
mod library;
mod objects;
mod rebuild;
mod symbols;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;
use std::process::Command;

use gangway_carried::Offer;

use self::files::{File, Files};
use self::symbols::Symbols;
use crate::build::Build;
use crate::failure::{Failure, Result, cannot};
use crate::input::Input;

/// Returns `command`, which links `inputs`, with the files that had to be made again in place of the user's.
pub fn complete(build: &Build, inputs: &[Option<Input>], command: Command) -> Result<Command> {
    let files = Files::named(build.options, inputs);
    let objects = objects::read_all(&files)?;
    let keeps_ir = build.options.has("-shared") && build.options.rdc;
    if !keeps_ir && !objects.iter().any(|object| object.has_wants() || cuda::is_cuda(object)) {
        return Ok(command);
    }

    let symbols = Symbols::resolve(&objects, files.hide_uses);
    let linked = || objects.iter().enumerate().filter(|(number, _)| symbols.is_linked(*number));
    let own_offers = symbols.offers(&objects);
    let mut givers: HashMap<&OsString, HashSet<usize>> = HashMap::new();
    for (number, offer) in own_offers.iter().enumerate() {
        offer.iter().flat_map(|it| &it.functions).for_each(|name| _ = givers.entry(name).or_default().insert(number));
    }
    let cuda_offers: Vec<Offer> = linked().filter_map(|(_, object)| cuda::offer(object)).collect();
    let offers: Vec<&Offer> = own_offers.iter().flatten().chain(&cuda_offers).collect();
    let catalogue = build.scratch.path().join("gangway.catalogue");
    fs::write(&catalogue, Offer::encode_all(&offers)).map_err(cannot("write", &catalogue))?;

    let (mut rebuilt, mut failure) = (HashMap::new(), None);
    for (number, object) in linked() {
        let is_offered = |name| givers.get(name).is_some_and(|givers| givers.iter().any(|&giver| giver != number));
        if object.records.iter().any(|record| record.incomplete || record.wanted.iter().any(is_offered)) {
            match rebuild::object(build, object, number, &catalogue) {
                Ok(path) => rebuilt.extend(path.map(|path| (number, path))),
                // Like a linker, name every missing function before giving up.
                Err(Failure::Reported) => failure = Some(Failure::Reported),
                Err(other) => return Err(other),
            }
        }
    }
    failure.map_or(Ok(()), Err)?;

    let mut replacements = Vec::new();
    for (number, file) in files.list.iter().enumerate() {
        let parts = objects.iter().enumerate().filter(|(_, object)| object.file == number);
        let parts: Vec<_> = parts.map(|(index, object)| (object, rebuilt.get(&index))).collect();
        match parts[..] {
            [(object, Some(path))] if object.member.is_none() => replacements.push((file, path.clone())),
            _ if parts.iter().all(|(_, new)| new.is_none()) => {}
            _ => replacements.push((file, rebuild::archive(build, file, number, &parts)?)),
        }
    }
    let (mut command, linked) = (substitute(&command, &replacements), Vec::from_iter(linked().map(|(_, it)| it)));
    if !build.options.has("-r") {
        command.args(["-x", "none"]);
        command.args(keeps_ir.then(|| library::ir_object(build, &linked)).transpose()?.flatten());
        command.args(cuda::host_half(build, &linked, &symbols)?);
    }
    Ok(command)
}

/// The values of each of these options of the back end, from the sources in the link that were compiled with it.
pub fn values_of<const N: usize>(
    build: &Build,
    inputs: &[Option<Input>],
    names: [&str; N],
) -> Result<[Vec<OsString>; N]> {
    let files = Files::named(build.options, inputs);
    let objects = objects::read_all(&files)?;
    let symbols = LazyCell::new(|| Symbols::resolve(&objects, files.hide_uses));
    Ok(names.map(|name| {
        let records = objects.iter().enumerate().flat_map(|(number, it)| it.records.iter().map(move |it| (number, it)));
        let values = records.flat_map(|(number, record)| record.values(name).map(move |value| (number, value)));
        values.filter(|(number, _)| symbols.is_linked(*number)).map(|(_, value)| value.clone()).collect()
    }))
}

fn substitute(command: &Command, replacements: &[(&File, PathBuf)]) -> Command {
    let replacement = |word: &OsStr| {
        let found = replacements.iter().find(|(file, _)| file.spellings.iter().any(|spelling| spelling == word));
        found.map(|(_, path)| path.as_os_str())
    };
    let mut new = Command::new(command.get_program());
    new.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut words = command.get_args().peekable();
    while let Some(word) = words.next() {
        if let Some(name) = words.next_if(|_| word == "-l") {
            let joined = files::library_flag(name);
            new.arg(replacement(&joined).unwrap_or(&joined));
        } else if word.as_bytes().starts_with(b"-Wl,") {
            let pieces = word.as_bytes().split(|&byte| byte == b',').map(OsStr::from_bytes);
            let pieces: Vec<&[u8]> = pieces.map(|piece| replacement(piece).unwrap_or(piece).as_bytes()).collect();
            new.arg(OsString::from_vec(pieces.join(&b',')));
        } else {
            new.arg(replacement(word).unwrap_or(word));
        }
    }
    new
}
