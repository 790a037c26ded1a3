//! Has the linker take new objects in place of the user's, whose files stay as they are.
//!
//! Whatever holds or names a replaced file is copied and replaced in its turn: an archive, a script or a file of flags.
//! A word that names such a file gets the copy's path, and the copies' folders are searched first for `-l`.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::{File, Files, Identity, identity};
use super::objects::Object;
use super::{archive, trace};
use crate::build::Build;
use crate::failure::{Result, cannot};
use crate::scratch::write;

pub struct Substitutes<'a> {
    build: &'a Build<'a>,
    files: &'a Files,
    copies: HashMap<Identity, PathBuf>,
    /// The folders to search before the user's, and after them.
    first: Vec<PathBuf>,
    last: Vec<PathBuf>,
}

impl<'a> Substitutes<'a> {
    pub fn new(build: &'a Build, files: &'a Files) -> Substitutes<'a> {
        Substitutes { build, files, copies: HashMap::new(), first: Vec::new(), last: Vec::new() }
    }

    /// Has a script that names the other library stand for the old one.
    pub fn add_library(&mut self, old: &File, other: &Path) -> Result<()> {
        write(&self.add(old)?, &[b"INPUT(\"", other.as_os_str().as_bytes(), b"\")\n"].concat())
    }

    /// Each old object comes with the new one's contents.
    pub fn add_objects(&mut self, objects: &[(&Object, Vec<u8>)]) -> Result<()> {
        let (build, files) = (self.build, self.files);
        let mut by_file: BTreeMap<Identity, (&File, Vec<_>)> = BTreeMap::new();
        for (old, new) in objects {
            by_file.entry(old.file.identity).or_insert((old.file, Vec::new())).1.push((
                old.start,
                old.data.len(),
                &new[..],
            ));
        }
        for (file, mut members) in by_file.into_values() {
            members.sort_by_key(|&(start, ..)| start);
            match file.is_archive() {
                true => write(&self.add(file)?, &archive::replace_members(&file.data, &members))?,
                false => write(&self.add(file)?, members[0].2)?,
            }
        }
        for file in files.list.iter().filter(|file| file.is_thin()) {
            let members = file.outside();
            if members.iter().any(|member| self.copy_of(member).is_some()) {
                let paths = members.iter().map(|member| std::path::absolute(self.copy_of(member).unwrap_or(member)));
                let paths = Vec::from_iter(paths.flatten());
                build.runner.run(Command::new("ar").arg("qcsT").arg(self.add(file)?).args(paths))?;
            }
        }
        Ok(())
    }

    pub fn copy_of(&self, path: &Path) -> Option<&Path> {
        self.copies.get(&identity(path)?).map(PathBuf::as_path)
    }

    /// Returns where the copy is to be written. It keeps its name, which messages show and `-l` looks for.
    fn add(&mut self, file: &File) -> Result<PathBuf> {
        let folder = self.build.scratch.path().join(format!("gangway.copy{}", self.copies.len()));
        // GANGWAY_KEEP_TEMPS may have kept an earlier link's.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).map_err(cannot("create", &folder))?;
        let path = folder.join(file.path.file_name().unwrap_or_default());
        let is_namesake = |other: &File| {
            let kinds = [other.path.extension(), file.path.extension()];
            other.identity != file.identity
                && other.path.file_stem() == file.path.file_stem()
                && (kinds[0] == kinds[1] || !other.is_text() && kinds[0] == Some("so".as_ref()))
        };
        self.first.extend((!self.files.list.iter().any(is_namesake)).then_some(folder));
        self.copies.insert(file.identity, path.clone());
        Ok(path)
    }

    /// Copies the scripts among these files that name a replaced one.
    pub fn add_scripts(&mut self, paths: &[PathBuf]) -> Result<()> {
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
        is_new.then(|| write(&self.add(file)?, &text)).transpose().map(|_| is_new)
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
        Ok(trace::with_words(command, [flags(&self.first), words, flags(&self.last)].concat()))
    }
}
