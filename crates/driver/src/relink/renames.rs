//! What makes a symbol lead elsewhere than its name says: `--wrap`, `--defsym`, a script, or `objcopy`.

use std::collections::VecDeque;
use std::ffi::{CStr, OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gangway_carried::SYMBOLS_SECTION;
use object::{Object as _, ObjectSection, ObjectSymbol, RelocationTarget};

use super::files::{File, Files};
use super::objects::{Elf, Object};
use crate::flags::expand_files;
use crate::input::Kind;
use crate::options::{Argument, Options, Role};

/// The words that the user gives the linker itself.
pub struct Words(Vec<String>);

impl Words {
    pub fn new(options: &Options) -> Words {
        let mut words: VecDeque<OsString> = VecDeque::new();
        for argument in &options.arguments {
            let Argument::Flag(Role::Linker, flag) = argument else { continue };
            match flag[0].as_bytes().strip_prefix(b"-Wl,") {
                Some(list) => words.extend(list.split(|&byte| byte == b',').map(|it| OsStr::from_bytes(it).into())),
                None => words.extend(flag.iter().filter(|word| *word != "-Xlinker").cloned()),
            }
        }
        let words = expand_files(words.clone()).unwrap_or_else(|_| words.into());
        Words(words.iter().map(|word| word.to_string_lossy().into_owned()).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|word| word.starts_with('-') && word.trim_start_matches('-') == name)
    }

    pub fn allow_duplicates(&self) -> bool {
        self.has("allow-multiple-definition") || self.values("z").any(|word| word == "muldefs")
    }

    /// Each value of the option, which has one dash or two, and its value after `=` or in the next word.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().enumerate().filter_map(move |(index, word)| {
            match word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)? {
                "" => self.0.get(index + 1).map(String::as_str),
                rest => rest.strip_prefix('=').or((name.len() == 1).then_some(rest)),
            }
        })
    }

    /// Each symbol that is given a value, with that value as it is written. One that is no symbol leads to no function.
    pub fn assignments(&self, options: &Options, files: &Files) -> Vec<(String, String)> {
        let named = self.values("T").chain(self.values("script"));
        let plain = self.0.iter().filter(|word| !word.starts_with('-')).map(String::as_str);
        let inputs = options.inputs().filter(|input| matches!(input.kind(options.dialect), Kind::Other));
        let paths = named.chain(plain).map(Path::new).chain(inputs.map(|input| &*input.path));
        let is_script = |path: &&Path| {
            path.extension().is_none_or(|it| !["o", "a", "s", "S", "map"].iter().any(|other| it == *other))
        };
        let named = Vec::from_iter(paths.filter(is_script).filter_map(File::open));
        let scripts = files.list.iter().chain(&named).filter(|file| file.is_text());
        let texts = Vec::from_iter(scripts.map(|file| String::from_utf8_lossy(&file.data)));
        let statements = texts.iter().flat_map(|text| text.split_inclusive(';')).filter_map(|it| it.strip_suffix(';'));
        self.values("defsym").chain(statements.filter(|it| !it.contains("PROVIDE"))).filter_map(assignment).collect()
    }
}

/// lld signs what it makes.
pub fn is_by_lld(output: &Path) -> bool {
    let signature = |file: File| {
        let comment = Elf::parse(&*file.data).ok()?.section_by_name(".comment")?.data().ok()?;
        Some(String::from_utf8_lossy(comment).contains("LLD"))
    };
    File::open(output).and_then(signature).unwrap_or(false)
}

fn assignment(statement: &str) -> Option<(String, String)> {
    let (left, right) = statement.rsplit_once('=')?;
    let name = left.trim_end().rsplit(|letter: char| !letter.is_alphanumeric() && !"_$.".contains(letter)).next()?;
    let value = right.trim().trim_end_matches(')');
    name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_').then(|| (name.into(), value.into()))
}

/// One entry of an object's [`SYMBOLS_SECTION`].
pub struct Compiled<'a> {
    pub name: &'a str,
    pub was_weak: bool,
    /// What the object has for it now.
    pub current: &'a str,
}

pub fn compiled<'a>(object: &Object<'a>) -> Vec<Compiled<'a>> {
    let Some((elf, section)) = object.elf.as_ref().and_then(|elf| Some((elf, elf.section_by_name(SYMBOLS_SECTION)?)))
    else {
        return Vec::new();
    };
    let entry = |(offset, relocation): (u64, object::Relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let (&was_weak, rest) = section.data().ok()?.get(offset as usize + 8..)?.split_first()?;
        let name = CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
        let current = elf.symbol_by_index(index).ok().filter(|symbol| symbol.is_global())?.name().ok()?;
        Some(Compiled { name, was_weak: was_weak != 0, current })
    };
    section.relocations().filter_map(entry).collect()
}
