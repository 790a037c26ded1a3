//! Data directives and queues that are right both with and without a memory of the device's own.

use super::Generator;
use super::text::{ARRAYS, ROWS};

/// `None` is the synchronous one.
pub type Queue = Option<u8>;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Valid {
    #[default]
    Host,
    Device,
    Both,
}

#[derive(Default)]
pub struct State {
    structured: u8,
    dynamic: u8,
    valid: Valid,
    /// Where work on it may still be waiting. Any two uses are put in order, as if both wrote.
    pending: Queue,
}

impl State {
    fn is_present(&self) -> bool {
        self.structured + self.dynamic > 0
    }
}

impl Generator {
    pub fn queue(&mut self) -> Queue {
        self.pick(&[None, None, Some(1), Some(2), Some(3)])
    }

    /// Puts work on `queue` after all earlier work on `arrays`. Returns the clauses that its directive needs.
    pub fn order(&mut self, arrays: &[usize], queue: Queue, may_wait_in_clause: bool) -> String {
        let own = queue.map_or(String::new(), |queue| format!(" async({queue})"));
        let mut clauses = own.clone();
        for &array in arrays {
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
        let (queue, in_halves) = (self.queue(), self.chance(30));
        let clauses = self.order(&[array], queue, true);
        let part = if in_halves && array < ROWS { self.text.halves(array).join(", ") } else { self.text.whole(array) };
        self.text.directive(&format!("acc update {direction}({part}){clauses}"));
        self.arrays[array].valid = Valid::Both;
    }

    fn bring_home(&mut self, array: usize) {
        if self.arrays[array].valid == Valid::Device {
            self.update(array, "self");
        }
        self.order(&[array], None, false);
    }

    /// Makes an array ready for a kernel, and returns the data clause for it, in OpenACC or else in OpenMP.
    pub fn for_kernel(&mut self, array: usize, is_written: bool, is_openacc: bool) -> String {
        let is_present = self.arrays[array].is_present();
        if is_present && self.arrays[array].valid == Valid::Host {
            self.update(array, "device");
        }
        if is_present && is_written {
            self.arrays[array].valid = Valid::Device;
        }
        let all = [
            ("copy(", "map("),
            ("copyin(", "map(to:"),
            ("create(", "map(alloc:"),
            ("present(", "map(present,to:"),
            ("", ""),
        ];
        let (openacc, openmp) = self.pick(&all[..if is_present { all.len() } else { 2 - usize::from(is_written) }]);
        let start = if is_openacc { openacc } else { openmp };
        if start.is_empty() { String::new() } else { format!(" {start}{})", self.text.whole(array)) }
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
        let (array, queue) = (self.rng.usize(..ARRAYS.len()), self.queue());
        let (clauses, arrival) = (self.order(&[array], queue, true), self.arrival(array));
        self.text.directive(&format!("acc enter data {arrival}({}){clauses}", self.text.whole(array)));
        self.arrays[array].dynamic += 1;
    }

    pub fn exit_data(&mut self) {
        let held = Vec::from_iter((0..ARRAYS.len()).filter(|&array| self.arrays[array].dynamic > 0));
        if !held.is_empty() {
            let (array, is_final) = (self.pick(&held), self.chance(30));
            self.release(array, is_final);
        }
    }

    fn release(&mut self, array: usize, is_final: bool) {
        let queue = self.queue();
        let clauses = self.order(&[array], queue, true) + if is_final { " finalize" } else { "" };
        let state = &mut self.arrays[array];
        state.dynamic = if is_final { 0 } else { state.dynamic - 1 };
        let departure = if state.valid == Valid::Device { "copyout" } else { "delete" };
        if !state.is_present() {
            state.valid = Valid::Host;
        }
        self.text.directive(&format!("acc exit data {departure}({}){clauses}", self.text.whole(array)));
    }

    pub fn data_construct(&mut self, body: impl FnOnce(&mut Generator)) {
        let first = self.rng.usize(..ARRAYS.len());
        let arrays = Vec::from_iter((first..first + self.rng.usize(1..4)).map(|array| array % ARRAYS.len()));
        let (mut clauses, mut copied) = (self.order(&arrays, None, false), Vec::new());
        for &array in &arrays {
            let arrival = self.arrival(array);
            let clause = if self.chance(50) { arrival } else { if arrival == "create" { "copyout" } else { "copy" } };
            copied.extend((clause != arrival).then_some(array));
            clauses += &format!(" {clause}({})", self.text.whole(array));
            self.arrays[array].structured += 1;
        }
        self.text.open(&format!("acc data{clauses}"));
        body(self);
        for &array in &arrays {
            let State { structured, dynamic, valid, .. } = self.arrays[array];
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
        self.text.close("data");
    }

    pub fn change_on_host(&mut self) {
        let grid = self.rng.usize(..ROWS);
        self.bring_home(grid);
        let cell = self.text.cell(grid, "n / 2", "j");
        self.text.start_loop("j", 0, "m", 1);
        self.text.assign(&cell, &format!("{cell} / 2 + j"));
        self.text.end_loop();
        self.arrays[grid].valid = Valid::Host;
    }

    pub fn bring_all_home(&mut self) {
        for array in 0..ARRAYS.len() {
            if self.arrays[array].dynamic > 0 {
                self.release(array, true);
            }
            self.bring_home(array);
        }
    }
}
