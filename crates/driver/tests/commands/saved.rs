//! Sources as people and their editors save them give the same program as clean ones.

use std::fs;

use crate::Project;

const C: &str = r#"#include <stdio.h>
// NOTE
//
//
int main(void) {
  static int a[100];
  int sum = 0;
#pragma acc parallel loop copyout(a) \
    reduction(+:sum)
  for (int i = 0; i < 100; i++) sum += a[i] = i;
#pragma omp target teams loop \
    map(a)
  for (int i = 0; i < 100; i++) a[i]++;
  printf("%d %d\n", sum, a[99]);
}
"#;

const FREE: &str = "program p
  ! NOTE
  integer :: a(100), i, total
  total = 0
  !$acc parallel loop copyout(a) &
  !$acc reduction(+:total)
  do i = 1, 100
    a(i) = i - 1
    total = total + &
      a(i)
  end do
  !$omp target teams loop &
  !$omp map(a)
  do i = 1, 100
    a(i) = a(i) + 1
  end do
  print '(i0, 1x, i0)', total, a(100)
end
";

const FIXED: &str = "      PROGRAM P
C     NOTE
      INTEGER A(100), I, TOTAL
      TOTAL = 0
C$ACC PARALLEL LOOP COPYOUT(A)
C$ACC&REDUCTION(+:TOTAL)
      DO 10 I = 1, 100
      A(I) = I - 1
      TOTAL = TOTAL +
     &A(I)
   10 CONTINUE
C$OMP TARGET TEAMS LOOP
C$OMP&MAP(A)
      DO I = 1, 100
      A(I) = A(I) + 1
      END DO
      PRINT '(I0, 1X, I0)', TOTAL, A(100)
      END
";

/// A name, and what it makes of a clean text. `é` is written as Latin-1.
type Habit = (&'static str, fn(&str) -> String);

const ANY_LANGUAGE: &[Habit] = &[
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("a byte-order mark", |text| format!("\u{feff}{text}")),
    ("no final newline", |text| text.trim_end().into()),
    ("a Latin-1 comment", |text| text.replace("NOTE", "café")),
    ("spaces at the ends of lines", |text| text.replace('\n', " \t \n")),
];

const IN_C: &[Habit] = &[
    ("tabs", |text| text.replace("  ", "\t").replace(" acc ", "\tacc\t").replace(" omp ", "\tomp\t")),
    ("a space after the hash", |text| text.replace("#pragma", "  #  pragma")),
    ("comments in directives", |text| text.replace(" loop", " /* é ) */ loop").replace(":sum)", ":sum) // if(0)")),
    ("a pragma in a comment", |text| text.replace("// NOTE", "/* #pragma acc wait */")),
];

const IN_CXX: &[Habit] = &[("a pragma in a raw string", |text| {
    text.replace("// NOTE\n//\n//", "auto note = R\"x(\n#pragma acc data\n#pragma omp target )\")x\";")
})];

const IN_FREE_FORM: &[Habit] = &[
    ("tabs", |text| text.replace("  ", "\t").replace("acc ", "acc\t").replace("omp ", "omp\t")),
    ("comments in directives", |text| text.replace("&\n", "& ! é's (\n").replace(":total)", ":total) ! if(.false.)")),
];

const IN_FIXED_FORM: &[Habit] = &[
    ("tabs", |text| text.replace("      ", "\t").replace("     &", "\t1")),
    ("comments in directives", |text| text.replace("(A)\n", "(A) ! é's (\n")),
    ("sequence numbers", |text| text.lines().zip(10..).map(|(line, at)| format!("{line:72}SEQ{at:05}\n")).collect()),
];

/// The remarks, and what the program prints.
fn outcome(project: &Project, compiler: &str, file: &str, text: &str) -> String {
    let encode = |letter: char| if letter == 'é' { vec![0xe9] } else { letter.to_string().into_bytes() };
    fs::write(project.path(file), Vec::from_iter(text.chars().flat_map(encode))).unwrap();
    let file = shlex::try_quote(file).unwrap();
    let built = project.ok(&format!("{compiler} -w -mp=gpu -acc=check -Minfo {file} -o program"));
    built.stderr + &project.ok("./program").stdout
}

fn all_give_the_same(compiler: &str, suffix: &str, clean: &str, habits: &[&[Habit]]) {
    let (project, file) = (Project::with(&[]), format!("a.{suffix}"));
    let wanted = outcome(&project, compiler, &file, clean);
    assert!(wanted.ends_with("\n4950 100\n") && wanted.matches("gang, vector").count() == 2, "{wanted}");
    for (name, save) in habits.concat() {
        assert_ne!(save(clean), clean, "{name}");
        assert_eq!(outcome(&project, compiler, &file, &save(clean)), wanted, "{name}");
    }
    fs::create_dir(project.path("l'été $(touch x) `touch x`")).unwrap();
    let odd = format!("l'été $(touch x) `touch x`/\"a\\n\" %s;.{suffix}");
    assert_eq!(outcome(&project, compiler, &odd, clean), wanted);
    assert!(!project.path("x").exists());
}

#[test]
fn c() {
    all_give_the_same("gwcc", "c", C, &[ANY_LANGUAGE, IN_C]);
}

#[test]
fn cxx() {
    all_give_the_same("gwcxx", "cpp", C, &[IN_CXX]);
}

#[test]
fn free_form() {
    all_give_the_same("gwfc", "f90", FREE, &[ANY_LANGUAGE, IN_FREE_FORM]);
}

#[test]
fn fixed_form() {
    all_give_the_same("gwfc", "f", FIXED, &[ANY_LANGUAGE, IN_FIXED_FORM]);
}

#[test]
fn fortran_through_the_preprocessor() {
    all_give_the_same("gwfc", "F90", FREE, &[ANY_LANGUAGE, IN_FREE_FORM]);
    all_give_the_same("gwfc", "F", FIXED, &[ANY_LANGUAGE, IN_FIXED_FORM]);
}

#[test]
fn a_no_break_space_is_white_space_in_a_directive() {
    let words = ["", "#pragma", "acc", "parallel", "loop"];
    let spaced = |at: usize| [words[..at].join(" "), words[at..].join(" ")].join("\u{a0}");
    let c: String = (1..5)
        .map(|at| format!("void fill{at}(int *a) {{\n{}\nfor (int i = 0; i < 1000; i++) a[i] = 1;\n}}\n", spaced(at)))
        .collect();
    let fortran = "subroutine fill(a)\nreal a(1000)\n\u{a0}!$acc\u{a0}parallel\u{a0}loop\ndo i = 1, 1000\na(i) = 1\nend do\nend\n";
    let project = Project::with(&[("fill.c", &c), ("fill.f90", fortran)]);
    for (command, kernels) in [("gwcc fill.c", 4), ("gwfc fill.f90", 1)] {
        let remarks = project.ok(&format!("{command} -acc=gpu -Minfo=accel -c")).stderr;
        assert_eq!(remarks.matches("Generating NVIDIA GPU code").count(), kernels, "{remarks}");
    }
}
