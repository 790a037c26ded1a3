//! Variables that are cut into pieces, each of which comes to the device on its own. Those that a kernel doesn't use are
//! the gaps between the others, where the host may be at work.

use super::Generator;
use super::data::Naming;
use super::text::Part;
use super::variables::{LINKS, Link, Vector};

impl Generator {
    /// The starts and lengths of runs that lie end to end, and the length of all.
    fn cuts(&mut self, least: u8) -> (Vec<(u32, u32)>, u32) {
        let (mut cuts, mut end) = (Vec::new(), self.pick(&[0, 0, 1, 5]));
        for _ in 0..self.rng.u8(least..least + 3) {
            let length = self.length();
            cuts.push((end, length));
            end += length;
        }
        (cuts, end)
    }

    pub fn sections(&mut self) {
        let (cuts, length) = self.cuts(2);
        let variable = self.integers(LINKS, length);
        self.define(&variable, "");
        for (start, length) in cuts {
            self.add_section(&variable.vector(&variable.name), start, length);
        }
    }

    pub fn rows_of_table(&mut self) {
        let (name, width, scope) = (self.name("u"), self.length(), self.any_scope());
        let heights = Vec::from_iter((0..self.rng.u8(2..5)).map(|_| self.pick(&[1, 1, 1, 2])));
        let rows: u32 = heights.iter().sum();
        if self.chance(50) {
            let fortran = format!("integer(8) :: {name}({width}, {rows})");
            self.text.write(scope, &format!("long {name}[{rows}][{width}];"), &fortran);
        } else {
            let (c, fortran) =
                (format!("long (*{name})[{width}];"), format!("integer(8), allocatable :: {name}(:, :)"));
            self.text.write(scope, &c, &fortran);
            let c = format!("{name} = (long (*)[{width}])malloc({rows} * sizeof *{name});");
            self.text.line(&c, &format!("allocate({name}({width}, {rows}))"));
            self.text.write(Part::Ending, &format!("free({name});"), &format!("deallocate({name})"));
        }
        self.fill(&name, rows * width);
        let mut next = 0;
        for height in heights {
            let row = self.number(next);
            let start = if height == 1 && self.chance(30) { self.rng.u32(..width) } else { 0 };
            let length = width - start;
            let (c, fortran, down, along) = match height {
                1 => (row.clone(), format!("{row} + 1"), row, format!("@ + {start}")),
                _ => (
                    format!("{row}:{height}"),
                    format!("{row} + 1:{row} + {height}"),
                    format!("{row} + @ / {width}"),
                    self.text.modulo("@", &width.to_string()),
                ),
            };
            let part = if start == 0 { ":".into() } else { format!("{}:", start + 1) };
            let clause =
                self.text.choose(format!("{name}[{c}][{start}:{length}]"), format!("{name}({part}, {fortran})"));
            let element =
                self.text.choose(format!("{name}[{down}][{along}]"), format!("{name}({along} + 1, {down} + 1)"));
            self.add_view(clause, element, height * length, Naming::Always).selector = (height == 1).then_some(1);
            next += height;
        }
    }

    /// Fortran has nothing like it.
    pub fn flexible_array(&mut self) {
        let (record, name, scope) = (self.name("series"), self.name("f"), self.any_scope());
        let ((cuts, length), head) = (self.cuts(1), self.rng.u32(1..5));
        self.text.write(Part::Globals, &format!("struct {record} {{ long head[{head}], tail[]; }};"), "");
        self.text.write(scope, &format!("struct {record} *{name};"), "");
        self.text.assign(&name, &format!("(struct {record} *)malloc(sizeof *{name} + {length} * sizeof(long))"));
        self.text.write(Part::Ending, &format!("free({name});"), "");
        let tail = Vector { path: format!("{name}->tail"), first: 0, length, link: Link::Plain };
        self.fill(&format!("{name}->head"), head);
        self.fill(&tail.path, length);
        self.add_view(format!("{name}[0:1]"), format!("{name}->head[@]"), head, Naming::Always);
        cuts.into_iter().for_each(|(start, length)| self.add_section(&tail, start, length));
    }

    /// Each piece of a pool has a pointer of its own.
    pub fn touching_arrays(&mut self) {
        let (cuts, length) = self.cuts(2);
        let pool = self.integers(LINKS, length);
        self.define(&pool, ", target");
        for (start, length) in cuts {
            let mut pointer = self.integers(&[Link::Pointer], length);
            pointer.first = 1;
            self.declare(Part::Locals, &pointer, "");
            let target = pool.vector(&pool.name).section(&self.text, &start.to_string(), &length.to_string());
            let name = &pointer.name;
            self.text.line(&format!("{name} = {} + {start};", pool.name), &format!("{name} => {target}"));
            let vector = pointer.vector(name);
            self.add_whole(&vector, Naming::UnlessPresent).variable = Some(vector.clone());
        }
    }
}
