//! Values at the edges: NaNs and infinities in reductions, and loops that run no times.

use super::Generator;
use super::data::clause;
use super::text::Part;

/// The frames' `special` makes these of its argument when the program runs.
const NAN: &str = "special(nil + 0)";
const INFINITIES: [&str; 2] = ["special(nil + 1)", "special(nil + 2)"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// `m = m > x ? m : x`, which is Fortran's `max`. In order, a NaN lasts only until the next number.
    TakesNan,
    /// `m = x > m ? x : m`
    SkipsNan,
    /// `if (x > m) m = x`
    Branch,
    /// `fmax`, which Fortran lacks.
    Library,
    /// The numbers are small and whole, so the order of a sum doesn't matter.
    Sum,
}

impl Generator {
    pub fn reduce_extremes(&mut self) {
        use Step::*;
        let steps = [TakesNan, TakesNan, SkipsNan, Branch, Sum, Library];
        let step = self.pick(&steps[..steps.len() - usize::from(self.is_fortran())]);
        let (data, result, length) = (self.name("x"), self.name("e"), self.length());
        let (c, fortran) = self.pick(&[("double", "real(8)"), ("float", "real(4)")]);
        let c = format!("{c} {data}[{length}], {result};");
        self.text.write(Part::Locals, &c, &format!("{fortran} :: {data}(0:{}), {result}", length - 1));
        self.fill_reals(&data, length, step);
        let start = self.pick(&["0", "0", "-7", INFINITIES[0], INFINITIES[1]]);
        self.text.assign(&result, start);

        let (extreme, than) = self.pick(&[("max", ">"), ("max", ">"), ("min", "<")]);
        let reduction = format!(" reduction({}:{result})", if step == Sum { "+" } else { extreme });
        let (x, end) = (self.text.item(&data, "i"), self.number(length));
        let clauses = if self.chance(50) { clause("copyin", &data, self.is_openmp) } else { String::new() };
        let construct = match self.is_openmp {
            true => self.pick(&["omp target teams distribute parallel for", "omp target teams loop"]),
            false => self.pick(&["acc parallel loop", "acc kernels loop", "acc kernels loop"]),
        };
        let is_inferred = construct.contains("kernels") && self.chance(70);
        self.text.directive(&format!("{construct}{}{clauses}", if is_inferred { "" } else { &reduction }));
        self.text.start_loop("i", 0, &end, 1);
        let (c, fortran) = match step {
            TakesNan => (format!("{result} {than} {x} ? {result} : {x}"), format!("{extreme}({result}, {x})")),
            SkipsNan => {
                (format!("{x} {than} {result} ? {x} : {result}"), format!("merge({x}, {result}, {x} {than} {result})"))
            }
            Branch => (x.clone(), x.clone()),
            Library => (format!("f{extreme}({result}, {x})"), String::new()),
            Sum => (format!("{result} + {x}"), format!("{result} + {x}")),
        };
        let guard = if step == Branch { format!("if ({x} {than} {result}) ") } else { String::new() };
        self.text.line(&format!("{guard}{result} = {c};"), &format!("{guard}{result} = {fortran}"));
        self.text.end_loop();
        let result = self.text.choose(result.clone(), format!("real({result}, 8)"));
        self.text.assign("total", &format!("1000 * total + class_of({result})"));
    }

    fn fill_reals(&mut self, data: &str, length: u32, step: Step) {
        let number = self.text.modulo(&format!("{} * i + 5", self.rng.u8(1..)), "41");
        let shift = self.pick(&[0, 20, 50]);
        self.text.start_loop("i", 0, &length.to_string(), 1);
        self.text.assign(&self.text.item(data, "i"), &format!("{number} - {shift}"));
        self.text.end_loop();
        let ends_in_nan = self.chance(if step == Step::TakesNan { 70 } else { 25 });
        let specials = [INFINITIES[0], INFINITIES[1], NAN, NAN];
        for _ in 0..self.rng.u8(..4) {
            let special = self.pick(&specials[..if step == Step::TakesNan && !ends_in_nan { 2 } else { 4 }]);
            self.text.assign(&self.text.item(data, &self.rng.u32(..length).to_string()), special);
        }
        if ends_in_nan {
            self.text.start_loop("i", self.rng.u32(..length), &length.to_string(), 1);
            self.text.assign(&self.text.item(data, "i"), NAN);
            self.text.end_loop();
        }
    }

    /// The host runs a nest with several outer counts, one of them zero, and the inner bound divides by that count.
    pub fn empty_loop(&mut self) {
        let construct = match self.is_openmp {
            true => self.pick(&[["omp target teams distribute", "omp parallel for"], ["omp target teams loop", ""]]),
            false => self.pick(&[
                ["acc parallel loop", "acc loop"],
                ["acc parallel loop gang", "acc loop vector"],
                ["acc parallel loop", ""],
                ["acc kernels loop independent", "acc loop independent"],
                ["acc kernels loop", ""],
            ]),
        };
        // `kernels` copies scalars both ways, so the host may not change the count while one is queued.
        let queue = self.queue().filter(|_| !construct[0].contains("kernels"));
        let (operands, parts) = (self.operands(), self.name("parts"));
        let (clauses, length) = (self.prepare(&operands, false, queue), self.number(operands.out.length));
        self.text.write(Part::Locals, &format!("int {parts};"), &format!("integer :: {parts}"));
        let (step, stride) = (self.pick(&[1, -1]), self.rng.u8(1..5));
        self.text.start_loop("k", 0, "nil + 3", step);
        self.text.assign(&parts, &format!("{stride} * (k - {})", self.rng.u8(..2)));
        let share = match self.rng.u8(..3) {
            0 => format!("(({length} - {}) / {parts})", self.text.modulo(&length, &parts)),
            _ => format!("({length} / {parts})"),
        };
        self.text.directive(&format!("{} private(j){clauses}", construct[0]));
        self.text.start_loop("i", 0, &parts, 1);
        if !construct[1].is_empty() {
            self.text.directive(construct[1]);
        }
        self.text.start_loop("j", 0, &share, 1);
        let subscript = format!("i * {share} + j");
        self.store(&operands, &subscript, &operands.out.at(&subscript));
        (0..3).for_each(|_| self.text.end_loop());
    }
}
