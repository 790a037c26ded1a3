//! Private copies of records. The serial build makes no copy, so it has statements of its own that stand in for one.

use super::records::Shape;
use super::text::Part;
use super::variables::{Link, Variable};
use super::{Generator, Language};

/// The value that a scalar member starts with, where the language has default initialisation.
fn default_of(member: &Variable) -> u32 {
    member.name.bytes().map(u32::from).sum()
}

impl Generator {
    fn default_initialisation(&self, member: &Variable) -> String {
        let is_scalar = member.length.is_none() && member.record.is_none();
        if is_scalar && self.text.language != Language::C {
            format!(" = {}", default_of(member))
        } else {
            String::new()
        }
    }

    pub fn private_copy(&mut self) {
        use Link::*;
        let arrays: &[Link] = if self.is_fortran() { &[Plain, Allocatable, Allocatable] } else { &[Plain] };
        let (shape, depth) = (Shape { records: &[Plain], arrays, has_arrays_of_records: false }, self.rng.u32(..3));
        let root = self.tree(shape, depth, &Generator::default_initialisation);
        let (name, scope, is_first) = (&root.name, self.any_scope(), self.chance(55));
        self.declare(scope, &root, "");
        self.build(&root, name);
        let leaves = self.leaves(&root, name, 1);
        let (vectors, scalars): (Vec<_>, Vec<_>) = leaves.iter().partition(|leaf| leaf.variable.length.is_some());
        let scratch = vectors[self.rng.usize(..vectors.len())];
        let scratch = scratch.variable.vector(&scratch.path);

        let (operands, kept) = (self.operands(), self.name("kept"));
        let clauses = self.prepare(&operands, false, None);
        self.text.write(Part::Locals, &format!("{} {kept};", root.c_type()), "");
        self.text.in_serial_build(&format!("{kept} = {name};"));
        if scratch.link == Allocatable {
            let (path, bytes) = (&scratch.path, 8 * scratch.length);
            self.text.in_serial_build(&format!("{path} = (long *)memcpy(alloca({bytes}), {path}, {bytes});"));
        }
        let mut sum = operands.out.at("i");
        for leaf in scalars.iter().filter(|_| is_first || Language::of(self.seed) != Language::C) {
            if !is_first {
                self.text.in_serial_build(&format!("{} = {};", leaf.path, default_of(&leaf.variable)));
            }
            sum += &format!(" + {}", leaf.path);
        }
        let any_element = |it: &Generator, length: u32| it.text.modulo("i", &length.to_string());
        for leaf in vectors.iter().filter(|leaf| is_first && leaf.path != scratch.path) {
            let vector = leaf.variable.vector(&leaf.path);
            sum += &format!(" + {}", vector.element(&self.text, &any_element(self, vector.length)));
        }

        // Iterations that share a copy may keep values in it only if one thread runs them all.
        let (is_in_order, end) = (is_first && self.chance(50), self.number(operands.out.length));
        let construct = match (self.is_openmp, is_in_order) {
            (false, true) => self.pick(&["acc serial", "acc parallel num_gangs(1)"]),
            (false, false) if is_first => "acc parallel loop gang",
            (false, false) => {
                self.pick(&["acc parallel loop", "acc parallel loop gang", "acc kernels loop independent"])
            }
            (true, true) => "omp target",
            (true, false) => self.pick(&["omp target teams distribute", "omp target teams distribute parallel for"]),
        };
        let directive = format!("{construct} {}private({name}){clauses}", if is_first { "first" } else { "" });
        let element = scratch.element(&self.text, &any_element(self, scratch.length));
        if is_in_order {
            self.text.open(&directive);
        } else {
            self.text.directive(&directive);
        }
        if is_in_order && !self.is_openmp {
            self.text.directive("acc loop seq");
        }
        self.text.start_loop("i", 0, &end, 1);
        self.text.assign(&element, &format!("{} + 3 * i", if is_in_order { &element } else { "7" }));
        self.store(&operands, "i", &format!("{sum} + {element}"));
        self.text.end_loop();
        if is_in_order {
            self.text.close(construct.trim_end_matches(" num_gangs(1)"));
        }
        self.text.in_serial_build(&format!("{name} = {kept};"));
    }
}
