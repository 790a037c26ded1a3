//! Finds which OpenMP constructs are around each of a text's OpenMP pragmas.

use gangway_directive::openmp::{Extent, Node, directive};
use gangway_directive::{Kind, Language};

use super::written;
use crate::c::lex::{Lexer, Token};
use crate::c::read::{self, Shape};
use crate::c::unit::Unit;
use crate::c::{Dialect, Errors};

pub struct Tree<'a> {
    /// Each construct is in it as a plain block.
    pub unit: Unit<'a>,
    pub pragmas: Vec<Token<'a>>,
    /// For each pragma that has a statement: the byte after that.
    pub ends: Vec<Option<usize>>,
}

impl<'a> Tree<'a> {
    /// There is a node for each pragma. Any error is found again when the translation is read.
    pub fn new(text: &'a [u8], dialect: Dialect) -> (Tree<'a>, Vec<Node>) {
        let block = |token: &Token| {
            written(token)
                .filter(|it| it.extent() != Extent::Nothing)
                .map(|_| directive(Kind::Scope, Vec::new(), Language::C))
        };
        let unit = Unit::new(text, None, dialect, &block, &mut Errors::default());
        let (pragmas, all): (Vec<Token>, Vec<_>) = Lexer::new(text).filter_map(|it| Some((it, written(&it)?))).unzip();
        let mut ends = vec![None; pragmas.len()];
        for site in read::outline(&unit, &mut Errors::default()).sites {
            let index = pragmas.partition_point(|each| each.start < unit.tokens[site.token].start);
            ends[index] = if let Shape::Construct(end) = site.shape { Some(unit.tokens[end - 1].end) } else { None };
        }
        let (tree, mut open, mut nodes) = (Tree { unit, pragmas, ends }, Vec::new(), Vec::new());
        for (index, written) in all.into_iter().enumerate() {
            open.retain(|&outer: &usize| tree.ends[outer] > Some(tree.pragmas[index].start));
            let parent = open.last().copied();
            nodes.push(Node { written, parent, is_alone: parent.is_some_and(|outer| tree.is_alone(index, outer)) });
            open.push(index);
        }
        (tree, nodes)
    }

    fn is_alone(&self, index: usize, outer: usize) -> bool {
        let (Some(end), Some(outer_end)) = (self.ends[index], self.ends[outer]) else { return false };
        let is_blank = |from: usize, to: usize| {
            Lexer::new(&self.unit.text[from..to])
                .all(|token| token.class.is_some() && matches!(token.text, b"{" | b"}" | b";"))
        };
        outer + 1 == index && is_blank(self.pragmas[outer].end, self.pragmas[index].start) && is_blank(end, outer_end)
    }

    /// The position in the unit of the first token after a pragma.
    pub fn next_token(&self, index: usize) -> usize {
        self.unit.tokens.partition_point(|token| token.start <= self.pragmas[index].start)
    }

    pub fn is_beside_openacc_loop(&self, index: usize) -> bool {
        let is_loop = |token: &Token| {
            let parsed =
                token.pragma("acc").and_then(|text| gangway_directive::parse(&String::from_utf8_lossy(text)).ok());
            parsed.is_some_and(|directive| directive.kind.includes(Kind::Loop))
        };
        let next = self.next_token(index);
        [next - 1, next].iter().filter_map(|at| self.unit.other_pragmas.get(at)).flatten().any(is_loop)
    }
}
