//! Turns a seed into a C program with one kernel, which it runs at several sizes.
//!
//! The iterations are independent by construction: each stores only to its own elements, and loads only those and what
//! nothing stores. Every value is a small integer, so neither the order nor the grouping of operations shows.

mod arrays;
mod atomics;
mod body;
mod directives;
mod frame;
mod hazards;
mod inner;
mod loops;
mod maths;
mod sizes;
mod values;

use std::ops::Range;

use fastrand::Rng;

use self::arrays::Array;
pub use self::atomics::Update;
use self::directives::Style;
use self::loops::Loop;
use self::values::{Reduction, Type};

/// The seeds that are tested by default, and packed for the GPU.
pub const QUICK_BATCH: Range<u64> = 0..92;

/// What a kernel leans towards. Whether the compiler then does it is for the remarks to say.
#[derive(Clone, Copy, PartialEq)]
enum Theme {
    Reuse,
    Across,
    /// Every iteration's inner loop loads the same values.
    AllPairs,
    /// The serial loop stands outside the nest's last.
    MiddleSerial,
    /// The inner loop slides along what the nest indexes.
    Convolution,
    Transposed,
    Streaming,
    Tables,
    RowReduction,
    Reduction,
    Records,
    Maths,
}

/// Seeds take these in turn, each with the depth of its nest, so that a short range has them all.
const THEMES: [(Theme, usize); 23] = [
    (Theme::Reuse, 2),
    (Theme::Transposed, 2),
    (Theme::Tables, 1),
    (Theme::Streaming, 1),
    (Theme::Across, 1),
    (Theme::Reuse, 2),
    (Theme::RowReduction, 1),
    (Theme::Tables, 2),
    (Theme::Transposed, 3),
    (Theme::Streaming, 2),
    (Theme::Reduction, 1),
    (Theme::Reuse, 3),
    (Theme::Records, 1),
    (Theme::Tables, 1),
    (Theme::Transposed, 2),
    (Theme::Maths, 1),
    (Theme::Reuse, 2),
    (Theme::Reduction, 1),
    (Theme::AllPairs, 1),
    (Theme::Tables, 1),
    (Theme::MiddleSerial, 2),
    (Theme::Convolution, 1),
    (Theme::MiddleSerial, 2),
];

pub struct Program {
    pub text: String,
    /// The line of each loop of the nest, outermost first.
    pub lines: Vec<usize>,
    pub launches: Vec<Launch>,
    pub updates: Vec<Update>,
    /// The array of which an iteration loads what it has updated.
    pub read_back: Option<String>,
    pub has_serial_middle: bool,
    pub has_inner_loop: bool,
    pub accumulates_in_memory: bool,
    /// Two of its pointers reach the same memory.
    pub has_aliases: bool,
}

#[derive(Clone)]
pub struct Launch {
    /// Of each loop of the nest.
    pub trips: Vec<u64>,
    pub inner_trips: u64,
    /// Its arrays start as far from a multiple of 16 bytes as their types allow.
    pub is_skewed: bool,
}

impl Launch {
    pub fn total(&self) -> u64 {
        self.trips.iter().product()
    }
}

/// A kernel in the making.
struct Draft {
    rng: Rng,
    theme: Theme,
    style: Style,
    /// It may have what rules a transformation out. Were that in every kernel, few would get any.
    is_awkward: bool,
    /// Its one obstacle is a load of what it has stored. Among several, another would hide a rule that missed this.
    is_baited: bool,
    /// Its inner loops accumulate in private arrays of run-time size.
    wants_array: bool,
    /// How many loops the nest has.
    depth: usize,
    /// Those of the nest, and then the one that the body's loops follow.
    loops: Vec<Loop>,
    /// The nest's loops in the order that most arrays have them, slowest first.
    layout: Vec<usize>,
    /// The type of most arrays.
    usual: Type,
    arrays: Vec<Array>,
    reductions: Vec<Reduction>,
    /// Scalars that are declared before the construct, and are private to an iteration.
    privates: Vec<(Type, String)>,
    updates: Vec<Update>,
    read_back: Option<String>,
    /// The declarations of records through which the kernel reaches an array.
    holders: Vec<String>,
    /// Statements for the host to run in each iteration afterwards, which count the results that are too `far` off.
    comparisons: Vec<String>,
    names: usize,
    /// Left to judge the nest, the compiler may have to keep some of it in order.
    seems_dependent: bool,
    has_inner_loop: bool,
    accumulates_in_memory: bool,
}

pub fn generate(seed: u64) -> Program {
    // The streams of nearby seeds are alike, unless the seeds are scrambled first.
    let mut rng = Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)).fork();
    let (theme, mut depth) = THEMES[seed as usize % THEMES.len()];
    if theme != Theme::Reuse && depth < 3 && rng.u8(..100) < 12 {
        depth += 1;
    }
    let mut layout: Vec<usize> = (0..depth).collect();
    if rng.u8(..100) < 25 {
        rng.shuffle(&mut layout);
    }
    let is_baited = seed as usize / THEMES.len() % 4 == 3;
    let mut draft = Draft {
        theme,
        style: Style::choose(theme, &mut rng),
        is_awkward: rng.bool() && !is_baited,
        is_baited,
        wants_array: theme == Theme::Across && seed as usize / THEMES.len() % 4 == 2,
        depth,
        loops: (0..=depth).map(|number| Loop::choose(number, &mut rng)).collect(),
        layout,
        // Only a reduction that loads little runs in batches.
        usual: rng
            .choice(if theme == Theme::Reduction { ["int", "float", "float", "long"] } else { values::WIDE })
            .unwrap(),
        arrays: Vec::new(),
        reductions: Vec::new(),
        privates: Vec::new(),
        updates: Vec::new(),
        read_back: None,
        holders: Vec::new(),
        comparisons: Vec::new(),
        names: 0,
        seems_dependent: false,
        has_inner_loop: false,
        accumulates_in_memory: false,
        rng,
    };
    let body = draft.body();
    let (nest, launches) = (draft.nest(body), draft.launches());
    let text = draft.frame(&nest, &launches);
    let line = |own: &Loop| 1 + text.lines().position(|line| line.contains(&own.header())).expect("it was printed");
    Program {
        lines: draft.loops[..depth].iter().map(line).collect(),
        text,
        launches,
        has_inner_loop: draft.has_inner_loop,
        accumulates_in_memory: draft.accumulates_in_memory,
        has_aliases: draft.arrays.iter().any(|each| each.alias.is_some()),
        has_serial_middle: theme == Theme::MiddleSerial,
        updates: draft.updates,
        read_back: draft.read_back,
    }
}

impl Draft {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// A chance that only awkward kernels have.
    fn risk(&mut self, percent: u8) -> bool {
        self.is_awkward && self.chance(percent)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }
}

/// `head { lines }`, a line at a time.
fn block(head: &str, lines: Vec<String>) -> Vec<String> {
    let inside = lines.into_iter().map(|line| format!("  {line}"));
    [format!("{head} {{")].into_iter().chain(inside).chain(["}".into()]).collect()
}
