//! What one target did with a program, from its remarks and from the sizes of the launches.

use super::generate::{Launch, Program};

pub const REUSE: &str = "to reuse in registers";
pub const ACROSS: &str = "to vectorise across the inner loop";
pub const TRANSPOSED: &str = "unit stride of some access";
pub const STREAMING: &str = "to keep more loads in flight";

pub struct Evidence {
    remarks: String,
    tile: Option<Tile>,
    /// The launches that did some work in the planned kernel, and whether each was in tiles.
    launches: Vec<(Launch, bool)>,
}

struct Tile {
    remark: String,
    /// Its size along each loop that the remark names.
    sides: Vec<(usize, u64)>,
    /// How many of the nest's loops, from the outermost, make its index space.
    space: usize,
    /// Those of `Tile::limits` in the planner.
    limits: (u64, u64),
}

fn numbers(text: &str) -> impl Iterator<Item = u64> {
    text.split([' ', ',']).filter_map(|word| word.parse().ok())
}

impl Evidence {
    pub fn new(program: &Program, remarks: String, has_threads: bool, in_parallel: &[bool]) -> Evidence {
        let tile = Tile::read(program, &remarks, has_threads);
        // The version for a failed test may have threads too, so a notice can't tell which ran.
        let may_fall_back = program.has_aliases && remarks.contains("when a test at launch fails");
        let counts = |(launch, in_parallel): &(&Launch, &bool)| {
            **in_parallel && !may_fall_back && launch.total() > 0 && (launch.inner_trips > 0 || !program.has_inner_loop)
        };
        let launches = program.launches.iter().zip(in_parallel).filter(counts);
        let launches =
            launches.map(|(launch, _)| (launch.clone(), tile.as_ref().is_some_and(|tile| tile.pays(launch))));
        Evidence { launches: launches.collect(), remarks, tile }
    }

    pub fn says(&self, text: &str) -> bool {
        self.remarks.contains(text)
    }

    pub fn ran(&self, suits: impl Fn(&Launch) -> bool) -> bool {
        self.launches.iter().any(|(launch, _)| suits(launch))
    }

    pub fn ran_without_tiles(&self, suits: impl Fn(&Launch) -> bool) -> bool {
        self.launches.iter().any(|(launch, in_tiles)| !in_tiles && suits(launch))
    }

    /// Whether some launch had both whole and part tiles with this in their remark.
    pub fn ran_in_tiles(&self, text: &str) -> bool {
        let Some(tile) = self.tile.as_ref().filter(|tile| tile.remark.contains(text)) else { return false };
        self.launches.iter().any(|(launch, in_tiles)| {
            let sides = || tile.sides.iter().map(|&(axis, size)| (launch.trips[axis], size));
            *in_tiles && sides().all(|(trips, size)| trips >= size) && sides().any(|(trips, size)| trips % size > 0)
        })
    }

    /// How many elements an array's table has, if none of its updates was refused one.
    pub fn table(&self, array: &str) -> Option<u64> {
        let (_, rest) = self.remarks.split_once(&format!("updates of {array} are gathered in a table"))?;
        numbers(rest.lines().next()?).next().filter(|_| !self.says(&format!("updates of {array} go straight")))
    }

    /// How many loops make the outermost index space.
    pub fn space(&self) -> usize {
        space(&self.remarks)
    }
}

fn space(remarks: &str) -> usize {
    let planned = remarks.split("when a test at launch fails").next().unwrap_or_default();
    // Of the versions for long and for short loops, the first.
    let planned = planned.split("Generating NVIDIA GPU code").nth(1).unwrap_or(planned);
    1 + planned.matches("with the loop around it */").count()
}

impl Tile {
    fn read(program: &Program, remarks: &str, has_threads: bool) -> Option<Tile> {
        let remark = remarks.lines().find(|line| line.contains(" in tiles of "))?;
        let (lines, sizes) = remark.split_once(" at line")?.1.split_once(" in tiles of ")?;
        let axes = numbers(lines).map(|line| program.lines.iter().position(|&each| each as u64 == line));
        let sides = axes.zip(numbers(sizes)).map(|(axis, size)| Some((axis?, size))).collect::<Option<Vec<_>>>()?;
        let limits = match [TRANSPOSED, STREAMING].map(|purpose| remark.contains(purpose)) {
            [true, _] => (16, 2),
            [_, true] => (1024, 2),
            _ => (if has_threads { 64 } else { 16 }, 4),
        };
        Some(Tile { remark: remark.into(), sides, space: space(remarks).min(program.lines.len()), limits })
    }

    fn pays(&self, launch: &Launch) -> bool {
        let (trips, (least, slack)) = (&launch.trips[..self.space], self.limits);
        let size = |axis| self.sides.iter().find(|side| side.0 == axis).map_or(1, |side| side.1);
        let tiles: u64 = trips.iter().enumerate().map(|(axis, trips)| trips.div_ceil(size(axis))).product();
        let held = tiles * self.sides.iter().map(|side| side.1).product::<u64>();
        let has_two = self.sides.iter().all(|&(axis, _)| launch.trips[axis] > 1);
        has_two && tiles >= least && held <= slack * trips.iter().product::<u64>()
    }
}
