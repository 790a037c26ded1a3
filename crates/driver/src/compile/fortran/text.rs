//! Reads a Fortran source as flang would: its form, its macros and the files that it includes.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gangway_diagnostic::{Diagnostic, Location};
use gangway_frontend::fortran::{self, Dialect, Form, Source};

use super::FortranUnit;
use crate::compile::{read, write};
use crate::failure::Result;
use crate::options::Role;

/// A file that includes itself through `..` has no end of names.
const MOST_FILES: usize = 1000;

impl FortranUnit<'_> {
    pub(super) fn original(&self) -> Result<Vec<u8>> {
        let path = self.mended.as_ref().unwrap_or(&self.input.path);
        if self.input.is_stdin() { read(&self.file("stdin")) } else { read(path) }
    }

    pub(super) fn read(&self, text: &[u8]) -> Source {
        let (options, file) = (self.build.options, self.input.path.to_string_lossy());
        let dialect = Dialect {
            form: self.form(),
            line_length: self.line_length(),
            openmp: options.openmp(),
            models: options.models,
        };
        Source::read(text, &mut |name, from| self.include(name, from), &file, dialect)
    }

    /// Has later stages take a copy that starts with the files of `-include`, for which flang has no flag.
    pub(super) fn include_first(&mut self) -> Result<()> {
        let options = self.build.options;
        let files = Vec::from_iter(options.values(Role::Preprocessor, &["-include", "-imacros"]));
        if files.is_empty() || !self.defines_macros() {
            return Ok(());
        } else if files.iter().any(|(flag, _)| *flag == "-imacros") {
            return Err(Diagnostic::error("`-imacros` is not supported for Fortran").help("use `-include`").into());
        }
        let found = |name: &OsStr| std::path::absolute(name).ok().filter(|path| path.is_file()).unwrap_or(name.into());
        let lines = files.iter().map(|(_, name)| format!("#include \"{}\"\n", found(name).display()));
        self.copy_source(&String::from_iter(lines), &self.original()?).map(drop)
    }

    /// The copy's own lines keep their places.
    fn copy_source(&mut self, first: &str, text: &[u8]) -> Result<Vec<u8>> {
        let marker = fortran::line_marker(&Location::new(self.input.path.to_string_lossy(), 1));
        let text = [first.as_bytes(), marker.as_bytes(), text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)].concat();
        let suffix = if self.suffix().is_empty() { "f90" } else { self.suffix() };
        let copy = self.file(&format!("mended.{suffix}"));
        write(&copy, &text)?;
        self.mended = Some(copy);
        Ok(text)
    }

    /// Has later stages take a copy if `source` needs [`Source::mend`].
    pub(super) fn mend(&mut self, source: Source) -> Result<Source> {
        let (options, file) = (self.build.options, self.input.path.to_string_lossy());
        if !self.input.path.is_file() {
            return Ok(source);
        }
        let is_lenient = !options.models.strict && !options.makes_warnings_errors();
        let Some((text, warnings)) = source.mend(&self.original()?, &file, is_lenient) else { return Ok(source) };
        warnings.iter().filter(|_| !options.has("-w")).for_each(Diagnostic::emit);
        let text = self.copy_source("", &text)?;
        Ok(self.read(&text))
    }

    /// `source` itself, if it has no need of the preprocessor. flang obeys `#` lines under any suffix.
    pub(super) fn preprocessed(&self, source: Source) -> Result<Source> {
        let is_hash_line = |line: &[u8]| line.trim_ascii_start().starts_with(b"#");
        let has_macros = self.defines_macros() || lines(&self.original()?).any(is_hash_line);
        Ok(if has_macros { self.read(&self.preprocess()?) } else { source })
    }

    /// The files that may go into it, itself first and `modules` last. `flang -E` doesn't name those that hold only macros.
    pub(super) fn files_read(&self, modules: &[PathBuf]) -> Result<Vec<String>> {
        let mut files = vec![(self.input.path.to_string_lossy().into_owned(), self.original()?)];
        let mut done = 0;
        while let Some((from, text)) = files.get(done) {
            let names = lines(text).filter_map(|line| included(&String::from_utf8_lossy(line)));
            for file in Vec::from_iter(names.filter_map(|name| self.include(&name, from))) {
                if files.iter().all(|(known, _)| *known != file.0) && files.len() < MOST_FILES {
                    files.push(file);
                }
            }
            done += 1;
        }
        let modules = modules.iter().map(|path| path.strip_prefix(".").unwrap_or(path).to_string_lossy().into_owned());
        Ok(files.into_iter().map(|(name, _)| name).chain(BTreeSet::from_iter(modules)).collect())
    }

    /// Told of OpenMP alone, it would drop OpenACC's directives as comments.
    pub(super) fn preprocessor(&self, more: &[Role]) -> Result<Command> {
        let (options, mut command) = (self.build.options, self.flang_on_original(more, None)?);
        command.args(((options.openmp() || options.models.cuda) && options.models.openacc).then_some("-fopenacc"));
        Ok(command)
    }

    fn preprocess(&self) -> Result<Vec<u8>> {
        let (mut command, file) = (self.preprocessor(&[])?, self.file("preprocessed.i"));
        command.args(["-E", "-w", if self.defines_macros() { "-cpp" } else { "-nocpp" }, "-o"]).arg(&file);
        self.run(&mut command)?;
        // flang puts `./` before a relative name, which messages should give as the user did.
        let respell = |line: &[u8]| match line.strip_prefix(b"#line \"./") {
            Some(rest) => [b"#line \"", rest].concat(),
            None => line.to_vec(),
        };
        Ok(lines(&read(&file)?).flat_map(respell).collect())
    }

    /// Searches as flang does. Our own header has no directive, and is left to flang.
    fn include(&self, name: &str, from: &str) -> Option<(String, Vec<u8>)> {
        let nearby = [Path::new(from).parent(), self.input.path.parent(), Some(Path::new(""))].into_iter().flatten();
        let folders = nearby.chain(self.include_folders()).chain(self.build.options.module_folder.as_deref());
        let open = |path: PathBuf| Some((path.to_string_lossy().into_owned(), fs::read(&path).ok()?));
        folders.map(|folder| folder.join(name)).find_map(open)
    }

    fn suffix(&self) -> &str {
        self.input.path.extension().and_then(OsStr::to_str).unwrap_or_default()
    }

    fn defines_macros(&self) -> bool {
        let by_name = self.suffix().starts_with('F') || ["fpp", "CUF"].contains(&self.suffix());
        let by_language = self.input.language.as_deref() == Some("f95-cpp-input");
        self.build.options.choice("-cpp", "-nocpp").unwrap_or(by_name || by_language)
    }

    pub(super) fn form(&self) -> Form {
        let by_name = ["f", "for", "fpp"].iter().any(|it| self.suffix().eq_ignore_ascii_case(it));
        if self.build.options.choice("-ffixed-form", "-ffree-form").unwrap_or(by_name) {
            Form::Fixed
        } else {
            Form::Free
        }
    }

    /// Zero for no limit.
    fn line_length(&self) -> usize {
        let value = self.build.options.value("-ffixed-line-length");
        value.map_or(72, |value| value.to_string_lossy().trim_start_matches(['=', '-']).parse().unwrap_or(0))
    }
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// The name in an `#include` or `INCLUDE` line.
fn included(line: &str) -> Option<String> {
    let (word, rest) = line.trim_start_matches([' ', '\t', '#']).split_at_checked("include".len())?;
    let name = rest.trim_start().strip_prefix(['"', '\'', '<']).filter(|_| word.eq_ignore_ascii_case("include"))?;
    Some(name.split(['"', '\'', '>']).next()?.into())
}
