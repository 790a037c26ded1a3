//! The nodes of a tree, their children, and their access summaries.

use std::collections::BTreeSet;
use std::fmt;

use gangway_idioms::lines::location_of;
use gangway_ir::Value;

use super::Tree;
use crate::base::access::Summary;
use crate::base::mark::{self, Claim};

#[derive(Clone, PartialEq)]
pub enum Node {
    Function,
    /// What a directive covers. Its loops are its children, and under `collapse` theirs.
    Construct(usize),
    Loop(usize),
    /// The code between two constructs or loops, with any branches that it has.
    Statements(Vec<Value>),
}

impl Tree<'_> {
    /// Its instructions, with those of the nodes inside it.
    pub fn code(&self, node: &Node) -> Vec<Value> {
        match node {
            Node::Function => self.function.instructions(),
            Node::Construct(index) => self.constructs[*index].code(),
            Node::Loop(index) => self.loops.all[*index].instructions(),
            Node::Statements(code) => code.clone(),
        }
    }

    /// What the node reads and writes.
    pub fn summary(&self, node: &Node) -> Summary<'_> {
        Summary::new(&self.variables, self.code(node))
    }

    /// The nodes around an instruction, outermost first.
    fn path(&self, instruction: Value) -> Vec<Node> {
        let mut loops = self.around(instruction);
        let mut path = vec![Node::Function];
        for (index, marked) in self.constructs.iter().enumerate() {
            if marked.enter == instruction || self.holds(index, instruction) {
                while let Some(outer) = loops.pop_if(|&mut outer| self.loops.all[outer].defines(marked.enter)) {
                    path.push(Node::Loop(outer));
                }
                path.push(Node::Construct(index));
            }
        }
        path.extend(loops.into_iter().rev().map(Node::Loop));
        path
    }

    /// In the order in which they run.
    pub fn children(&self, node: &Node) -> Vec<Node> {
        let mut children = Vec::new();
        for instruction in self.dominators.order().iter().flat_map(|block| block.instructions()) {
            let mut below = self.path(instruction).into_iter().skip_while(|each| each != node);
            match (below.next(), below.next(), children.last_mut()) {
                (None, ..) => {}
                (_, None, Some(Node::Statements(code))) => code.push(instruction),
                (_, None, _) => children.push(Node::Statements(vec![instruction])),
                (_, Some(child), _) => children.extend((!children.contains(&child)).then_some(child)),
            }
        }
        children
    }

    fn write(&self, node: &Node, depth: usize, out: &mut fmt::Formatter) -> fmt::Result {
        let line = |instruction: Value| location_of(instruction).map(|place| format!(" at line {}", place.line));
        let title = match node {
            Node::Function => self.function.name(),
            Node::Construct(index) => {
                let marked = &self.constructs[*index];
                let text = if marked.claim == Claim::Undirected {
                    "no directive".into()
                } else {
                    marked.directive.to_string()
                };
                let test = marked.test().map(|test| format!(" if {}", test.text())).unwrap_or_default();
                let reduced = marked.reductions().into_iter().map(|each| format!(", reduces {}", each.name()));
                format!("[{text}] {:?}{test}{}", marked.claim, String::from_iter(reduced))
            }
            Node::Loop(index) => {
                let kind = if self.header(*index).is_some() { "counted loop" } else { "loop" };
                format!("{kind}{}", line(self.loops.all[*index].header.terminator()).unwrap_or_default())
            }
            Node::Statements(_) => "statements".into(),
        };
        let accesses = self.summary(node).accesses;
        let list = |(verb, writes): (&str, bool)| {
            let own = accesses.iter().filter(|each| each.writes == writes && !mark::is_mark(each.instruction));
            let name = |address| Some(self.variables.name(address)).filter(|name| !name.is_empty());
            let names = BTreeSet::from_iter(own.map(|each| each.address.and_then(name).unwrap_or("?".into())));
            (!names.is_empty()).then(|| format!("; {verb} {}", Vec::from_iter(names).join(" ")))
        };
        let effects = String::from_iter([("reads", false), ("writes", true)].into_iter().filter_map(list));
        if !effects.is_empty() || !matches!(node, Node::Statements(_)) {
            writeln!(out, "{:1$}{title}{effects}", "", 2 * depth)?;
        }
        self.children(node).iter().try_for_each(|child| self.write(child, depth + 1, out))
    }
}

/// One line for each node, but for statements that touch no memory.
impl fmt::Display for Tree<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.write(&Node::Function, 0, out)
    }
}
