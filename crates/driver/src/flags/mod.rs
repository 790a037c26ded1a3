//! The command line: one table of flags, its parser, and the texts that list it.

mod parse;
mod response;
mod settle;
mod table;
mod values;

use crate::options::Compiler;
pub(crate) use parse::parse;
pub(crate) use response::expand as expand_files;
use table::SECTIONS;

pub fn are_valid(words: impl Iterator<Item = std::ffi::OsString>, compiler: Compiler) -> bool {
    parse(words, compiler).is_ok()
}

pub(crate) fn help(command: &str) -> String {
    let mut text = format!("usage: {command} [FLAG | FILE | @FILE-OF-FLAGS]...\n");
    for (title, flags) in SECTIONS {
        text += &format!("\n{title}\n");
        for flag in *flags {
            let lines = Vec::from_iter(flag.spellings.chunks(5).map(|line| line.join(", ")));
            let spellings = lines.join(",\n  ");
            let gap = if spellings.len() > 26 { format!("\n{:28}", "") } else { String::new() };
            text += &format!("  {spellings:<26}{gap}  {}\n", flag.help);
        }
    }
    text
}

/// The tables of `docs/flags.md`.
pub fn manual() -> String {
    let mut text = String::new();
    for (title, flags) in SECTIONS {
        text += &format!("\n## {title}\n\n| Flag | Meaning |\n|---|---|\n");
        for flag in *flags {
            text += &format!("| `{}` | {} |\n", flag.spellings.join("`, `"), flag.help);
        }
    }
    text
}
