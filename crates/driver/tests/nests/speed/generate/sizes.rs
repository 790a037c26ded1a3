//! The sizes that a kernel runs at: enough for its tiles, long and thin, too few for them, tiny, and empty.

use super::directives::Style;
use super::{Draft, Launch, Theme};

impl Draft {
    pub fn launches(&mut self) -> Vec<Launch> {
        // A little more than the least for which a GPU uses the theme's tiles.
        let theme = self.theme;
        let enough = match theme {
            // Each iteration may then cost a launch, or a whole gang's reduction.
            _ if self.style == Style::Automatic && self.seems_dependent && self.has_inner_loop => 300,
            Theme::Reuse | Theme::MiddleSerial | Theme::Convolution => 270_000,
            Theme::Streaming => 540_000,
            Theme::Tables if !self.has_inner_loop && self.chance(15) => 2_100_000,
            Theme::Transposed => 25_000 * self.depth.pow(2) as u64 / 2,
            Theme::Tables | Theme::Reduction => 100_000,
            Theme::RowReduction => 300,
            Theme::AllPairs => 4_000,
            Theme::Across | Theme::Records | Theme::Maths => 9_000,
        };
        let (large, middling) = (enough + self.rng.u64(..enough / 8), self.rng.u64(enough / 100..enough / 8));
        let (few, side) = (self.rng.u64(1..25), self.pick(&[1, 2, 3, 9, 17, 33]));
        let mut shapes = vec![self.shape(large), self.thin(enough / 4, side), self.shape(middling), self.shape(few)];
        shapes.push(self.thin(40, 0));
        if self.chance(30) {
            // Whole tiles only.
            shapes[2].iter_mut().for_each(|trips| *trips = trips.next_power_of_two());
        }
        // One launch alone gets sizes that the compiler knows.
        if self.chance(12) {
            shapes.truncate(1);
        }
        let skewed = self.rng.usize(..2);
        let launch = |(number, trips)| {
            let inner_trips = match (self.theme, number) {
                (Theme::RowReduction, _) => self.pick(&[5, 33, 130, 600]) + self.rng.u64(..40) - 5,
                (Theme::AllPairs, 0 | 2) => self.rng.u64(1..150),
                (_, 0) => self.rng.u64(2..5),
                (_, 1) => self.rng.u64(..4),
                _ => self.rng.u64(..20),
            };
            Launch { trips, inner_trips, is_skewed: number % 2 == skewed }
        };
        shapes.into_iter().enumerate().map(launch).collect()
    }

    /// About `total` iterations, mostly in the two loops that arrays have fastest.
    fn shape(&mut self, total: u64) -> Vec<u64> {
        let mut sides = match self.depth {
            3 if self.theme == Theme::Transposed => vec![(total as f64).cbrt() as u64],
            3 => vec![self.rng.u64(2..4)],
            _ => Vec::new(),
        };
        if self.depth > 1 {
            let plane = total / sides.iter().product::<u64>();
            sides.push((plane.isqrt() * self.rng.u64(70..140) / 100).max(1));
        }
        sides.push(total.div_ceil(sides.iter().product()));
        let mut trips = vec![0; self.depth];
        self.layout.iter().zip(sides).for_each(|(&axis, side)| trips[axis] = side);
        trips
    }

    /// Any one loop makes `side` trips, and any other the rest.
    fn thin(&mut self, total: u64, side: u64) -> Vec<u64> {
        let mut trips = match self.depth {
            1 => vec![side * self.rng.u64(1..=(total / 33).max(1))],
            2 => vec![side, total / side.max(1)],
            _ => vec![side, total / side.max(1) / 2, 2],
        };
        self.rng.shuffle(&mut trips);
        trips
    }
}
