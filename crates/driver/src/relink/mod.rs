//! The link step: gives each region that calls functions of other files the same definitions as the host's code gets.
//!
//! The linker first links the user's files as they are, and says which it has taken. For most programs that is all.
//! Otherwise each object whose regions wait for callees is compiled again with those at hand, and the linker runs once
//! more with the new objects. They define and need the same symbols as the old, so it makes the same choices.

mod archive;
mod cache;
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

use gangway_carried::{Catalogue, Names, Supplier};
use gangway_diagnostic::Diagnostic;

use self::files::Files;
use self::members::Taken;
pub use self::mkl::SETTING as MKL_SETTING;
use self::objects::Object;
use self::rebuild::{Rebuilder, Rebuilt};
use self::renames::Words;
use self::substitute::Substitutes;
use self::symbols::Symbols;
use self::trace::Trace;
use crate::build::Build;
use crate::failure::{Failure, Result};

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
        let (build, options, first) = (self.build, self.build.options, self.command(&Settings::default(), &[])?);
        let trace = Trace::run(build, &first)?;
        let files = Files::new(&trace);
        let Taken { mut objects, unseen } = members::taken(build, &first, &trace, &files)?;
        if trace.succeeded()
            && objects.iter().any(|it| it.is_shared_library() && !it.records.is_empty() || it.has_wants())
        {
            shared::drop_unneeded(&mut objects, options.output.as_deref().unwrap_or(Path::new("a.out")));
        }
        let (mut settings, direct) = (Settings::of(&objects), objects.len());
        settings.startup.extend(mkl::needs_setting(&files, &objects).then(|| MKL_SETTING.into()));
        let mut substitutes = Substitutes::new(build, &files);
        if let Some((wrong, right)) = mkl::replacement(&files, &objects)? {
            substitutes.add_library(wrong, &right)?;
        }
        let (has_wants, has_cuda) = (objects.iter().any(Object::has_wants), objects.iter().any(cuda::is_cuda));
        let keeps_ir = options.has("-shared") && options.rdc && objects.iter().any(|it| !it.records.is_empty());
        if !(has_wants || has_cuda || keeps_ir) {
            return self.finish(&first, trace, &self.command(&settings, &[])?, substitutes).map(|()| true);
        }

        let behind = if has_wants { shared::behind(build, &objects) } else { Vec::new() };
        for (file, title) in &behind {
            objects.push(Object::new(file, 0..file.data.len(), title)?);
        }
        let wrapped = Vec::from_iter(self.words.values("wrap").map(String::from));
        let names =
            Names { wrapped: wrapped.clone(), assigned: self.words.assignments(options, &files), ..Names::default() };
        let symbols = Symbols::new(&objects, direct, names, unseen);
        let own = objects.iter().enumerate().filter_map(|(number, object)| Some((object, symbols.offer(number)?)));
        let (givers, offers): (Vec<_>, _) =
            own.chain(objects.iter().filter_map(|it| Some((it, cuda::offer(it)?)))).unzip();
        let catalogue = Catalogue { offers, wrapped, makes_library: options.has("-shared") };

        let rebuilt = rebuild(build, &catalogue, &givers)?;
        let failed = rebuilt.iter().filter(|(_, it)| it.object.is_err());
        let unknown =
            failed.flat_map(|(_, it)| &it.asked).filter(|name| !name.starts_with('*') && !symbols.is_defined(name));
        let known = self.forced.len();
        self.forced.extend(unknown.cloned());
        if self.forced.len() > known {
            return Ok(false);
        }
        if rebuilt.iter().any(|(_, it)| it.object.is_err()) && !has_cuda {
            // A library that wasn't found may be the cause.
            let _ = trace.report();
        }
        substitutes.add_objects(&accept(rebuilt, &catalogue, &givers)?)?;

        let mut more = Vec::new();
        if keeps_ir {
            let own = givers
                .iter()
                .zip(&catalogue.offers)
                .filter(|(it, offer)| !it.is_shared_library() && offer.supplier != Supplier::Cuda);
            more.extend(library::ir_object(build, own.map(|(&it, offer)| (it, &offer.names)))?.map(OsString::from));
        }
        if !options.has("-r") {
            more.extend(cuda::host_half(build, &objects, &symbols)?);
        }
        self.finish(&first, trace, &self.command(&settings, &more)?, substitutes).map(|()| true)
    }

    /// Links with the substitutes. If that is just what has been run, the first link stands.
    fn finish(&self, first: &Command, mut trace: Trace, command: &Command, mut substitutes: Substitutes) -> Result<()> {
        let mut last = substitutes.apply(command)?;
        // It is to name the user's files, and not our copies.
        let rule = self.words.values("dependency-file").last().and_then(|path| Some((path, std::fs::read(path).ok()?)));
        if !last.get_args().eq(first.get_args()) {
            trace = Trace::run(self.build, &last)?;
        }
        let missed = |trace: &Trace, substitutes: &Substitutes| {
            trace.listed.iter().find(|it| substitutes.copy_of(&it.path).is_some()).map(|it| it.path.clone())
        };
        if missed(&trace, &substitutes).is_some() {
            substitutes.add_scripts(&trace::files_read(self.build, first)?)?;
            last = substitutes.apply(command)?;
            trace = Trace::run(self.build, &last)?;
        }
        if let Some(path) = missed(&trace, &substitutes) {
            return Err(Diagnostic::error(format!(
                "`{}` has regions that call other files, and can't be replaced in this link",
                path.display()
            ))
            .note("the linker finds it by a search, and another file of the link has the same name")
            .help("name it by its path on the command line")
            .into());
        }
        if trace.is_mixed {
            self.build.runner.run(&mut last)?;
        } else {
            if self.words.has("t") || self.words.has("trace") {
                trace.show_list();
            }
            trace.report()?;
        }
        rule.map_or(Ok(()), |(path, text)| crate::scratch::write(Path::new(path), &text))
    }
}

/// Each with its offer.
fn rebuild(build: &Build, catalogue: &Catalogue, givers: &[&Object]) -> Result<Vec<(usize, Rebuilt)>> {
    let rebuilder = Rebuilder::new(build, catalogue, givers);
    let wanting = (0..givers.len()).filter(|&own| catalogue.offers[own].supplier != Supplier::Cuda);
    let (whole, merged): (Vec<_>, Vec<_>) = wanting
        .filter(|&own| givers[own].has_wants() && rebuilder.would_gain(own))
        .partition(|&own| givers[own].records.len() == 1);
    merged.into_iter().try_for_each(|own| keep(givers[own], &catalogue.offers[own].names))?;
    Ok(whole.iter().copied().zip(rebuilder.all(&whole)?).collect())
}

/// Shows what the back end has said, and returns each old object with the one that replaces it. Like a linker, it names
/// every missing function before it gives up.
fn accept<'a>(
    rebuilt: Vec<(usize, Rebuilt)>,
    catalogue: &Catalogue,
    givers: &[&'a Object<'a>],
) -> Result<Vec<(&'a Object<'a>, Vec<u8>)>> {
    let (mut accepted, mut verdict) = (Vec::new(), Ok(()));
    for (own, rebuilt) in rebuilt {
        rebuilt.show_messages();
        match rebuilt.object {
            Ok(new) if rebuild::replaces(&new, givers[own]) => accepted.push((givers[own], new)),
            Ok(_) => keep(givers[own], &catalogue.offers[own].names)?,
            Err(Failure::Reported) => verdict = Err(Failure::Reported),
            Err(other) => return Err(other),
        }
    }
    verdict.map(|()| accepted)
}

/// Lets an object stay as it is, if it has all its kernels, and they have no copy of a function that has since lost.
fn keep(object: &Object, names: &Names) -> Result<()> {
    let has_lost = |name: &OsString| names.lost.iter().any(|lost| name == lost.as_str());
    match object.records.iter().any(|it| it.incomplete || !it.links.is_empty() && it.wanted.iter().any(has_lost)) {
        true => Err(rebuild::cannot_rebuild(object)),
        false => Ok(()),
    }
}
