//! Nests in which each row has a recurrence along memory, or in which each element is a sum of products.

use fastrand::Rng;

use super::{Region, once_in, one_of};

pub fn sweeps(rng: &mut Rng) -> Region {
    let (mut sweeps, is_declared) = (String::new(), rng.bool());
    for _ in 0..rng.u32(1..4) {
        let (header, before) = match rng.u8(..8) {
            0 => ("int i = 1; i < n; i += 2", "i - 1"),
            1 => ("int i = 1; i < n - j % 3; i++", "i - 1"),
            2..5 => ("int i = n - 2; i >= 0; i--", "i + 1"),
            _ => ("int i = 1; i < n; i++", "i - 1"),
        };
        let written = one_of(rng, &["y", "y", "z"]);
        let mut operand = || {
            let place = if once_in(rng, 8) {
                one_of(rng, &["n - 1 - i", "i / 2", "0"])
            } else {
                one_of(rng, &["i", "i", before])
            };
            format!("{}[{place}]", one_of(rng, &["x", "y", "z"]))
        };
        let value = format!("{} * 3 + {}", operand(), operand());
        let statement = match rng.u8(..8) {
            0 => format!("if (x[i] & 1) {written}[i] = carry += {value};"),
            1 => format!("carry = carry * 5 + {value};"),
            2 => format!("{{ {written}[i] = carry += {value}; if (carry % 512 == 0) break; }}"),
            3..6 => format!("{written}[i] = {written}[{before}] + {value};"),
            _ => format!("{written}[i] = carry = carry * 5 + {value};"),
        };
        sweeps += &format!("for ({header}) {statement}\n");
        sweeps +=
            if once_in(rng, 3) { one_of(rng, &["y[n - 1] += carry;\n", "carry += z[1] + y[n / 2];\n"]) } else { "" };
    }
    // A shorter pitch has the rows meet.
    let pitch = one_of(rng, &["n", "n", "(n + 3)", if is_declared { "n" } else { "(n - 1)" }]);
    let body = format!(
        "int rows = n % 50 + 60;\n#pragma acc {} present(a, b, c)\nfor (int j = 0; j < rows; j++) {{\n\
         unsigned *x = a + j * {pitch}, *y = b + j * {pitch}, *z = c + j * {pitch}, carry = j;\n{sweeps}z[0] += carry;\n}}\n",
        if is_declared { "parallel loop" } else { "kernels" }
    );
    Region { helpers: String::new(), body, n: rng.usize(60..140), may_overlap: !is_declared }
}

/// The factors are small whole numbers, so no sum is rounded.
pub fn product(rng: &mut Rng) -> Region {
    let left = match once_in(rng, 6) {
        true => one_of(rng, &["x[i * terms + k + j % 2]", "(k > j ? x[i * terms + k] : 1)", "x[k]"]),
        false => one_of(rng, &["x[i * terms + k]", "x[k * rows + i]", "(x[i * terms + k] - 3)", "(double)(i + k)"]),
    };
    let right = one_of(rng, &["y[k * n + j]", "y[j * terms + k]", "(2 * y[k * n + j])", "y[k * n + j % 7]"]);
    let sign = one_of(rng, &["+=", "+=", "-="]);
    let header = match once_in(rng, 6) {
        true => {
            one_of(rng, &["int k = 0; k < i % terms; k++", "int k = 0; k < terms; k += 2", "int k = 0; k < n - n; k++"])
        }
        false => one_of(rng, &["int k = 0; k < terms; k++", "int k = terms - 1; k > 0; k--"]),
    };
    let (columns, update) = ("for (int j = 0; j < n; j++)", format!("{sign} {left} * {right};"));
    let miss = if once_in(rng, 8) { one_of(rng, &["if (sum > 900) sum = 0;", "z[i * n + j] = sum;"]) } else { "" };
    let (directive, nest) = match rng.u8(..4) {
        0 => ("kernels", format!("for ({header}) {columns} z[i * n + j] {update}")),
        1 => ("parallel loop collapse(2)", format!("{columns} for ({header}) z[i * n + j] {update}")),
        _ => {
            let (start, end) = (
                one_of(rng, &["0", "z[i * n + j]", "j"]),
                one_of(rng, &["sum", "2 * sum + z[i * n + j]", "sum > 0 ? sum : i"]),
            );
            let nest = format!(
                "{columns} {{\ndouble sum = {start};\nfor ({header}) {{ sum {update} {miss} }}\nz[i * n + j] = {end};\n}}"
            );
            (one_of(rng, &["kernels", "parallel loop collapse(2)"]), nest)
        }
    };
    // A launch takes tiles if it has 16 of them.
    let body = format!(
        "int rows = 449 + n % 8, terms = n % 16 + 5;\nstatic double x[SIZE], y[SIZE], z[SIZE];\n\
         for (int i = 0; i < SIZE; i++) x[i] = i * 7 % 11, y[i] = i * 5 % 13 - 6, z[i] = i % 3;\n\
         #pragma acc {directive} copyin(x[0:10000], y[0:10000]) copy(z[0:rows * n])\nfor (int i = 0; i < rows; i++) {nest}\n\
         for (int i = 0; i < SIZE; i++) result = result * 3 + (int)z[i];\n"
    );
    Region { helpers: String::new(), body, n: rng.usize(129..150), may_overlap: false }
}
