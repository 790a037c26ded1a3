//! Fortran's ways to give storage a second name. The C form has only the first.

use super::Generator;
use super::data::Naming;
use super::records::Shape;
use super::text::Part;
use super::variables::{LINKS, Link};
use super::views::View;

/// The C library has these too, so a variable that took its associate name for a symbol would still link.
const LIBRARY_NAMES: [&str; 8] = ["gamma", "y0", "y1", "j0", "j1", "yn", "jn", "signgam"];

impl Generator {
    /// A module's arrays, and its record, whose first component has the same address as the whole.
    pub fn selectors(&mut self) {
        let (length, depth) = (self.length(), self.rng.u32(..2));
        let shape = Shape { records: &[Link::Plain], arrays: &[Link::Plain], has_arrays_of_records: false };
        let variables = [self.integers(LINKS, length), self.tree(shape, depth, &|_, _| String::new()), self.scalar()];
        for variable in &variables {
            self.declare(Part::Globals, variable, "");
            self.build(variable, &variable.name);
        }
        let [array, record, scalar] = variables;
        self.add_whole(&array.vector(&array.name), Naming::Never);
        let eldest = Some(self.arrays.len());
        for leaf in self.leaves(&record, &record.name, 1).into_iter().filter(|leaf| leaf.variable.length.is_some()) {
            let array = self.add_whole(&leaf.variable.vector(&leaf.path), Naming::Always).array;
            self.arrays[array].eldest = eldest;
        }
        self.constants.push(scalar.name);
    }

    /// Runs a kernel, and the host's code around it, with new names for some views and a constant.
    pub fn associate(&mut self) {
        let (outside, mut names) = ((self.views.clone(), self.constants.clone()), LIBRARY_NAMES);
        self.rng.shuffle(&mut names);
        let selectors = (0..outside.0.len()).filter(|&view| outside.0[view].selector.is_some());
        let mut pairs = Vec::new();
        for (index, name) in self.some_of(selectors, 5).into_iter().zip(&names[1..]) {
            self.order(&[outside.0[index].array], None, false);
            let view = &mut self.views[index];
            pairs.push(format!("{name} => {}", view.name));
            let element = self.text.element(name, view.selector.unwrap(), "@");
            view.element = self.text.choose(view.element.clone(), element);
            view.name = (*name).into();
        }
        let constant = self.rng.usize(..self.constants.len());
        pairs.push(format!("{} => {}", names[0], outside.1[constant]));
        self.constants[constant] = self.text.choose(&outside.1[constant][..], names[0]).into();
        self.rng.shuffle(&mut pairs);
        let constructs = pairs.chunks(self.rng.usize(1..=pairs.len()));
        constructs.clone().for_each(|pairs| self.text.line("", &format!("associate ({})", pairs.join(", "))));
        self.change_on_host();
        self.kernel();
        self.move_data();
        constructs.for_each(|_| self.text.line("", "end associate"));
        (self.views, self.constants) = outside;
    }

    /// Makes two runs of storage, each of which is a vector, a matrix, and a shorter vector that starts further on.
    pub fn equivalences(&mut self) {
        for _ in 0..2 {
            let (width, height) = (self.rng.u32(1..20), self.rng.u32(2..9));
            let (length, start) = (width * height, self.rng.u32(..width * height));
            let [flat, matrix, tail] = ["flat", "matrix", "tail"].map(|stem| self.name(stem));
            let declarations = |flat: &str, matrix: &str, tail: &str| {
                let arrays = format!("{flat}({length}), {matrix}({width}, {height}), {tail}({})", length - start);
                format!("integer(8) :: {arrays}\nequivalence ({flat}, {matrix}), ({flat}({}), {tail})", start + 1)
            };
            let array = self.add_array(vec![flat.clone(), matrix.clone()], Naming::Never);
            self.text.write(Part::Globals, &format!("long {flat}[{length}];"), "");
            if self.chance(70) {
                // Every such module has the same names, which must not make them share storage.
                let (module, mut text) = (self.name("store"), declarations("flat", "matrix", "tail"));
                if !self.is_openmp && self.chance(30) {
                    text += "\n!$acc declare create(flat, matrix)";
                    self.arrays[array].declare();
                }
                self.text.write(Part::Modules, "", &format!("module {module}\n{text}\nend module"));
                let names = format!("{flat} => flat, {matrix} => matrix, {tail} => tail");
                self.text.write(Part::Uses, "", &format!("use {module}, only: {names}"));
            } else {
                self.text.write(Part::Locals, "", &declarations(&flat, &matrix, &tail));
            }
            self.fill(&flat, length);
            let cell = format!("{matrix}({} + 1, @ / {width} + 1)", self.text.modulo("@", &width.to_string()));
            let names = [
                (flat.clone(), format!("{flat}(@ + 1)"), 0),
                (matrix, cell, 0),
                (tail.clone(), tail + "(@ + 1)", start),
            ];
            for (name, element, start) in names {
                let element = self.text.choose(format!("{flat}[@ + {start}]"), element);
                self.views.push(View { overlaps: true, ..View::new(array, name, element, length - start) });
            }
        }
    }

    /// The block comes to the device whole, or else its members come apart and only kernels name the block.
    pub fn common_block(&mut self) {
        // A clause may name only a block that its own procedure declares.
        let (block, scope, first) = (format!("/{}/", self.name("block")), Part::Locals, self.arrays.len());
        let whole = self.chance(35).then(|| self.add_array(vec![block.clone()], Naming::Never));
        let mut names = Vec::new();
        for _ in 0..self.rng.u8(2..5) {
            let length = self.length();
            let member = self.integers(&[Link::Plain], length);
            let (declaration, vector) = (member.declaration(&self.text, ""), member.vector(&member.name));
            self.text.write(scope, &format!("{declaration};"), &declaration);
            self.build(&member, &member.name);
            if let Some(array) = whole {
                let view = View::new(array, block.clone(), vector.element(&self.text, "@"), length);
                self.views.push(View { is_part: true, ..view });
            } else {
                self.add_whole(&vector, Naming::Never);
            }
            names.push(member.name);
        }
        self.text.write(scope, "", &format!("common {block} {}", names.join(", ")));
        self.blocks.extend(whole.is_none().then_some((block, first..self.arrays.len())));
    }
}
