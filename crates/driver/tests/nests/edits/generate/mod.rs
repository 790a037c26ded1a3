//! Writes a C source of several programs. All arithmetic is exact, so any order of a sum gives the same bits, and the only
//! directives that claim anything are true by construction.

mod carried;
mod neighbours;
mod phases;
mod pipelines;
mod rows;

use std::ops::Range;

use fastrand::Rng;

pub const QUICK_BATCH: Range<u64> = 0..8;
/// In one source.
pub const PROGRAMS: usize = 10;

/// The region of one program, in a function that has `n`, the arrays `a`, `b` and `c`, and a `result` to set.
struct Region {
    /// What it calls.
    helpers: String,
    body: String,
    n: usize,
    /// Whether its directives would stay true if the arrays overlapped.
    may_overlap: bool,
}

const FRAME: &str = "#include <stdio.h>
#include <stdlib.h>
enum { SIZE = 110000, MARGIN = 64 };
static unsigned all[3 * SIZE];
static volatile int hidden;
static void run(int number, unsigned (*region)(int, unsigned *, unsigned *, unsigned *), int n, int b, int c) {
  for (unsigned i = 0; i < 3 * SIZE; i++) all[i] = (i + number) * 2654435761u >> 27;
  unsigned sum;
  hidden = n;
#pragma acc data copy(all[0:SIZE - 8], all[SIZE:SIZE - 8], all[2 * SIZE:SIZE - 8])
  sum = region(hidden, all + MARGIN, all + MARGIN + b, all + MARGIN + c);
  for (unsigned i = 0; i < 3 * SIZE; i++) sum = sum * 31 + all[i];
  printf(\"%d %u\\n\", number, sum);
}
";

fn one_of<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// True about once in so many times.
fn once_in(rng: &mut Rng, times: u32) -> bool {
    rng.u32(..times) == 0
}

pub fn generate(seed: u64) -> String {
    let (rng, mut text, mut calls) = (&mut Rng::with_seed(seed).fork(), FRAME.to_string(), String::new());
    for number in 0..PROGRAMS {
        let Region { helpers, body, n, may_overlap } = match number {
            0 => carried::scan(rng),
            1 => carried::search(rng),
            2 => neighbours::region(rng),
            3 | 4 => pipelines::region(rng),
            5 => rows::sweeps(rng),
            6 if seed.is_multiple_of(2) => rows::product(rng),
            6 => neighbours::region(rng),
            _ => phases::region(rng, number),
        };
        let is_plain = may_overlap && once_in(rng, 3);
        let pointer = if is_plain { "unsigned *" } else { "unsigned *restrict " };
        text += &format!(
            "{helpers}static unsigned region{number}(int n, {pointer}a, {pointer}b, {pointer}c) {{\n\
             unsigned result = 0;\n{body}return result;\n}}\n"
        );
        let mut start = |own| if is_plain && once_in(rng, 4) { one_of(rng, &["0", "1", "-1", "7"]) } else { own };
        let [b, c] = ["SIZE", "2 * SIZE"].map(&mut start);
        // Two short arrays may lie in one section.
        let b = if n < 300 && once_in(rng, 8) { "SIZE / 2" } else { b };
        calls += &format!("run({number}, region{number}, {n}, {b}, {c});\n");
    }
    format!("{text}int main(void) {{\n{calls}puts(\"ok\");\n}}\n")
}
