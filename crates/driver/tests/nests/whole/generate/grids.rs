//! Compute constructs over the grids. Each writes one grid at its own row and column, and reads the others anywhere.

use super::Generator;
use super::data::{Naming, clause};
use super::text::{ARRAYS, BINS, ROWS};

/// The clauses of an outer and an inner `loop`. `-` is no directive.
const LEVELS: &[[&str; 2]] = &[
    ["", ""],
    ["", "-"],
    ["gang", "vector"],
    ["gang", "worker"],
    ["gang", "worker vector"],
    ["gang", "auto"],
    ["gang worker", "vector"],
    ["gang vector", "seq"],
    ["gang worker vector", "-"],
    ["gang(static:2)", "vector"],
    ["gang(static:*) worker", ""],
    ["worker", "vector"],
    ["auto", "auto"],
];
/// Those that need a tight nest.
const TIGHT: &[[&str; 2]] = &[
    ["collapse(2)", "-"],
    ["gang vector collapse(2)", "-"],
    ["gang(static:5) worker collapse(2)", "-"],
    ["collapse(force:2)", "-"],
    ["tile(4,3)", "-"],
    ["gang vector tile(*,*)", "-"],
    ["gang worker vector tile(32,2)", "-"],
    ["gang(dim:2)", "gang(dim:1) vector"],
    ["seq", "gang vector"],
];
const OPENMP: &[[&str; 2]] = &[
    ["teams distribute", "parallel for"],
    ["teams distribute num_teams(3) thread_limit(40)", "parallel for simd"],
    ["teams distribute parallel for", "simd"],
    ["teams distribute parallel for dist_schedule(static,3)", "-"],
    ["teams loop", "-"],
    ["parallel for", "-"],
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Cells,
    /// Each row is summed, and the sum then used.
    RowSums,
    /// Each row passes through a private array.
    Staged,
    RowRoutine,
    GangRoutine,
}

struct Kernel {
    out: usize,
    from: usize,
    /// The directive of each inner loop, without its clauses for variables.
    inner: Option<String>,
    reduces: bool,
    counts: bool,
    atomic: &'static str,
}

impl Kernel {
    fn reductions(&self) -> &'static str {
        if self.reduces { " reduction(+:total) reduction(max:most)" } else { "" }
    }
}

impl Generator {
    /// The frames declare and fill them. No other kind comes with this one, so they are the only arrays.
    pub fn grids(&mut self) {
        for array in 0..ARRAYS.len() {
            let array = self.add_array(vec![self.text.whole(array)], Naming::UnlessPresent);
            self.arrays[array].halves = (array < ROWS).then(|| self.text.halves(array));
        }
    }

    pub fn change_grid_on_host(&mut self) {
        let grid = self.rng.usize(..ROWS);
        self.for_host(grid);
        let cell = self.text.cell(grid, "n / 2", "j");
        self.text.start_loop("j", 0, "m", 1);
        self.text.assign(&cell, &format!("{cell} / 2 + j"));
        self.text.end_loop();
    }

    fn grid_clause(&mut self, array: usize, is_written: bool, is_openmp: bool) -> String {
        let kind = self.for_kernel(array, is_written);
        let is_left_out = self.arrays[array].is_present() && self.chance(20);
        if is_left_out { String::new() } else { clause(kind, &self.text.whole(array), is_openmp) }
    }

    pub fn grid_kernel(&mut self) {
        use Shape::*;
        let shape = self.pick(&[Cells, Cells, Cells, RowSums, RowSums, Staged, RowRoutine, GangRoutine]);
        let calls = matches!(shape, RowRoutine | GangRoutine);
        let (out, is_openmp) = (self.rng.usize(..ROWS), !calls && self.chance(15));
        let (from, reduces, counts) = ((out + self.rng.usize(1..ROWS)) % ROWS, self.chance(35), self.chance(25));
        let (reduces, counts) = (reduces && !calls, counts && !calls);
        let [outer, inner] = match shape {
            _ if is_openmp => self.pick(OPENMP),
            Cells if self.chance(50) => self.pick(TIGHT),
            RowRoutine => [self.pick(&["gang", "", "gang(static:3)"]), "-"],
            _ => self.pick(LEVELS),
        };
        let (model, atomic) = if is_openmp { ("omp", "omp atomic") } else { ("acc loop", "acc atomic") };
        let kernel =
            Kernel { out, from, inner: (inner != "-").then(|| format!("{model} {inner}")), reduces, counts, atomic };

        let used = [(out, true), (from, false), (ROWS, true), (BINS, true)];
        let used = Vec::from_iter(
            used.into_iter().zip([true, true, shape == RowSums, counts]).filter(|it| it.1).map(|it| it.0),
        );
        let mut clauses: String =
            used.iter().map(|&(array, writes)| self.grid_clause(array, writes, is_openmp)).collect();
        let queue = self.queue().filter(|_| !reduces && !is_openmp);
        clauses += &self.order(&Vec::from_iter(used.iter().map(|it| it.0)), queue, !is_openmp);
        let private = if shape == Staged { " private(t, j, own)" } else { " private(t, j)" };
        let private = if outer.contains("collapse") || outer.contains("tile") || outer == "seq" { "" } else { private };
        let on_loop = format!("{outer}{private}{}", kernel.reductions());
        if is_openmp {
            self.text.directive(&format!("omp target {on_loop}{clauses}"));
            return self.rows(shape, &kernel);
        }

        // Only `parallel` runs a gang routine, or has dimensions.
        let needs_parallel = shape == GangRoutine || outer.contains("dim:");
        let construct = self.pick(
            &["parallel", "parallel", "parallel", "kernels", "kernels", "serial"][..if needs_parallel { 1 } else { 6 }],
        );
        let shares_gangs = shape == GangRoutine || outer.contains("gang") || inner.contains("gang");
        if construct != "serial" {
            let gangs = self.pick(&[" num_gangs(1)", " num_gangs(3)", " num_gangs(n + 2)", "", ""]);
            clauses += if outer.contains("dim:") { " num_gangs(2, 3)" } else { if shares_gangs { gangs } else { "" } };
            clauses += self.pick(&[" num_workers(1)", " num_workers(3)", "", ""]);
            clauses += self.pick(&[
                " vector_length(1)",
                " vector_length(8)",
                " vector_length(64)",
                " vector_length(m)",
                "",
                "",
            ]);
        }
        if shape != GangRoutine && self.chance(50) {
            self.text.directive(&format!("acc {construct} loop {on_loop}{clauses}"));
            return self.rows(shape, &kernel);
        }
        self.text.open(&format!("acc {construct}{clauses}{}", if reduces { " copy(total, most)" } else { "" }));
        if shape == GangRoutine {
            self.text.call(&format!("by_gangs({}, {}, m, n)", ARRAYS[out], ARRAYS[from]));
        } else {
            self.text.directive(&format!("acc loop {on_loop}"));
            self.rows(shape, &kernel);
        }
        self.text.close(&format!("acc {construct}"));
    }

    fn start_loop(&mut self, index: &str, end: &str) {
        let (first, step) = (self.pick(&[0, 0, 1]), self.pick(&[1, 1, 1, 2, -1]));
        self.text.start_loop(index, first, end, step);
    }

    fn start_columns(&mut self, kernel: &Kernel, clauses: &str, is_whole: bool) {
        kernel.inner.iter().for_each(|directive| self.text.directive(&format!("{directive}{clauses}")));
        if is_whole { self.text.start_loop("j", 0, "m", 1) } else { self.start_loop("j", "m") }
    }

    fn rows(&mut self, shape: Shape, kernel: &Kernel) {
        self.start_loop("i", "n");
        let extra = match shape {
            Shape::RowRoutine => {
                let (routine, to) = (self.pick(&["by_lanes", "by_workers"]), self.text.row(kernel.out, "i"));
                self.text.call(&format!("{routine}({to}, {}, m)", self.text.row(kernel.from, "i")));
                return self.text.end_loop();
            }
            Shape::RowSums => {
                let (row, value) = (self.text.item("r", "i"), self.value(kernel));
                self.text.assign("t", &row);
                self.start_columns(kernel, " reduction(+:t)", false);
                self.text.assign("t", &format!("t + {value}"));
                self.text.end_loop();
                self.text.assign(&row, &self.text.modulo("t", "997"));
                "t".into()
            }
            Shape::Staged => {
                let value = self.value(kernel);
                self.start_columns(kernel, "", true);
                self.text.assign(&self.text.item("own", "j"), &value);
                self.text.end_loop();
                self.text.item("own", "m - 1 - j")
            }
            _ => "1".into(),
        };
        self.start_columns(kernel, kernel.reductions(), false);
        self.cell(kernel, &extra);
        self.text.end_loop();
        self.text.end_loop();
    }

    fn cell(&mut self, kernel: &Kernel, extra: &str) {
        let (cell, is_masked) = (self.text.cell(kernel.out, "i", "j"), self.chance(25));
        if is_masked {
            let mask = self.value(kernel);
            self.text.start_if(&format!("{} > 0", self.text.modulo(&mask, "3")));
        }
        let value = self.value(kernel);
        self.text.assign(&cell, &self.text.modulo(&format!("{cell} + {value} + {extra}"), "1009"));
        if kernel.reduces {
            self.text.assign("total", &format!("total + {cell}"));
            self.text.assign("most", &self.text.larger("most", &cell));
        }
        if kernel.counts {
            let bin = self.text.item("h", &self.text.modulo(&cell, "8"));
            self.text.directive(kernel.atomic);
            self.text.assign(&bin, &format!("{bin} + 1"));
        }
        if is_masked {
            self.text.end_if();
        }
    }

    fn value(&mut self, kernel: &Kernel) -> String {
        let next = self.text.modulo("j + 1", "m");
        let (row, column) = (self.pick(&["i", "i", "n - 1 - i", "0"]), self.pick(&["j", "j", "m - 1 - j", &next]));
        let cell = self.text.cell(kernel.from, row, column);
        match self.rng.u8(..4) {
            0 => format!("mixed({cell}, j)"),
            1 => format!("{cell} * (i + 2)"),
            _ => cell,
        }
    }
}
