//! The kernel's arrays, and its accesses of them.

use super::loops::plus;
use super::values::{self, LARGEST_INPUT, Type, Value};
use super::{Draft, Theme};

#[derive(Clone)]
pub struct Array {
    pub name: String,
    /// The type of its elements, or of each member of its records.
    pub members: Vec<Type>,
    pub is_packed: bool,
    /// The loops that index it, slowest first.
    pub axes: Vec<usize>,
    pub length: String,
    /// How many of its elements lie before the pointer.
    pub before: u64,
    pub is_written: bool,
    /// It has no memory of its own, but starts this many elements into another array.
    pub alias: Option<(usize, u64)>,
}

/// Something to assign to.
#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
}

impl Array {
    pub fn is_record(&self) -> bool {
        self.members.len() > 1
    }

    pub fn element(&self) -> String {
        if self.is_record() { format!("struct {}_record", self.name) } else { self.members[0].into() }
    }

    /// Each member of one element.
    pub fn places(&self, subscript: &str) -> Vec<Place> {
        let member = |number| if self.is_record() { format!(".m{number}") } else { String::new() };
        let place = |(number, &ty)| Place { text: format!("{}[{subscript}]{}", self.name, member(number)), ty };
        self.members.iter().enumerate().map(place).collect()
    }
}

impl Place {
    /// What it holds before anything is stored.
    pub fn input(&self) -> Value {
        Value::new(&self.text, self.ty, LARGEST_INPUT)
    }

    pub fn value(&self) -> Value {
        Value::large(&self.text, self.ty)
    }
}

impl Draft {
    pub fn array(&mut self, members: Vec<Type>, axes: &[usize], is_written: bool) -> usize {
        let extents: Vec<String> = axes.iter().map(|&axis| self.loops[axis].extent()).collect();
        let (name, is_packed) = (self.name("a"), members.len() > 1 && self.chance(50));
        let (axes, length) = (axes.to_vec(), extents.join(" * "));
        self.arrays.push(Array { name, members, is_packed, axes, length, before: 0, is_written, alias: None });
        self.arrays.len() - 1
    }

    /// A second pointer, `shift` elements into an array, through which the kernel only loads.
    pub fn alias(&mut self, array: usize, shift: u64) -> usize {
        let (name, alias) = (self.name("a"), Some((array, shift)));
        self.arrays.push(Array { name, alias, is_written: false, ..self.arrays[array].clone() });
        self.arrays[array].length = plus(&self.arrays[array].length, shift as i64);
        self.arrays.len() - 1
    }

    fn members(&mut self) -> Vec<Type> {
        if !self.chance(if self.theme == Theme::Records { 75 } else { 3 }) {
            return vec![self.element_type()];
        }
        (0..self.pick(&[2, 2, 3, 4, 4])).map(|_| self.element_type()).collect()
    }

    /// Of the element that the counters name, or of one of its `neighbours`.
    pub fn subscript(&mut self, axes: &[usize], neighbours: bool) -> String {
        let mut text = String::new();
        for &axis in axes {
            let (extent, halo) = (self.loops[axis].extent(), self.loops[axis].halo);
            let index = match neighbours {
                true if self.chance(4) => format!("({extent} - 1 - i{axis})"),
                true => plus(&format!("i{axis}"), self.rng.u32(..=halo).into()),
                false => format!("i{axis}"),
            };
            let slower = if text.contains(' ') { format!("({text})") } else { text };
            text = if slower.is_empty() { index } else { format!("{slower} * {extent} + {index}") };
        }
        text
    }

    /// The members of an array's element that the counters name.
    pub fn own(&mut self, array: usize) -> Vec<Place> {
        let subscript = self.subscript(&self.arrays[array].axes.clone(), false);
        self.arrays[array].places(&subscript)
    }

    /// An element of a new array, which is the iteration's own if `axes` has every loop of the nest.
    pub fn output(&mut self, axes: &[usize]) -> Vec<Place> {
        let members = self.members();
        let array = self.array(members, axes, true);
        self.own(array)
    }

    /// From an array that nothing stores to.
    pub fn load(&mut self, axes: &[usize]) -> Value {
        let suits = |each: &Array| each.axes == axes && !each.is_written && each.alias.is_none();
        let array = match self.arrays.iter().rposition(suits) {
            Some(array) if self.chance(45) => array,
            _ => {
                let members = self.members();
                self.array(members, axes, false)
            }
        };
        let subscript = self.subscript(axes, true);
        let mut places = self.arrays[array].places(&subscript);
        if places.len() > 1 {
            places.truncate(self.rng.usize(2..=places.len()));
            return self.combine(places.iter().map(Place::input).collect());
        }
        if self.chance(5) { self.look_up(&places[0].input()) } else { places[0].input() }
    }

    /// A load whose address needs another's result.
    fn look_up(&mut self, input: &Value) -> Value {
        self.seems_dependent = true;
        let ty = self.pick(&values::ALL);
        let array = self.array(vec![ty], &[], false);
        (self.arrays[array].length, self.arrays[array].before) = ((2 * LARGEST_INPUT + 1).to_string(), LARGEST_INPUT);
        self.arrays[array].places(&input.to("int"))[0].input()
    }
}
