//! Puts programs in one source, with the routines that they share and a `main` that runs each in turn.

use super::Language;
use super::text::Parts;

/// The lines of a frame that stand for a program's parts.
const PLACES: [&str; 6] = ["MODULES\n", "GLOBALS\n", "USES\n", "LOCALS\n", "BODY\n", "ENDING\n"];
const MODULES: &str = "MODULES\nmodule dataSEED\n  implicit none\nGLOBALS\nend module\n\n";

pub struct Program {
    pub seed: u64,
    pub rows: u32,
    pub columns: u32,
    /// Picks how the arrays reach the code.
    pub style: usize,
    /// A variable whose symbol has changed goes wrong only if another file defines it.
    pub has_modules_apart: bool,
    pub parts: Parts,
}

/// Returns a file of Fortran modules, which may be empty, and the source that uses them.
pub fn sources(language: Language, programs: &[Program]) -> [String; 2] {
    let (frame, grids) = match language {
        Language::C => (include_str!("frame.c"), ["long *", "long *restrict ", "long *const "]),
        Language::Cxx => (include_str!("frame.c"), ["T *", "T *&", "T *const &"]),
        Language::Fortran => {
            (include_str!("frame.f90"), ["dimension(0:,0:)", "dimension(0:m-1,0:n-1)", "allocatable, dimension(:,:)"])
        }
    };
    let fill = |part: &str, it: &Program| {
        let sized = part.replace("ROWS", &it.rows.to_string()).replace("COLUMNS", &it.columns.to_string());
        let named = sized.replace("SEED", &it.seed.to_string()).replace("GRID", grids[it.style]);
        PLACES.iter().zip(&it.parts).fold(named, |text, (place, part)| text.replace(place, part))
    };
    let modules = |apart: bool| -> String {
        let programs = programs.iter().filter(|it| language == Language::Fortran && it.has_modules_apart == apart);
        programs.map(|program| fill(MODULES, program)).collect()
    };
    // What a frame has between a pair of `EACH` lines is repeated for each program.
    let expand = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => programs.iter().map(|program| fill(part, program)).collect(),
    };
    [modules(true), modules(false) + &String::from_iter(frame.split("EACH\n").enumerate().map(expand))]
}
