//! Loops under `kernels` that pass values to each other through work arrays, at shifted subscripts.

use fastrand::Rng;

use super::{Region, once_in, one_of};

const WORK: [&str; 3] = ["t", "u", "v"];

pub fn region(rng: &mut Rng) -> Region {
    let (is_nest, mut set, mut stages) = (rng.bool(), Vec::<(&str, i32)>::new(), String::new());
    let count = rng.usize(2..6);
    for stage in 0..count {
        let is_output = stage + 1 == count || stage > 0 && once_in(rng, 5);
        let written = if is_output { one_of(rng, &["b", "b", "c", "a"]) } else { one_of(rng, &WORK) };
        // The loop leaves out this much at each end, so that all it reads has been set.
        let mut margin = i32::from(once_in(rng, 4));
        let mut operand = || {
            let (array, own) = if set.is_empty() || once_in(rng, 4) { ("a", -1) } else { set[rng.usize(..set.len())] };
            let shift = one_of(
                rng,
                &["", "", " + 1", " - 1", if is_nest { " + n" } else { "" }, if is_nest { " - n" } else { "" }],
            );
            let shift =
                if array == written && !once_in(rng, 4) || array == "a" && shift.ends_with("- n") { "" } else { shift };
            margin = margin.max(own + i32::from(!shift.is_empty()));
            if once_in(rng, 16) && own == 0 { format!("{array}[#/2]") } else { format!("{array}[#{shift}]") }
        };
        let value = format!("{} * 3 + {}", operand(), operand());
        let old = set.iter().find(|each| each.0 == written).map(|each| each.1);
        let statement = match rng.u8(..8) {
            0 if is_output => format!("result += {value};"),
            1 if is_output || old.is_some_and(|old| old <= margin) => format!("if (a[#] & 4) {written}[#] = {value};"),
            _ => format!("{written}[#] = {value};"),
        };
        if !is_output {
            set.retain(|each| each.0 != written);
            set.push((written, old.map_or(margin, |old| old.min(margin))));
        }
        let rows = if is_nest { format!("for (int j = {margin}; j < rows - {margin}; j++) ") } else { String::new() };
        let statement = statement.replace('#', if is_nest { "(j * n + i)" } else { "i" });
        stages += &format!("{rows}for (int i = {margin}; i < n - {margin}; i++) {statement}\n");
        stages += if once_in(rng, 10) { "a[n + 7] += 1;\n" } else { "" };
    }
    let sections = "t[0:all], u[0:all], v[0:all]";
    let region = |inside: &str, clauses: &str| {
        format!("#pragma acc kernels present(a, b, c){clauses}\n{{\n{inside}{stages}}}\n")
    };
    let on_heap = "unsigned *t = calloc(all, 4), *u = calloc(all, 4), *v = calloc(all, 4);\n";
    let created = region("", &format!(" create({sections})"));
    let body = match rng.u8(..4) {
        0 => region("unsigned t[all], u[all], v[all];\n", ""),
        // The region's own clause then creates nothing, and what it stores is read afterwards.
        1 => format!(
            "{on_heap}#pragma acc data copy({sections})\n{created}for (int i = 0; i < all; i++) result = result * 3 + t[i] + u[i] + v[i];\n"
        ),
        _ => format!("{on_heap}{created}"),
    };
    let body = format!("int rows = {}, all = rows * n;\n{body}", if is_nest { "n % 16 + 6" } else { "1" });
    Region { helpers: String::new(), body, n: rng.usize(4..200), may_overlap: true }
}
