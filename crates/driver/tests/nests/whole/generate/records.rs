//! Records and derived types of random nesting, and the ways to bring the arrays in them to the device.

use super::data::{Naming, clause};
use super::text::Part;
use super::variables::{LINKS, Link, Record, Variable};
use super::views::View;
use super::{Generator, Kind};

/// What a tree of records may be made of.
#[derive(Clone, Copy)]
pub struct Shape {
    pub records: &'static [Link],
    pub arrays: &'static [Link],
    pub has_arrays_of_records: bool,
}

/// A member that holds integers.
pub struct Leaf {
    pub variable: Variable,
    /// If the leaf stands for that member of each record in an array, this has `#` for the record's subscript.
    pub path: String,
    pub records: u32,
}

impl Generator {
    /// Makes a variable of a new type that nests `depth` more. `start` gives what follows a member's declaration.
    pub fn tree(&mut self, shape: Shape, depth: u32, start: &impl Fn(&Generator, &Variable) -> String) -> Variable {
        let mut members = Vec::from_iter((0..self.rng.u8(..2)).map(|_| self.scalar()));
        for _ in 0..if depth == 0 { self.rng.u8(1..3) } else { self.rng.u8(..2) } {
            let length = self.length();
            members.push(self.integers(shape.arrays, length));
        }
        if depth > 0 {
            // The host's code grows with the number of arrays, so only the innermost record comes in arrays.
            let mut inner = self.tree(shape, depth - 1, start);
            inner.length = (depth == 1 && shape.has_arrays_of_records && self.chance(45)).then(|| self.rng.u32(2..4));
            members.push(inner);
        }
        self.rng.shuffle(&mut members);
        let name = self.name("node");
        self.text.write(Part::Globals, &format!("struct {name} {{"), &format!("type {name}"));
        for member in &members {
            let line = member.declaration(&self.text, "") + &start(self, member);
            self.text.write(Part::Globals, &format!("  {line};"), &format!("  {line}"));
        }
        self.text.write(Part::Globals, "};", "end type");
        let (link, first) = (self.pick(shape.records), self.pick(&[1, 0]));
        Variable { name: self.name("r"), link, length: None, first, record: Some(Record { name, members }) }
    }

    /// `records` counts those that `#` in the path stands for.
    pub fn leaves(&mut self, variable: &Variable, path: &str, records: u32) -> Vec<Leaf> {
        let Some(record) = &variable.record else {
            return vec![Leaf { variable: variable.clone(), path: path.into(), records }];
        };
        let (count, mut leaves) = (variable.length.unwrap_or(1), Vec::new());
        let (subscripts, records) = match count > 1 && self.chance(50) {
            true => (vec!["#".to_owned()], count),
            false => (Vec::from_iter((0..count).map(|index| index.to_string())), records),
        };
        for subscript in subscripts {
            let prefix = variable.prefix(&self.text, path, &subscript);
            for member in &record.members {
                leaves.extend(self.leaves(member, &format!("{prefix}{}", member.name), records));
            }
        }
        leaves
    }

    /// The view takes the leaf of each of its records in turn. The caller says which array it is in.
    pub fn view_of(&self, leaf: &Leaf, array: usize) -> View {
        let (vector, is_scalar) = (leaf.variable.vector(&leaf.path), leaf.variable.length.is_none());
        let within = if leaf.records > 1 { self.text.modulo("@", &vector.length.to_string()) } else { "@".into() };
        let name = if is_scalar { leaf.path.clone() } else { vector.whole(&self.text) };
        let element = if is_scalar { leaf.path.clone() } else { vector.element(&self.text, &within) };
        let names = Vec::from_iter((0..leaf.records).map(|index| name.replace('#', &index.to_string())));
        let element = element.replace('#', &format!("@ / {}", vector.length));
        View::new(array, names.join(", "), element, leaf.records * vector.length)
    }

    fn add_leaf(&mut self, leaf: &Leaf, naming: Naming) {
        let vector = leaf.variable.vector(&leaf.path);
        if leaf.records > 1 || leaf.variable.length.is_none() {
            let view = self.view_of(leaf, self.arrays.len());
            self.add_view(view.name, view.element, view.length, naming);
        } else if naming == Naming::Always && self.chance(30) {
            let start = self.rng.u32(..vector.length);
            self.add_section(&vector, start, vector.length - start);
        } else {
            self.add_whole(&vector, naming);
        }
    }

    pub fn records(&mut self, kind: Kind) {
        use Link::*;
        // OpenMP's maps follow allocatable components, and not pointers.
        let is_deep = kind == Kind::DeepMap || kind == Kind::Components && self.is_openmp;
        let (records, arrays): (&[Link], &[Link]) = match kind {
            Kind::DeepMap => (&[Plain, Allocatable], &[Plain, Allocatable, Allocatable]),
            _ if is_deep => (&[Plain, Allocatable], &[Allocatable]),
            Kind::Members => (&[Plain, Pointer, Pointer, Allocatable], LINKS),
            _ => (LINKS, &[Pointer, Allocatable]),
        };
        let depth = self.rng.u32(if kind == Kind::Chains { 1..4 } else { 0..3 });
        let root = self.tree(Shape { records, arrays, has_arrays_of_records: true }, depth, &|_, _| String::new());
        self.define(&root, "");
        let (leaves, eldest) = (self.leaves(&root, &root.name, 1), self.arrays.len());
        if kind == Kind::DeepMap {
            let array = self.add_array(vec![root.name.clone()], Naming::Never);
            for leaf in &leaves {
                self.views.push(View { name: root.name.clone(), is_part: true, ..self.view_of(leaf, array) });
            }
            return;
        }
        let holds_parents = kind == Kind::Chains && !(self.is_openmp && self.is_fortran()) && self.chance(35);
        if holds_parents {
            self.hold_parents(&root, &root.name);
        }
        for leaf in &leaves {
            match (kind, leaf.variable.length) {
                (Kind::Members, _) => self.add_leaf(leaf, Naming::Always),
                (Kind::Components, Some(_)) => self.add_leaf(leaf, Naming::Never),
                (_, Some(_)) => self.add_leaf(leaf, Naming::UnlessPresent),
                _ => self.constants.extend(holds_parents.then(|| leaf.path.replace('#', "1"))),
            }
        }
        self.arrays[eldest..].iter_mut().for_each(|array| array.eldest = Some(eldest));
    }

    /// Keeps each record on the device for the whole program, as a deep copy by hand does.
    fn hold_parents(&mut self, variable: &Variable, path: &str) {
        let (Some(record), count) = (&variable.record, variable.length.unwrap_or(1)) else { return };
        if variable.link != Link::Plain || path == variable.name {
            let name = if variable.link == Link::Plain { path.into() } else { variable.vector(path).whole(&self.text) };
            let [enter, exit] = ["copyin", "delete"].map(|kind| clause(kind, &name, self.is_openmp));
            self.text.directive(&format!("{} enter data{enter}", self.model()));
            self.text.directive_in(Part::Ending, &format!("{} exit data{exit}", self.model()));
        }
        for index in 0..count {
            let prefix = variable.prefix(&self.text, path, &index.to_string());
            record.members.iter().for_each(|member| self.hold_parents(member, &format!("{prefix}{}", member.name)));
        }
    }
}
