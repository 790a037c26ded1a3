//! Writes a program as C. It includes no header, because reading one takes longer than the rest.

mod code;
mod frame;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::data::Data;
use crate::directives::Directives;
use crate::program::Program;
use crate::simulate::Trace;

pub struct Source {
    pub text: String,
    /// For each loop, the lines of its directive, if it has one, and its `for`.
    pub loop_lines: Vec<RangeInclusive<usize>>,
}

struct Printer<'a> {
    program: &'a Program,
    trace: &'a Trace,
    directives: &'a Directives,
    data: &'a Data,
    lines: Vec<String>,
    depth: usize,
    loop_lines: Vec<RangeInclusive<usize>>,
    /// The definitions of the callees that the function uses.
    callees: BTreeSet<String>,
}

pub fn print(program: &Program, trace: &Trace, directives: &Directives, data: &Data) -> Source {
    let loop_lines = vec![0..=0; program.loops];
    let mut printer =
        Printer { program, trace, directives, data, lines: Vec::new(), depth: 0, loop_lines, callees: BTreeSet::new() };
    printer.function();
    printer.main();
    let rest = std::mem::take(&mut printer.lines);
    printer.declarations();
    let above = printer.lines.len();
    Source {
        text: [printer.lines, rest].concat().join("\n") + "\n",
        loop_lines: printer.loop_lines.iter().map(|lines| lines.start() + above..=lines.end() + above).collect(),
    }
}

impl Printer<'_> {
    fn line(&mut self, text: impl AsRef<str>) {
        self.lines.push("    ".repeat(self.depth) + text.as_ref());
    }

    fn pragma(&mut self, name: &str, clauses: &[String]) {
        self.line(format!("#pragma acc {name} {}", clauses.join(" ")).trim_end());
    }

    fn braces(&mut self, head: &str, inside: impl FnOnce(&mut Self)) {
        self.line(format!("{head} {{").trim_start());
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.line("}");
    }
}
