//! A test source and the expectations in its comments, as `docs/testing.md` describes them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const KEYS: &[&str] = &[
    "info",
    "targets",
    "flags",
    "args",
    "output",
    "ptx",
    "ptx-not",
    "ptx-count",
    "error-here",
    "says",
    "check",
    "view",
    "only",
];

#[derive(Clone)]
pub struct Case {
    pub path: PathBuf,
    /// Line, key and text.
    notes: Vec<(usize, String, String)>,
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

/// Every file below `folder`, sorted.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path()).collect();
    entries.sort();
    entries.into_iter().flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

pub fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["h", "hpp", "inc"].iter().any(|it| extension == *it))
}

fn is_fortran(path: &Path) -> bool {
    path.extension()
        .and_then(|extension| extension.to_str())
        .is_some_and(|it| it.starts_with(['f', 'F']) || it.eq_ignore_ascii_case("cuf"))
}

impl Case {
    /// The sources below a folder of the repository.
    pub fn all(folder: &str) -> Vec<Case> {
        files_under(&repository().join(folder)).into_iter().filter(|path| !is_header(path)).map(Case::read).collect()
    }

    pub fn read(path: PathBuf) -> Case {
        let mut notes = Vec::new();
        for (index, line) in String::from_utf8_lossy(&fs::read(&path).unwrap()).lines().enumerate() {
            let block = line.split_once("/*").and_then(|(_, rest)| rest.split("*/").next());
            for comment in line.split(if is_fortran(&path) { "!" } else { "//" }).skip(1).chain(block) {
                if let Some((key, text)) = comment.trim_start().split_once(':')
                    && KEYS.contains(&key)
                {
                    notes.push((index + 1, key.to_owned(), text.trim().to_owned()));
                }
            }
        }
        Case { path, notes }
    }

    /// Its path below `tests/`.
    pub fn name(&self) -> String {
        self.path.strip_prefix(repository().join("tests")).unwrap().display().to_string()
    }

    pub fn is_fortran(&self) -> bool {
        is_fortran(&self.path)
    }

    pub fn file_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap()
    }

    /// The line and text of each comment with this key.
    pub fn notes(&self, key: &'static str) -> impl Iterator<Item = (usize, &str)> {
        self.notes.iter().filter(move |note| note.1 == key).map(|note| (note.0, note.2.as_str()))
    }

    pub fn words(&self, key: &'static str) -> Vec<&str> {
        self.notes(key).flat_map(|(_, text)| text.split_whitespace()).collect()
    }

    pub fn targets(&self, default: &[&'static str]) -> Vec<&str> {
        Some(self.words("targets")).filter(|named| !named.is_empty()).unwrap_or_else(|| default.to_vec())
    }

    /// The lines that a good run prints.
    pub fn expected_output(&self) -> impl Iterator<Item = &str> {
        self.notes("output").map(|(_, text)| text).chain(["ok"])
    }

    pub fn compile(&self, level: &str, targets: &[&str], output: &Path) -> Command {
        let mut command = Command::new(match self.path.extension() {
            Some(extension) if extension == "c" => env!("CARGO_BIN_EXE_gwcc"),
            _ if self.is_fortran() => env!("CARGO_BIN_EXE_gwfc"),
            _ => env!("CARGO_BIN_EXE_gwcxx"),
        });
        command.args([level, &format!("-acc={}", targets.join(","))]).arg(&self.path).args(self.words("flags"));
        command.arg("-o").arg(output);
        command
    }
}
