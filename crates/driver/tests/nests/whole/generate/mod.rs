//! Loops are independent by construction, and [`data`] tracks where each array is valid. A seed's program can be written
//! in C whatever its own language is, so the serial build of that form gives the output that it must have.
//!
//!     choose kinds --> lay out variables, and views of them --> kernels among data directives --> print every variable

mod addresses;
mod copies;
mod data;
mod frame;
mod grids;
mod kernel;
mod kinds;
mod pieces;
mod records;
mod scalars;
mod storage;
mod teams;
mod text;
mod values;
mod variables;
mod views;

use std::ops::Range;

pub use kinds::Kind;
pub use text::Language;
use text::Text;

pub const QUICK_BATCH: Range<u64> = 0..60;
/// From this seed on, the programs have teams of threads and no other kind.
pub const FIRST_OF_TEAMS: u64 = 100_000 * PERIOD;
pub const QUICK_TEAMS: Range<u64> = 0..12;
/// Seeds this far apart have the same language and level of optimisation.
const PERIOD: u64 = 6;
/// Starting the compiler, the linker and a GPU takes longer than one program does, so this many share a source.
const TOGETHER: usize = 25;

struct Generator {
    seed: u64,
    rng: fastrand::Rng,
    /// No choice may depend on its language, or the C form would be another program.
    text: Text,
    /// The spelling of the directives.
    is_openmp: bool,
    arrays: Vec<data::Array>,
    views: Vec<views::View>,
    /// Common blocks whose members are arrays of their own, by their name in a clause.
    blocks: Vec<(String, Range<usize>)>,
    /// Values that never change, and that any kernel may read with no clause.
    constants: Vec<String>,
    names_made: usize,
}

impl Generator {
    fn new(seed: u64, language: Language) -> Generator {
        Generator {
            seed,
            rng: fastrand::Rng::with_seed(seed),
            text: Text::new(language),
            is_openmp: false,
            arrays: Vec::new(),
            views: Vec::new(),
            blocks: Vec::new(),
            constants: Vec::new(),
            names_made: 0,
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// Between one and `most` of the choices, in any order.
    fn some_of(&mut self, choices: impl IntoIterator<Item = usize>, most: usize) -> Vec<usize> {
        let mut choices = Vec::from_iter(choices);
        self.rng.shuffle(&mut choices);
        choices.truncate(self.rng.usize(1..=most));
        choices
    }

    /// This is about the program's own language, and holds for its C form too.
    fn is_fortran(&self) -> bool {
        Language::of(self.seed) == Language::Fortran
    }

    /// No other program of the source has the name.
    fn name(&mut self, stem: &str) -> String {
        self.names_made += 1;
        format!("{stem}{}_{}", self.names_made, self.seed)
    }

    fn move_data(&mut self) {
        for _ in 0..self.rng.u8(..3) {
            match self.rng.u8(..6) {
                0..3 => self.enter_data(),
                3 => self.exit_data(),
                _ => self.change_on_host(),
            }
        }
    }

    /// Acts once for each of `kinds`, with data directives between the acts and around runs of them.
    fn steps(&mut self, mut kinds: &[Kind], depth: usize) {
        while !kinds.is_empty() {
            self.move_data();
            let is_enclosed = depth < 2 && self.chance(30);
            let (now, later) = kinds.split_at(if is_enclosed { self.rng.usize(1..=kinds.len()) } else { 1 });
            if is_enclosed {
                self.data_construct(|inside| inside.steps(now, depth + 1));
            } else {
                self.act(now[0]);
            }
            kinds = later;
        }
        self.move_data();
    }
}

fn generate(seed: u64, language: Language) -> frame::Program {
    let mut it = Generator::new(seed, language);
    let kinds = it.choose_kinds();
    // Each kernel over the grids has a spelling of its own, and needs OpenACC's queues around it.
    it.is_openmp = kinds.contains(&Kind::DeepMap) || kinds == [Kind::Teams] || kinds != [Kind::Grids] && it.chance(30);
    let (rows, columns, style) = (it.pick(&[1, 2, 5, 33, 41]), it.pick(&[1, 3, 32, 67, 130]), it.rng.usize(..3));
    kinds.iter().for_each(|&kind| it.lay_out(kind));
    let mut acts = Vec::from_iter(kinds.iter().copied().cycle().take(it.pick(&[2, 2, 3])));
    it.rng.shuffle(&mut acts);
    it.steps(&acts, 0);
    it.bring_all_home();
    frame::Program { seed, rows, columns, style, has_modules_apart: it.chance(70), parts: it.text.into_parts() }
}

/// The programs of one source.
pub struct Group {
    pub seeds: Vec<u64>,
}

impl Group {
    pub fn all(seeds: Range<u64>) -> Vec<Group> {
        let alike = |phase| Vec::from_iter(seeds.clone().filter(|seed| seed % PERIOD == phase));
        let cut = |seeds: Vec<u64>| Vec::from_iter(seeds.chunks(TOGETHER).map(|seeds| Group { seeds: seeds.into() }));
        let mut groups = Vec::from_iter((0..PERIOD).map(alike).flat_map(cut));
        groups.sort_by_key(|group| group.seeds[0]);
        groups
    }

    pub fn language(&self) -> Language {
        Language::of(self.seeds[0])
    }

    pub fn level(&self) -> &'static str {
        if self.seeds[0].is_multiple_of(2) { "-O0" } else { "-O2" }
    }

    pub fn file_name(&self) -> String {
        format!("whole{}x{}.{}", self.seeds[0], self.seeds.len(), ["c", "cpp", "f90"][self.language() as usize])
    }

    /// A file of Fortran modules, which may be empty, and the source that uses them.
    pub fn texts(&self, language: Language) -> [String; 2] {
        frame::sources(language, &Vec::from_iter(self.seeds.iter().map(|&seed| generate(seed, language))))
    }

    /// Both files as one.
    pub fn text(&self, language: Language) -> String {
        self.texts(language).concat()
    }
}

pub fn kinds(seed: u64) -> Vec<Kind> {
    Generator::new(seed, Language::C).choose_kinds()
}
