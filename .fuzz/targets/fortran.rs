//! Fortran sources and module files. The text's length picks the form and the flags.
#![no_main]

use gangway_frontend::Models;
use gangway_frontend::fortran::{Dialect, Form, ModuleFile, Source};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let chosen = |bit: u32| text.len() >> bit & 1 == 1;
    let models = Models { openacc: true, openmp: chosen(0), concurrent: chosen(1), cuda: false, strict: chosen(2) };
    let form = if chosen(3) && chosen(4) { Form::Fixed } else { Form::Free };
    let source =
        Source::read(text, &mut |_, _| None, "a.f90", Dialect { openmp: models.openmp, models, ..form.into() });
    source.mend(text, "a.f90", true);
    source.modules_used();
    if source.has_directives() {
        let _ = source.rewrite();
    }
    let module = ModuleFile::new(text);
    module.declared().for_each(|name| drop(module.variable(name)));
    module.imports().chain(module.parent()).for_each(drop);
});
