//! Data directives and queues that are right both with and without a memory of the device's own.

use super::Generator;

/// `None` is the synchronous one.
pub type Queue = Option<u8>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Valid {
    #[default]
    Host,
    Device,
    Both,
}

/// When a kernel that uses an array needs a clause for it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Naming {
    /// It is a piece of a variable, so the kernel or an OpenACC construct around it must say which.
    Always,
    #[default]
    UnlessPresent,
    Never,
}

/// Data that comes to the device and leaves it as one.
#[derive(Default)]
pub struct Array {
    /// The ways to name all of it in a clause.
    pub names: Vec<String>,
    /// Its name as two sections.
    pub halves: Option<String>,
    pub naming: Naming,
    /// The first array of its record. They share the pointers that lead to them, so work on any is put in order.
    pub eldest: Option<usize>,
    structured: u8,
    dynamic: u8,
    valid: Valid,
    /// Where work on it may still be waiting. Any two uses are put in order, as if both wrote.
    pending: Queue,
}

impl Array {
    pub fn is_present(&self) -> bool {
        self.structured + self.dynamic > 0
    }

    pub fn needs_clause(&self, is_openmp: bool) -> bool {
        match self.naming {
            Naming::Always => is_openmp || self.structured == 0,
            Naming::UnlessPresent => !self.is_present(),
            Naming::Never => false,
        }
    }

    /// A `declare create` holds it for the whole run.
    pub fn declare(&mut self) {
        self.structured += 1;
    }
}

/// An OpenACC data clause, or the one that does the same in OpenMP.
pub fn clause(kind: &str, list: &str, is_openmp: bool) -> String {
    let start = match kind {
        _ if !is_openmp => return format!(" {kind}({list})"),
        "copy" => "map(tofrom: ",
        "copyin" => "map(to: ",
        "copyout" => "map(from: ",
        "create" => "map(alloc: ",
        "present" => "map(present, to: ",
        "delete" => "map(release: ",
        "self" => "from(",
        "device" => "to(",
        _ => unreachable!("OpenMP has nothing like {kind}"),
    };
    format!(" {start}{list})")
}

impl Generator {
    pub fn add_array(&mut self, names: Vec<String>, naming: Naming) -> usize {
        self.arrays.push(Array { names, naming, ..Array::default() });
        self.arrays.len() - 1
    }

    fn any_name(&mut self, array: usize) -> String {
        let names = &self.arrays[array].names;
        names[self.rng.usize(..names.len())].clone()
    }

    fn clause_for(&mut self, kind: &str, array: usize) -> String {
        clause(kind, &self.any_name(array), self.is_openmp)
    }

    /// The start of a data directive.
    pub fn model(&self) -> &'static str {
        if self.is_openmp { "omp target" } else { "acc" }
    }

    pub fn queue(&mut self) -> Queue {
        self.pick(&[None, None, Some(1), Some(2), Some(3)]).filter(|_| !self.is_openmp)
    }

    /// Puts work on `queue` after all earlier work on `arrays`. Returns the clauses that its directive needs.
    pub fn order(&mut self, arrays: &[usize], queue: Queue, may_wait_in_clause: bool) -> String {
        let own = queue.map_or(String::new(), |queue| format!(" async({queue})"));
        let mut clauses = own.clone();
        for &array in arrays {
            let array = self.arrays[array].eldest.unwrap_or(array);
            let earlier = std::mem::replace(&mut self.arrays[array].pending, queue);
            let Some(earlier) = earlier.filter(|&earlier| Some(earlier) != queue) else { continue };
            match self.rng.u8(..4) {
                0 | 1 if may_wait_in_clause => clauses += &format!(" wait({earlier})"),
                0 => self.text.directive("acc wait"),
                _ => self.text.directive(&format!("acc wait({earlier}){own}")),
            }
        }
        clauses
    }

    fn update(&mut self, array: usize, direction: &str) {
        let (queue, halves) = (self.queue(), self.arrays[array].halves.clone().filter(|_| self.chance(30)));
        let order = self.order(&[array], queue, true);
        let list = halves.unwrap_or_else(|| self.any_name(array));
        // Clang lets an OpenMP `update` have only one section of a variable.
        let lists = if self.is_openmp && !self.is_fortran() { list.split(", ").collect() } else { vec![&*list] };
        for list in lists {
            self.text.directive(&format!("{} update{}{order}", self.model(), clause(direction, list, self.is_openmp)));
        }
        self.arrays[array].valid = Valid::Both;
    }

    fn bring_home(&mut self, array: usize) {
        if self.arrays[array].valid == Valid::Device {
            self.update(array, "self");
        }
        self.order(&[array], None, false);
    }

    /// Makes an array ready for the host to change it.
    pub fn for_host(&mut self, array: usize) {
        self.bring_home(array);
        self.arrays[array].valid = Valid::Host;
    }

    /// Makes an array ready for a kernel, and returns a kind of data clause that suits it there.
    pub fn for_kernel(&mut self, array: usize, is_written: bool) -> &'static str {
        let is_present = self.arrays[array].is_present();
        if is_present && self.arrays[array].valid == Valid::Host {
            self.update(array, "device");
        }
        if is_present && is_written {
            self.arrays[array].valid = Valid::Device;
        }
        let all = ["copy", "copyin", "create", "present"];
        self.pick(&all[..if is_present { all.len() } else { 2 - usize::from(is_written) }])
    }

    /// The clause that starts a lifetime, or joins one.
    fn arrival(&mut self, array: usize) -> &'static str {
        let clause = self.pick(&["copyin", "copyin", "create"]);
        if !self.arrays[array].is_present() && clause == "copyin" {
            self.arrays[array].valid = Valid::Both;
        }
        clause
    }

    pub fn enter_data(&mut self) {
        let arrays = self.some_of(0..self.arrays.len(), 2);
        self.enter(&arrays);
    }

    pub fn enter(&mut self, arrays: &[usize]) {
        let queue = self.queue();
        let mut clauses = self.order(arrays, queue, true);
        for &array in arrays {
            let arrival = self.arrival(array);
            clauses += &self.clause_for(arrival, array);
            self.arrays[array].dynamic += 1;
        }
        self.text.directive(&format!("{} enter data{clauses}", self.model()));
    }

    fn held(&self) -> Vec<usize> {
        Vec::from_iter((0..self.arrays.len()).filter(|&array| self.arrays[array].dynamic > 0))
    }

    pub fn exit_data(&mut self) {
        let (arrays, is_final) = (self.some_of(self.held(), 2), self.chance(30));
        if !arrays.is_empty() {
            self.release(&arrays, is_final);
        }
    }

    fn release(&mut self, arrays: &[usize], is_final: bool) {
        // OpenMP's `delete` would also end the constructs that hold the array.
        let (queue, is_final) = (self.queue(), is_final && !self.is_openmp);
        let mut clauses = self.order(arrays, queue, true) + if is_final { " finalize" } else { "" };
        for &array in arrays {
            let state = &mut self.arrays[array];
            state.dynamic = if is_final { 0 } else { state.dynamic - 1 };
            let departure = if state.valid == Valid::Device { "copyout" } else { "delete" };
            if !state.is_present() {
                state.valid = Valid::Host;
            }
            clauses += &self.clause_for(departure, array);
        }
        self.text.directive(&format!("{} exit data{clauses}", self.model()));
    }

    pub fn data_construct(&mut self, body: impl FnOnce(&mut Generator)) {
        let (arrays, construct) = (self.some_of(0..self.arrays.len(), 3), format!("{} data", self.model()));
        let (mut clauses, mut copied) = (self.order(&arrays, None, false), Vec::new());
        for &array in &arrays {
            let arrival = self.arrival(array);
            let kind = if self.chance(50) { arrival } else { if arrival == "create" { "copyout" } else { "copy" } };
            copied.extend((kind != arrival).then_some(array));
            clauses += &self.clause_for(kind, array);
            self.arrays[array].structured += 1;
        }
        self.text.open(&format!("{construct}{clauses}"));
        body(self);
        for &array in &arrays {
            let Array { structured, dynamic, valid, .. } = self.arrays[array];
            match (structured + dynamic, copied.contains(&array), valid) {
                (1, true, Valid::Host) => self.update(array, "device"),
                (1, false, Valid::Device) => self.update(array, "self"),
                _ => {}
            }
            self.order(&[array], None, false);
            let state = &mut self.arrays[array];
            state.structured -= 1;
            if !state.is_present() {
                state.valid = Valid::Host;
            }
        }
        self.text.close(&construct);
    }

    pub fn bring_all_home(&mut self) {
        while !self.held().is_empty() {
            let arrays = self.some_of(self.held(), 3);
            self.release(&arrays, true);
        }
        (0..self.arrays.len()).for_each(|array| self.bring_home(array));
    }
}
