//! The items of a directive's translation.

use gangway_diagnostic::Location;
use gangway_directive::openmp::{Combiner, Counter, Extent, Mapper, Step, Written};
use gangway_directive::{ClauseKind, Directive, Kind, Language};

use crate::fortran::Form;
use crate::fortran::source::{Body, Item};
use crate::fortran::text::{Joiner, Stop};

/// Returns what stands before the construct's statements, and what after. `end` is the user's own `end` directive.
pub fn write(steps: &[Step], mappers: &[Mapper], end: Option<&Written>, place: &Location) -> [Vec<Item>; 2] {
    let (mut opening, mut closing) = (Writer::new(place), Writer::new(place));
    let may_map = |step: &Step| matches!(step, Step::Ours(it) | Step::Repeated(_, it) if it.has(ClauseKind::Mapper));
    mappers.iter().filter(|_| steps.iter().any(may_map)).for_each(|mapper| opening.mapper(mapper));
    steps.iter().for_each(|step| opening.step(step));
    for step in steps.iter().rev() {
        match step {
            Step::Ours(own) if own.kind == Kind::Atomic && end.is_none() => {}
            Step::Ours(own) if own.kind.is_construct() && !own.kind.includes(Kind::Loop) => {
                closing.add(Body::End(own.kind))
            }
            // An `end` directive may have clauses, such as `nowait`.
            Step::Stock(own) if let Some(end) = end.filter(|end| end.ends(own)) => closing.stock(end),
            Step::Stock(own) if own.extent() == Extent::Block => closing.stock(&own.end()),
            _ => {}
        }
    }
    [opening.items, closing.items]
}

/// Every item that it writes counts as being on the directive's line.
pub struct Writer<'a> {
    place: &'a Location,
    pub items: Vec<Item>,
}

impl<'a> Writer<'a> {
    pub fn new(place: &'a Location) -> Self {
        Writer { place, items: Vec::new() }
    }

    fn add(&mut self, body: Body) {
        self.items.push(Item { place: self.place.clone(), body });
    }

    /// Statements with semicolons between them.
    pub fn code(&mut self, text: &str) {
        let (mut joiner, mut rest) = (Joiner::new(Form::Free), Some(text.as_bytes()));
        while let Some(text) = rest {
            rest = if let Stop::Semicolon(after) = joiner.add(text) { Some(after) } else { None };
            self.add(Body::Statement(joiner.take()));
        }
    }

    pub fn stock(&mut self, written: &Written) {
        // flang can't compile `nothing`.
        if written.name != ["nothing"] {
            self.add(Body::Verbatim(format!("!$omp {written}").into()));
        }
    }

    fn ours(&mut self, directive: &Directive) {
        self.add(Body::Translated(directive.clone()));
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Ours(directive) => self.ours(directive),
            Step::Stock(written) => self.stock(written),
            Step::Task(written) => [written, &written.end()].into_iter().for_each(|each| self.stock(each)),
            Step::Repeated(counters, directive) => {
                for Counter { ty, name, begin, end, step } in counters {
                    self.code(&format!("block; {ty} :: {name}; do {name} = {begin}, {end}, {step}"));
                }
                self.ours(directive);
                counters.iter().for_each(|_| self.code("end do; end block"));
            }
            Step::Combiner(combiner) => self.combiner(combiner),
        }
    }

    /// Only the middle end knows the variable's type, so each declaration is written out.
    fn combiner(&mut self, combiner: &Combiner) {
        let statement = |text: &str| {
            let (text, is_assignment) =
                (text.replace("omp_orig", "omp_out").replace("omp_priv", "omp_in"), text.starts_with("omp_"));
            if is_assignment { text } else { format!("call {text}") }
        };
        for declaration in &combiner.declarations {
            let [outlined, exchange] = combiner.directives("omp_out", "omp_in");
            self.open(declaration.module.as_deref(), &declaration.ty, "omp_out");
            self.ours(&outlined);
            self.code(&format!("block; {} :: omp_in", declaration.ty));
            let zero = match &declaration.ty {
                ty if ty.starts_with("type") => None,
                ty if ty.starts_with("logical") => Some("omp_in = .false.".into()),
                _ => Some("omp_in = 0".into()),
            };
            declaration.initializer.as_deref().map(statement).or(zero).inspect(|text| self.code(text));
            self.ours(&exchange);
            self.code(&format!("{}; end block", statement(&declaration.combiner)));
            self.add(Body::End(Kind::Outlined));
            self.code("end block; end block");
        }
    }

    /// Opens a block that has the names of a declaration's module, and one in that with its variable.
    fn open(&mut self, module: Option<&str>, ty: &str, variable: &str) {
        self.code("block");
        module.inspect(|module| self.code(&format!("use {module}")));
        self.code(&format!("block; {ty} :: {variable}"));
    }

    fn mapper(&mut self, mapper: &Mapper) {
        self.open(mapper.module.as_deref(), &mapper.ty, &mapper.variable);
        self.ours(&mapper.directive(Language::Fortran));
        mapper.steps.iter().for_each(|step| self.step(step));
        self.add(Body::End(Kind::Outlined));
        self.code("end block; end block");
    }
}
