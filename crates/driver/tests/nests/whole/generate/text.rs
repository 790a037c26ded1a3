//! Writes statements in any of the three languages. All values are 64-bit integers, and none is negative.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
    Fortran,
}

/// Three grids of `n` rows by `m` columns, a value for each row, and eight bins.
pub const ARRAYS: [&str; 5] = ["a", "b", "c", "r", "h"];
pub const ROWS: usize = 3;
pub const BINS: usize = 4;

pub struct Text {
    pub language: Language,
    body: String,
}

impl Text {
    pub fn new(language: Language) -> Text {
        Text { language, body: String::new() }
    }

    pub fn choose<T>(&self, c: T, fortran: T) -> T {
        if self.language == Language::Fortran { fortran } else { c }
    }

    fn line(&mut self, c: String, fortran: String) {
        let line = self.choose(c, fortran);
        self.body += &format!("{line}\n");
    }

    /// `text` starts with `acc` or `omp`.
    pub fn directive(&mut self, text: &str) {
        self.line(format!("#pragma {text}"), format!("!${}", text.replace("parallel for", "parallel do")));
    }

    pub fn open(&mut self, directive: &str) {
        self.directive(directive);
        self.line("{".into(), String::new());
    }

    pub fn close(&mut self, construct: &str) {
        self.line("}".into(), format!("!$acc end {construct}"));
    }

    pub fn assign(&mut self, target: &str, value: &str) {
        self.line(format!("{target} = {value};"), format!("{target} = {value}"));
    }

    /// An argument is a value, or what [`Text::row`] gives.
    pub fn call(&mut self, call: &str) {
        self.line(format!("{call};"), format!("call {call}"));
    }

    /// Over `first`, `first + step` and so on, below `end`. A negative step takes the values from the top.
    pub fn start_loop(&mut self, index: &str, first: u32, end: &str, step: i32) {
        let (start, test, last) = match step {
            ..0 => (format!("{end} - 1"), format!(">= {first}"), first.to_string()),
            _ => (first.to_string(), format!("< {end}"), format!("{end} - 1")),
        };
        let c = format!("for ({index} = {start}; {index} {test}; {index} += {step}) {{");
        self.line(c, format!("do {index} = {start}, {last}, {step}"));
    }

    pub fn end_loop(&mut self) {
        self.line("}".into(), "end do".into());
    }

    pub fn start_if(&mut self, condition: &str) {
        self.line(format!("if ({condition}) {{"), format!("if ({condition}) then"));
    }

    pub fn end_if(&mut self) {
        self.line("}".into(), "end if".into());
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
    pub fn halves(&self, grid: usize) -> [String; 2] {
        let name = ARRAYS[grid];
        self.choose(
            [format!("{name}[0:n/2*m]"), format!("{name}[n/2*m:(n-n/2)*m]")],
            [format!("{name}(:,0:n/2-1)"), format!("{name}(:,n/2:)")],
        )
    }

    pub fn into_body(self) -> String {
        self.body
    }
}
