//! Settles the pragmas of other kinds that are stacked with a directive on one statement.
//!
//! Markers come between a statement and the pragmas above its directive, so those that need the statement itself are
//! moved down to it. OpenMP's are dropped where OpenACC already shares out the same work.

use gangway_directive::{Kind, Model};

use super::Edits;
use crate::c::lex::Token;
use crate::c::read::Site;

const HINTS: [&str; 6] = ["unroll", "nounroll", "unroll_and_jam", "nounroll_and_jam", "clang loop", "GCC unroll"];
const OPENMP_ON_STATEMENT: [&str; 8] = ["for", "simd", "loop", "distribute", "taskloop", "tile", "unroll", "atomic"];

pub fn settle(edits: &mut Edits, site: &Site) {
    let unit = edits.unit;
    let pragmas = |before: usize| unit.other_pragmas.get(&before).into_iter().flatten();
    let shares_work = |kind: Kind| kind.is_compute() || matches!(kind, Kind::Loop | Kind::Atomic);
    let stack_end = || (site.token..).find(|at| !unit.directives.contains_key(at)).unwrap_or(site.token);

    for pragma in pragmas(site.token).filter(|pragma| is_hint(pragma) || is_openmp_on_statement(pragma)) {
        edits.remove(pragma);
        let statement = stack_end();
        let mut stack = unit.directives.range(site.token - usize::from(site.token > 0)..statement);
        if is_hint(pragma) || !stack.any(|(_, each)| shares_work(each.kind) && each.model == Model::OpenAcc) {
            edits.insert_after(&unit.tokens[statement - 1], pragma, &unit.text[pragma.start..pragma.end]);
        } else {
            refuse_in_team(edits, pragma);
        }
    }
    if shares_work(site.directive.kind) && site.directive.model == Model::OpenAcc {
        pragmas(site.token + 1).filter(|pragma| pragma.pragma("omp").is_some()).for_each(|pragma| edits.remove(pragma));
        pragmas(site.token + 1).take(1).for_each(|pragma| refuse_in_team(edits, pragma));
    }
}

/// Without a dropped `omp for`, each thread of a team would run the whole loop. The error counts only under `-mp`.
fn refuse_in_team(edits: &mut Edits, dropped: &Token) {
    if matches!(words(dropped.pragma("omp").unwrap_or_default()).next(), Some(b"for" | b"loop" | b"distribute")) {
        let error = format!("#pragma omp error message(\"{}\")", crate::SHARED_TWICE);
        edits.insert_after(dropped, dropped, error.as_bytes());
    }
}

/// The words of a pragma up to its first parenthesis, which take in its whole name.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let name = text.split(|&byte| byte == b'(').next().unwrap_or_default();
    name.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn is_hint(pragma: &Token) -> bool {
    HINTS.iter().any(|hint| words(pragma.text).take(hint.split(' ').count()).eq(words(hint.as_bytes())))
}

fn is_openmp_on_statement(pragma: &Token) -> bool {
    let mut name = words(pragma.pragma("omp").unwrap_or_default()).take_while(|&word| word != b"cancel");
    name.any(|word| OPENMP_ON_STATEMENT.iter().any(|known| known.as_bytes() == word))
}
