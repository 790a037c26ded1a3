//! The loops inside an iteration, which accumulate in scalars, in private arrays or in memory.

use super::values::{Reduction, Value};
use super::{Draft, Theme, block};

#[derive(Default)]
struct Inner {
    statements: Vec<String>,
    results: Vec<Value>,
    reductions: Vec<Reduction>,
    /// No directive may share its iterations out.
    is_ordered: bool,
}

impl Draft {
    /// Returns what the loop leaves for later statements.
    pub fn inner_loop(&mut self, lines: &mut Vec<String>) -> Vec<Value> {
        let (mut inner, own, layout) = (Inner::default(), self.depth, self.layout.clone());
        self.has_inner_loop = true;
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) {
            self.accumulate(&mut inner, lines);
        }
        if self.is_baited || self.risk(35) {
            self.store_and_reload(&mut inner, lines);
        }
        if self.risk(25) {
            let loops = if self.chance(50) { vec![own] } else { vec![own, self.pick(&layout)] };
            let jump = self.pick(&["continue", "continue", "break"]);
            inner.is_ordered |= jump == "break";
            let statement = format!("if (!({})) {jump};", self.condition(&loops));
            inner.statements.insert(self.rng.usize(..inner.statements.len()), statement);
        }
        let header = if self.risk(20) || self.theme == Theme::RowReduction && self.chance(35) {
            let outer = self.pick(&layout);
            self.loops[own].header_for(&format!("(int)(i{outer} % (n{own} + 1))"))
        } else {
            self.loops[own].header()
        };
        lines.extend(self.inner_directive(&inner.reductions, inner.is_ordered));
        lines.extend(block(&header, inner.statements));
        inner.results
    }

    /// The body of a nest whose last loop is inside the serial one. Its iterations are independent within one pass.
    pub fn pass_of_serial_loop(&mut self) -> Vec<String> {
        let (layout, own, last) = (self.layout.clone(), self.depth, self.depth - 1);
        (self.has_inner_loop, self.accumulates_in_memory) = (true, true);
        let mut lines = Vec::new();
        for _ in 0..self.pick(&[1, 1, 2]) {
            let (term, array, mut subscript) =
                (self.term(), self.array(vec![self.usual], &layout, true), self.subscript(&layout, false));
            if self.is_baited || self.risk(30) {
                // Every other pass gives each element to another iteration.
                let mirrored = format!("(i{own} % 2 ? {} - 1 - i{last} : i{last})", self.loops[last].extent());
                (subscript, self.seems_dependent) = (subscript.replace(&format!("i{last}"), &mirrored), true);
            }
            // The order of the passes shows in the result.
            let (place, sign) = (self.arrays[array].places(&subscript).remove(0), self.pick(&["", "-"]));
            let update = format!("{0} = {sign}{0} + {1};", place.text, term.to(place.ty));
            lines.extend(self.perhaps_guarded(vec![update]));
        }
        lines
    }

    fn accumulate(&mut self, inner: &mut Inner, before: &mut Vec<String>) {
        let (term, layout, own) = (self.term(), self.layout.clone(), self.depth);
        let kind = self.rng.u8(..if self.wants_inner_lanes() { 60 } else { 20 });
        let kind = if self.wants_array { 4 } else { kind };
        inner.is_ordered |= kind < 7;
        match kind {
            0..4 => {
                let place = self.output(&layout).remove(0);
                if self.chance(30) {
                    before.push(format!("{} = 1;", place.text));
                }
                inner.statements.push(format!("{} += {};", place.text, term.to(place.ty)));
                self.accumulates_in_memory = true;
            }
            4 | 5 if self.is_awkward || self.wants_array => {
                let (name, ty) = (self.name("own"), self.usual);
                let index = if self.chance(50) { format!("i{own} % 3") } else { "1".into() };
                if self.chance(50) && !self.wants_array {
                    before.push(format!("{ty} {name}[3] = {{1, 2, 3}};"));
                } else {
                    before.push(format!("{ty} {name}[n{own} % 4 + 3];"));
                    before.push(format!("for (int at = 0; at < n{own} % 4 + 3; at++) {name}[at] = at;"));
                }
                inner.statements.push(format!("{name}[{index}] += {};", term.to(ty)));
                inner.results.push(Value::large(&format!("({name}[0] - {name}[1] + 2 * {name}[2])"), ty));
            }
            4..7 => {
                let (name, start) = (self.name("chain"), self.counter(&layout));
                self.define("int", &name, &start, before);
                inner.statements.push(format!("{name} = ({name} * 3 + {}) % 1009;", term.to("int")));
                inner.results.push(Value::large(&name, "int"));
            }
            _ => {
                let reduction = self.reduction("part");
                let start = match self.rng.u8(..4) {
                    0 => self.counter(&layout),
                    1 => self.load(&layout),
                    _ => Value::new("0", "int", 0),
                };
                self.define(reduction.ty, &reduction.name, &start, before);
                inner.statements.push(reduction.update(&term));
                inner.results.push(Value::large(&reduction.name, reduction.ty));
                inner.reductions.push(reduction);
            }
        }
    }

    /// The load's address is the same in every pass, but it must not be taken out of the loop.
    fn store_and_reload(&mut self, inner: &mut Inner, before: &mut Vec<String>) {
        let (mut lines, layout, name) = (Vec::new(), self.layout.clone(), self.name("seen"));
        let is_shared = self.depth > 1 && self.chance(80);
        let value = if is_shared { self.shared_store(&mut lines) } else { self.load_after_store(&layout, &mut lines) };
        before.push(format!("int {name} = 0;"));
        lines.push(format!("{name} += {};", value.modulo(101).text));
        // As one statement, so that no jump comes between the two.
        inner.statements.push(lines.join(" "));
        inner.results.push(Value::large(&name, "int"));
        inner.is_ordered = true;
    }

    /// What one pass adds. The shapes of its arrays decide what the compiler can gain.
    fn term(&mut self) -> Value {
        let (own, layout) = (self.depth, self.layout.clone());
        let mut shapes = match (self.theme, &layout[..]) {
            (Theme::Reuse | Theme::MiddleSerial, &[ref batch @ .., rows, columns]) => {
                let of_rows = self.pick(&[[rows, own], [rows, own], [own, rows]]);
                let of_columns = self.pick(&[[own, columns], [own, columns], [columns, own]]);
                [of_rows, of_columns].map(|axes| [if self.chance(70) { batch } else { &[] }, &axes].concat()).to_vec()
            }
            (Theme::AllPairs | Theme::Convolution, _) => vec![vec![own]; self.rng.usize(1..=3)],
            (Theme::Across, _) => vec![[&[own], &layout[..]].concat()],
            _ => vec![[&layout[..], &[own]].concat()],
        };
        if self.chance(35) {
            shapes.push(self.pick(&[vec![own], vec![own], shapes[0].clone(), layout.clone()]));
        }
        let mut operands: Vec<Value> = shapes.iter().map(|axes| self.load(axes)).collect();
        if self.theme == Theme::Convolution {
            let (ty, extent) = (self.element_type(), self.loops[own].extent());
            // With no loops of its own, no other load takes it.
            let (array, subscript) = (self.array(vec![ty], &layout, false), self.subscript(&layout, false));
            (self.arrays[array].length, self.arrays[array].axes) =
                (format!("{} + {extent}", self.arrays[array].length), Vec::new());
            operands.push(self.arrays[array].places(&format!("{subscript} + i{own}"))[0].input());
        }
        if self.chance(20) {
            operands.push(self.counter(&Vec::from_iter(0..=own)));
        }
        self.combine(operands)
    }
}
