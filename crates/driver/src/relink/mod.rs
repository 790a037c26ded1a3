//! The link step: gives each region that calls functions of other files the same definitions as the host's code gets.
//!
//! The linker first links the user's files as they are, and says which it has taken. For most programs that is all.
//! Otherwise each object whose regions wait for callees is compiled again with those at hand, and the linker runs once
//! more with the new objects. They define and need the same symbols as the old, so it makes the same choices.

mod archive;
mod cache;
mod complete;
mod cuda;
mod files;
mod jobs;
mod library;
mod members;
mod mkl;
mod objects;
mod rebuild;
mod renames;
mod shared;
mod substitute;
mod symbols;
mod trace;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use self::complete::Round;
use self::files::Files;
use self::objects::Object;
use self::renames::Words;
use self::substitute::Substitutes;
use self::trace::Trace;
use crate::build::Build;
use crate::failure::Result;
use crate::scratch::write;
use crate::startup::SETTING as MKL_SETTING;

/// What the objects of a link were compiled with, and ask of the whole program.
#[derive(Default)]
pub struct Settings {
    pub heaps: Vec<OsString>,
    pub startup: Vec<OsString>,
}

impl Settings {
    /// The back end's options that have them.
    const NAMES: [&str; 2] = ["--heap", "--startup"];

    fn of(objects: &[Object]) -> Settings {
        let records = || objects.iter().flat_map(|object| &object.records);
        let [heaps, startup] = Self::NAMES.map(|name| records().flat_map(|it| it.values(name)).cloned().collect());
        Settings { heaps, startup }
    }
}

/// Makes the whole command of a link, with some more inputs after the user's.
pub type Line<'a> = &'a dyn Fn(&Settings, &[OsString]) -> Result<Command>;

struct Link<'a> {
    build: &'a Build<'a>,
    line: Line<'a>,
    words: Words,
    /// The functions that only kernels call, as with `bind`. No object makes the linker look for them.
    forced: BTreeSet<String>,
}

pub fn link(build: &Build, line: Line) -> Result<()> {
    let mut link = Link { build, line, words: Words::new(build.options), forced: BTreeSet::new() };
    while !link.attempt()? {}
    Ok(())
}

impl Link<'_> {
    fn command(&self, settings: &Settings, more: &[OsString]) -> Result<Command> {
        let forced = self.forced.iter().flat_map(|name| ["-u".into(), name.into()]);
        (self.line)(settings, &Vec::from_iter(forced.chain(more.iter().cloned())))
    }

    /// Returns false if it has found more functions to force.
    fn attempt(&mut self) -> Result<bool> {
        let (build, mut first) = (self.build, self.command(&Settings::default(), &[])?);
        let mut trace = Trace::run(build, &first)?;
        let mut files = Files::new(&trace);
        let mut renamed = members::tell_apart(build, &files)?;
        if !renamed.is_empty() {
            (first, trace) = renamed.link(&first)?;
            files = Files::new(&trace);
        }
        let taken = members::taken(build, &first, &trace, &files)?;
        let (mut settings, mut substitutes) = (Settings::of(&taken.objects), Substitutes::new(build));
        settings.startup.extend(mkl::needs_setting(&files, &taken.objects).then(|| MKL_SETTING.into()));
        if let Some((wrong, right)) = mkl::replacement(&files, &taken.objects)? {
            substitutes.add(&files, wrong, &[b"INPUT(\"", right.as_os_str().as_encoded_bytes(), b"\")\n"].concat())?;
        }
        let round = Round { build, words: &self.words, trace: &trace, files: &files };
        let Some(more) = round.complete(taken, &mut substitutes, &mut self.forced)? else { return Ok(false) };

        // The user's rule for make is to name the user's files, and not our copies.
        let rule = self.words.values("dependency-file").last().and_then(|path| Some((path, std::fs::read(path).ok()?)));
        let mut last = renamed.apply(&self.command(&settings, &more)?)?;
        if !substitutes.is_empty() || !last.get_args().eq(first.get_args()) {
            (last, trace) = substitutes.link(&last)?;
        }
        if trace.is_mixed {
            build.runner.run(&mut last)?;
        } else {
            (self.words.has("t") || self.words.has("trace")).then(|| trace.show_list());
            trace.report()?;
        }
        rule.map_or(Ok(()), |(path, text)| write(Path::new(path), &text)).map(|()| true)
    }
}
