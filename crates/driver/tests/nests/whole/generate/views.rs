//! However a variable is built, kernels see it as runs of values, each with subscripts from zero.

use super::Generator;
use super::data::Naming;
use super::variables::Vector;

#[derive(Clone)]
pub struct View {
    /// The data that it is in.
    pub array: usize,
    /// How a kernel's clause names it.
    pub name: String,
    /// One of its values, with `@` for the subscript.
    pub element: String,
    pub length: u32,
    /// The name covers values that the view doesn't.
    pub is_part: bool,
    /// It may share values with the other views of its array.
    pub overlaps: bool,
    /// Its name is also an expression of rank one in Fortran, which has this lower bound.
    pub selector: Option<i32>,
    /// It is all of this variable.
    pub variable: Option<Vector>,
}

impl View {
    pub fn new(array: usize, name: String, element: String, length: u32) -> View {
        View { array, name, element, length, is_part: false, overlaps: false, selector: None, variable: None }
    }

    pub fn at(&self, subscript: &str) -> String {
        self.element.replace('@', &format!("({subscript})"))
    }
}

impl Generator {
    /// Makes data of its own out of the values that `name` covers.
    pub fn add_view(&mut self, name: String, element: String, length: u32, naming: Naming) -> &mut View {
        let array = self.add_array(vec![name.clone()], naming);
        self.views.push(View::new(array, name, element, length));
        self.views.last_mut().unwrap()
    }

    pub fn add_whole(&mut self, vector: &Vector, naming: Naming) -> &mut View {
        self.add_view(vector.whole(&self.text), vector.element(&self.text, "@"), vector.length, naming);
        self.mark_as_vector(vector.first, vector.halves(&self.text, 0, vector.length))
    }

    pub fn add_section(&mut self, vector: &Vector, start: u32, length: u32) {
        let (from, count) = (self.number(start), self.number(length));
        let (name, halves) = (vector.section(&self.text, &from, &count), vector.halves(&self.text, start, length));
        self.add_view(name, vector.element(&self.text, &format!("@ + {start}")), length, Naming::Always);
        self.mark_as_vector(1, halves);
    }

    /// Notes that the latest view has one dimension, whose lower bound is `first`.
    fn mark_as_vector(&mut self, first: i32, halves: Option<String>) -> &mut View {
        let view = self.views.last_mut().unwrap();
        (view.selector, self.arrays[view.array].halves) = (Some(first), halves);
        view
    }

    /// Sometimes the compiler can't know the value, since `nil` is zero only when the program runs.
    pub fn number(&mut self, value: u32) -> String {
        if self.chance(35) { format!("(nil + {value})") } else { value.to_string() }
    }

    pub fn change_on_host(&mut self) {
        if self.views.is_empty() {
            return self.change_grid_on_host();
        }
        let view = self.views[self.rng.usize(..self.views.len())].clone();
        self.for_host(view.array);
        let element = view.at(&self.rng.u32(..view.length).to_string());
        self.text.assign(&element, &format!("{element} / 2 + {}", self.rng.u8(1..)));
    }
}
