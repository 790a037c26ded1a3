use super::*;
use crate::reread;

/// What each directive comes to, where each is all that the one before it holds. Ours are shown without the model's mark.
fn shown(texts: &[&str], language: Language) -> Vec<String> {
    let node = |(index, text): (usize, &&str)| Node {
        written: Written::read(text, language),
        parent: index.checked_sub(1),
        is_alone: true,
    };
    let step = |step: Step| match step {
        Step::Ours(directive) => {
            let printed = directive.to_string();
            assert_eq!(reread(&printed).as_ref(), Ok(&directive));
            printed.split_once("__openmp ").expect("it has the mark").1.to_owned()
        }
        Step::Stock(written) | Step::Task(written) => format!("omp {written}"),
        other => format!("{other:?}"),
    };
    let show = |meaning| match meaning {
        Ok(Meaning::Steps(steps)) => Vec::from_iter(steps.into_iter().map(step)).join("; "),
        Ok(other) => format!("{other:?}"),
        Err::<_, Diagnostic>(error) => error.message,
    };
    translate(texts.iter().enumerate().map(node).collect()).into_iter().map(show).collect()
}

#[test]
fn data_directives_keep_their_modifiers() {
    let shown = |text| shown(&[text], Language::C).remove(0);
    assert_eq!(shown("target data map(a[0:n]) map(always, to: b)"), "data copy(a[0:n]) copyin(always:b)");
    assert_eq!(shown("target exit data map(delete: a) if(x ? y : z)"), "exit data delete(__finalize:a) if(x ? y : z)");
    assert_eq!(shown("target update from(a) depend(in: a)"), "omp task depend(in: a) if(0); update if_present self(a)");
}

#[test]
fn a_directive_is_the_hosts_unless_target_is_around_it() {
    assert_eq!(shown(&["parallel for"], Language::C), ["Stock"]);
    assert_eq!(shown(&["target", "parallel for"], Language::C)[1], "loop __in_team __threads");
    assert_eq!(shown(&["target", "target"], Language::C)[1], "OpenMP's `target` inside `target` is not supported");
}

#[test]
fn a_parallel_is_left_to_the_stock_compiler_unless_it_is_one_loop() {
    assert_eq!(shown(&["target", "parallel", "single"], Language::C)[1..], ["omp parallel", "Stock"]);
    assert_eq!(shown(&["target", "parallel", "for"], Language::C)[1..], ["", "loop __in_team __threads"]);
}

#[test]
fn fortran_may_run_words_together() {
    let shown = |text| shown(&[text], Language::Fortran);
    assert_eq!(shown("TARGETTEAMSDISTRIBUTEMAP(TO:A)"), shown("target teams distribute map(to:A)"));
}
