//! Finds what other files' modules have in `declare` directives.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use gangway_frontend::fortran::{Form, ModuleFile, Source, Variable};

/// By stem.
type Files = BTreeMap<String, ModuleFile>;

/// The symbols of those that `rewritten` can reach. `made` has the source's own module files, and `folders` is the
/// search path for the others. flang has compiled the source, so a module that isn't found is an intrinsic one.
pub fn symbols(rewritten: &[u8], made: &Path, folders: &[&Path]) -> Vec<String> {
    let files = reached(&Source::read(rewritten, &mut |_, _| None, "", Form::Free.into()), Some(made), folders);
    let names = files.iter().flat_map(|(stem, file)| file.declared().map(move |name| (stem, name)));
    names.map(|(stem, name)| symbol(&files, stem, name)).collect()
}

/// See [`Source::imported`].
pub fn openmp(source: &Source, folders: &[&Path]) -> Vec<String> {
    reached(source, None, folders).values().flat_map(ModuleFile::openmp_declarations).collect()
}

fn reached(source: &Source, made: Option<&Path>, folders: &[&Path]) -> Files {
    let (mut files, mut pending) =
        (Files::new(), Vec::from_iter(source.modules_used().into_iter().map(|(stem, _)| stem)));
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
