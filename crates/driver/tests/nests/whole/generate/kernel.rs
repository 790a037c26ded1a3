//! Compute constructs over views. Each writes one view at its own subscript, and reads others anywhere.

use super::Generator;
use super::data::{Queue, clause};
use super::views::View;

/// Each construct, and the directive of its loop if that stands apart. An empty one leaves the loop to the compiler.
const OPENACC: &[(&str, Option<&str>)] = &[
    ("acc parallel loop", None),
    ("acc parallel loop", None),
    ("acc parallel loop gang vector", None),
    ("acc parallel loop gang num_gangs(3)", None),
    ("acc kernels loop", None),
    ("acc kernels loop independent", None),
    ("acc serial loop", None),
    ("acc parallel", Some("acc loop")),
    ("acc kernels", Some("")),
];
const OPENMP: &[(&str, Option<&str>)] = &[
    ("omp target teams distribute parallel for", None),
    ("omp target teams distribute parallel for", None),
    ("omp target teams distribute", None),
    ("omp target parallel for", None),
    ("omp target", Some("")),
];

pub struct Operands {
    pub out: View,
    pub from: Vec<View>,
}

impl Generator {
    pub fn operands(&mut self) -> Operands {
        let views = self.views.clone();
        let out = &views[self.rng.usize(..views.len())];
        let is_apart = |view: &View| view.element != out.element && !(view.overlaps && view.array == out.array);
        let mut from = self.some_of((0..views.len()).filter(|&view| is_apart(&views[view])), 2);
        from.dedup_by_key(|view| if views[*view].overlaps { Err(views[*view].array) } else { Ok(*view) });
        Operands { out: out.clone(), from: Vec::from_iter(from.into_iter().map(|view| views[view].clone())) }
    }

    /// Makes the operands ready, and returns the clauses for data and queues of a kernel that uses them.
    pub fn prepare(&mut self, operands: &Operands, overwrites: bool, queue: Queue) -> String {
        let (out, is_openmp) = (&operands.out, self.is_openmp);
        let mut views = Vec::from_iter([out].into_iter().chain(&operands.from));
        views.sort_by_key(|view| view.array);
        views.dedup_by_key(|view| view.array);
        let (mut arrays, mut clauses) = (Vec::from_iter(views.iter().map(|view| view.array)), Vec::new());
        for (block, members) in self.blocks.clone() {
            if views.iter().any(|view| members.contains(&view.array)) && self.chance(50) {
                members.clone().for_each(|member| _ = self.for_kernel(member, member == out.array));
                views.retain(|view| !members.contains(&view.array));
                arrays.extend(members);
                clauses.push(clause("copy", &block, is_openmp));
            }
        }
        // Once OpenMP maps one part of a variable, it maps no other implicitly.
        let omits_all = self.chance(50) && views.iter().all(|view| !self.arrays[view.array].needs_clause(is_openmp));
        for view in views {
            let (is_out, array) = (view.array == out.array, &self.arrays[view.array]);
            let (is_absent, may_omit) = (!array.is_present(), !is_openmp && !array.needs_clause(false));
            let kind = self.for_kernel(view.array, is_out);
            let kind = if is_out && is_absent && overwrites && !view.is_part { "copyout" } else { kind };
            if !(omits_all || may_omit && self.chance(30)) {
                clauses.push(clause(kind, &view.name, is_openmp));
            }
        }
        self.rng.shuffle(&mut clauses);
        clauses.concat() + &self.order(&arrays, queue, true)
    }

    /// Writes a construct whose loop takes `i` from zero to below `end`.
    pub fn region(&mut self, clauses: &str, on_loop: &str, end: &str, body: impl FnOnce(&mut Generator)) {
        let all = if self.is_openmp { OPENMP } else { OPENACC };
        let suitable = Vec::from_iter(all.iter().filter(|(_, inner)| inner.is_none() || on_loop.is_empty()));
        let &(construct, inner) = self.pick(&suitable);
        match inner {
            None => self.text.directive(&format!("{construct}{on_loop}{clauses}")),
            Some(_) => self.text.open(&format!("{construct}{clauses}")),
        }
        inner.iter().filter(|inner| !inner.is_empty()).for_each(|inner| self.text.directive(inner));
        let step = self.pick(&[1, 1, 1, -1]);
        self.text.start_loop("i", 0, end, step);
        body(self);
        self.text.end_loop();
        inner.iter().for_each(|_| self.text.close(construct));
    }

    /// Assigns to the output at `subscript`, from the inputs and `extra`.
    pub fn store(&mut self, operands: &Operands, subscript: &str, extra: &str) {
        let (out, mut sum) = (&operands.out, format!("{extra} + {subscript}"));
        for view in &operands.from {
            let at = match self.rng.u8(..3) {
                0 if view.length >= out.length => subscript.into(),
                1 if view.length >= out.length => format!("{} - ({subscript})", view.length - 1),
                _ => {
                    let (stride, offset) = (self.rng.u8(1..4), self.rng.u8(..9));
                    self.text.modulo(&format!("{stride} * ({subscript}) + {offset}"), &view.length.to_string())
                }
            };
            sum += &format!(" + {} * {}", self.rng.u8(1..5), view.at(&at));
        }
        if !self.constants.is_empty() {
            sum += &format!(" + {}", self.constants[self.rng.usize(..self.constants.len())]);
        }
        self.text.assign(&out.at(subscript), &self.text.modulo(&sum, "1009"));
    }

    pub fn kernel(&mut self) {
        let (operands, overwrites, reduces) = (self.operands(), self.chance(35), self.chance(15));
        let queue = self.queue().filter(|_| !reduces);
        let (clauses, end) = (self.prepare(&operands, overwrites, queue), self.number(operands.out.length));
        let own = operands.out.at("i");
        self.region(&clauses, if reduces { " reduction(+:total)" } else { "" }, &end, |inside| {
            inside.store(&operands, "i", if overwrites { "1" } else { &own });
            if reduces {
                inside.text.assign("total", &format!("total + {own}"));
            }
        });
    }
}
