//! The command line: one table of flags, its parser and its help text.

mod gpu;
mod parse;
mod table;

pub(crate) use parse::parse;
pub use table::{Flag, SECTIONS};

pub(crate) fn help(command: &str) -> String {
    let mut text = format!("usage: {command} [FLAG | FILE | @FILE-OF-FLAGS]...\n");
    for (title, flags) in SECTIONS {
        text += &format!("\n{title}\n");
        for flag in *flags {
            let spellings = flag.spellings.join(", ");
            let gap = if spellings.len() > 26 { format!("\n{:28}", "") } else { String::new() };
            text += &format!("  {spellings:<26}{gap}  {}\n", flag.help);
        }
    }
    text
}
