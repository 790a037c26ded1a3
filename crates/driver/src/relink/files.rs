//! Finds the objects and archives that a command line names.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

use crate::input::Input;
use crate::options::{Argument, Options, Role};

pub struct File {
    pub path: PathBuf,
    /// Each way that the command line names it: as a path, or as `-lNAME`.
    pub spellings: Vec<OsString>,
    pub data: Mmap,
    /// For a thin archive, the path and contents of each member.
    pub outside: Vec<(PathBuf, Mmap)>,
}

#[derive(Default)]
pub struct Files {
    /// In the linker's order.
    pub list: Vec<File>,
    /// Whether something that we don't read may make the linker take an archive's member.
    pub hide_uses: bool,
}

pub fn library_flag(name: &OsStr) -> OsString {
    [OsStr::new("-l"), name].into_iter().collect()
}

impl Files {
    /// A file that can't be found or read is left for the linker to report.
    pub fn named(options: &Options, inputs: &[Option<Input>]) -> Files {
        let words = linker_words(options, inputs);
        let mut folders: Vec<PathBuf> = words.iter().filter_map(|word| after(word, "-L")).map(PathBuf::from).collect();
        folders.extend(std::env::var_os("LIBRARY_PATH").iter().flat_map(std::env::split_paths));
        folders.extend(["/usr/local/lib", "/usr/lib"].map(PathBuf::from));

        let (mut files, all_static) = (Files::default(), options.has("-static") || options.has("-static-pie"));
        let mut only_archives = all_static;
        for word in &words {
            match word.to_str().unwrap_or_default() {
                "-Bstatic" => only_archives = true,
                "-Bdynamic" => only_archives = all_static,
                "--whole-archive" | "-whole-archive" | "-u" | "-e" => files.hide_uses = true,
                flag if flag.starts_with("--undefined") => files.hide_uses = true,
                _ => match after(word, "-l") {
                    Some(name) => search(name, &folders, only_archives).iter().for_each(|path| files.add(path, word)),
                    None if word.as_bytes().starts_with(b"-") => {}
                    None => files.add(Path::new(word), word),
                },
            }
        }
        files
    }

    fn add(&mut self, path: &Path, spelling: &OsStr) {
        if let Some(known) = self.list.iter_mut().find(|file| file.path == path) {
            return known.spellings.push(spelling.to_owned());
        }
        let Some(data) = map(path) else { return };
        let mut outside = Vec::new();
        if let Ok(archive) = object::read::archive::ArchiveFile::parse(&*data) {
            let members = archive.members().map_while(Result::ok).filter(|member| member.is_thin());
            let paths = members.map(|member| path.with_file_name(OsStr::from_bytes(member.name())));
            outside.extend(paths.filter_map(|path| Some((path.clone(), map(&path)?))));
        } else if !data.starts_with(&object::elf::ELFMAG) {
            // A source that clang has yet to compile, bitcode, or a linker script.
            self.hide_uses = true;
            return;
        }
        self.list.push(File { path: path.to_owned(), spellings: vec![spelling.to_owned()], data, outside });
    }
}

/// The inputs and the linker's flags, with `-Wl,` taken apart and each `-l` and `-L` joined to its value.
fn linker_words(options: &Options, inputs: &[Option<Input>]) -> Vec<OsString> {
    let (mut inputs, mut all) = (inputs.iter(), Vec::new());
    for argument in &options.arguments {
        match argument {
            Argument::Input(_) => all.extend(inputs.next().into_iter().flatten().map(|it| it.path.clone().into())),
            Argument::Flag(Role::Linker, words) => match after(&words[0], "-Wl,") {
                Some(rest) => {
                    all.extend(rest.as_bytes().split(|&byte| byte == b',').map(|it| OsStr::from_bytes(it).to_owned()))
                }
                None if words[0] == "-l" || words[0] == "-L" => all.push(words.iter().map(|it| &**it).collect()),
                None => all.extend(words.iter().cloned()),
            },
            Argument::Flag(..) => {}
        }
    }
    all
}

fn after<'a>(word: &'a OsStr, prefix: &str) -> Option<&'a OsStr> {
    word.as_bytes().strip_prefix(prefix.as_bytes()).map(OsStr::from_bytes)
}

/// The file that the linker takes for `-lNAME`.
fn search(name: &OsStr, folders: &[PathBuf], only_archives: bool) -> Option<PathBuf> {
    let file = |extension: &str| [OsStr::new("lib"), name, OsStr::new(extension)].into_iter().collect::<OsString>();
    let names = match after(name, ":") {
        Some(exact) => vec![exact.to_owned()],
        None if only_archives => vec![file(".a")],
        None => vec![file(".so"), file(".a")],
    };
    folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).find(|path| path.is_file())
}

fn map(path: &Path) -> Option<Mmap> {
    // Opening a pipe would take its contents from the linker.
    let file = path.is_file().then(|| std::fs::File::open(path).ok())??;
    // SAFETY: as for the linker itself, a link's inputs must not change while it runs.
    unsafe { Mmap::map(&file) }.ok()
}
