//! An input file and its language.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Dialect;

#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    /// The `-x` in force where the file was named.
    pub language: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Source(Dialect),
    Preprocessed(Dialect),
    Header,
    Fortran,
    Cuda,
    /// Assembly, an object, a library: clang knows what to do.
    Other,
}

impl Input {
    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn is_cuda_fortran(&self) -> bool {
        self.language.is_none() && self.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("cuf"))
    }

    /// `command` is the dialect of the command, since a C++ compiler reads `.c` files as C++.
    pub fn kind(&self, command: Dialect) -> Kind {
        if let Some(language) = &self.language {
            return match language.as_str() {
                "c" => Kind::Source(Dialect::C),
                "c++" => Kind::Source(Dialect::Cxx),
                "cpp-output" => Kind::Preprocessed(Dialect::C),
                "c++-cpp-output" => Kind::Preprocessed(Dialect::Cxx),
                "c-header" | "c++-header" => Kind::Header,
                "f95" | "f95-cpp-input" => Kind::Fortran,
                "cu" | "cuda" => Kind::Cuda,
                _ => Kind::Other,
            };
        }
        match self.path.extension().and_then(|extension| extension.to_str()).unwrap_or_default() {
            "c" => Kind::Source(command),
            "C" | "cc" | "CC" | "cp" | "cpp" | "CPP" | "cxx" | "CXX" | "c++" | "C++" => Kind::Source(Dialect::Cxx),
            "i" => Kind::Preprocessed(command),
            "ii" => Kind::Preprocessed(Dialect::Cxx),
            "h" | "H" | "hh" | "hpp" | "hxx" => Kind::Header,
            other => match other.to_ascii_lowercase().as_str() {
                "f" | "for" | "fpp" | "f90" | "f95" | "f03" | "f08" | "cuf" => Kind::Fortran,
                "cu" => Kind::Cuda,
                _ => Kind::Other,
            },
        }
    }

    /// The name, in the current folder, that cc gives to a file made from this one.
    pub fn derived(&self, extension: &str) -> PathBuf {
        let mut name = OsString::from(self.path.file_stem().unwrap_or_default());
        name.push(".");
        name.push(extension);
        name.into()
    }
}
