//! Finds which OpenMP constructs are around each of a source's OpenMP directives, and where each ends.

use std::ops::Range;

use gangway_directive::openmp::{Extent, Node};

use super::written;
use crate::fortran::source::{Body, Item};
use crate::fortran::statement::{Class, Construct, classify, construct_name};

/// Ranges of items.
pub struct Span {
    pub start: Range<usize>,
    /// Its `end` directive. With none it is empty, and lies after all that the directive covers.
    pub end: Range<usize>,
}

/// A construct that has not ended.
struct Open {
    node: usize,
    /// If it ends with a `do` or a `block`: how many of Fortran's constructs are around that.
    depth: Option<usize>,
}

#[derive(Default)]
struct Reader {
    nodes: Vec<Node>,
    spans: Vec<Span>,
    open: Vec<Open>,
    /// The label at which each of Fortran's open constructs ends, if it has one.
    constructs: Vec<Option<u32>>,
}

/// An `end` directive has no node of its own.
pub fn read(items: &[Item]) -> (Vec<Node>, Vec<Span>) {
    let (mut reader, mut at) = (Reader::default(), 0);
    while at < items.len() {
        at = reader.next(items, at);
    }
    let Reader { mut nodes, spans, .. } = reader;
    for (node, span) in nodes.iter_mut().zip(&spans) {
        let fills = |outer: &Span| outer.start.end == span.start.start && outer.end.start == span.end.end;
        node.is_alone = node.parent.is_some_and(|outer| fills(&spans[outer]));
    }
    (nodes, spans)
}

fn class(item: &Item) -> Option<Class<'_>> {
    let Body::Statement(statement) = &item.body else { return None };
    Some(classify(construct_name(&statement.key).1, true))
}

impl Reader {
    /// Reads what starts at `at`, and returns where the next thing does.
    fn next(&mut self, items: &[Item], at: usize) -> usize {
        let Some((own, length)) = written(&items[at..]) else { return self.statement(items, at) };
        let after = at + length;
        if own.is("end") {
            let is_atomic = |node: &Node| node.written.name == ["atomic"];
            let start = match self.open.iter().rposition(|open| own.ends(&self.nodes[open.node].written)) {
                Some(position) => Some(self.open.split_off(position)[0].node),
                None => {
                    self.nodes.len().checked_sub(1).filter(|&last| own.is("atomic") && is_atomic(&self.nodes[last]))
                }
            };
            start.inspect(|&node| self.spans[node].end = at..after);
            return after;
        }
        let first = items[after..].iter().find(|item| !matches!(item.body, Body::Verbatim(_) | Body::Directive(_)));
        let is_block = items.get(after).and_then(class) == Some(Class::Open(Construct::Block, None));
        let ends_itself = match own.extent() {
            Extent::Loop => first.and_then(class).map(|first| matches!(first, Class::Open(Construct::Do(_), _))),
            Extent::Block => Some(is_block),
            Extent::Nothing | Extent::Atomic => None,
        };
        let (node, parent) = (self.nodes.len(), self.open.last().map(|open| open.node));
        self.open.extend(ends_itself.map(|it| Open { node, depth: it.then_some(self.constructs.len()) }));
        self.nodes.push(Node { written: own, parent, is_alone: false });
        self.spans.push(Span { start: at..after, end: after..after });
        after
    }

    /// Ends the constructs whose `do` or `block` ends here, with any `end` directive that follows.
    fn statement(&mut self, items: &[Item], at: usize) -> usize {
        let Body::Statement(statement) = &items[at].body else { return at + 1 };
        match class(&items[at]) {
            Some(Class::Open(_, last)) => self.constructs.push(last),
            Some(Class::Close) => _ = self.constructs.pop(),
            _ if self.constructs.is_empty() && classify(&statement.key, false) == Class::EndUnit => self.open.clear(),
            _ => {}
        }
        while self.constructs.pop_if(|last| last.is_some() && *last == statement.label).is_some() {}
        let mut next = at + 1;
        while let Some(Open { node, .. }) =
            self.open.pop_if(|open| open.depth.is_some_and(|it| self.constructs.len() <= it))
        {
            let end = written(&items[next..]).filter(|(end, _)| end.ends(&self.nodes[node].written));
            self.spans[node].end = next..next + end.map_or(0, |(_, length)| length);
            next = self.spans[node].end.end;
        }
        next
    }
}
