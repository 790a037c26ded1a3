//! Keeps the nest of Fortran's and OpenACC's constructs through the executable statements.

use gangway_directive::{ClauseKind, Kind, Liberty};

use super::aliases::{self, Alias};
use super::{Reader, Step};
use crate::fortran::statement::{Class, Construct, Control};
use crate::fortran::text::Statement;

pub enum Open {
    Fortran {
        construct: Construct,
        name: String,
        /// The label of a `do`'s last statement.
        last: Option<u32>,
        aliases: Vec<Alias>,
    },
    /// A directive that awaits its `end` directive.
    Region(usize),
    /// A directive that ends with the `do` above it.
    Loop(usize),
    /// A directive that ends with the `block` above it.
    Block(usize),
    /// A `declare` of the `block` below it.
    Declare(usize),
    /// An `atomic`, and the number of its statements still to come.
    Atomic(usize, usize),
}

impl Open {
    pub fn is(&self, wanted: Construct) -> bool {
        matches!(self, Open::Fortran { construct, .. } if *construct == wanted)
    }

    pub fn site(&self) -> Option<usize> {
        match *self {
            Open::Fortran { .. } => None,
            Open::Region(site) | Open::Loop(site) | Open::Atomic(site, _) => Some(site),
            Open::Block(site) | Open::Declare(site) => Some(site),
        }
    }

    pub fn aliases(&self) -> &[Alias] {
        if let Open::Fortran { aliases, .. } = self { aliases } else { &[] }
    }

    fn ends_at(&self, label: u32) -> bool {
        matches!(self, Open::Fortran { last, .. } if *last == Some(label))
    }
}

impl Reader<'_> {
    pub(super) fn executable(&mut self, statement: &Statement, name: &str, class: Class) {
        self.start_execution();
        self.frame.early.clear();
        self.forget_ended();
        if class != Class::Assignment {
            self.refuse_short_atomic();
        }
        self.check_tightness(&class, statement.label.is_some());
        if matches!(class, Class::Close | Class::Branch) {
            let stays = |open: &Open| matches!(open, Open::Fortran { .. } | Open::Declare(_));
            self.refuse_unended(self.frame.open.iter().rposition(stays).map_or(0, |at| at + 1));
        }
        self.share_aliases(&statement.key);
        self.define_label(statement.label);
        let mut label = statement.label;
        if class == Class::Close {
            self.end_block_declares(&mut label);
        }
        let is_concurrent = matches!(class, Class::Open(Construct::Do(Control::Concurrent), _));
        let rewritten = is_concurrent.then(|| self.concurrent(statement)).flatten();
        let text = rewritten.as_ref().unwrap_or(&statement.text);
        self.frame.block_has_run = class != Class::Open(Construct::Block, None);
        if let Some((site, first_step)) = self.waiting.take() {
            self.attach(site, &class);
            // A jump to the statement must pass through its directive.
            if let Some(label) = label.take() {
                let line = Step::Line(format!("{label} continue").into());
                self.outline.steps.insert(first_step, (self.place.clone(), line));
            }
        }
        match class {
            Class::Open(_, Some(_)) => self.write(label, &without_last_label(text, !name.is_empty())),
            _ => self.write(label, text),
        }
        match class {
            Class::Open(construct, last) => self.frame.open.push(Open::Fortran {
                construct,
                name: name.into(),
                last,
                aliases: aliases::made_by(&statement.key),
            }),
            Class::Close => self.close(),
            Class::Jump(jump) => self.jump(jump),
            Class::Assignment => self.count_atomic(),
            _ => {}
        }
        if let Some(label) = statement.label {
            while let Some(at) = self.frame.open.iter().rposition(|open| open.ends_at(label)) {
                self.refuse_unended(at + 1);
                self.write(None, b"end do");
                self.close();
            }
        }
    }

    /// Those that have just ended by themselves can have no `end` directive now.
    pub(super) fn forget_ended(&mut self) {
        for site in std::mem::take(&mut self.ended) {
            if self.outline.sites[site].directive.has(ClauseKind::Capture) {
                self.tolerate_at(site, Liberty::MissingEndAtomic, "atomic");
            }
        }
    }

    fn attach(&mut self, site: usize, class: &Class) {
        let directive = &self.outline.sites[site].directive;
        let open = match (directive.kind, class) {
            (Kind::Atomic, Class::Assignment) => {
                Open::Atomic(site, 1 + usize::from(directive.has(ClauseKind::Capture)))
            }
            (kind, Class::Open(Construct::Do(control), _)) if kind != Kind::Atomic => {
                if *control == Control::Uncounted && !directive.has(ClauseKind::Seq) {
                    let help = "write the loop as `do i = first, last`, or add `seq`";
                    self.refuse(site, "needs a `do` that has a counter", help);
                }
                Open::Loop(site)
            }
            _ => return self.refuse_statement(site),
        };
        self.frame.open.push(open);
    }

    /// Ends the innermost of Fortran's constructs, and the directive that it belongs to.
    fn close(&mut self) {
        self.frame.open.pop();
        match self.frame.open.last() {
            Some(&Open::Loop(site)) => self.end_by_itself(site),
            // An `end` directive after it is that of an outer construct.
            Some(&Open::Block(site)) => {
                self.frame.open.pop();
                self.step(Step::End(site));
            }
            _ => {}
        }
    }

    fn count_atomic(&mut self) {
        match self.frame.open.last_mut() {
            Some(&mut Open::Atomic(site, 1)) => self.end_by_itself(site),
            Some(Open::Atomic(_, left)) => *left -= 1,
            _ => {}
        }
    }

    fn end_by_itself(&mut self, site: usize) {
        self.frame.open.pop();
        self.step(Step::End(site));
        self.ended.push(site);
    }

    pub(super) fn refuse_waiting(&mut self) {
        if let Some((site, _)) = self.waiting.take() {
            self.refuse_statement(site);
        }
        self.refuse_short_atomic();
    }

    fn refuse_short_atomic(&mut self) {
        if let Some(Open::Atomic(site, _)) = self.frame.open.pop_if(|open| matches!(open, Open::Atomic(..))) {
            let help = "write the update and the capture as two assignments, then `!$acc end atomic`";
            self.refuse(site, "with `capture` needs two assignments", help);
            self.ended.push(site);
        }
    }

    fn refuse_statement(&mut self, site: usize) {
        if self.outline.sites[site].directive.kind == Kind::Atomic {
            self.refuse(site, "must be followed by an assignment", "move it directly before the assignment");
        } else {
            self.refuse(site, "must be followed by a `do` loop", "move it directly before the `do`");
        }
    }

    /// Drops all but the outermost `keep` constructs, and reports the directives among them.
    pub(super) fn refuse_unended(&mut self, keep: usize) {
        for open in self.frame.open.split_off(keep) {
            let Open::Region(site) = open else { continue };
            let (name, line) = (self.outline.sites[site].directive.kind.name(), self.place.line);
            let help = format!("add `!$acc end {name}` before line {line}, in the same block as the directive");
            self.refuse(site, &format!("has no `end {name}`"), &help);
        }
    }
}

/// Turns `do 10, i = 1, n` into `do i = 1, n`: shared labels leave no room for a marker between two loops' ends.
fn without_last_label(text: &[u8], named: bool) -> Vec<u8> {
    let start = if named { text.iter().position(|&byte| byte == b':').unwrap_or(0) } else { 0 };
    let label = start + text[start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
    let length = text[label..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'\t' | b',')).count();
    [&text[..label], b" ", &text[label + length..]].concat()
}
