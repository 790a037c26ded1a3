//! Finds where each directive stands and which statement it applies to.
//!
//! The reader enters only the functions that hold a directive. There it reads statements, and skims expressions and
//! declarations for the braces of lambdas, classes and statement expressions.

mod bounds;
mod directive;
mod jump;
mod restrictions;
mod skim;
mod statement;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gangway_diagnostic::Diagnostic;
use gangway_directive::{Directive, Liberty};

pub use self::skim::is_specifier_argument;
use super::Errors;
use super::unit::Unit;

/// Far above what real code needs, and far below what overflows a thread's stack.
const DEEPEST_NESTING: usize = 400;

#[derive(Default)]
pub struct Outline {
    /// In the order of the text.
    pub sites: Vec<Site>,
    /// The tokens of each outermost function that holds a directive, parameters included.
    pub functions: Vec<Range<usize>>,
}

/// A directive in its place.
pub struct Site {
    pub token: usize,
    /// With the bounds that only the front end knows filled in.
    pub directive: Directive,
    /// The construct or `declare` around it.
    pub parent: Option<usize>,
    pub shape: Shape,
    /// No compute construct of its own function is around it.
    orphaned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A construct whose statement ends before this token.
    Construct(usize),
    /// A sequential loop that a jump leaves. Its directive changes nothing, and has no markers.
    PlainLoop,
    /// A stand-alone directive among a block's statements.
    Alone,
    /// A stand-alone directive where only one statement fits, as after `if`. It must share braces with the user's
    /// statement, which ends before this token.
    Prefix(usize),
    LocalDeclare,
    GlobalDeclare,
}

pub fn outline(unit: &Unit, errors: &mut Errors) -> Outline {
    let mut reader = Reader {
        unit,
        errors,
        outline: Outline::default(),
        depth: 0,
        parent: None,
        function: None,
        names: bounds::Names::default(),
        declared: HashSet::new(),
    };
    reader.skim(0..unit.tokens.len(), skim::Scope::Namespace);
    reader.refuse_unseen();
    reader.outline
}

struct Reader<'r, 'a> {
    unit: &'r Unit<'a>,
    errors: &'r mut Errors,
    outline: Outline,
    depth: usize,
    /// The parent of a directive found now.
    parent: Option<usize>,
    /// The innermost one being read.
    function: Option<Function<'a>>,
    names: bounds::Names<'a>,
    /// What each `declare` names, with the bracket that opens its scope.
    declared: HashSet<(Option<usize>, String)>,
}

/// What decides where the jumps of a function go.
#[derive(Default)]
struct Function<'a> {
    /// Outermost first.
    around: Vec<Around>,
    /// Each with its token and the constructs around it. `__label__` lets a name repeat.
    labels: HashMap<&'a [u8], Vec<(usize, Vec<usize>)>>,
    gotos: Vec<(usize, Vec<usize>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Around {
    Loop,
    Switch,
    Construct(usize),
}

impl Reader<'_, '_> {
    fn report(&mut self, at: usize, error: Diagnostic) {
        self.errors.report(&self.unit.tokens[at], error);
    }

    fn tolerate(&mut self, at: usize, liberty: Liberty, word: &str) {
        self.errors.tolerate(&self.unit.tokens[at], liberty.refusal(word));
    }

    /// Reads one level deeper, from the token `at`. Every cycle of calls in the reader passes through here.
    fn nested<T>(&mut self, at: usize, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == DEEPEST_NESTING {
            let message = format!("code near a directive is nested more than {DEEPEST_NESTING} levels deep");
            self.report(at, Diagnostic::error(message).help("move the inner part to a function of its own"));
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        Some(result)
    }

    /// Reads a function's or a lambda's body. Its parameters are somewhere in `head`.
    fn function(&mut self, head: Range<usize>, brace: usize) {
        let outer = self.function.replace(Function::default());
        if outer.is_none() {
            self.outline.functions.push(head.start..self.unit.after(brace));
        }
        let scope = self.names.mark();
        self.names.declare_parameters(self.unit, head);
        self.block(brace);
        self.names.forget(scope);
        if let Some(function) = std::mem::replace(&mut self.function, outer) {
            self.resolve_gotos(&function);
        }
    }

    fn within<T>(&mut self, around: Around, read: impl FnOnce(&mut Self) -> T) -> T {
        self.function.iter_mut().for_each(|function| function.around.push(around));
        let result = read(self);
        self.function.as_mut().map(|function| function.around.pop());
        result
    }
}
