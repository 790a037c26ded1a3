//! An array or a record, as the scalars that a reduction combines one by one (OpenACC 3.3, section 2.5.15).

use gangway_directive::Operator;
use gangway_directive::marker::Type as Class;
use gangway_ir::{Module, Value};

use super::Reducer;

/// Scalars of one type that follow each other in an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub offset: u64,
    pub count: u64,
    pub reducer: Reducer,
}

/// What each element of an array consists of. A record is an array of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Elements {
    pub stride: u64,
    pub runs: Vec<Run>,
}

impl Run {
    /// `None` if the operator doesn't apply to the type.
    pub fn new(operator: Operator, offset: u64, count: u64, class: Class, size: u64) -> Option<Run> {
        // The halves of a complex sum have nothing to do with each other.
        if (operator, class) == (Operator::Add, Class::Complex) {
            return Run::new(operator, offset, 2 * count, Class::Real, size / 2);
        }
        Some(Run { offset, count, reducer: Reducer::new(operator, class, size)? })
    }
}

impl Elements {
    /// The scalars in so many bytes.
    pub fn scalars(&self, bytes: u64) -> u64 {
        bytes / self.stride * self.runs.iter().map(|run| run.count).sum::<u64>()
    }

    /// How every scalar is combined, if they are all alike.
    pub fn only_reducer(&self) -> Option<Reducer> {
        let first = self.runs.first()?.reducer;
        self.runs.iter().all(|run| run.reducer == first).then_some(first)
    }

    pub fn encode(&self, module: Module) -> Value {
        let run = |run: &Run| [run.offset, run.count, run.reducer.class as u64, run.reducer.ty.size()];
        let numbers = [self.stride].into_iter().chain(self.runs.iter().flat_map(run));
        module.string(&numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" "))
    }

    /// `whole` has the operator.
    pub fn decode(code: Value, whole: Reducer) -> Elements {
        let text = code.as_string().expect("elements are a constant");
        let numbers: Vec<u64> = text.split(' ').map(|word| word.parse().expect("they are numbers")).collect();
        let run = |run: &[u64]| match whole.declared {
            Some(combiner) => Some(Run { offset: run[0], count: run[1], reducer: Reducer::declared(combiner, run[3]) }),
            None => Run::new(whole.operator?, run[0], run[1], Class::ALL[run[2] as usize], run[3]),
        };
        let runs: Option<Vec<Run>> = numbers[1..].chunks(4).map(run).collect();
        Elements { stride: numbers[0], runs: runs.expect("each run was valid") }
    }
}
