use super::*;
use crate::reread;

/// The translation as it is printed, without the model's mark, or else the error.
fn shown(text: &str, language: Language, inside: bool) -> String {
    match translate(text, language, inside, None) {
        Ok(Meaning::Directive(directive, depends)) => {
            let printed = directive.to_string();
            assert_eq!(reread(&printed).as_ref(), Ok(&directive));
            format!("{}{depends}", printed.split_once("__openmp ").expect("it has the mark").1)
        }
        Ok(other) => format!("{other:?}"),
        Err(error) => error.message,
    }
}

#[test]
fn data_directives_keep_their_modifiers() {
    let shown = |text| shown(text, Language::C, false);
    assert_eq!(shown("target data map(a[0:n]) map(always, to: b)"), "data copy(a[0:n]) copyin(always:b)");
    assert_eq!(shown("target exit data map(delete: a) if(x ? y : z)"), "exit data delete(__finalize:a) if(x ? y : z)");
    assert_eq!(shown("target update from(a) nowait depend(in: a)"), "update if_present self(a) depend(in: a)");
}

#[test]
fn a_directive_is_the_hosts_unless_target_is_around_it() {
    assert_eq!(shown("parallel for", Language::C, false), "Host");
    assert_eq!(shown("parallel for", Language::C, true), "loop __in_team __threads");
    assert_eq!(shown("task", Language::C, true), "OpenMP's `task` inside `target` is not supported");
}

#[test]
fn fortran_may_run_words_together() {
    let shown = |text| shown(text, Language::Fortran, false);
    assert_eq!(shown("TARGETTEAMSDISTRIBUTEMAP(TO:A)"), shown("target teams distribute map(to:A)"));
    assert_eq!(shown("endtargetdata"), "End(Data)");
}
