//! Every flag that the compilers know. The parser, `--help` and `docs/flags.md` all follow from it.

mod ignored;
mod nvidia;
mod opposites;
mod stock;

use super::parse::Parser;
use crate::failure::Result;
use crate::options::{Mode, Role};

/// A spelling is both what `--help` shows and what the parser matches:
///
/// | Spelling | Matches |
/// |---|---|
/// | `-c` | just that word |
/// | `-f*`, `-std=<name>` | any word with that start |
/// | `-Xlinker <word>` | that word, and takes the next |
/// | `-I[ ]<dir>` | a value either joined or in the next word |
/// | `-Minline[=<options>]` | that word, alone or with a value |
///
/// The longest match wins, which keeps `-gpu=` apart from `-g*` and `-Minfo` from `-M`.
pub struct Flag {
    pub spellings: &'static [&'static str],
    pub action: Action,
    pub help: &'static str,
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Goes to clang or flang as it is.
    Pass(Role),
    Stop(Mode),
    /// Stands for these other flags.
    Means(&'static [&'static str]),
    /// Takes back the earlier flags that start like one of these.
    Undo(&'static [&'static str]),
    /// Takes values with commas between. Each has a row of its own, as if it stood alone after the `=`.
    List,
    Set(fn(&mut Parser)),
    /// Is given the value.
    Read(fn(&mut Parser, &str) -> Result<()>),
    /// The same, for a value that need not be text.
    Path(fn(&mut Parser, std::path::PathBuf)),
    Ignore,
    /// Draws a warning with these words after the flag. The row's help says more.
    Warn(&'static str),
    /// The row's help is the reason.
    Refuse,
}

const fn flag(spellings: &'static [&'static str], action: Action, help: &'static str) -> Flag {
    Flag { spellings, action, help }
}

pub const SECTIONS: &[(&str, &[Flag])] = &[
    ("OpenACC", nvidia::OPENACC),
    ("GPU", nvidia::GPU),
    ("OpenMP", nvidia::OPENMP),
    ("What to make", stock::OUTPUT),
    ("Preprocessor", stock::PREPROCESSOR),
    ("Compiler", stock::COMPILER),
    ("Compiler, in nvc's words", nvidia::COMPILER),
    ("Fortran", stock::FORTRAN),
    ("Fortran, in nvfortran's words", nvidia::FORTRAN),
    ("Linker", stock::LINKER),
    ("Linker, in nvc's words", nvidia::LINKER),
    ("Information", stock::INFORMATION),
    ("Taking back an earlier flag", opposites::OPPOSITES),
    ("Accepted, with no effect on results", ignored::IGNORED),
    ("Accepted with a warning", ignored::WARNED),
    ("Refused", ignored::REFUSED),
];
