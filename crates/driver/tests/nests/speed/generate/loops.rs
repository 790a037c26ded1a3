//! The ways to write a loop. Loop 0 has the counter `i0`, makes `n0` trips, and indexes a dimension of `e0` elements.

use fastrand::Rng;

pub struct Loop {
    number: usize,
    ty: &'static str,
    /// The counter's least value.
    low: u32,
    step: u32,
    is_downward: bool,
    is_inclusive: bool,
    /// How far past the counter a subscript may reach.
    pub halo: u32,
}

impl Loop {
    pub fn choose(number: usize, rng: &mut Rng) -> Loop {
        let ty = rng.choice(["int", "int", "int", "int", "int", "long", "long", "unsigned", "size_t"]).unwrap();
        let is_signed = matches!(ty, "int" | "long");
        let (step, is_downward) = (if rng.u8(..10) == 0 { rng.u32(2..=3) } else { 1 }, rng.u8(..6) == 0);
        // An unsigned counter must not pass zero.
        let low = rng.choice([0, 0, 0, 1, 3]).unwrap() + if is_downward && !is_signed { step } else { 0 };
        let (is_inclusive, halo) = (is_signed && rng.u8(..4) == 0, rng.choice([0, 0, 2]).unwrap());
        Loop { number, ty, low, step, is_downward, is_inclusive, halo }
    }

    pub fn header(&self) -> String {
        self.header_for(&format!("n{}", self.number))
    }

    /// With another number of trips, which must be no greater.
    pub fn header_for(&self, trips: &str) -> String {
        let Loop { number, ty, low, step, .. } = *self;
        let (i, end) = (format!("i{number}"), plus(&self.times_step(trips), low.into()));
        let last = plus(&self.times_step(trips), i64::from(low) - i64::from(step));
        let (start, test) = match (self.is_downward, self.is_inclusive) {
            (false, false) => (low.to_string(), format!("< {end}")),
            (false, true) => (low.to_string(), format!("<= {last}")),
            (true, false) => (last, format!("> {}", i64::from(low) - i64::from(step))),
            (true, true) => (last, format!(">= {low}")),
        };
        let sign = if self.is_downward { '-' } else { '+' };
        let next = if step == 1 { format!("{i}{sign}{sign}") } else { format!("{i} {sign}= {step}") };
        format!("for ({ty} {i} = {start}; {i} {test}; {next})")
    }

    /// The name of its dimension's extent.
    pub fn extent(&self) -> String {
        format!("{}{}", if self.declaration().is_some() { 'e' } else { 'n' }, self.number)
    }

    /// Of the extent, unless that is the number of trips.
    pub fn declaration(&self) -> Option<String> {
        let extent = plus(&self.times_step(&format!("n{}", self.number)), (self.low + self.halo).into());
        (self.step > 1 || self.low + self.halo > 0).then(|| format!("const int e{} = {extent};", self.number))
    }

    /// A condition that holds in just one iteration.
    pub fn once(&self) -> String {
        format!("i{} == {}", self.number, self.low)
    }

    fn times_step(&self, trips: &str) -> String {
        if self.step == 1 { trips.into() } else { format!("{trips} * {}", self.step) }
    }
}

pub fn plus(text: &str, constant: i64) -> String {
    match constant {
        0 => text.into(),
        ..0 => format!("{text} - {}", -constant),
        _ => format!("{text} + {constant}"),
    }
}
