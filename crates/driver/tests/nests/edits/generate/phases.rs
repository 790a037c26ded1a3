//! Cases that each pass their own part of the arrays through several loops, by way of private arrays and sums.

use fastrand::Rng;

use super::{Region, once_in, one_of};

/// The levels of a stage that has any.
const LEVELS: i32 = 2;

/// Where a loop runs, or where a private array has been set: from `first` to `n + end`, in the levels from `top` on.
#[derive(Clone, Copy)]
struct Span {
    first: i32,
    end: i32,
    top: i32,
    levels: i32,
}

impl Span {
    fn holds(self, other: Span, [across, down]: [i32; 2]) -> bool {
        self.first <= other.first + across
            && other.end + across <= self.end
            && self.top <= other.top + down
            && other.levels + down <= self.levels
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    /// It has `loop vector`, and so no loop may have a dependence.
    is_directed: bool,
    has_levels: bool,
    private: [(&'static str, Option<Span>); 2],
}

fn element(array: &str, span: Span, [across, down]: [i32; 2]) -> String {
    let level = if span.levels > 1 { "k" } else { "0" };
    format!("{array}[({level} + {down}) * n + i + {across}]")
}

impl Writer<'_> {
    fn shift(&mut self, span: Span) -> [i32; 2] {
        match self.rng.u8(..12) {
            0 if span.first > 0 => [-1, 0],
            1 if span.end < 0 => [1, 0],
            2 if span.top > 0 => [0, -1],
            _ => [0, 0],
        }
    }

    fn operand(&mut self, span: Span, written: &str) -> String {
        let mut shift = self.shift(span);
        let set = Vec::from_iter(
            self.private.iter().filter(|(_, own)| own.is_some_and(|own| own.holds(span, shift))).map(|it| it.0),
        );
        let array = if !set.is_empty() && !once_in(self.rng, 3) {
            one_of(self.rng, &set)
        } else {
            one_of(self.rng, &["x", "x", "y"])
        };
        if self.is_directed && array == written && shift[1] == 0 {
            shift = [0, 0];
            if self.private.iter().any(|(name, own)| *name == array && !own.is_some_and(|own| own.holds(span, shift))) {
                return "i".into();
            }
        }
        if once_in(self.rng, 8) { "scalar".into() } else { element(array, span, shift) }
    }

    fn stage(&mut self) -> String {
        let [first, end] = if once_in(self.rng, 4) { [1, -1] } else { [0, 0] };
        let levels = if self.has_levels && !once_in(self.rng, 6) { LEVELS } else { 1 };
        let span = Span { first, end, top: (levels > 1 && once_in(self.rng, 6)).into(), levels };
        let written = one_of(self.rng, &["t", "t", "u", "y", "y", "sum"]);
        let value = format!("{} * 3 + {}", self.operand(span, written), self.operand(span, written));
        let is_guarded = written == "y" && once_in(self.rng, 5);
        let statement = match written {
            "sum" => format!("sum += {value};"),
            _ => format!(
                "{}{} = {value};",
                if is_guarded { "if (x[i] & 2) " } else { "" },
                element(written, span, [0, 0])
            ),
        };
        for (_, own) in self
            .private
            .iter_mut()
            .filter(|(name, own)| *name == written && own.is_none_or(|own| span.holds(own, [0, 0])))
        {
            *own = Some(span);
        }
        let directive = match (self.is_directed, written) {
            (false, _) => "",
            (true, "sum") => "#pragma acc loop vector reduction(+:sum)\n",
            (true, _) => "#pragma acc loop vector\n",
        };
        let inner = format!("{directive}for (int i = {first}; i < n + {end}; i++) {statement}\n");
        let nest =
            if levels > 1 { format!("for (int k = {}; k < levels; k++) {{\n{inner}}}\n", span.top) } else { inner };
        if written == "y" && once_in(self.rng, 6) { format!("if (scalar & 1) {{\n{nest}}}\n") } else { nest }
    }

    fn statement(&mut self) -> &'static str {
        one_of(
            self.rng,
            &["scalar += sum;\n", "scalar = y[1] + 1;\n", "y[2] += scalar + sum;\n", "scalar ^= x[0];\n", "sum = 3;\n"],
        )
    }
}

pub fn region(rng: &mut Rng, number: usize) -> Region {
    let (is_directed, is_long, has_cases) = (once_in(rng, 3), once_in(rng, 3), !once_in(rng, 5));
    let has_levels = once_in(rng, if is_long { 5 } else { 2 });
    let n = if is_long { rng.usize(16384..16500) } else { rng.usize(3..200) };
    let mut writer = Writer { rng, is_directed, has_levels, private: [("t", None), ("u", None)] };
    let mut stages = String::new();
    for _ in 0..writer.rng.u32(2..6) {
        stages += &writer.stage();
        stages += if once_in(writer.rng, 4) { writer.statement() } else { "" };
    }
    let (declarations, ending) = match rng.u8(..3) {
        0 => (format!("unsigned t[{0}], u[{0}];", LEVELS as usize * n), ""),
        1 if !is_directed => ("unsigned *t = malloc(levels * n * sizeof *t), u[levels * n];".into(), "free(t);\n"),
        _ => ("unsigned t[levels * n], u[levels * n];".into(), ""),
    };
    let helpers = format!(
        "{}static void work{number}(int n, int levels, unsigned scalar, const unsigned *x, unsigned *y, unsigned *out) {{\n\
         {declarations}\nunsigned sum = 0;\n{stages}*out = sum + scalar;\n{ending}}}\n",
        if is_directed { "#pragma acc routine vector\n" } else { "" }
    );
    // A shorter stride has the cases meet.
    let stride = if !is_directed && once_in(rng, 8) { "(n - 1)" } else { "levels * n" };
    let cases = match rng.u8(..3) {
        _ if !has_cases && !is_directed => "",
        0 if !is_directed => {
            "for (int half = 0; half < n % 2 + 1; half++)\nfor (int each = half; each < half + 1; each++)"
        }
        _ => "for (int each = 0; each < cases; each++)",
    };
    let body = format!(
        "int levels = {LEVELS} + n / SIZE, cases = n % 3 + 1, each = 0;\n#pragma acc {} present(a, b, c)\n{cases}\n\
         work{number}(n, levels, each, a + each * {stride}, b + each * {stride}, c + each);\n",
        if is_directed { "parallel loop gang" } else { "kernels" }
    );
    Region { helpers, body, n, may_overlap: !is_directed }
}
