//! Writes the unit again, with markers for its directives. The user's tokens keep their file, line and column.

mod markers;
mod operand;
mod stacked;

use std::ops::Range;

use gangway_directive::marker::AMONG_ROUTINES;
use gangway_directive::routine::{LIST, MARKER, Note, REFERENCE};

use super::Dialect;
use super::lex::{Place, Token, first_line};
use super::read::{Outline, Shape};
use super::routine::Routines;
use super::unit::Unit;

/// The file that the prelude appears to be in.
pub const PRELUDE_FILE: &str = "<gangway>";

/// Past this column, text that we move to a new line starts at its left, so that long lines don't grow quadratically.
const WIDEST_INDENT: usize = 1000;

pub fn rewrite(unit: &Unit, outline: &Outline, routines: &Routines) -> Vec<u8> {
    let mut edits = Edits { unit, list: Vec::new() };
    edits.add_prelude();
    unit.routines.iter().for_each(|(line, ..)| edits.remove(line));
    edits.add_routines(routines);
    outline.functions.iter().for_each(|function| edits.remove_register(function.clone()));

    // For each site, the id by which the directives inside it name their parent.
    let mut inner_ids = Vec::new();
    let mut ids = 1..;
    let mut closings = Vec::new();
    for site in &outline.sites {
        let token = &unit.tokens[site.token];
        let parent =
            site.parent.map_or(if unit.routines.is_empty() { 0 } else { AMONG_ROUTINES }, |parent| inner_ids[parent]);
        let text = markers::site(site, token.place, unit.dialect, parent, &mut ids);
        inner_ids.push(text.inner_id);
        edits.replace(token.start..token.end, text.opening);
        if let Shape::Construct(end) | Shape::Prefix(end) = site.shape {
            closings.push((end, token, text.closing));
        }
        stacked::settle(&mut edits, site);
    }
    for (end, directive, text) in closings.into_iter().rev() {
        edits.insert_after(&unit.tokens[end - 1], directive, text.as_bytes());
    }
    edits.apply()
}

struct Edits<'u, 'a> {
    unit: &'u Unit<'a>,
    /// They don't overlap. Insertions at one offset come out in this order.
    list: Vec<(Range<usize>, Vec<u8>)>,
}

impl Edits<'_, '_> {
    fn replace(&mut self, bytes: Range<usize>, text: impl Into<Vec<u8>>) {
        self.list.push((bytes, text.into()));
    }

    fn remove(&mut self, line: &Token) {
        self.replace(line.start..line.end, "");
    }

    /// Adds text that counts as being on the line of `owner`.
    fn insert_after(&mut self, token: &Token, owner: &Token, text: &[u8]) {
        let (before, after) = self.unit.text.split_at(token.end);
        let ends_line = matches!(after.first(), None | Some(b'\n'));
        let column = before.iter().rev().take(WIDEST_INDENT).position(|&byte| byte == b'\n').filter(|_| !ends_line);
        let indent = vec![b' '; column.unwrap_or(0)];
        self.replace(token.end..token.end, [&owner.place.marker(), text, &token.place.marker(), &indent].concat());
    }

    /// Clang takes the unit's name from a marker on the first line, so that line is repeated before the prelude.
    fn add_prelude(&mut self) {
        let (markers, types) = (include_str!("markers.h"), include_str!("types.h"));
        let prelude = match self.unit.dialect {
            Dialect::C => markers.into(),
            Dialect::Cxx => format!("extern \"C\" {{\n{markers}}}\n{types}"),
        };
        let first_line =
            Some(first_line(self.unit.text)).filter(|line| line.starts_with(b"# 1 \"")).unwrap_or_default();
        let start = format!("\n# 1 \"{PRELUDE_FILE}\" 3\n{prelude}");
        self.replace(0..0, [first_line, start.as_bytes(), &Place::START.marker()].concat());
    }

    fn add_routines(&mut self, routines: &Routines) {
        let unit = self.unit;
        // An attribute's string can have no numeric escape.
        let literal = |note: &Note| {
            let text = note.encode().replace('\\', "\\\\").replace('"', "\\\"").replace('?', "\\?");
            format!("\"{}\"", text.replace(['\n', '\r'], " "))
        };
        for (at, note) in &routines.annotations {
            // Nothing else may refer to the function that a `bind` names.
            let used = if matches!(note, Note::Target(..)) { ", __used__" } else { "" };
            let start = unit.tokens[*at].start;
            self.replace(start..start, format!(" __attribute__((__annotate__({}){used})) ", literal(note)));
        }
        for (index, (name, semicolon)) in routines.references.iter().enumerate() {
            let end = unit.tokens[*semicolon].end;
            let pointer = format!("__attribute__((__used__)) static __typeof__(&{name}) {REFERENCE}{index}");
            self.replace(end..end, format!(" {pointer} = &{name};"));
        }
        if !routines.listed.is_empty() {
            let linkage = if unit.dialect == Dialect::Cxx { "extern \"C\" " } else { "" };
            let calls: String = routines.listed.iter().map(|note| format!("{MARKER}({}); ", literal(note))).collect();
            let list = format!("{linkage}void {MARKER}(const char *); {linkage}void {LIST}(void) {{ {calls}}}");
            self.replace(unit.text.len()..unit.text.len(), format!("\n# 1 \"{PRELUDE_FILE}\" 3\n{list}\n"));
        }
    }

    /// A marker takes a variable's address, which C forbids for one declared `register`.
    fn remove_register(&mut self, function: Range<usize>) {
        let unit = self.unit;
        for at in function.filter(|&at| unit.text(at) == b"register") {
            let mut declarator = unit.level(at).take_while(|&at| !unit.is_any(at, "; , = {"));
            if declarator.any(|at| unit.is_any(at, "asm __asm __asm__")) {
                continue;
            }
            // In C89, `register i;` declares an `int`.
            let has_no_type = unit.dialect == Dialect::C
                && !unit.is_word(at.wrapping_sub(1))
                && unit.is_any(at + 2, "; , =")
                && !unit.is_any(at.wrapping_sub(1), "( ,");
            self.replace(unit.tokens[at].start..unit.tokens[at].end, if has_no_type { "int     " } else { "        " });
        }
    }

    fn apply(mut self) -> Vec<u8> {
        self.list.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let mut output = Vec::with_capacity(self.unit.text.len());
        let mut copied = 0;
        for (bytes, text) in self.list {
            output.extend(&self.unit.text[copied.min(bytes.start)..bytes.start]);
            output.extend(text);
            copied = copied.max(bytes.end);
        }
        output.extend(&self.unit.text[copied..]);
        output
    }
}
