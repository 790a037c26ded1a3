//! Preprocessed C and C++. The text's length picks the dialect and the flags.
#![no_main]

use gangway_frontend::Models;
use gangway_frontend::c::{self, Dialect};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let chosen = |bit: u32| text.len() >> bit & 1 == 1;
    let models = Models { openmp: chosen(0), strict: chosen(1), ..Models::OPENACC };
    c::inline_functions(&c::mend(text.to_vec()).unwrap_or_default());
    if c::has_directives(text, models) {
        let _ = c::rewrite(text, text, if chosen(2) { Dialect::C } else { Dialect::Cxx }, models);
    }
});
