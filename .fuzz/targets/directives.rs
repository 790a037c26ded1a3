//! The text of one directive, in either model. The middle end reads it again as printed, so that must give the same.
#![no_main]

use gangway_directive::openmp::{Meaning, Node, Step, Written, choices, translate};
use gangway_directive::{Language, parse, parse_end, reread};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The front ends have joined its lines.
    let text = &text.replace('\n', " ");
    let _ = parse_end(text);
    let ways =
        [Language::C, Language::Fortran].into_iter().flat_map(|language| [(language, "task"), (language, "target")]);
    let meanings = ways.flat_map(|(language, outer)| {
        let node = |text, parent| Node { written: Written::read(text, language), parent, is_alone: true };
        let nodes = vec![node(outer, None), node(text, Some(0))];
        if choices(&nodes, 1).is_some() { Vec::new() } else { translate(nodes) }
    });
    let steps = meanings.flat_map(|meaning| if let Ok(Meaning::Steps(steps)) = meaning { steps } else { Vec::new() });
    let translated =
        steps.filter_map(|step| if let Step::Ours(own) | Step::Repeated(_, own) = step { Some(own) } else { None });
    for directive in translated.chain(parse(text)) {
        let printed = directive.to_string();
        let again = reread(&printed).unwrap_or_else(|error| panic!("{printed}: {}", error.message));
        assert_eq!(again.operands().count(), directive.operands().count(), "{printed}");
    }
});
