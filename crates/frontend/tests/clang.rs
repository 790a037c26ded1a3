//! Holds the rewritten text against what clang makes of it.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use gangway_diagnostic::Diagnostic;
use gangway_directive::marker::{SUBSCRIPT, VARIABLE};
use gangway_frontend::Models;
use gangway_frontend::c::{self, Dialect};

const CLANG: &str = "clang-22";

fn rewrite(file: &str, flags: &[&str]) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let preprocess = |extra: &[&str]| {
        let path = format!("tests/inputs/{file}");
        Command::new(CLANG).args(["-E", &path]).args(flags).args(extra).output().expect("clang is installed").stdout
    };
    let dialect = if file.ends_with(".c") { Dialect::C } else { Dialect::Cxx };
    c::rewrite(&preprocess(&[]), &preprocess(&["-fms-extensions"]), dialect, Models::OPENACC)
}

fn compile(file: &str, flags: &[&str], output_flags: &[&str]) -> Output {
    let text = rewrite(file, flags).unwrap_or_else(|errors| panic!("{}", render(&errors)));
    let mut clang = Command::new(CLANG);
    clang.args(["-x", if file.ends_with(".c") { "cpp-output" } else { "c++-cpp-output" }, "-"]);
    clang.args(["-w", "-fno-caret-diagnostics", "-ferror-limit=0"]).args(flags).args(output_flags);
    let mut child = clang.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&text).unwrap();
    child.wait_with_output().unwrap()
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn render(errors: &[Diagnostic]) -> String {
    errors.iter().map(|error| error.render(false)).collect::<Vec<_>>().join("\n\n")
}

/// The operand markers of a module in the words of an `expect` comment, by id and so in the order of the source.
fn operand_markers(ir: &str) -> Vec<String> {
    let mut markers = Vec::new();
    for line in ir.lines().filter(|line| line.contains(" call ")) {
        for (marker, name, skipped) in [(VARIABLE, "variable", 3), (SUBSCRIPT, "subscript", 2)] {
            let Some((_, rest)) = line.split_once(&format!("@{marker}(")) else { continue };
            let arguments = rest.rsplit_once(')').unwrap().0.split(", ");
            let values: Vec<&str> = arguments.map(|argument| argument.rsplit(' ').next().unwrap()).collect();
            let shown = values[skipped..].iter().map(|&value| match &value[..1] {
                "%" => "_",
                "@" => "@",
                _ => value,
            });
            markers
                .push((values[0].parse::<u32>().unwrap(), format!("{name} {}", shown.collect::<Vec<_>>().join(" "))));
        }
    }
    markers.sort_by_key(|marker| marker.0);
    markers.into_iter().map(|marker| marker.1).collect()
}

#[test]
fn types_and_bounds_are_constants_in_every_standard() {
    let runs: [(&str, &[&str]); 5] = [
        ("operands.c", &["-std=c89", "-pedantic-errors"]),
        ("operands.c", &["-std=gnu17", "-O2"]),
        ("operands.cpp", &["-std=c++98"]),
        ("operands.cpp", &["-std=c++23", "-O2"]),
        ("modern.cpp", &["-std=c++17"]),
    ];
    for (file, flags) in runs {
        let source = std::fs::read_to_string(format!("tests/inputs/{file}")).unwrap();
        let comments = source.lines().filter_map(|line| line.split_once("expect: "));
        let expected: Vec<&str> = comments.flat_map(|(_, list)| list.trim_end_matches(" */").split("; ")).collect();
        let ir = stdout(compile(file, flags, &["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]));
        assert_eq!(operand_markers(&ir), expected, "{file} {flags:?}");
    }
}

#[test]
fn constructs_cover_their_statements() {
    let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/statements");
    stdout(compile("statements.c", &["-Xclang", "-fopenmp"], &["-o", program]));
    insta::assert_snapshot!(stdout(Command::new(program).output().unwrap()));
}

#[test]
fn every_misplaced_directive_and_jump_is_reported() {
    insta::assert_snapshot!(render(&rewrite("misplaced.cpp", &[]).unwrap_err()));
}

#[test]
fn clangs_errors_are_put_in_the_users_words() {
    let output = compile("mistyped.cpp", &[], &["-fsyntax-only"]);
    insta::assert_snapshot!(render(&c::explain(&String::from_utf8_lossy(&output.stderr))));
}
