//! Finds what other files' modules have in `declare` directives.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use gangway_frontend::fortran::{Form, Imported, ModuleFile, Source, Variable};

/// By stem.
type Files = BTreeMap<String, ModuleFile>;

/// The symbols of those that `rewritten` can reach. `made` has the source's own module files, and `folders` is the
/// search path for the others. flang has compiled the source, so a module that isn't found is an intrinsic one.
pub fn symbols(rewritten: &[u8], made: &Path, folders: &[&Path]) -> Vec<String> {
    let named = Source::read(rewritten, &mut |_, _| None, "", Form::Free.into()).modules_used();
    let files = reached(named.into_iter().map(|(stem, _)| stem).collect(), Some(made), folders);
    let names = files.iter().flat_map(|(stem, file)| file.declared().map(move |name| (stem, name)));
    names.map(|(stem, name)| symbol(&files, stem, name)).collect()
}

/// See [`Source::imported`].
pub fn openmp(source: &Source, folders: &[&Path]) -> Vec<Imported> {
    let named = BTreeSet::from_iter(source.modules_used().into_iter().map(|(stem, _)| stem));
    let files = reached(named.iter().cloned().collect(), None, folders);
    let declaring = files.iter().filter(|(_, file)| file.openmp_declarations().next().is_some());
    let mut found = Vec::new();
    for (home, file) in declaring {
        for stem in named.iter().filter(|stem| leads_to(&files, stem, home, &mut BTreeSet::new())) {
            found.extend(file.openmp_declarations().map(|text| Imported {
                named: stem.clone(),
                home: home.clone(),
                text,
            }));
        }
    }
    found
}

fn leads_to(files: &Files, stem: &str, home: &str, tried: &mut BTreeSet<String>) -> bool {
    let mut imports = files.get(stem).into_iter().flat_map(ModuleFile::imports);
    stem == home || tried.insert(stem.into()) && imports.any(|next| leads_to(files, &next, home, tried))
}

fn reached(mut pending: Vec<String>, made: Option<&Path>, folders: &[&Path]) -> Files {
    let mut files = Files::new();
    while let Some(stem) = pending.pop() {
        let name = format!("{stem}.mod");
        if !files.contains_key(&stem)
            && !made.is_some_and(|made| made.join(&name).exists())
            && let Some(bytes) = folders.iter().find_map(|folder| fs::read(folder.join(&name)).ok())
        {
            let file = ModuleFile::new(&bytes);
            pending.extend(file.imports());
            files.insert(stem, file);
        }
    }
    files
}

fn symbol(files: &Files, stem: &str, name: &str) -> String {
    match files.get(stem).map_or(Variable::Own, |file| file.variable(name)) {
        Variable::Own => format!("_Q{}E{name}", scope(files, stem)),
        Variable::Bound(label) => label,
        Variable::Used { module, name } => symbol(files, &module, &name),
    }
}

/// flang's mangling of a module, or of a submodule with all its ancestors.
fn scope(files: &Files, stem: &str) -> String {
    let Some((module, submodule)) = stem.split_once('-') else { return format!("M{stem}") };
    let parent = files.get(stem).and_then(ModuleFile::parent);
    format!("{}S{submodule}", scope(files, parent.as_deref().unwrap_or(module)))
}
