//! One iteration of the nest: loads, perhaps inner loops, and then stores, reductions and atomic updates.

use super::values::{Type, Value};
use super::{Draft, Theme, block};

impl Draft {
    pub fn body(&mut self) -> Vec<String> {
        if self.theme == Theme::Maths {
            return self.maths();
        } else if self.theme == Theme::MiddleSerial {
            return self.pass_of_serial_loop();
        }
        let (mut lines, mut results) = (Vec::new(), Vec::new());
        // Coming first, a hazard's store is before every load.
        if self.risk(40) {
            results.extend(self.hazard(&mut lines));
        }
        if matches!(
            self.theme,
            Theme::Reuse | Theme::Across | Theme::AllPairs | Theme::RowReduction | Theme::Convolution
        ) {
            for _ in 0..self.pick(&[1, 1, 1, 1, 1, 2]) {
                results.extend(self.inner_loop(&mut lines));
            }
        }
        if self.theme == Theme::Transposed {
            results.push(self.turned_load(&mut lines));
        }
        if self.chance(15) {
            let (value, ty) = (self.expression(&[]), self.usual);
            results.push(Value::large(&self.variable(ty, &value, &mut lines), ty));
        }

        let reduces = self.theme == Theme::Reduction;
        if self.theme == Theme::Tables || self.risk(8) {
            results.extend(self.atomics(&mut lines));
        }
        let needs_store = !reduces && (self.theme != Theme::Tables || !results.is_empty());
        // Two stores outweigh the bait's, so that it is the bait's load that goes against the tile.
        let stores =
            usize::from(needs_store) + usize::from(self.risk(25) || self.is_baited && self.theme == Theme::Transposed);
        for _ in 0..stores {
            let store = self.store(&results);
            lines.extend(self.perhaps_guarded(store));
        }
        if reduces || self.blocks_step(12) {
            for _ in 0..self.pick(&[1, 1, 2]) {
                let update = self.reduce(&results);
                lines.extend(self.perhaps_guarded(vec![update]));
            }
        }
        if self.risk(15) {
            self.hazard(&mut lines);
        }
        lines
    }

    /// Whether to add what keeps iterations from running in step. Only transposed tiles have another way to run them.
    fn blocks_step(&mut self, percent: u8) -> bool {
        match self.theme {
            Theme::Transposed => self.chance(if self.is_awkward { 40 } else { 12 }),
            _ => self.risk(percent),
        }
    }

    /// The layout with another loop fastest.
    fn turned(&mut self) -> Vec<usize> {
        let mut axes = self.layout.clone();
        axes.swap(self.rng.usize(..self.depth - 1), self.depth - 1);
        axes
    }

    fn turned_load(&mut self, lines: &mut Vec<String>) -> Value {
        let axes = self.turned();
        if self.is_baited || self.risk(50) {
            return self.load_after_store(&axes, lines);
        } else if self.chance(70) {
            return self.load(&axes);
        }
        // These are too narrow to be staged.
        let ty = self.pick(&["short", "signed char"]);
        let array = self.array(vec![ty], &axes, false);
        self.own(array)[0].input()
    }

    /// Of `results`, and of what the nest's counters give and index.
    pub fn expression(&mut self, results: &[Value]) -> Value {
        let (mut operands, layout) = (results.to_vec(), self.layout.clone());
        let loads = if self.theme == Theme::Reduction && !self.is_awkward {
            1
        } else if results.is_empty() {
            self.pick(&[1, 1, 2, 2, 3])
        } else {
            self.pick(&[0, 0, 1, 2])
        };
        for _ in 0..loads {
            let axes = match self.rng.u8(..10) {
                0 => vec![self.pick(&layout)],
                1..4 if self.theme == Theme::Transposed => self.turned(),
                _ => layout.clone(),
            };
            operands.push(self.load(&axes));
        }
        if self.chance(25) {
            operands.push(self.counter(&layout));
        }
        self.combine(operands)
    }

    /// Sets a new scalar, and returns its name.
    fn variable(&mut self, ty: Type, value: &Value, lines: &mut Vec<String>) -> String {
        let name = self.name("t");
        self.define(ty, &name, value, lines);
        name
    }

    pub fn define(&mut self, ty: Type, name: &str, value: &Value, lines: &mut Vec<String>) {
        if self.chance(15) {
            self.privates.push((ty, name.into()));
            lines.push(format!("{name} = {};", value.to(ty)));
        } else {
            lines.push(format!("{ty} {name} = {};", value.to(ty)));
        }
    }

    fn store(&mut self, results: &[Value]) -> Vec<String> {
        let axes = if self.theme == Theme::Transposed && self.chance(12) { self.turned() } else { self.layout.clone() };
        let mut lines = Vec::new();
        for place in self.output(&axes) {
            // An update shows an iteration that runs twice.
            let (operator, value) = (self.pick(&["=", "=", "+=", "-="]), self.expression(results));
            lines.push(format!("{} {operator} {};", place.text, value.to(place.ty)));
        }
        lines
    }

    fn reduce(&mut self, results: &[Value]) -> String {
        let (reduction, value) = (self.reduction("total"), self.expression(results));
        let update = reduction.update(&match (reduction.operator, reduction.ty) {
            ("+", "float") => value.modulo(3),
            ("+", "int") => value.modulo(101),
            _ => value,
        });
        self.reductions.push(reduction);
        update
    }

    pub fn perhaps_guarded(&mut self, lines: Vec<String>) -> Vec<String> {
        if !self.blocks_step(20) {
            return lines;
        }
        block(&format!("if ({})", self.condition(&self.layout.clone())), lines)
    }
}
