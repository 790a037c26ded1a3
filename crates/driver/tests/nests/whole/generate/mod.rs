//! Loops are independent by construction, and [`data`] tracks where each array is valid. A seed makes the same program
//! in each language, so the serial build of its C form gives the output that any must have.

mod data;
mod frame;
mod kernel;
mod text;

use std::ops::Range;

pub use text::Language;
use text::Text;

pub const QUICK_BATCH: Range<u64> = 0..60;
/// Seeds this far apart have the same language and level of optimisation.
const KINDS: u64 = 6;
/// Starting the compiler, the linker and a GPU takes longer than one program does, so this many share a source.
const TOGETHER: usize = 25;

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

fn generate(seed: u64, language: Language) -> frame::Program {
    let mut it =
        Generator { rng: fastrand::Rng::with_seed(seed), text: Text::new(language), arrays: Default::default() };
    let (rows, columns, style) = (it.pick(&[1, 2, 5, 33, 41]), it.pick(&[1, 3, 32, 67, 130]), it.rng.usize(..3));
    it.steps(3, 0);
    it.kernel();
    it.bring_all_home();
    frame::Program { seed, rows, columns, style, body: it.text.into_body() }
}

/// The programs of one source.
pub struct Group {
    pub seeds: Vec<u64>,
}

impl Group {
    pub fn all(seeds: Range<u64>) -> Vec<Group> {
        let of_kind = |kind| Vec::from_iter(seeds.clone().filter(|seed| seed % KINDS == kind));
        let cut = |seeds: Vec<u64>| Vec::from_iter(seeds.chunks(TOGETHER).map(|seeds| Group { seeds: seeds.into() }));
        let mut groups = Vec::from_iter((0..KINDS).map(of_kind).flat_map(cut));
        groups.sort_by_key(|group| group.seeds[0]);
        groups
    }

    pub fn language(&self) -> Language {
        [Language::C, Language::Cxx, Language::Fortran][self.seeds[0] as usize % 3]
    }

    pub fn level(&self) -> &'static str {
        if self.seeds[0].is_multiple_of(2) { "-O0" } else { "-O2" }
    }

    pub fn file_name(&self) -> String {
        format!("whole{}x{}.{}", self.seeds[0], self.seeds.len(), ["c", "cpp", "f90"][self.language() as usize])
    }

    pub fn text(&self, language: Language) -> String {
        frame::source(language, &Vec::from_iter(self.seeds.iter().map(|&seed| generate(seed, language))))
    }
}
