//! The text of one directive, in either model. The middle end reads it again as printed, so that must give the same.
#![no_main]

use gangway_directive::openmp::{Meaning, translate};
use gangway_directive::{Language, parse, parse_end, reread};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The front ends have joined its lines.
    let text = &text.replace('\n', " ");
    let _ = parse_end(text);
    let ways = [Language::C, Language::Fortran].into_iter().flat_map(|language| [(language, false), (language, true)]);
    let translated = ways.filter_map(|(language, inside)| match translate(text, language, inside, Some("teams")) {
        Ok(Meaning::Directive(directive, _)) => Some(directive),
        _ => None,
    });
    for directive in translated.chain(parse(text)) {
        let printed = directive.to_string();
        let again = reread(&printed).unwrap_or_else(|error| panic!("{printed}: {}", error.message));
        assert_eq!(again.operands().count(), directive.operands().count(), "{printed}");
    }
});
