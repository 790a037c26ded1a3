//! Reads a directive's name and finds its clauses.

use gangway_diagnostic::Diagnostic;

use crate::fortran::{self, body, keywords, spaced};
use crate::scan::{self, Piece};
use crate::table::{self, CLAUSES, DIRECTIVES, MODELS, RESERVED, Row, TRANSLATED};
use crate::token::Class;
use crate::{Directive, Kind, Language, Model, Result, argument, suggest, validate};

/// A record of so many takes 200 KB of the stack.
const MOST_OPERANDS: usize = 2048;

/// Parses and validates what follows `#pragma acc`, or a Fortran directive from its `!$acc` on, with its
/// continuations joined. An error has a word to underline, but no location.
pub fn parse(text: &str) -> Result<Directive> {
    let directive = read(text, &[])?;
    if directive.operands().count() > MOST_OPERANDS {
        let error = Diagnostic::error(format!("a directive has more than {MOST_OPERANDS} variables and values"));
        return Err(error.help("split it into several data directives"));
    }
    Ok(directive)
}

/// Parses what a [`Directive`] prints, which may be a translation.
pub fn reread(text: &str) -> Result<Directive> {
    read(text, MODELS)
}

fn read(text: &str, models: &[(&str, Model)]) -> Result<Directive> {
    let Some(body) = fortran::body(text) else { return directive(text, Language::C, models) };
    fortran::spaced(&body, fortran::keywords())
        .and_then(|body| directive(&body, Language::Fortran, models))
        .map_err(|error| Diagnostic { help: error.help.map(|help| help.replace("`\\`", "`&`")), ..error })
}

fn directive(text: &str, language: Language, models: &[(&str, Model)]) -> Result<Directive> {
    let pieces = scan::pieces(text)?;
    let translated = pieces.first().and_then(|first| table::meaning(models, first.text));
    let (kind, rest) = match &pieces[usize::from(translated.is_some())..] {
        [first, rest @ ..] if let Some(kind) = translated.and(table::meaning(RESERVED, first.text)) => (kind, rest),
        pieces => name(pieces, language)?,
    };
    let mut rest = rest.iter().peekable();
    let is_parenthesis = |piece: &&Piece| piece.inside('(').is_some();
    let mut clauses = Vec::new();

    let own_argument = match kind {
        Kind::Wait => Some(&table::WAIT),
        Kind::Cache => Some(&table::CACHE),
        Kind::Routine if rest.peek().is_some_and(is_parenthesis) => Some(&table::ROUTINE),
        _ => None,
    };
    if let Some(row) = own_argument {
        let inside = rest.next_if(is_parenthesis).and_then(|piece| piece.inside('('));
        clauses.push(argument::clause(row, kind.name(), inside, language)?);
    }
    while let Some(word) = rest.find(|piece| piece.text != ",") {
        let mut anywhere = translated.iter().flat_map(|_| TRANSLATED.iter().chain(CLAUSES));
        let row = anywhere.find(|row| row.spellings[0] == word.text).map_or_else(|| row(kind, word), Ok)?;
        let inside = rest.next_if(is_parenthesis).and_then(|piece| piece.inside('('));
        clauses.push(argument::clause(row, word.text, inside, language)?);
    }
    let directive = Directive { kind, clauses, language, model: translated.unwrap_or(Model::OpenAcc) };
    // The stock compiler has checked what was translated.
    if translated.is_none() {
        validate::directive(&directive)?;
    }
    Ok(directive)
}

pub fn name<'a>(pieces: &'a [Piece<'a>], language: Language) -> Result<(Kind, &'a [Piece<'a>])> {
    for &(spelling, kind) in DIRECTIVES {
        let words = spelling.split(' ').count();
        if spelling.split(' ').eq(pieces.iter().take(words).map(|piece| piece.text)) {
            return Ok((kind, &pieces[words..]));
        }
    }
    let names = || DIRECTIVES.iter().filter(|(spelling, kind)| kind.name() == *spelling).map(|row| row.0);
    let Some(word) = pieces.first().map(|piece| piece.text) else {
        let help = suggest::one_of("", names().collect::<Vec<_>>());
        return Err(Diagnostic::error("the directive has no name").underline("acc").help(help));
    };
    let help = match word {
        "enter" | "exit" => format!("did you mean `{word} data`?"),
        "end" if language == Language::C => "remove it: in C and C++ a construct ends with its statement".into(),
        _ => suggest::one_of(word, names().collect::<Vec<_>>()),
    };
    Err(Diagnostic::error(format!("unknown directive `{word}`")).underline(word).help(help))
}

fn row(directive: Kind, piece: &Piece) -> Result<&'static Row> {
    let (word, name) = (piece.text, directive.name());
    let spelt = || CLAUSES.iter().filter(|row| row.spellings.contains(&word));
    if let Some(row) = spelt().find(|row| row.allowed_on(directive)) {
        return Ok(row);
    }
    let error = |message: String| Diagnostic::error(message).underline(word);
    if piece.class != Class::Word {
        let help = (word == ";").then(|| "remove it: a directive ends with its line".into());
        return Err(Diagnostic { help, ..error(format!("expected a clause of `{name}`, found `{word}`")) });
    }
    if spelt().next().is_some() {
        let homes: Vec<Kind> = spelt().flat_map(|row| row.directives).copied().collect();
        let help = if directive.is_compute() && homes.contains(&Kind::Loop) {
            format!("did you mean `{name} loop`?")
        } else {
            format!("it belongs on {}", suggest::alternatives(homes.iter().map(|kind| kind.name())))
        };
        return Err(error(format!("`{word}` is not allowed on `{name}`")).help(help));
    }
    let allowed = || CLAUSES.iter().filter(|row| row.allowed_on(directive));
    let second_half = (directive.is_compute() && !directive.includes(Kind::Loop)).then_some("loop");
    let candidates = allowed().flat_map(|row| row.spellings).copied().chain(second_half);
    let help = suggest::did_you_mean(word, candidates).unwrap_or_else(|| match allowed().next() {
        Some(_) => format!("`{name}` takes {}", suggest::alternatives(allowed().map(|row| row.spellings[0]))),
        None => format!("`{name}` takes no clauses"),
    });
    Err(error(format!("unknown clause `{word}` on `{name}`")).help(help))
}

/// The construct that `!$acc end ...` closes, or none if `text` is no `end` directive.
pub fn parse_end(text: &str) -> Option<Result<Kind>> {
    let body = body(text)?;
    body.trim_ascii().strip_prefix("end").map(closed_construct)
}

fn closed_construct(text: &str) -> Result<Kind> {
    let text = spaced(text, keywords())?;
    let pieces = scan::pieces(&text)?;
    let error = |message: String, help: &str| Diagnostic::error(message).underline("end").help(help);
    if pieces.is_empty() {
        return Err(error("`end` needs the name of its construct".into(), "write it as in `end parallel`"));
    }
    match name(&pieces, Language::Fortran)? {
        (kind, _) if !kind.is_construct() => Err(error(format!("`{}` has no `end`", kind.name()), "remove it")),
        (kind, []) => Ok(kind),
        (kind, _) => {
            Err(error(format!("`end {}` takes no clauses", kind.name()), "move them to the start of the construct"))
        }
    }
}
