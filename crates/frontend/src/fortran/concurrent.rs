//! What the header of a `do concurrent` adds to the directive on it (OpenACC 3.3, sections 2.9 and 2.17.2).
//!
//! flang makes a loop of each index, and gives each iteration its own indices and `local_init` variables. It would take
//! a `local` array from the heap in every iteration, and crashes on some `reduce` lists, so those become clauses instead.

use gangway_directive::{Argument, Clause, ClauseKind, Directive, Kind, Model, Operand, SENTINEL, parse};

use super::statement::{group, name, split};

pub struct Concurrent<'a> {
    pub indices: usize,
    /// Each locality's word, and what is between its parentheses.
    localities: Vec<(&'a str, &'a str)>,
}

impl<'a> Concurrent<'a> {
    /// `key` is that of a `do concurrent` statement, with no construct name.
    pub fn read(key: &'a str) -> Option<Self> {
        let (header, mut rest) = group(key.split_once("concurrent")?.1)?;
        let is_index = |part: &&str| {
            // The first may follow a type.
            let part = if let [_, "", ..] = split(part, ':')[..] {
                part.split_once("::").map_or(*part, |it| it.1)
            } else {
                part
            };
            name(part).1.strip_prefix('=').is_some_and(|bounds| !bounds.starts_with('='))
        };
        let mut localities = Vec::new();
        while let (word, after) = name(rest)
            && let Some((list, after)) = group(after)
        {
            localities.push((word, list));
            rest = after;
        }
        Some(Concurrent { indices: split(header, ',').into_iter().filter(is_index).count(), localities })
    }

    /// The statement without its `local` and `reduce` lists, and without the `default(none)` that would miss them.
    pub fn without_own_copies(&self, text: &[u8]) -> Vec<u8> {
        // No locality has a literal in it, so the text's last parentheses are theirs.
        let mut depth = 0;
        let mut opens = (0..text.len()).rev().filter(|&at| {
            depth += i32::from(text[at] == b')') - i32::from(text[at] == b'(');
            depth == 0 && text[at] == b'('
        });
        let first = self.localities.len().checked_sub(1).and_then(|last| opens.nth(last));
        let Some(end) = first.and_then(|open| text[..open].iter().rposition(|&byte| byte == b')')) else {
            return text.to_vec();
        };
        let kept = self.localities.iter().filter(|(word, _)| !["local", "reduce", "default"].contains(word));
        [&text[..=end], kept.map(|(word, list)| format!(" {word}({list})")).collect::<String>().as_bytes()].concat()
    }

    /// Has `directive` cover every index, and gives it the clauses that the localities stand for. `is_mappable` tells
    /// whether a variable can be in a data clause with no bounds.
    pub fn complete(&self, directive: &mut Directive, is_mappable: impl Fn(&str) -> bool) {
        let mut clauses = Vec::new();
        if self.indices > 1 && !directive.has(ClauseKind::Collapse) && !directive.has(ClauseKind::Tile) {
            clauses.push(format!("collapse({})", self.indices));
        }
        let is_in = |name: &str, wanted: &dyn Fn(ClauseKind) -> bool| {
            let mut operands = directive.operands().filter(|(clause, _)| wanted(clause.kind));
            operands.any(|(_, each)| matches!(&each.operand, Operand::Variable(it) if it.base == name))
        };
        for &(word, list) in &self.localities {
            let (operator, list) = list.split_once(':').unwrap_or(("", list));
            let is_for_loop = matches!(word, "reduce" | "local");
            let says_it = |kind| !is_for_loop || matches!(kind, ClauseKind::Reduction | ClauseKind::Private);
            for variable in list.split(',').filter(|each| !is_in(each, &says_it)) {
                clauses.extend(match (word, directive.kind) {
                    ("reduce", _) => Some(format!("reduction({operator}:{variable})")),
                    ("local", _) => Some(format!("private({variable})")),
                    ("local_init", Kind::ParallelLoop | Kind::SerialLoop) => Some(format!("firstprivate({variable})")),
                    ("shared", kind) if kind.is_compute() && is_mappable(variable) => Some(format!("copy({variable})")),
                    _ => None,
                });
            }
        }
        // A header that doesn't parse is flang's to report.
        let added = parse(&format!("{SENTINEL} parallel loop {}", clauses.join(" ")));
        added.into_iter().flat_map(|added| added.clauses).for_each(|clause| directive.add_default(clause));
        let shared = self.localities.iter().filter(|(word, _)| *word == "shared").flat_map(|(_, list)| list.split(','));
        let arguments =
            Vec::from_iter(shared.map(|name| Argument { label: None, operand: Operand::Name(name.into()) }));
        if directive.model != Model::OpenAcc && !arguments.is_empty() {
            directive.add_default(Clause { arguments, ..Clause::bare(ClauseKind::Shared) });
        }
    }
}
