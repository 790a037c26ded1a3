//! Statements that leave a program right, but would make a careless transformation of it wrong.

use super::Draft;
use super::directives::Style;
use super::values::Value;

impl Draft {
    /// Returns a value that later statements should use.
    pub fn hazard(&mut self, lines: &mut Vec<String>) -> Option<Value> {
        let kinds = if self.style == Style::Automatic { 9 } else { 5 };
        match self.rng.u8(..kinds) {
            0 | 1 if self.depth > 1 => Some(self.shared_store(lines)),
            0..4 => {
                let mut axes = self.layout.clone();
                if self.chance(50) {
                    self.rng.shuffle(&mut axes);
                }
                Some(self.load_after_store(&axes, lines))
            }
            4 => {
                lines.push(format!("if (!({})) continue;", self.condition(&self.layout.clone())));
                None
            }
            5 if self.depth > 1 => self.shared_update(lines),
            _ => self.overlap(lines),
        }
    }

    /// The axes of an array that one loop's iterations share, and that loop.
    fn all_but_one(&mut self) -> (Vec<usize>, usize) {
        self.seems_dependent = true;
        let mut axes = self.layout.clone();
        let missing = axes.remove(self.rng.usize(..self.depth));
        (axes, missing)
    }

    /// The iterations of one loop all store the same value in one place and read it back, or just one of them stores.
    pub fn shared_store(&mut self, lines: &mut Vec<String>) -> Value {
        let (axes, missing) = self.all_but_one();
        let (ty, value) = (self.element_type(), self.load(&axes));
        let array = self.array(vec![ty], &axes, true);
        let place = self.own(array).remove(0);
        if self.chance(30) {
            lines.push(format!("if ({}) {} += {};", self.loops[missing].once(), place.text, value.to(place.ty)));
            return value;
        }
        lines.push(format!("{} = {};", place.text, value.to(place.ty)));
        self.read_again(array)
    }

    /// An iteration reads what it has stored.
    pub fn load_after_store(&mut self, axes: &[usize], lines: &mut Vec<String>) -> Value {
        let (ty, value) = (self.element_type(), self.expression(&[]));
        let array = self.array(vec![ty], axes, true);
        lines.push(format!("{} += {};", self.own(array)[0].text, value.to(ty)));
        self.read_again(array)
    }

    /// Mostly through another pointer, as LLVM would otherwise just reuse the value that was stored.
    fn read_again(&mut self, array: usize) -> Value {
        let same = if self.chance(80) { self.alias(array, 0) } else { array };
        self.own(same)[0].value()
    }

    /// A true dependence along one loop, which only the compiler is asked to judge.
    fn shared_update(&mut self, lines: &mut Vec<String>) -> Option<Value> {
        let ((axes, _), value) = (self.all_but_one(), self.expression(&[]));
        let array = self.array(vec!["int"], &axes, true);
        let place = self.own(array).remove(0).text;
        lines.push(format!("{place} = ({place} * 3 + {}) % 1009;", value.to("int")));
        None
    }

    /// A dependence that only a test of two pointers at launch can find.
    fn overlap(&mut self, lines: &mut Vec<String>) -> Option<Value> {
        let (ty, shift, value) = (self.usual, self.pick(&[1, 2, 37, 300]), self.expression(&[]));
        let array = self.array(vec![ty], &self.layout.clone(), true);
        let shifted = self.alias(array, shift);
        self.seems_dependent = true;
        let operands = vec![self.own(shifted)[0].input(), value];
        lines.push(format!("{} = {};", self.own(array)[0].text, self.combine(operands).modulo(7).text));
        None
    }
}
