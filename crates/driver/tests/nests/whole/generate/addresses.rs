//! Addresses that leave the directives' hands: those that `host_data` gives out, and those where two arrays meet.

use super::Generator;
use super::data::clause;
use super::text::Part;
use super::variables::{Link, Vector};

impl Generator {
    /// A variable that is all of its array, and that array.
    fn whole_variable(&mut self) -> (Vector, usize) {
        let all = Vec::from_iter(self.views.iter().filter_map(|view| Some((view.variable.clone()?, view.array))));
        all[self.rng.usize(..all.len())].clone()
    }

    /// The address of an element, as a `void *` or a `c_ptr`.
    fn address(&mut self, vector: &Vector, start: u32) -> String {
        let (name, element) = (&vector.path, vector.element(&self.text, &start.to_string()));
        let (c, fortran) = match self.rng.u8(..4) {
            0 | 1 if start == 0 => (format!("(void *){name}"), name),
            0 => (format!("(char *){name} + {start} * sizeof(long)"), &element),
            1 => (format!("(void *)((size_t){name} + {start} * sizeof(long))"), &element),
            2 => (format!("{name} + {start}"), &element),
            _ => (format!("&{element}"), &element),
        };
        self.text.choose(c, format!("c_loc({fortran})"))
    }

    /// Gives an address on the device to a routine that stands for a library.
    pub fn host_data(&mut self) {
        let (vector, array) = self.whole_variable();
        if !self.arrays[array].is_present() {
            self.enter(&[array]);
        }
        self.for_kernel(array, true);
        self.order(&[array], None, false);
        let start = if self.chance(50) { 0 } else { self.rng.u32(..vector.length) };
        let (construct, clause, routine) = match self.is_openmp {
            false => ("acc host_data", "use_device", "acc_library"),
            true if self.is_fortran() || vector.link == Link::Plain => {
                ("omp target data", "use_device_addr", "omp_library")
            }
            true => ("omp target data", "use_device_ptr", "omp_library"),
        };
        let (address, rest) = (self.address(&vector, start), format!("{}, {}", vector.length - start, self.rng.u8(..)));
        self.text.open(&format!("{construct} {clause}({})", vector.path));
        if self.chance(50) {
            self.text.call(&format!("{routine}({address}, {rest})"));
            self.text.close(construct);
        } else {
            self.text.assign("at", &address);
            self.text.close(construct);
            self.text.call(&format!("{routine}(at, {rest})"));
        }
    }

    pub fn at_the_boundary(&mut self) {
        // By OpenMP's rules a pointer belongs to whichever array it points into, and may match one that it is just past.
        if !self.is_openmp {
            self.pass_over_absent();
        }
        match self.rng.u8(..5) {
            0 | 1 if !self.is_openmp && !self.is_fortran() => self.walk_to_end(),
            2 => self.host_data(),
            _ => self.kernel(),
        }
    }

    /// Directives that do nothing to an absent array must do nothing to its neighbours either.
    fn pass_over_absent(&mut self) {
        let (vector, array) = self.whole_variable();
        if self.arrays[array].is_present() {
            return;
        }
        self.order(&[array], None, false);
        let (name, whole) = (&vector.path, vector.whole(&self.text));
        match self.rng.u8(..4) {
            0 => self.text.directive(&format!("acc update self({whole}) if_present")),
            1 => self.text.directive(&format!("acc exit data delete({whole})")),
            _ => {
                let address = self.address(&vector, 0);
                self.text.open(&format!("acc host_data use_device({name}) if_present"));
                self.text.assign("at", &address);
                self.text.close("acc host_data");
                let fortran = format!("if (c_associated(at, {address})) total = total + 1");
                self.text.line(&format!("total += at == {address};"), &fortran);
            }
        }
    }

    /// The end pointer is in no clause, and may be where the next array starts.
    fn walk_to_end(&mut self) {
        let ((vector, array), end, queue) = (self.whole_variable(), self.name("end"), self.queue());
        let clauses = clause(self.for_kernel(array, true), &vector.whole(&self.text), false);
        let (start, clauses) = (&vector.path, clauses + &self.order(&[array], queue, true));
        self.text.write(Part::Locals, &format!("long *{end};"), "");
        self.text.assign(&end, &format!("{start} + {}", vector.length));
        let construct = self.pick(&["parallel", "parallel", "kernels", "serial"]);
        self.text.directive(&format!("acc {construct} loop{clauses}"));
        let walk = match self.rng.u8(..3) {
            0 => format!("for (i = 0; i < {end} - {start}; i++) {start}[i] += i;"),
            1 => format!("for (long *p = {start}; p != {end}; p++) *p += p - {start};"),
            _ => format!("for (long *p = {start}; p < {end}; p++) *p += {end} - p;"),
        };
        self.text.line(&walk, "");
    }
}
