//! Drops an OpenMP directive that is stacked with an OpenACC one which shares out the same work, and its `end`.

use gangway_diagnostic::Diagnostic;
use gangway_directive::{Kind, parse};

use super::openmp;
use super::source::{Body, Item, Source};
use super::statement::after;

/// The names of the directives that apply to the next statement, without blanks. Each comes before its own prefixes.
const ON_STATEMENT: &str = "paralleldosimd paralleldo parallelloop dosimd do loop simd taskloopsimd taskloop atomic";

pub fn settle(source: &mut Source) {
    let items = &source.items;
    let mut dropped = vec![false; items.len()];
    // The directives that may yet have an `end`, and whether each was dropped.
    let mut open: Vec<(&str, bool)> = Vec::new();
    let mut start = 0;
    while start < items.len() {
        let (text, length) = openmp::directive(&items[start..]).unwrap_or((String::new(), 1));
        let (text, end) = (String::from_iter(text.to_ascii_lowercase().split_whitespace()), start + length);
        let name = |text: &str| ON_STATEMENT.split(' ').find(|name| text.starts_with(name));
        if let Some(name) = text.strip_prefix("end").and_then(name) {
            let opener = open.iter().rposition(|each| each.0 == name).map(|at| open.remove(at));
            dropped[start..end].fill(opener.is_some_and(|each| each.1));
        } else if let Some(name) = name(&text) {
            let is_stacked = [start.wrapping_sub(1), end].into_iter().filter_map(|at| items.get(at)).any(shares_work);
            dropped[start..end].fill(is_stacked);
            open.push((name, is_stacked));
            if is_stacked && after(name, "do loop").is_some() {
                source.errors.push(Diagnostic::error(crate::SHARED_TWICE).at(items[start].place.clone()));
            }
        }
        start = end;
    }
    let mut dropped = dropped.into_iter();
    source.items.retain(|_| dropped.next() == Some(false));
}

fn shares_work(item: &Item) -> bool {
    let Body::Directive(text) = &item.body else { return false };
    parse(text).is_ok_and(|it| it.kind.is_compute() || matches!(it.kind, Kind::Loop | Kind::Atomic))
}
