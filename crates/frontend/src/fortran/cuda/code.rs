//! A statement's text in a form that is easy to edit, and the names in its expressions.

use gangway_diagnostic::Location;

use crate::fortran::Form;
use crate::fortran::source::{Body, Item};
use crate::fortran::statement::{group, name, split};
use crate::fortran::text::Joiner;

/// Like a statement's key, but each literal is its number between quotes, so that the text can be made again.
pub struct Code {
    pub text: String,
    literals: Vec<Vec<u8>>,
}

impl Code {
    pub fn of(mut rest: &[u8]) -> Code {
        let mut code = Code { text: String::new(), literals: Vec::new() };
        while let [first, others @ ..] = rest {
            if matches!(first, b'\'' | b'"') {
                let end = others.iter().position(|byte| byte == first).map_or(rest.len(), |at| at + 2);
                code.text += &format!("'{}'", code.literals.len());
                code.literals.push(rest[..end].into());
                rest = &rest[end..];
            } else {
                code.text.extend((!first.is_ascii_whitespace()).then(|| char::from(first.to_ascii_lowercase() & 0x7f)));
                rest = others;
            }
        }
        code
    }

    /// The statement of `text`, which may have this code's literals, and others in double quotes.
    pub fn statement(&self, text: &str, label: Option<u32>, place: &Location) -> Item {
        let part = |(index, part): (usize, &str)| match part.parse::<usize>() {
            Ok(number) if index % 2 == 1 => self.literals[number].clone(),
            _ => part.as_bytes().to_vec(),
        };
        let mut joiner = Joiner::new(Form::Free);
        joiner.add(&Vec::from_iter(text.split('\'').enumerate().flat_map(part)));
        let mut statement = joiner.take();
        statement.label = label;
        Item { place: place.clone(), body: Body::Statement(statement) }
    }
}

/// A name with all that qualifies it, as in `a(i)%b(:, 2)`. It may be a function's reference too.
#[derive(Clone, Debug)]
pub struct Designator<'a> {
    /// Each name, and the brackets after it.
    pub parts: Vec<(&'a str, Vec<&'a str>)>,
}

impl<'a> Designator<'a> {
    /// Splits off the one at the start.
    pub fn read(mut rest: &'a str) -> Option<(Designator<'a>, &'a str)> {
        let mut parts = Vec::new();
        loop {
            let (word, mut groups);
            ((word, rest), groups) = (name(rest), Vec::new());
            if word.is_empty() || word.starts_with(|first: char| first.is_ascii_digit()) {
                return None;
            }
            while let Some((inside, after)) = group(rest).filter(|_| rest.starts_with('(')) {
                groups.push(inside);
                rest = after;
            }
            parts.push((word, groups));
            match rest.strip_prefix('%') {
                Some(next) => rest = next,
                None => return Some((Designator { parts }, rest)),
            }
        }
    }

    /// The one that is all of `text`.
    pub fn whole(text: &'a str) -> Option<Designator<'a>> {
        Designator::read(text).filter(|(_, rest)| rest.is_empty()).map(|(found, _)| found)
    }

    pub fn root(&self) -> &'a str {
        self.parts[0].0
    }

    /// Whether its last name has no brackets.
    pub fn is_bare(&self) -> bool {
        self.parts.last().is_some_and(|(_, groups)| groups.is_empty())
    }

    /// Its text, with what `inside` makes of each pair of brackets. That is also told which part they belong to.
    pub fn text(&self, mut inside: impl FnMut(usize, &str) -> String) -> String {
        let mut part = |(index, (word, groups)): (usize, &(&str, Vec<&str>))| {
            groups.iter().fold((*word).to_owned(), |text, each| format!("{text}({})", inside(index, each)))
        };
        Vec::from_iter(self.parts.iter().enumerate().map(&mut part)).join("%")
    }

    /// Without its brackets, for messages.
    pub fn title(&self) -> String {
        Vec::from_iter(self.parts.iter().map(|part| part.0)).join("%")
    }
}

/// Copies expressions, with what `visit` gives for each outermost designator. Keywords and the counters of implied loops stay.
pub fn map_designators(mut rest: &str, visit: &mut dyn FnMut(&Designator) -> String) -> String {
    let mut text = String::new();
    while let Some(first) = rest.chars().next() {
        let is_letters = |word: &str| word.chars().all(|each| each.is_ascii_alphabetic());
        let length = match name(&rest[1..]) {
            (word, after) if first == '.' => {
                1 + word.len() + usize::from(!word.is_empty() && is_letters(word) && after.starts_with('.'))
            }
            (word, _) if first.is_ascii_digit() => 1 + word.len(),
            _ => match Designator::read(rest) {
                Some((found, after))
                    if !(found.is_bare() && (keyword(rest).0.is_some() || after.starts_with('\''))) =>
                {
                    text += &visit(&found);
                    rest = after;
                    continue;
                }
                _ => name(rest).0.len().max(1),
            },
        };
        text += &rest[..length];
        rest = &rest[length..];
    }
    text
}

/// Splits off an argument's keyword.
pub fn keyword(argument: &str) -> (Option<&str>, &str) {
    let (word, rest) = name(argument);
    match rest.strip_prefix('=') {
        Some(value) if !word.is_empty() && !value.starts_with(['=', '>']) => (Some(word), value),
        _ => (None, argument),
    }
}

pub fn list(text: &str) -> Vec<&str> {
    if text.is_empty() { Vec::new() } else { split(text, ',') }
}

/// All designators in expressions, with those in their brackets, by their texts.
pub fn all_designators(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    map_designators(text, &mut |each| {
        let own = each.text(|_, inside| {
            found.extend(all_designators(inside));
            inside.into()
        });
        found.push(own);
        String::new()
    });
    found
}

/// What is before, between and after the chevrons.
pub fn chevrons(text: &str) -> Option<[&str; 3]> {
    let (before, rest) = text.split_once("<<<")?;
    rest.split_once(">>>").map(|(between, after)| [before, between, after])
}

/// A literal for the runtime to name a variable by.
pub fn quoted(text: &str) -> String {
    format!("\"{text}\"")
}
