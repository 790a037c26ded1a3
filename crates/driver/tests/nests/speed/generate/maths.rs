//! Calls of the maths functions that have vector forms. These alone are inexact, so the program itself compares each
//! result with the scalar library's.

use super::Draft;

const UNARY: [&str; 22] = [
    "acos", "acosh", "asin", "asinh", "atan", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp", "exp2", "expm1",
    "log", "log10", "log1p", "log2", "sin", "sinh", "tan", "tanh",
];
const BINARY: [&str; 3] = ["atan2", "hypot", "pow"];

impl Draft {
    pub fn maths(&mut self) -> Vec<String> {
        let (ty, suffix, tolerance) = self.pick(&[("float", "f", "1e-5"), ("double", "", "1e-13")]);
        let layout = self.layout.clone();
        // From 1/4 to 3/4, where every function is defined and of modest size and slope.
        let argument = |draft: &mut Draft| {
            let input = draft.array(vec![ty], &layout, false);
            let (input, counter) = (draft.own(input).remove(0).text, draft.counter(&layout).text);
            format!("({input} * 8 + {counter} + 110) / 256")
        };
        let mut calls = Vec::new();
        for _ in 0..self.rng.u8(1..=4) {
            calls.push(match self.pick(&[&UNARY[..], &BINARY].concat()) {
                "acosh" => format!("acosh{suffix}(1 + {})", argument(self)),
                name if BINARY.contains(&name) => format!("{name}{suffix}({}, {})", argument(self), argument(self)),
                name => format!("{name}{suffix}({})", argument(self)),
            });
        }
        let (output, value) = (self.array(vec![ty], &layout, true), calls.join(self.pick(&[" + ", " - ", " * "])));
        let place = self.own(output).remove(0).text;
        // It is then cleared, so that the digest covers only what the kernel should have left alone.
        self.comparisons = vec![format!("far += !(fabs({place} - ({value})) < {tolerance});"), format!("{place} = 0;")];
        vec![format!("{place} = {value};")]
    }
}
