//! Small regions that follow each other, with or without code of the host's between them.

use fastrand::Rng;

use super::{Region, once_in, one_of};

const ARRAYS: [&str; 3] = ["a", "b", "c"];

/// No iteration reads what another writes, unless the arrays overlap.
fn statement(rng: &mut Rng, may_sum: bool) -> (String, &'static str) {
    let (written, sums) = (one_of(rng, &ARRAYS), may_sum && once_in(rng, 3));
    let mut operand = || match one_of(rng, &["a", "b", "c", "a", "b", "scale"]) {
        "scale" => one_of(rng, &["scale", "scale", "sum"]).replace("sum", if sums { "3" } else { "sum" }),
        array if array == written && !sums || !once_in(rng, 6) => format!("{array}[#]"),
        array => format!("{array}[{}]", one_of(rng, &["# + 1", "# - 1", "n - 1 - #", "0", "# / 2"])),
    };
    let value = format!("{} * 3 + {}", operand(), operand());
    match rng.u8(..8) {
        _ if sums => (format!("sum += {value};"), " reduction(+:sum)"),
        0 => (format!("if ({written}[#] & 2) {written}[#] = {value};"), ""),
        1 => (format!("{{ own[0] = {value}, own[1] = 5; {written}[#] = own[{written}[#] & 1]; }}"), " private(own)"),
        _ => (format!("{written}[#] = {value};"), ""),
    }
}

pub fn region(rng: &mut Rng) -> Region {
    let (is_kernels, is_nest) = (once_in(rng, 3), once_in(rng, 3));
    let queue = if once_in(rng, 6) { " async(1)" } else { "" };
    let mut body =
        String::from("unsigned sum = 1, scale = 2, own[2], *alias = &scale;\nfor (int step = 0; step < 2; step++) {\n");
    for _ in 0..rng.u32(2..5) {
        let (statement, clause) = statement(rng, queue.is_empty());
        let end = if once_in(rng, 8) { one_of(rng, &["n - 1", "n / 2", "scale % 8"]) } else { "n" };
        let data = one_of(rng, &["present(a, b, c)", "present(a, b, c)", "default(present)", "copy(a[0:1])"]);
        let (collapse, loops, place) = match is_nest {
            true => (
                " collapse(2)",
                format!("for (int j = 0; j < 3; j++) for (int i = 0; i < {end}; i++)"),
                "(j * (n + 8) + i)",
            ),
            false => ("", format!("for (int i = 0; i < {end}; i++)"), "i"),
        };
        let statement = statement.replace("n - 1 - #", "3 * n + 24 - #").replace('#', place);
        let construct = if is_kernels { "kernels" } else { "parallel" };
        body += &format!("#pragma acc {construct} loop{collapse}{clause} {data}{queue}\n{loops} {statement}\n");
        body += match once_in(rng, 2) {
            true => one_of(
                rng,
                &["sum = 0;\n", "sum = 0;\n", "scale += 2;\n", "sum += scale;\n", "*alias = sum;\n", "result++;\n"],
            ),
            false => "",
        };
    }
    body += "}\n#pragma acc wait\nresult += sum;\n";
    Region { helpers: String::new(), body, n: rng.usize(3..300), may_overlap: false }
}
