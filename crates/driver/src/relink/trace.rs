//! Runs the linker, and has it say which files it takes.
//!
//! GNU ld, gold, lld and mold all answer `--trace` and `--trace-symbol`, each in words of its own.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::build::Build;
use crate::failure::Result;
use crate::process::with_words;
use crate::scratch::write;

/// An object, a library, a script, or a member of an archive.
pub struct Listed {
    pub path: PathBuf,
    pub member: Option<OsString>,
}

pub struct Trace {
    output: Output,
    /// In the linker's order.
    pub listed: Vec<Listed>,
    /// The list has the members that the linker has only looked at, as mold's does.
    pub has_all_members: bool,
    /// It had objects that are gone by now: those of plain sources on the command line, or of link-time optimisation.
    pub had_temporaries: bool,
    /// The linker has printed something else as well, such as a map.
    pub is_mixed: bool,
}

impl Listed {
    /// What messages call it, the linker's among them.
    pub fn title(&self) -> String {
        match &self.member {
            Some(member) => format!("{}({})", self.path.display(), member.display()),
            None => self.path.display().to_string(),
        }
    }

    /// A line is `FILE` or `ARCHIVE(MEMBER)`, or in GNU ld's words `(ARCHIVE)MEMBER` or `-lNAME (FILE)`.
    fn read(line: &[u8]) -> Option<Listed> {
        let listed = |path: &[u8], member: Option<&[u8]>| {
            let (path, member) = (Path::new(OsStr::from_bytes(path)), member.map(|it| OsStr::from_bytes(it).into()));
            path.is_file().then(|| Listed { path: path.into(), member })
        };
        let split = |at: usize| match (line[at], &line[..at], &line[at + 1..]) {
            (b')', [b'(', archive @ ..], member) => listed(archive, Some(member)),
            (b'(', [b'-', b'l', .., b' '], [file @ .., b')']) => listed(file, None),
            (b'(', archive, [member @ .., b')']) => listed(archive, Some(member)),
            _ => None,
        };
        listed(line, None).or_else(|| (0..line.len()).find_map(split))
    }
}

impl Trace {
    pub fn run(build: &Build, command: &Command) -> Result<Trace> {
        // GNU ld names the members of archives only when it is asked twice.
        let output = capture(build, command, "-Wl,--trace,--trace")?;
        let (mut listed, mut has_all_members, mut had_temporaries, mut is_mixed) = (Vec::new(), false, false, false);
        for line in output.stdout.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
            let molds = line.strip_prefix(b"trace: ");
            has_all_members |= molds.is_some();
            let is_temporary =
                line.starts_with(build.scratch.path().as_os_str().as_bytes()) || line.ends_with(b"lto.tmp");
            match Listed::read(molds.unwrap_or(line)) {
                Some(file) => listed.push(file),
                None if is_temporary || molds.is_some() || line.ends_with(b".lto.o") => had_temporaries = true,
                None => is_mixed = true,
            }
        }
        Ok(Trace { output, listed, has_all_members, had_temporaries, is_mixed })
    }

    pub fn succeeded(&self) -> bool {
        self.output.status.success()
    }

    /// Passes on the linker's messages and its verdict.
    pub fn report(&self) -> Result<()> {
        crate::process::report(&self.output)
    }

    pub fn show_list(&self) {
        let _ = std::io::stdout().write_all(&self.output.stdout);
    }
}

/// For each of these symbols, the titles of the files in which the linker has found a definition.
pub fn definers(build: &Build, command: &Command, symbols: &[&str]) -> Result<HashMap<String, Vec<String>>> {
    let list = build.scratch.path().join("gangway.traced");
    write(&list, String::from_iter(symbols.iter().map(|name| format!("-y \"{name}\"\n"))).as_bytes())?;
    let output = capture(build, command, [OsStr::new("-Wl,--no-demangle,@"), list.as_os_str()].join(OsStr::new("")))?;
    let mut definers: HashMap<String, Vec<String>> = HashMap::new();
    for line in String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).lines() {
        if let Some((file, symbol)) = line.rsplit_once(": definition of ") {
            // Some start the line with their own name.
            let file = file.split_once(": ").map_or(file, |(_, rest)| rest);
            definers.entry(symbol.into()).or_default().push(file.into());
        }
    }
    Ok(definers)
}

/// Every file that the link reads, its scripts among them. Older linkers can't tell, and then there are none.
pub fn files_read(build: &Build, command: &Command) -> Result<Vec<PathBuf>> {
    let rule = build.scratch.path().join("gangway.read");
    capture(build, command, [OsStr::new("-Wl,--dependency-file="), rule.as_os_str()].join(OsStr::new("")))?;
    let text = std::fs::read(rule).unwrap_or_default();
    let targets = text.split(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b":"));
    Ok(targets.map(|name| OsStr::from_bytes(name).into()).collect())
}

fn capture(build: &Build, command: &Command, flag: impl AsRef<OsStr>) -> Result<Output> {
    let mut command = with_words(command, command.get_args());
    build.runner.capture(command.arg(flag).env("LANGUAGE", "C").stdout(Stdio::piped()))
}
