//! Holds rewritten Fortran against what flang makes of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use gangway_diagnostic::Diagnostic;
use gangway_directive::marker::fortran::BEGIN;
use gangway_directive::{marker, parse};
use gangway_frontend::fortran::{self, Form, MARKER_MODULE};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn rewrite(source: &[u8], form: Form) -> Result<String, Vec<Diagnostic>> {
    fortran::Source::read(source, &mut |_, _| None, "main", form.into())
        .rewrite()
        .map(|text| String::from_utf8_lossy(&text).into())
}

fn input(name: &str) -> Vec<u8> {
    fs::read(Path::new("tests/inputs").join(name)).unwrap()
}

/// A directory that holds `text` as `main.f90`, with the markers' module before it.
fn directory(name: &str, text: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join("main.f90"), format!("{MARKER_MODULE}{text}")).unwrap();
    directory
}

fn flang(directory: &Path, arguments: &[&str]) -> Output {
    Command::new("flang-22").args(arguments).current_dir(directory).output().expect("flang is installed")
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What the program prints, with a line for each `begin` and `end` that it first reaches.
fn trace(name: &str, text: &str) -> String {
    let directory = directory(name, text);
    fs::write(directory.join("trace.f90"), input("trace.f90")).unwrap();
    stdout(flang(&directory, &["-nocpp", "main.f90", "trace.f90", "-o", "main"]));
    stdout(Command::new(directory.join("main")).output().unwrap())
}

fn render(errors: &[Diagnostic]) -> String {
    let line = |error: &Diagnostic| {
        format!("{}: {}\n    {}\n", error.location.as_ref().unwrap().line, error.message, error.help.as_ref().unwrap())
    };
    errors.iter().map(line).collect()
}

#[test]
fn free_form_runs_through_its_markers() {
    let text = rewrite(&input("statements.f90"), Form::Free).unwrap();
    insta::assert_snapshot!(trace("free", &text));
}

#[test]
fn fixed_form_runs_through_its_markers_preprocessed_or_not() {
    let plain = trace("fixed", &rewrite(&input("statements.f"), Form::Fixed).unwrap());
    insta::assert_snapshot!(plain);
    let preprocessed = stdout(flang(Path::new("tests/inputs"), &["-E", "statements.f"]));
    assert_eq!(trace("fixed", &rewrite(preprocessed.as_bytes(), Form::Fixed).unwrap()), plain);
}

#[test]
fn a_private_modules_declare_reaches_the_ir() {
    let text = rewrite(b"module m\nprivate\nreal t\n!$acc declare create(t)\nend", Form::Free).unwrap();
    let ir = stdout(flang(&directory("declare", &text), &["-O2", "-S", "-emit-llvm", "main.f90", "-o", "-"]));
    assert!(ir.contains(marker::DECLARE_FUNCTION) && ir.contains(&format!("call void @{BEGIN}(")), "{ir}");
}

#[test]
fn includes_are_expanded_under_their_own_names() {
    let source = b"INCLUDE 'a.h'\ninclude \"missing.h\"\nend";
    let mut include = |name: &str, _: &str| (name == "a.h").then(|| ("dir/a.h".into(), b"\n!$acc wait".to_vec()));
    assert!(fortran::Source::read(source, &mut include, "main", Form::Free.into()).has_directives());
    assert!(
        !fortran::Source::read(b"print *, '!$acc wait' !$acc wait", &mut include, "main", Form::Free.into())
            .has_directives()
    );
    let text =
        String::from_utf8(fortran::Source::read(source, &mut include, "main", Form::Free.into()).rewrite().unwrap())
            .unwrap();
    assert!(text.contains("2_4, '!$acc wait', 'dir/a.h')") && text.contains("include \"missing.h\""), "{text}");

    let mut endless = |_: &str, _: &str| Some(("a.h".into(), source.to_vec()));
    assert!(fortran::Source::read(source, &mut endless, "main", Form::Free.into()).rewrite().is_err());
}

#[test]
fn every_misplaced_directive_and_jump_is_reported() {
    insta::assert_snapshot!(render(&rewrite(&input("misplaced.f90"), Form::Free).unwrap_err()));
}

#[test]
fn flangs_errors_are_put_in_the_users_words() {
    let source = "implicit none\ntype t\nreal x\nend type\ntype(t) s\n!$acc update self(y(1:2))\n\
        !$acc update self(s%z)\n!$acc wait(q)\nend";
    let text = rewrite(source.as_bytes(), Form::Free).unwrap();
    let output = flang(&directory("explain", &text), &["-fsyntax-only", "main.f90"]);
    insta::assert_snapshot!(render(&fortran::explain(&String::from_utf8_lossy(&output.stderr))));
}

fn programs() -> impl Strategy<Value = String> {
    let pieces = "!$acc parallel loop|!$acc loop seq|!$acc data copy(/c/, a(:))|!$acc end data|!$acc end loop|\
        !$acc atomic capture|!$acc end atomic|!$acc declare create(a)|!$acc& if(é)|c$acc kernels &|do 1 i=1,2|n: do|\
        end do|1 x=1|exit|cycle n|goto 1|return|if (x) then|else|end if|module m|subroutine s|contains|end|interface|\
        block|type t|real a(*)|common /c/ a, b(|entry e|f(x)=(9h|'|&|;|)|\t1|#line 4294967295|     +é";
    let line = (prop::sample::select(pieces.split('|').collect::<Vec<_>>()), prop::sample::select(vec!["", "      "]));
    prop::collection::vec(line.prop_map(|(text, indent)| format!("{indent}{text}\n")), 0..12)
        .prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_located_errors_or_markers_that_parse(source in prop_oneof![9 => programs(), 1 => any::<String>()]) {
        for form in [Form::Free, Form::Fixed] {
            match rewrite(source.as_bytes(), form) {
                Err(errors) => prop_assert!(errors.iter().all(|error| error.location.is_some())),
                Ok(text) => {
                    for directive in text.split("_4, '").skip(1).filter_map(|rest| rest.split('\'').next()) {
                        prop_assert!(parse(directive).is_ok(), "{directive}");
                    }
                }
            }
        }
    }
}
