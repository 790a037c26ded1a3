//! Atomic updates: of bins that many iterations share, and of elements that their iteration then reads.

use super::values::{Type, Value, is_real};
use super::{Draft, block};

const TYPES: [Type; 7] = ["int", "int", "unsigned", "long", "unsigned long", "float", "double"];
/// The two largest are more than any table holds.
const BINS: [u64; 7] = [1, 7, 37, 307, 5003, 90001, 200003];

pub struct Update {
    pub array: String,
    pub ty: Type,
    pub operator: char,
    /// The subscripts that a large launch covers.
    pub bins: std::ops::Range<i64>,
}

impl Draft {
    /// Returns what the iteration reads back.
    pub fn atomics(&mut self, lines: &mut Vec<String>) -> Option<Value> {
        self.seems_dependent = true;
        for _ in 0..self.pick(&[1, 1, 2, 3, 4]) {
            let mut updates = self.histogram();
            if self.risk(15) {
                self.has_inner_loop = true;
                lines.extend(self.inner_directive(&[], false));
                updates = block(&self.loops[self.depth].header(), updates);
                lines.extend(updates);
            } else {
                lines.extend(self.perhaps_guarded(updates));
            }
        }
        self.risk(45).then(|| self.read_back(lines))
    }

    fn histogram(&mut self) -> Vec<String> {
        // No table takes a `short`, or a product.
        let ty = if self.risk(10) { "short" } else { self.pick(&TYPES) };
        let (bins, before) = (self.pick(&BINS), self.pick(&[0, 0, 1, 5]));
        let operators = if is_real(ty) { &['+', '+', '-'][..] } else { &['+', '-', '&', '|', '^'] };
        let array = self.array(vec![ty], &[], true);
        let (name, layout) = (self.arrays[array].name.clone(), self.layout.clone());
        // Two operators that don't commute each get bins of their own.
        let parts = self.pick(&[1, 1, 1, 1, 2]);
        (self.arrays[array].length, self.arrays[array].before) = ((bins * parts + before).to_string(), before);

        let (mut lines, mut name, mut pointer) = (Vec::new(), name.clone(), name);
        if self.chance(25) {
            name = self.name("holder");
            self.holders.push(format!("struct {{ int tag; {ty} *bins; }} {name} = {{1, {pointer}}};"));
            pointer = format!("{name}.bins");
        }
        for part in 0..parts {
            let operator = if !is_real(ty) && self.risk(8) { '*' } else { self.pick(operators) };
            let (bin, own) = (self.name("bin"), self.subscript(&layout, false));
            let noise =
                if self.chance(50) { format!(" + 8 + {}", self.load(&layout).modulo(8).text) } else { "".into() };
            let (ty_of_bin, first) = (self.pick(&["int", "long"]), (part * bins) as i64 - before as i64);
            lines.push(format!("{ty_of_bin} {bin} = {first} + (int)((({own}) * 13{noise}) % {bins});"));
            lines.extend(self.update(&format!("{pointer}[{bin}]"), ty, operator, &format!("({bin} + {before})")));
            self.updates.push(Update { array: name.clone(), ty, operator, bins: first..first + bins as i64 });
        }
        lines
    }

    /// `bin` is never negative.
    fn update(&mut self, place: &str, ty: Type, operator: char, bin: &str) -> [String; 3] {
        let layout = self.layout.clone();
        let value = if self.chance(50) { self.counter(&layout) } else { self.load(&layout) };
        // A bin gets only a few bits, as one with all of them would hide a wrong update.
        let bit = format!("(({ty})1 << ({bin} % {} + 2 + {}))", usable_bits(ty) - 4, value.modulo(3).text);
        let operand = match operator {
            '&' => format!("~{bit}"),
            '|' => bit,
            '*' => format!("{} == 1 ? -1 : 1", value.modulo(5).text),
            _ if ty == "float" => value.modulo(2).text,
            _ => value.to(ty),
        };
        let name = self.name("by");
        let statement = match self.rng.u8(..6) {
            0 if "+-".contains(operator) => format!("{place}{operator}{operator};"),
            1 => format!("{place} = {place} {operator} {name};"),
            2 if operator != '-' => format!("{place} = {name} {operator} {place};"),
            _ => format!("{place} {operator}= {name};"),
        };
        [
            format!("{ty} {name} = {operand};"),
            self.pick(&["#pragma acc atomic", "#pragma acc atomic update"]).into(),
            statement,
        ]
    }

    /// No other iteration updates the element, but the compiler can't tell that from its subscript.
    fn read_back(&mut self, lines: &mut Vec<String>) -> Value {
        let (ty, layout) = (self.pick(&["int", "long", "float", "double"]), self.layout.clone());
        let array = self.array(vec![ty], &layout, true);
        self.arrays[array].length += " + 1";
        let same = if self.chance(60) { self.alias(array, 0) } else { array };
        self.read_back = Some(self.arrays[array].name.clone());
        let subscript = format!("({}) ^ 1", self.subscript(&layout, false));
        lines.extend(self.update(&self.arrays[array].places(&subscript)[0].text, ty, '+', "0"));
        self.arrays[same].places(&subscript)[0].value()
    }
}

/// Those below the sign.
fn usable_bits(ty: Type) -> u32 {
    match ty {
        "short" => 15,
        "long" | "unsigned long" => 63,
        _ => 31,
    }
}
