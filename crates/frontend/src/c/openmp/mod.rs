//! Finds the OpenMP pragmas that are about a device, and translates them. The others stay as they are, for clang.

mod declared;

use std::collections::HashMap;
use std::ops::Range;

use gangway_directive::openmp::{Meaning, translate};
use gangway_directive::{Kind, Language, Model};

use super::lex::{Lexer, Token};
use super::read::{self, Shape};
use super::unit::Unit;
use super::{Dialect, Errors};

/// By the offset of each pragma that has one.
pub type Meanings = HashMap<usize, Meaning>;

/// Whether a token is a pragma that has a translation, or an error, wherever it stands.
pub fn is_for_device(token: &Token) -> bool {
    token.pragma("omp").is_some() && meaning(token, false, None) != Ok(Meaning::Host)
}

fn meaning(token: &Token, inside: bool, next: Option<&Token>) -> Result<Meaning, gangway_diagnostic::Diagnostic> {
    let text = |token: &Token| token.pragma("omp").map(|text| String::from_utf8_lossy(text).into_owned());
    let Some(own) = text(token) else { return Ok(Meaning::Host) };
    translate(&own, Language::C, inside, next.and_then(text).as_deref())
}

/// A pragma's meaning depends on whether it is in a region, so the text is first read with only the outermost ones.
pub fn meanings(text: &[u8], expanded: Option<&[u8]>, dialect: Dialect, errors: &mut Errors) -> Meanings {
    let tokens: Vec<Token> = Lexer::new(text).collect();
    let outermost = translate_all(&tokens, &[], expanded.is_some(), &mut Errors::default());
    let unit = Unit::new(text, expanded, dialect, &outermost, &mut Errors::default());
    let sites = read::outline(&unit, &mut Errors::default()).sites;
    let regions = sites.iter().filter(|site| site.directive.model == Model::OpenMp && site.directive.kind.is_compute());
    let extents = regions.filter_map(|site| match site.shape {
        Shape::Construct(end) => Some(unit.tokens[site.token].end..unit.tokens[end - 1].end),
        _ => None,
    });
    let mut meanings = translate_all(&tokens, &Vec::from_iter(extents), expanded.is_some(), errors);
    declared::resolve(&unit, &tokens, &mut meanings, errors);
    meanings
}

/// `regions` are in order, and count bytes.
fn translate_all(tokens: &[Token], regions: &[Range<usize>], has_openacc: bool, errors: &mut Errors) -> Meanings {
    let mut meanings = Meanings::new();
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.class.is_none()) {
        let around = regions[..regions.partition_point(|region| region.start <= token.start)].last();
        let inside = around.is_some_and(|region| region.contains(&token.start));
        let mut neighbours = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| tokens.get(at));
        match meaning(token, inside, tokens[at + 1..].iter().find(|next| next.text != b"{")) {
            Ok(Meaning::Host) => {}
            // A loop that has both kinds of construct is OpenACC's.
            Ok(Meaning::Directive(own, _))
                if own.kind == Kind::ParallelLoop && has_openacc && neighbours.any(is_openacc_loop) =>
            {
                meanings.insert(token.start, Meaning::Nothing);
            }
            Ok(meaning) => _ = meanings.insert(token.start, meaning),
            Err(error) => errors.report(token, error),
        }
    }
    meanings
}

fn is_openacc_loop(token: &Token) -> bool {
    let directive = token.pragma("acc").and_then(|text| gangway_directive::parse(&String::from_utf8_lossy(text)).ok());
    directive.is_some_and(|directive| directive.kind.includes(Kind::Loop))
}
