//! What directives have to do with Fortran's `block`: it may be a construct's whole body, and may have a `declare`.

use gangway_directive::{Kind, parse, parse_end};

use super::construct::Open;
use super::{Reader, Step};
use crate::fortran::source::{Body, Item};
use crate::fortran::statement::{Class, Construct, classify, construct_name};

impl Reader<'_> {
    /// Whether the construct that starts `rest` ends with a `block`, and no `end` directive (OpenACC 3.3, section 2.5).
    ///
    /// A block may also be only the first statement of a construct, so this counts the `end` directives that are left
    /// over in the rest of the surrounding block.
    pub(super) fn ends_with_block(&self, kind: Kind, rest: &[Item]) -> bool {
        let is_block = |key| classify(construct_name(key).1, false) == Class::Open(Construct::Block, None);
        let mut items = rest[1..].iter().map(|item| &item.body).filter(|body| !matches!(body, Body::Verbatim(_)));
        if !matches!(items.clone().next(), Some(Body::Statement(first)) if is_block(&first.key)) {
            return false;
        }
        // The label at which each of Fortran's open constructs ends, if it has one.
        let (mut open, mut started, mut spare): (Vec<Option<u32>>, usize, usize) = (Vec::new(), 0, 0);
        for body in items.by_ref() {
            match body {
                Body::Statement(statement) => {
                    match classify(construct_name(&statement.key).1, true) {
                        Class::Close | Class::Branch if open.is_empty() => break,
                        Class::EndUnit | Class::Contains if open.is_empty() => break,
                        Class::Open(_, last) => open.push(last),
                        Class::Close => _ = open.pop(),
                        _ => {}
                    }
                    while open.pop_if(|last| last.is_some() && *last == statement.label).is_some() {}
                }
                Body::Directive(text) if open.is_empty() => match parse_end(text) {
                    Some(Ok(ended)) if ended == kind && started > 0 => started -= 1,
                    Some(ended) => spare += usize::from(ended == Ok(kind)),
                    None => started += usize::from(parse(text).is_ok_and(|directive| directive.kind == kind)),
                },
                _ => {}
            }
        }
        let outer = self.frame.open.iter().rev().take_while(|open| open.site().is_some());
        spare <= outer.filter(|open| matches!(open, Open::Region(site) if self.kind(*site) == kind)).count()
    }

    /// Opens the regions of a block's `declare` directives, where its declarations end.
    pub(super) fn start_block_declares(&mut self) {
        for site in std::mem::take(&mut self.frame.block_declares) {
            self.step(Step::Begin(site));
            self.frame.open.push(Open::Declare(site));
        }
    }

    /// Before `end block`. Its label moves, so that a jump to it ends the regions too.
    pub(super) fn end_block_declares(&mut self, label: &mut Option<u32>) {
        while let Some(&Open::Declare(site)) = self.frame.open.last() {
            if label.is_some() {
                self.write(label.take(), b"continue");
            }
            self.step(Step::End(site));
            self.frame.open.pop();
        }
    }
}
