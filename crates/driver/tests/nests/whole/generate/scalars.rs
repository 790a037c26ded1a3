//! Scalars whose data attribute is not what their clauses alone would say.

use super::Generator;
use super::data::clause;

impl Generator {
    /// The counters of a nest stay private, though a data clause names them.
    pub fn counters_in_clause(&mut self) {
        let (operands, depth) = (self.operands(), self.rng.usize(1..3));
        let (mut clauses, end) = (self.prepare(&operands, false, None), self.number(operands.out.length));
        let inner = &["j", "k"][..depth];
        let named = Vec::from_iter(self.some_of(0..=depth, 3).into_iter().map(|counter| ["i", "j", "k"][counter]));
        let counters = clause(self.pick(&["create", "copyin", "copy"]), &named.join(", "), self.is_openmp);
        let construct = (self.is_openmp || self.chance(70)).then(|| format!("{} data", self.model()));
        match &construct {
            Some(construct) => self.text.open(&format!("{construct}{counters}")),
            None => clauses += &counters,
        }
        // In C, OpenMP shares the counters of plain loops among the threads.
        let is_shared = self.is_openmp && !self.is_fortran();
        let private = if is_shared { format!(" private({})", inner.join(", ")) } else { String::new() };
        self.region(&clauses, &private, &end, |inside| {
            for counter in inner {
                let (count, step) = (inside.rng.u32(1..7), inside.pick(&[1, 1, 2, -1]));
                let end = inside.number(count);
                inside.text.start_loop(counter, 0, &end, step);
            }
            inside.store(&operands, "i", &format!("2 * {} + {}", operands.out.at("i"), inner.join(" * ")));
            inner.iter().for_each(|_| inside.text.end_loop());
        });
        construct.iter().for_each(|construct| self.text.close(construct));
    }

    /// Only OpenACC brings the count back with no clause.
    pub fn atomic_count(&mut self) {
        let (count, operands) = (self.scalar(), self.operands());
        self.define(&count, "");
        let (count, own, end) = (&count.name, operands.out.at("i"), self.number(operands.out.length));
        let mut clauses = self.prepare(&operands, false, None);
        if self.is_openmp {
            clauses += &clause("copy", count, true);
        }
        self.region(&clauses, "", &end, |inside| {
            inside.store(&operands, "i", &own);
            let divisor = inside.rng.u8(2..6).to_string();
            inside.text.start_if(&format!("{} > 0", inside.text.modulo(&own, &divisor)));
            let (model, update) = (if inside.is_openmp { "omp" } else { "acc" }, inside.pick(&["", " update"]));
            inside.text.directive(&format!("{model} atomic{update}"));
            let (c, fortran) = match inside.rng.u8(..4) {
                0 => (format!("{count}++;"), format!("{count} + 1")),
                1 => (format!("{count} += {own};"), format!("{count} + {own}")),
                2 => (format!("{count} = i + {count};"), format!("i + {count}")),
                _ => (format!("{count} ^= {own};"), format!("ieor({count}, {own})")),
            };
            inside.text.line(&c, &format!("{count} = {fortran}"));
            inside.text.end_if();
        });
    }
}
