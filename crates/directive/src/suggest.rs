//! Words the likely fix.

/// "`a`, `b` or `c`"
pub fn alternatives<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut words: Vec<String> = words.into_iter().map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

/// Offers the candidate that `word` is probably a misspelling of.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let word = word.to_lowercase();
    let scored = candidates.into_iter().map(|candidate| (strsim::osa_distance(&word, candidate), candidate));
    let (distance, nearest) = scored.min_by_key(|pair| pair.0)?;
    (distance <= word.len().max(nearest.len()).div_ceil(3)).then(|| format!("did you mean `{nearest}`?"))
}

/// The nearest candidate, or else all of them.
pub fn one_of<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    did_you_mean(word, candidates.clone()).unwrap_or_else(|| format!("use {}", alternatives(candidates)))
}
