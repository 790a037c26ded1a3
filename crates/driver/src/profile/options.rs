//! The command line of `gangway profile`.

use std::ffi::OsString;
use std::path::PathBuf;

use gangway_diagnostic::Diagnostic;

use crate::failure::{Failure, Result};

pub const HELP: &str = "\
usage: gangway profile [-o NAME] [--source FOLDER]... PROGRAM [ARGUMENT...]

Runs a program that Gangway built, and tells where its time went.

  -o NAME           Write NAME.html and NAME.json; the default is gangway-profile
  --source FOLDER   Look there too for the sources to show
";

pub struct Options {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    pub page: PathBuf,
    pub trace: PathBuf,
    pub source_folders: Vec<PathBuf>,
}

fn mistake(problem: String) -> Failure {
    Diagnostic::error(problem).help(HELP.lines().next().unwrap_or_default()).into()
}

/// `None` asks for help.
pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Option<Options>> {
    let (mut name, mut source_folders) = (OsString::from("gangway-profile"), Vec::new());
    let program = loop {
        let Some(word) = words.next() else { break None };
        let mut value = || words.next().ok_or_else(|| mistake(format!("`{}` needs a value", word.display())));
        match word.as_encoded_bytes() {
            b"-h" | b"--help" => return Ok(None),
            b"-o" => name = value()?,
            b"--source" => source_folders.push(PathBuf::from(value()?)),
            b"--" => break words.next(),
            [b'-', ..] => return Err(mistake(format!("unknown option `{}`", word.display()))),
            _ => break Some(word),
        }
    };
    let program = program.ok_or_else(|| mistake("there is no program to profile".into()))?;
    if let Some(folder) = source_folders.iter().find(|folder| !folder.is_dir()) {
        return Err(mistake(format!("`{}` is not a folder", folder.display())));
    }
    if matches!(name.as_encoded_bytes(), [] | [.., b'/']) {
        return Err(mistake(format!("`-o` takes the start of a file's name, and not `{}`", name.display())));
    }
    // A launcher may have started one of us for each rank.
    name.push(gangway::journal::rank().map(|rank| format!(".{rank}")).unwrap_or_default());
    let [page, trace] =
        [".html", ".json"].map(|suffix| OsString::from_iter([name.as_os_str(), suffix.as_ref()]).into());
    Ok(Some(Options { program, arguments: words.collect(), page, trace, source_folders }))
}

impl Options {
    pub fn command_line(&self) -> String {
        let words = std::iter::once(&self.program).chain(&self.arguments);
        words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
    }
}
