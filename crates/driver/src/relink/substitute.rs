//! Has the linker take new objects in place of the user's, whose files stay as they are.
//!
//! Whatever holds or names a replaced file is copied and replaced in its turn: an archive, a script or a file of flags.
//! A word that names such a file gets the copy's path, and the copies' folders are searched first for `-l`.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use gangway_diagnostic::Diagnostic;

use super::archive;
use super::files::{File, Files, Identity, identity};
use super::objects::Object;
use super::trace::{self, Trace};
use crate::build::Build;
use crate::failure::{Result, cannot};
use crate::process::with_words;
use crate::scratch::write;

pub struct Substitutes<'a> {
    build: &'a Build<'a>,
    copies: HashMap<Identity, PathBuf>,
    /// The folders to search before the user's, and after them.
    first: Vec<PathBuf>,
    last: Vec<PathBuf>,
}

impl<'a> Substitutes<'a> {
    pub fn new(build: &'a Build) -> Substitutes<'a> {
        Substitutes { build, copies: HashMap::new(), first: Vec::new(), last: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.copies.is_empty()
    }

    /// `old` is one of the link's `files`.
    pub fn add(&mut self, files: &Files, old: &File, contents: &[u8]) -> Result<()> {
        write(&self.place(files, old)?, contents)
    }

    /// Each old object comes with the new one's contents.
    pub fn add_objects(&mut self, files: &Files, objects: &[(&Object, Vec<u8>)]) -> Result<()> {
        for file in &files.list {
            let own = objects.iter().filter(|(old, _)| old.file.identity == file.identity);
            let mut members = Vec::from_iter(own.map(|(old, new)| (old.start, old.data.len(), &new[..])));
            members.sort_by_key(|&(start, ..)| start);
            match members[..] {
                [] => {}
                [(.., new)] if !file.is_archive() => self.add(files, file, new)?,
                _ => self.add(files, file, &archive::replace_members(&file.data, &members))?,
            }
        }
        for file in files.list.iter().filter(|file| file.is_thin()) {
            let members = file.outside();
            if members.iter().any(|member| self.copy_of(member).is_some()) {
                let paths = members.iter().map(|member| std::path::absolute(self.copy_of(member).unwrap_or(member)));
                let paths = Vec::from_iter(paths.flatten());
                self.build.runner.run(Command::new("ar").arg("qcsT").arg(self.place(files, file)?).args(paths))?;
            }
        }
        Ok(())
    }

    fn copy_of(&self, path: &Path) -> Option<&Path> {
        self.copies.get(&identity(path)?).map(PathBuf::as_path)
    }

    /// Returns where the copy is to be written. It keeps its name, which messages show and `-l` looks for.
    fn place(&mut self, files: &Files, file: &File) -> Result<PathBuf> {
        let folder = tempfile::Builder::new().prefix("gangway.copy").tempdir_in(self.build.scratch.path());
        let folder = folder.map_err(cannot("create a folder in", self.build.scratch.path()))?.keep();
        let path = folder.join(file.path.file_name().unwrap_or_default());
        // A search that has led to that one must still do so.
        let is_namesake = |other: &File| {
            let is_library = other.path.extension().is_some_and(|it| it == "so") && !other.is_text();
            other.identity != file.identity
                && other.path.file_stem() == file.path.file_stem()
                && (is_library || other.path.extension() == file.path.extension())
        };
        self.first.extend((!files.list.iter().any(is_namesake)).then_some(folder));
        self.copies.insert(file.identity, path.clone());
        Ok(path)
    }

    /// Runs `command` with the copies, and returns it as it was run. The scripts are found only if one gets in the way.
    pub fn link(&mut self, command: &Command) -> Result<(Command, Trace)> {
        let mut has_scripts = false;
        loop {
            let changed = self.apply(command)?;
            let trace = Trace::run(self.build, &changed)?;
            let Some(missed) = trace.listed.iter().find(|it| self.copy_of(&it.path).is_some()) else {
                return Ok((changed, trace));
            };
            if std::mem::replace(&mut has_scripts, true) {
                let problem = format!(
                    "`{}` has regions that call other files, and can't be replaced in this link",
                    missed.path.display()
                );
                return Err(Diagnostic::error(problem)
                    .note("the linker finds it by a search, and another file of the link has the same name")
                    .help("name it by its path on the command line")
                    .into());
            }
            self.add_scripts(&trace::files_read(self.build, command)?)?;
        }
    }

    /// Copies the scripts among these files that name a replaced one.
    fn add_scripts(&mut self, paths: &[PathBuf]) -> Result<()> {
        let scripts = Vec::from_iter(paths.iter().filter_map(|path| File::open(path)).filter(File::is_text));
        // One script may name another.
        for script in scripts.iter().rev().chain(&scripts) {
            if self.rewrite(script, &[Path::new("."), &script.path.with_file_name(".")])? {
                self.last.push(script.path.with_file_name("."));
            }
        }
        Ok(())
    }

    /// Copies a file of text, if it has no copy yet and names a replaced file in one of these folders.
    fn rewrite(&mut self, file: &File, folders: &[&Path]) -> Result<bool> {
        let is_gap = |byte: &u8| byte.is_ascii_whitespace() || b"(),\"'".contains(byte);
        let mut text = Vec::new();
        for word in file.data.chunk_by(|one, next| is_gap(one) == is_gap(next)) {
            let copy = folders.iter().find_map(|folder| self.copy_of(&folder.join(OsStr::from_bytes(word))));
            text.extend(copy.map_or(word, |path| path.as_os_str().as_bytes()));
        }
        let is_new = text != *file.data && !self.copies.contains_key(&file.identity);
        is_new.then(|| self.add(&Files::default(), file, &text)).transpose().map(|_| is_new)
    }

    fn word(&mut self, word: &[u8]) -> Result<Vec<u8>> {
        let prefixes: [&[u8]; 4] = [b"@", b"-T", b"--script=", b""];
        let prefix = prefixes.into_iter().find(|prefix| word.starts_with(prefix)).unwrap_or_default();
        let path = Path::new(OsStr::from_bytes(&word[prefix.len()..]));
        if let Some(file) = (prefix == b"@").then(|| File::open(path)).flatten() {
            self.rewrite(&file, &[Path::new(".")])?;
        }
        Ok([prefix, self.copy_of(path).unwrap_or(path).as_os_str().as_bytes()].concat())
    }

    pub fn apply(&mut self, command: &Command) -> Result<Command> {
        let (mut words, mut is_name) = (Vec::new(), false);
        for word in command.get_args().map(OsStr::as_bytes) {
            let mut pieces = Vec::new();
            for piece in word.split(|&byte| byte == b',' && word.starts_with(b"-Wl,")) {
                pieces.push(if is_name { piece.to_vec() } else { self.word(piece)? });
                is_name = piece.ends_with(b"-exclude-libs") || is_name && [&b"-Xlinker"[..], b"-Wl"].contains(&piece);
            }
            words.push(OsString::from_vec(pieces.join(&b',')));
        }
        let flags = |folders: &[PathBuf]| Vec::from_iter(folders.iter().flat_map(|it| ["-L".into(), it.into()]));
        Ok(with_words(command, [flags(&self.first), words, flags(&self.last)].concat()))
    }
}
