//! The text of a directive's translation.

use gangway_directive::marker::DECLARE_FUNCTION;
use gangway_directive::openmp::{Combiner, Counter, Mapper, Step};
use gangway_directive::{Directive, Language};

use super::OURS;
use crate::c::Dialect;
use crate::c::lex::Place;

/// Every line that it writes counts as the directive's own.
pub struct Writer<'a> {
    place: Place<'a>,
    dialect: Dialect,
    pub text: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn new(place: Place<'a>, dialect: Dialect) -> Self {
        Writer { place, dialect, text: Vec::new() }
    }

    fn line(&mut self, text: &str) {
        self.text.extend([&self.place.marker(), text.as_bytes()].concat());
    }

    pub fn ours(&mut self, directive: &Directive) {
        self.line(&format!("#pragma {OURS} {directive}"));
    }

    /// Returns what must follow the statement, if the directive has one.
    pub fn steps(&mut self, steps: &[Step], has_statement: bool) -> &'static str {
        let is_code = |step: &Step| match step {
            Step::Ours(_) | Step::Stock(_) => false,
            Step::Combiner(combiner) => self.may_be_needed(combiner),
            _ => true,
        };
        let has_code = steps.iter().any(is_code);
        has_code.then(|| self.line("{"));
        steps.iter().for_each(|step| self.step(step));
        (has_code && !has_statement).then(|| self.line("}"));
        if has_code { "}" } else { "" }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Ours(directive) => self.ours(directive),
            Step::Stock(written) => self.line(&format!("#pragma omp {written}")),
            Step::Task(written) => {
                self.line(&format!("#pragma omp {written}"));
                self.line("{}");
            }
            Step::Repeated(counters, directive) => {
                for Counter { ty, name, begin, end, step } in counters {
                    let test = format!("({step}) > 0 ? {name} < ({end}) : {name} > ({end})");
                    self.line(&format!("{{ {ty} {name}; for ({name} = ({begin}); {test}; {name} += ({step})) {{"));
                }
                self.ours(directive);
                self.line(&"}}".repeat(counters.len()));
            }
            Step::Combiner(combiner) if self.may_be_needed(combiner) => self.combiner(combiner),
            Step::Combiner(_) => {}
        }
    }

    /// In C++ a class may have the operator itself.
    fn may_be_needed(&self, combiner: &Combiner) -> bool {
        combiner.is_named || !combiner.declarations.is_empty() || self.dialect == Dialect::Cxx
    }

    /// A variable that is never used where it stands, since the middle end makes it a parameter.
    fn object(&self, ty: &str, name: &str) -> String {
        match self.dialect {
            Dialect::C => format!("__typeof__({ty}) {name};"),
            Dialect::Cxx => format!("__typeof__({ty}) &{name} = *(__typeof__({ty}) *)256;"),
        }
    }

    /// clang finds the right declaration, and writes its initialiser before this loop and its combiner after.
    fn combiner(&mut self, combiner: &Combiner) {
        const NAME: &str = "__gangway_reduced";
        let element = format!("({}){}", combiner.variable.base, "[0]".repeat(combiner.variable.subscripts.len()));
        let [outlined, exchange] = combiner.directives(NAME, NAME);
        self.line(&format!("{{ int __gangway_once; {}", self.object(&element, NAME)));
        self.ours(&outlined);
        self.line("{");
        self.line(&format!("#pragma omp simd reduction({}: {NAME})", combiner.identifier));
        self.line("for (__gangway_once = 0; __gangway_once < 1; __gangway_once++) {");
        self.ours(&exchange);
        self.line("}}}");
    }

    /// `number` is unique in the file.
    pub fn mapper(&mut self, mapper: &Mapper, number: usize, is_in_code: bool) {
        let function = format!("__attribute__((__used__)) static void {DECLARE_FUNCTION}mapper_{number}(void)");
        self.line(&format!(
            "{} {{ {}",
            if is_in_code { "" } else { &function },
            self.object(&mapper.ty, &mapper.variable)
        ));
        self.ours(&mapper.directive(Language::C));
        self.line("{");
        mapper.steps.iter().for_each(|step| self.step(step));
        self.line("}}");
    }
}
