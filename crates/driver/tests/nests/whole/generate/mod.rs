//! Loops are independent by construction, and [`data`] tracks where each array is valid. A seed makes the same program
//! in each language, so the serial build of its C form gives the output that any must have.

mod data;
mod kernel;
mod text;

use std::ops::Range;

pub use text::Language;
use text::Text;

pub const QUICK_BATCH: Range<u64> = 0..24;

struct Generator {
    rng: fastrand::Rng,
    text: Text,
    arrays: [data::State; 5],
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn steps(&mut self, count: usize, depth: usize) {
        for _ in 0..count {
            match self.rng.u8(..12) {
                0..5 => self.kernel(),
                5 | 6 => self.enter_data(),
                7 => self.exit_data(),
                8 | 9 if depth < 2 => self.data_construct(|inside| inside.steps(3, depth + 1)),
                _ => self.change_on_host(),
            }
        }
    }
}

pub fn generate(seed: u64, language: Language) -> String {
    let mut it =
        Generator { rng: fastrand::Rng::with_seed(seed), text: Text::new(language), arrays: Default::default() };
    let (rows, columns, style) = (it.pick(&[1, 2, 5, 33, 41]), it.pick(&[1, 3, 32, 67, 130]), it.rng.usize(..3));
    it.steps(3, 0);
    it.kernel();
    it.bring_all_home();
    it.text.program(rows, columns, style)
}

/// The language in which a seed is tried, and the name of its source.
pub fn source(seed: u64) -> (Language, String) {
    let (language, suffix) =
        [(Language::C, "c"), (Language::Cxx, "cpp"), (Language::Fortran, "f90")][seed as usize % 3];
    (language, format!("whole{seed}.{suffix}"))
}
