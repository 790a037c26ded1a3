//! The make rule of `-MD`. clang writes its own, and flang none.

use std::path::PathBuf;

use crate::input::Input;
use crate::options::{Mode, Options, Role};

/// Where it goes, if one is wanted.
pub fn file(options: &Options, input: &Input) -> Option<PathBuf> {
    let beside_output = || options.output.as_ref().map(|output| output.with_extension("d"));
    (options.has("-MD") || options.has("-MMD"))
        .then(|| options.value("-MF").map(PathBuf::from).or_else(beside_output).unwrap_or_else(|| input.derived("d")))
}

/// `files` starts with the source.
pub fn text(options: &Options, input: &Input, files: &[String]) -> Vec<u8> {
    let quote = |name: &str| name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    let object =
        || options.output.clone().filter(|_| options.mode != Mode::Preprocess).unwrap_or_else(|| input.derived("o"));
    let named = options.values(Role::Dependencies, &["-MT", "-MQ"]).map(|(flag, target)| match flag {
        "-MT" => target.to_string_lossy().into_owned(),
        _ => quote(&target.to_string_lossy()),
    });
    let target =
        named.reduce(|all, next| format!("{all} {next}")).unwrap_or_else(|| quote(&object().to_string_lossy()));
    let files = Vec::from_iter(files.iter().map(|file| quote(file)));
    let phony = files.iter().skip(1).filter(|_| options.has("-MP")).map(|file| format!("{file}:\n"));
    format!("{target}: {}\n{}", files.join(" "), String::from_iter(phony)).into()
}
