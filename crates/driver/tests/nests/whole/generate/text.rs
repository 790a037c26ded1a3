//! Writes statements in any of the three languages. All integers that they store have 64 bits, and none is negative.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
}

impl Language {
    pub const ALL: [Language; 3] = [Language::C, Language::Cxx, Language::Fortran];

    pub fn of(seed: u64) -> Language {
        Language::ALL[seed as usize % Language::ALL.len()]
    }
}

/// The places in a frame where a program has text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Modules,
    Globals,
    Uses,
    Locals,
    Body,
    /// Its lines run from the last that was written to the first, so that each can undo a line of the body.
    Ending,
}

/// The text of each [`Part`].
pub type Parts = [String; 6];

/// Three grids of `n` rows by `m` columns, a value for each row, and eight bins.
pub const ARRAYS: [&str; 5] = ["a", "b", "c", "r", "h"];
pub const ROWS: usize = 3;
pub const BINS: usize = 4;

pub struct Text {
    pub language: Language,
    parts: Parts,
}

impl Text {
    pub fn new(language: Language) -> Text {
        Text { language, parts: Parts::default() }
    }

    pub fn choose<T>(&self, c: T, fortran: T) -> T {
        if self.language == Language::Fortran { fortran } else { c }
    }

    pub fn write(&mut self, part: Part, c: &str, fortran: &str) {
        let (line, text) = (self.choose(c, fortran), &mut self.parts[part as usize]);
        if !line.is_empty() {
            text.insert_str(if part == Part::Ending { 0 } else { text.len() }, &format!("{line}\n"));
        }
    }

    pub fn line(&mut self, c: &str, fortran: &str) {
        self.write(Part::Body, c, fortran);
    }

    pub fn in_serial_build(&mut self, c: &str) {
        self.line(&format!("#ifndef _OPENACC\n{c}\n#endif"), "");
    }

    /// `text` starts with `acc` or `omp`.
    pub fn directive_in(&mut self, part: Part, text: &str) {
        self.write(part, &format!("#pragma {text}"), &format!("!${}", text.replace("parallel for", "parallel do")));
    }

    pub fn directive(&mut self, text: &str) {
        self.directive_in(Part::Body, text);
    }

    pub fn open(&mut self, directive: &str) {
        self.directive(directive);
        self.line("{", "");
    }

    /// `construct` starts with `acc` or `omp`.
    pub fn close(&mut self, construct: &str) {
        self.line("}", &format!("!${}", construct.replacen(' ', " end ", 1)));
    }

    pub fn assign(&mut self, target: &str, value: &str) {
        self.line(&format!("{target} = {value};"), &format!("{target} = {value}"));
    }

    /// An argument is a value, or what [`Text::row`] gives.
    pub fn call(&mut self, call: &str) {
        self.line(&format!("{call};"), &format!("call {call}"));
    }

    /// Over `first`, `first + step` and so on, below `end`. A negative step takes the values from the top.
    pub fn start_loop(&mut self, index: &str, first: u32, end: &str, step: i32) {
        let (start, test, last) = match step {
            ..0 => (format!("{end} - 1"), format!(">= {first}"), first.to_string()),
            _ => (first.to_string(), format!("< {end}"), format!("{end} - 1")),
        };
        let c = format!("for ({index} = {start}; {index} {test}; {index} += {step}) {{");
        self.line(&c, &format!("do {index} = {start}, {last}, {step}"));
    }

    pub fn end_loop(&mut self) {
        self.line("}", "end do");
    }

    pub fn start_if(&mut self, condition: &str) {
        self.line(&format!("if ({condition}) {{"), &format!("if ({condition}) then"));
    }

    pub fn end_if(&mut self) {
        self.line("}", "end if");
    }

    pub fn modulo(&self, value: &str, divisor: &str) -> String {
        self.choose(format!("({value}) % ({divisor})"), format!("mod(int({value}, 8), int({divisor}, 8))"))
    }

    pub fn larger(&self, one: &str, other: &str) -> String {
        self.choose(format!("{one} > {other} ? {one} : {other}"), format!("max({one}, {other})"))
    }

    pub fn item(&self, vector: &str, index: &str) -> String {
        self.choose(format!("{vector}[{index}]"), format!("{vector}({index})"))
    }

    /// The subscript counts from zero, and `first` is the vector's lower bound in Fortran.
    pub fn element(&self, vector: &str, first: i32, subscript: &str) -> String {
        let shift = if first == 0 { String::new() } else { self.choose(String::new(), format!(" {first:+}")) };
        self.item(vector, &format!("{subscript}{shift}"))
    }

    pub fn cell(&self, grid: usize, row: &str, column: &str) -> String {
        let name = ARRAYS[grid];
        self.choose(format!("{name}[({row}) * m + {column}]"), format!("{name}({column}, {row})"))
    }

    pub fn row(&self, grid: usize, row: &str) -> String {
        let name = ARRAYS[grid];
        self.choose(format!("{name} + {row} * m"), format!("{name}(:, {row})"))
    }

    pub fn whole(&self, array: usize) -> String {
        let name = ARRAYS[array];
        self.choose(format!("{name}[0:{}]", ["n*m", "n*m", "n*m", "n", "8"][array]), name.into())
    }

    /// A grid's first columns in memory, and the rest.
    pub fn halves(&self, grid: usize) -> String {
        let name = ARRAYS[grid];
        self.choose(format!("{name}[0:n/2*m], {name}[n/2*m:(n-n/2)*m]"), format!("{name}(:,0:n/2-1), {name}(:,n/2:)"))
    }

    pub fn into_parts(self) -> Parts {
        self.parts
    }
}
