//! Rewrites the OpenMP pragmas that are about a device as pragmas of our own, which hold their translations, with any code that
//! those need. The others stay as they are, for clang.

mod declared;
mod steps;
mod tree;
mod variants;

use std::borrow::Cow;
use std::ops::Range;

use gangway_diagnostic::Diagnostic;
use gangway_directive::marker::IN_REGION;
use gangway_directive::openmp::{Choice, Guard, Meaning, Step, Written, choices, concerns_device, translate};
use gangway_directive::{Directive, Kind, Language, reread};

use self::steps::Writer;
use self::tree::Tree;
use super::lex::Token;
use super::{Dialect, Errors};

/// The first word of our pragmas.
const OURS: &str = "__gangway";

/// Texts for ranges of bytes, which don't overlap.
type Edits = Vec<(Range<usize>, Vec<u8>)>;

fn written(token: &Token) -> Option<Written> {
    let written = Written::read(&String::from_utf8_lossy(token.pragma("omp")?), Language::C);
    // clang's own `omp.h` has a variant for the host, which the middle end knows of.
    (!token.place.system || !written.is("variant")).then_some(written)
}

/// Whether a token is a pragma that has a translation, or an error, wherever it stands.
pub fn is_for_device(token: &Token) -> bool {
    written(token).is_some_and(|written| concerns_device(&written))
}

/// The directive in one of our pragmas.
pub fn translated(token: &Token) -> Option<Directive> {
    reread(&String::from_utf8_lossy(token.pragma(OURS)?)).ok()
}

pub fn rewrite(text: &[u8], dialect: Dialect, has_openacc: bool, errors: &mut Errors) -> Vec<u8> {
    let mut text = Cow::Borrowed(text);
    loop {
        let (tree, nodes) = Tree::new(&text, dialect);
        let chosen = (0..nodes.len()).filter_map(|index| Some((index, choices(&nodes, index)?)));
        let edits = Vec::from_iter(chosen.flat_map(|(index, choices)| choose(&tree, index, &choices, errors)));
        if edits.is_empty() {
            return apply(&text, replace(&tree, translate(nodes), has_openacc, errors));
        }
        text = Cow::Owned(apply(&text, edits));
    }
}

/// Replaces a metadirective by its one choice, or by an `if` that has a copy of the statement for each.
fn choose(tree: &Tree, index: usize, choices: &[Choice], errors: &mut Errors) -> Edits {
    let (pragma, end) = (&tree.pragmas[index], tree.ends[index]);
    let line = |text: &str| [&pragma.place.marker(), text.as_bytes()].concat();
    let directive = |choice: &Choice| line(&format!("#pragma omp {}", choice.written));
    let is_end = |token: &&Token| written(token).is_some_and(|it| it.name == ["end", "metadirective"]);
    let next = tree.pragmas.iter().find(|each| each.start >= end.unwrap_or(pragma.end)).filter(is_end);
    let mut edits = Edits::from_iter(next.map(|each| (each.start..each.end, Vec::new())));
    let [tested @ .., last] = choices else { unreachable!("there is always a default") };
    let statement = &tree.unit.text[pragma.end..end.unwrap_or(pragma.end)];
    let mut text = Vec::new();
    for choice in tested {
        let guard = |guard: &Guard| match guard {
            Guard::InRegion => format!("{IN_REGION}()"),
            Guard::Condition(condition) => format!("({condition})"),
        };
        let test = format!("if ({}) {{", Vec::from_iter(choice.guards.iter().map(guard)).join(" && "));
        text.extend([&line(&test), &directive(choice), statement, b"\n} else "].concat());
    }
    if !tested.is_empty() {
        let words = tree.unit.tokens.iter().filter(|token| (pragma.end..end.unwrap_or(0)).contains(&token.start));
        if let Some(word) = { words }.find(|token| token.text == b"static") {
            let error = Diagnostic::error(
                "a statement under a `metadirective` that chooses at run time can't declare a static",
            );
            errors.report(word, error.underline("static").help("declare it before the directive"));
        }
        text = [b"{", &text[..], b"{"].concat();
        let end = end.unwrap_or(pragma.end);
        edits.push((end..end, if statement.is_empty() { line("}}") } else { "}}".into() }));
    }
    edits.push((pragma.start..pragma.end, [text, directive(last)].concat()));
    edits
}

fn replace(tree: &Tree, meanings: Vec<Result<Meaning, Diagnostic>>, has_openacc: bool, errors: &mut Errors) -> Edits {
    let report = |(meaning, pragma): (Result<Meaning, _>, &Token)| {
        meaning.unwrap_or_else(|error| {
            errors.report(pragma, error);
            Meaning::Steps(Vec::new())
        })
    };
    let mut meanings = Vec::from_iter(meanings.into_iter().zip(&tree.pragmas).map(report));
    let mut edits = declared::resolve(&tree.unit, &tree.pragmas, &mut meanings, errors);
    for (index, (meaning, pragma)) in meanings.iter().zip(&tree.pragmas).enumerate() {
        let mut writer = Writer::new(pragma.place, tree.unit.dialect);
        let is_loop = |step: &Step| matches!(step, Step::Ours(own) if own.kind == Kind::ParallelLoop);
        match meaning {
            // A loop that has both kinds of construct is OpenACC's.
            Meaning::Steps(steps) if has_openacc && steps.iter().any(is_loop) && tree.is_beside_openacc_loop(index) => {
            }
            Meaning::Steps(steps) => {
                let closing = writer.steps(steps, tree.ends[index].is_some());
                edits.extend(tree.ends[index].map(|end| (end..end, closing.into())));
            }
            Meaning::Mapper(mapper) => writer.mapper(mapper, index, tree.unit.scope(tree.next_token(index)).1),
            Meaning::BeginVariants(context) => edits.extend(variants::rename(tree, index, context)),
            _ => continue,
        }
        edits.push((pragma.start..pragma.end, writer.text));
    }
    edits
}

fn apply(text: &[u8], mut edits: Edits) -> Vec<u8> {
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut output, mut copied) = (Vec::with_capacity(text.len()), 0);
    for (bytes, new) in edits {
        output.extend([&text[copied..bytes.start], &new].concat());
        copied = bytes.end;
    }
    [&output, &text[copied..]].concat()
}
