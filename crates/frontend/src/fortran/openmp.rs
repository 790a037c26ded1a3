//! Finds the OpenMP directives that are about a device, and translates them. The others stay as they are, for flang.

use gangway_diagnostic::Diagnostic;
use gangway_directive::openmp::{Meaning, declaration, translate};
use gangway_directive::{Kind, Language, parse};

use super::source::{Body, Item, Source, without_comment};
use super::statement::{Class, Construct, classify, construct_name};

/// The directive that starts `items`, with its continuations joined, and the number of items that it takes.
pub fn directive(items: &[Item]) -> Option<(String, usize)> {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        let Body::Verbatim(line) = &item.body else { break };
        let (sentinel, rest) = line.split_at_checked("!$omp".len())?;
        let rest = String::from_utf8_lossy(without_comment(sentinel.eq_ignore_ascii_case(b"!$omp").then_some(rest)?));
        let rest = rest.trim_start().strip_prefix('&').unwrap_or(&rest).trim_end();
        text += rest.strip_suffix('&').unwrap_or(rest);
        if !rest.ends_with('&') {
            return Some((text, index + 1));
        }
    }
    None
}

/// Whether `items` start with a directive that has a translation, or an error, wherever it stands.
pub fn is_for_device(items: &[Item]) -> bool {
    directive(items).is_some_and(|(text, _)| translate(&text, Language::Fortran, false, None) != Ok(Meaning::Host))
}

/// A translated construct that has not ended.
struct Open {
    kind: Kind,
    /// If it ends with a `do` or a `block`: how many of Fortran's constructs are around that.
    depth: Option<usize>,
}

#[derive(Default)]
struct Translator {
    done: Vec<Item>,
    open: Vec<Open>,
    /// The label at which each of Fortran's open constructs ends, if it has one.
    constructs: Vec<Option<u32>>,
    /// The latest `atomic` was left to flang.
    has_flangs_atomic: bool,
}

pub fn settle(source: &mut Source) {
    let (items, mut translator) = (std::mem::take(&mut source.items), Translator::default());
    let mut rest = &items[..];
    while let [first, after @ ..] = rest {
        let Some((text, length)) = directive(rest) else {
            translator.done.push(first.clone());
            translator.follow(first, after);
            rest = after;
            continue;
        };
        let own;
        (own, rest) = rest.split_at(length);
        if let Err(error) = translator.add(&text, own, rest) {
            source.errors.push(error.at(first.place.clone()));
        }
    }
    source.items = translator.done;
}

impl Translator {
    fn meaning(&self, text: &str, rest: &[Item]) -> Result<Meaning, Diagnostic> {
        let inside = self.open.iter().any(|open| open.kind.is_compute());
        translate(text, Language::Fortran, inside, directive(rest).map(|next| next.0).as_deref())
    }

    fn push(&mut self, near: &Item, body: Body) {
        self.done.push(Item { place: near.place.clone(), body });
    }

    fn add(&mut self, text: &str, own: &[Item], rest: &[Item]) -> Result<(), Diagnostic> {
        match self.meaning(text, rest)? {
            Meaning::Host => {
                self.has_flangs_atomic = true;
                self.done.extend_from_slice(own);
            }
            Meaning::End(Kind::Atomic) if self.has_flangs_atomic => self.done.extend_from_slice(own),
            Meaning::End(kind) => {
                // A construct that was refused has no end either.
                if self.open.pop_if(|open| open.kind == kind).is_some() || kind == Kind::Atomic {
                    self.push(&own[0], Body::End(kind));
                }
            }
            Meaning::Declare { copied, linked } => {
                let directive = declaration(&copied, &linked, Language::Fortran)?;
                directive.into_iter().for_each(|directive| self.push(&own[0], Body::Translated(directive)));
            }
            // A loop that has both kinds of construct is OpenACC's.
            Meaning::Directive(directive, _)
                if directive.kind == Kind::ParallelLoop
                    && self.done.last().into_iter().chain(rest.first()).any(is_openacc_loop) => {}
            Meaning::Directive(directive, depends) => {
                if !depends.is_empty() {
                    for line in [format!("!$omp task if(.false.){depends}"), "!$omp end task".into()] {
                        self.push(&own[0], Body::Verbatim(line.into()));
                    }
                }
                let kind = directive.kind;
                let is_bound = kind == Kind::ParallelLoop
                    || rest.first().and_then(class).is_some_and(|first| first == Class::Open(Construct::Block, None));
                if kind.is_compute() || matches!(kind, Kind::Data | Kind::Scope) {
                    self.open.push(Open { kind, depth: is_bound.then_some(self.constructs.len()) });
                }
                self.has_flangs_atomic = false;
                self.push(&own[0], Body::Translated(directive));
            }
            Meaning::Nothing | Meaning::BeginDeclare | Meaning::EndDeclare => {}
        }
        Ok(())
    }

    /// Ends the construct whose `do` or `block` ends with `item`. After a `block`, the `end` directive is optional.
    fn follow(&mut self, item: &Item, rest: &[Item]) {
        let Body::Statement(statement) = &item.body else { return };
        match class(item) {
            Some(Class::Open(_, last)) => self.constructs.push(last),
            Some(Class::Close) => _ = self.constructs.pop(),
            _ => {}
        }
        while self.constructs.pop_if(|last| last.is_some() && *last == statement.label).is_some() {}
        let Some(&Open { kind, depth: Some(depth) }) = self.open.last() else { return };
        let has_end = || directive(rest).is_some_and(|(text, _)| self.meaning(&text, &[]) == Ok(Meaning::End(kind)));
        if self.constructs.len() <= depth && (kind == Kind::ParallelLoop || !has_end()) {
            self.open.pop();
            if kind != Kind::ParallelLoop {
                self.push(item, Body::End(kind));
            }
        }
    }
}

fn class(item: &Item) -> Option<Class<'_>> {
    let Body::Statement(statement) = &item.body else { return None };
    Some(classify(construct_name(&statement.key).1, true))
}

fn is_openacc_loop(item: &Item) -> bool {
    matches!(&item.body, Body::Directive(text) if parse(text).is_ok_and(|it| it.kind.includes(Kind::Loop)))
}
