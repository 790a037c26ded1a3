//! Feeds the front end text that no well-behaved preprocessor run gives.

use gangway_frontend::Models;
use gangway_frontend::c::{self, Dialect};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn has_directives(text: &[u8]) -> bool {
    c::has_directives(text, Models::OPENACC)
}

fn rewrite(text: &[u8]) -> Result<String, Vec<String>> {
    match c::rewrite(text, text, Dialect::Cxx, Models::OPENACC) {
        Ok(output) => Ok(String::from_utf8_lossy(&output).into_owned()),
        Err(errors) => Err(errors.into_iter().map(|error| error.message).collect()),
    }
}

fn in_function(body: &str) -> Vec<u8> {
    format!("void f() {{\n#pragma acc serial\n{body}\n}}").into_bytes()
}

#[test]
fn only_real_directives_count() {
    assert!(has_directives(b"char c = '\"'; int n = 1'0; \xff\n  #  pragma acc wait"));
    assert!(!has_directives(b"#pragma access\nauto s = R\"(\n#pragma acc wait\n)\"; /*\n#pragma acc wait */"));
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("{", "}"), ("if (x) ", ""), ("({", ";})"), ("[] {\n#pragma acc loop\nfor (;;)", ";}")] {
        let errors = rewrite(&in_function(&format!("{};{};", open.repeat(20_000), close.repeat(20_000)))).unwrap_err();
        assert!(errors[0].contains("levels deep"), "{open}: {errors:?}");
    }
}

#[test]
fn long_chains_are_not_nesting() {
    for link in ["if (x) y; else ", "label: "] {
        assert!(rewrite(&in_function(&format!("{};", link.repeat(20_000)))).unwrap().contains("__gangway_end(1)"));
    }
}

#[test]
fn expansions_pair_up_by_line() {
    let plain = b"# 1 \"a.c\"\nvoid f() {\n\n#pragma acc wait(N)\n}";
    let extra = b"# 1 \"a.c\"\nvoid f() {\n#pragma acc wait(1)\n#pragma acc wait(2)\n}";
    let output = String::from_utf8(c::rewrite(plain, extra, Dialect::C, Models::OPENACC).unwrap()).unwrap();
    assert!(output.contains("\"wait(2)\"") && !output.contains("wait(1)"));
    let missing =
        c::rewrite(plain, b"# 1 \"a.c\"\nvoid f() {\n#pragma acc wait(1)\n}", Dialect::C, Models::OPENACC).unwrap_err();
    assert!(missing[0].message.contains("can't be expanded"));
}

#[test]
fn file_names_stay_text() {
    let marker = r#"# 7 "a \"b\"??/\303\251.c""#;
    let output = rewrite(format!("{marker}\nvoid f() {{\n#pragma acc wait\n}}").as_bytes()).unwrap();
    assert!(output.contains(r#""a \"b\"\?\?/\303\251.c", 8)"#), "{output}");
    let text = format!("{marker}\n#pragma acc wait");
    let errors = c::rewrite(text.as_bytes(), text.as_bytes(), Dialect::C, Models::OPENACC).unwrap_err();
    assert_eq!(errors[0].location.as_ref().unwrap().file, "a \"b\"??/é.c");
}

#[test]
fn openmp_is_dropped_only_where_it_shares_the_same_loop() {
    let keeps =
        |pragmas: &str| rewrite(format!("void f() {{\n{pragmas}\nfor (;;);}}").as_bytes()).unwrap().contains("a omp");
    assert!(!keeps("#pragma omp parallel for\n#pragma acc parallel\n#pragma acc loop"));
    assert!(!keeps("#pragma acc loop\n#pragma omp simd"));
    assert!(keeps("#pragma omp parallel num_threads(2)\n#pragma acc parallel loop"));
    assert!(keeps("#pragma omp parallel for\n#pragma acc data copy(x)"));
    assert!(keeps("#pragma acc data copy(x)\n#pragma omp parallel for"));
}

const WORDS: &str = "if else for while do switch case default try catch return break continue goto x int register \
                     struct namespace template < > : :: ; ; ; = , ? * \" ' R\"( __attribute__";
const LINES: [&str; 9] = [
    "pragma acc parallel loop",
    "pragma acc loop seq",
    "pragma acc data copy(x)",
    "pragma acc wait",
    "pragma acc declare create(x[:])",
    "pragma acc routine",
    "pragma omp for",
    "pragma unroll",
    " 4294967295 \"x\" 3",
];

fn soup() -> impl Strategy<Value = String> {
    let word = prop::sample::select(WORDS.split(' ').collect::<Vec<_>>()).prop_map(String::from);
    let line = prop::sample::select(&LINES[..]).prop_map(|line| format!("\n#{line}\n"));
    prop_oneof![4 => word, 1 => line].prop_recursive(4, 60, 8, |inner| {
        let brackets = prop::sample::select(&[("{", "}"), ("{", "}"), ("(", ")"), ("[", "]"), ("", "")][..]);
        (brackets, prop::collection::vec(inner, 0..8))
            .prop_map(|((open, close), parts)| format!("{open}{}{close}", parts.join(" ")))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_tokens_give_located_errors_or_no_directive(head in soup(), body in soup(), cxx: bool) {
        let text = format!("{head} {{ {body} }}").into_bytes();
        for text in [&text, &in_function(&body)] {
            match c::rewrite(text, text, if cxx { Dialect::Cxx } else { Dialect::C }, Models::OPENACC) {
                Ok(output) => prop_assert!(!has_directives(&output)),
                Err(errors) => prop_assert!(errors.iter().all(|error| error.location.is_some())),
            }
        }
    }

    #[test]
    fn bytes_without_directives_come_through(text: Vec<u8>) {
        if let Ok(output) = c::rewrite(&text, b"", Dialect::C, Models::OPENACC) {
            prop_assert!(output.ends_with(&text));
        }
    }
}
