//! Works out what a link needs beyond the user's own files, once the linker has said which of those it takes.

use std::collections::BTreeSet;
use std::ffi::OsString;

use gangway_carried::{Catalogue, Names, Supplier};

use super::files::Files;
use super::members::Taken;
use super::objects::Object;
use super::rebuild::{self, Rebuilder, Rebuilt};
use super::renames::{self, Words};
use super::substitute::Substitutes;
use super::symbols::Symbols;
use super::trace::Trace;
use super::{cuda, library, shared};
use crate::build::Build;
use crate::failure::{Failure, Result};

/// One run of the linker, and what it has said.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    pub build: &'a Build<'a>,
    pub words: &'a Words,
    pub trace: &'a Trace,
    pub files: &'a Files,
}

impl Round<'_> {
    /// Adds the new objects to `substitutes`, and returns the inputs to add to the link. `None` if it has added to `forced`
    /// instead, as the kernels call functions that no file of the link defines so far.
    pub fn complete(
        &self,
        taken: Taken,
        substitutes: &mut Substitutes,
        forced: &mut BTreeSet<String>,
    ) -> Result<Option<Vec<OsString>>> {
        let (Round { build, files, .. }, options) = (*self, self.build.options);
        let Taken { objects, unseen } = taken;
        let (has_wants, has_cuda) = (objects.iter().any(Object::has_wants), objects.iter().any(cuda::is_cuda));
        let has_wants = has_wants || self.words.allow_duplicates();
        let keeps_ir = options.has("-shared") && options.rdc && objects.iter().any(|it| !it.records.is_empty());
        if !(has_wants || has_cuda || keeps_ir) {
            return Ok(Some(Vec::new()));
        }
        let (direct, behind) = (objects.len(), if has_wants { shared::behind(build, &objects) } else { Vec::new() });
        let behind = behind.iter().map(|(file, title)| Object::new(file, 0..file.data.len(), title));
        let objects = objects.into_iter().map(Ok).chain(behind).collect::<Result<Vec<_>>>()?;
        let names = Names {
            wrapped: self.words.values("wrap").map(String::from).collect(),
            assigned: self.words.assignments(options, files),
            wraps_weak: renames::is_by_lld(options.linked_file()),
            ..Names::default()
        };
        let (wrapped, symbols) = (
            names.wrapped.clone(),
            Symbols::new(&objects, direct, names, unseen, shared::exports(options.linked_file())),
        );
        let own = objects.iter().enumerate().filter_map(|(number, object)| Some((object, symbols.offer(number)?)));
        let (givers, offers): (Vec<_>, _) =
            own.chain(objects.iter().filter_map(|it| Some((it, cuda::offer(it)?)))).unzip();
        let catalogue = Catalogue { offers, wrapped, makes_library: options.has("-shared") };

        let (rebuilt, known) = (rebuild(build, &catalogue, &givers)?, forced.len());
        let failed = || rebuilt.iter().filter(|(_, it)| it.object.is_err());
        let is_unknown = |name: &&String| !name.starts_with('*') && !symbols.is_defined(name);
        forced.extend(failed().flat_map(|(_, it)| &it.asked).filter(is_unknown).cloned());
        if forced.len() > known {
            return Ok(None);
        } else if failed().next().is_some() && !has_cuda {
            // A library that wasn't found may be the cause.
            let _ = self.trace.report();
        }
        substitutes.add_objects(files, &accept(rebuilt, &catalogue, &givers)?)?;

        let own = givers.iter().zip(&catalogue.offers).filter(|(_, it)| matches!(it.supplier, Supplier::Object { .. }));
        let own = own.filter(|_| keeps_ir).map(|(&object, offer)| (object, &offer.names));
        let mut more = Vec::from_iter(library::ir_object(build, own)?.map(OsString::from));
        if !options.has("-r") {
            more.extend(cuda::host_half(build, &objects, &symbols)?);
        }
        Ok(Some(more))
    }
}

/// Each with its offer.
fn rebuild(build: &Build, catalogue: &Catalogue, givers: &[&Object]) -> Result<Vec<(usize, Rebuilt)>> {
    let rebuilder = Rebuilder::new(build, catalogue, givers);
    let wanting = (0..givers.len()).filter(|&own| catalogue.offers[own].supplier != Supplier::Cuda);
    let (whole, merged): (Vec<_>, Vec<_>) = wanting
        .filter(|&own| {
            givers[own].has_wants() && rebuilder.would_gain(own) || catalogue.offers[own].names.has_overridden()
        })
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
