//! The directives that declare something: `declare target`, `reduction`, `mapper` and `variant`, and `requires`.

use super::clauses::{names, refusal, with_text};
use super::file::Node;
use super::selectors::Selector;
use super::words::Written;
use super::{Meaning, Step, directive, maps, unsupported};
use crate::{Clause, ClauseKind, Directive, Kind, Language, Operand, Result, Variable, scan};

const INTRINSIC_TYPES: [&str; 6] = ["integer", "real", "double", "complex", "logical", "character"];

/// What a file's declarations mean for all of its constructs.
#[derive(Default)]
pub struct Declared {
    pub has_mappers: bool,
    pub is_unified: bool,
    /// An `atomic` that names no order of memory is not relaxed.
    pub orders_atomics: bool,
    reductions: Vec<Reduction>,
}

/// One type of a `declare reduction`. A Fortran type is spelt as a declaration needs it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reduction {
    /// Where its directive is among those that are translated together.
    pub position: usize,
    /// In Fortran, the module that must be used for its code to compile beside a construct.
    pub module: Option<String>,
    identifier: String,
    pub ty: String,
    pub combiner: String,
    pub initializer: Option<String>,
}

impl Reduction {
    pub fn contradicts(&self, other: &Reduction) -> bool {
        let bare = |text: &str| text.replace(' ', "");
        let code = |it: &Reduction| (bare(&it.combiner), it.initializer.as_deref().map(bare));
        bare(&self.ty) == bare(&other.ty) && code(self) != code(other)
    }
}

/// A variable of a `reduction` clause, whose combiner may be the program's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Combiner {
    pub identifier: String,
    /// The identifier is no operator of the language's.
    pub is_named: bool,
    pub variable: Variable,
    /// Those that the file has for the identifier.
    pub declarations: Vec<Reduction>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapper {
    /// As a reduction's.
    pub module: Option<String>,
    pub name: String,
    /// In Fortran it is spelt as a declaration needs it.
    pub ty: String,
    pub variable: String,
    /// What it does for one object. Each is a `Repeated` step, which may have no counter.
    pub steps: Vec<Step>,
}

impl Declared {
    pub fn of(nodes: &[Node]) -> Declared {
        let named = |name: &'static [&str]| nodes.iter().map(|node| &node.written).filter(move |it| it.name == name);
        let order = |each: &Written| each.clause("atomic_default_mem_order").is_some_and(|order| order != "relaxed");
        let declared_at = |(position, node): (usize, &Node)| {
            let all = Some(&node.written).filter(|it| it.name == ["declare", "reduction"]).and_then(reductions);
            all.into_iter().flatten().map(move |each| Reduction { position, ..each })
        };
        Declared {
            has_mappers: named(&["declare", "mapper"]).next().is_some(),
            is_unified: named(&["requires"]).any(|each| each.has("unified_shared_memory")),
            orders_atomics: named(&["requires"]).any(order),
            reductions: nodes.iter().enumerate().flat_map(declared_at).collect(),
        }
    }

    /// `is_known` tells whether the identifier is an operator of the language's.
    pub fn combiners(&self, identifier: &str, is_known: bool, clause: &Clause) -> impl Iterator<Item = Combiner> {
        let declarations = Vec::from_iter(self.reductions.iter().filter(|it| it.identifier == identifier).cloned());
        clause.arguments.iter().filter_map(move |argument| {
            let Operand::Variable(variable) = argument.operand.clone() else { return None };
            Some(Combiner {
                identifier: identifier.into(),
                is_named: !is_known,
                variable,
                declarations: declarations.clone(),
            })
        })
    }
}

impl Combiner {
    /// The construct that holds the reduction's code, and the directive in the middle of that. `object` is the variable that
    /// the code reduces into, and `copy` the private one.
    pub fn directives(&self, object: &str, copy: &str) -> [Directive; 2] {
        let language = self.variable.language;
        let own = Clause::of(ClauseKind::Combines, [Operand::Name(format!("\"{}\"", self.variable.base))]);
        [
            (Kind::Outlined, vec![self::object(object, language), own]),
            (Kind::Exchange, vec![self::object(copy, language)]),
        ]
        .map(|(kind, clauses)| directive(kind, clauses, language))
    }
}

impl Mapper {
    /// The construct that holds its steps.
    pub fn directive(&self, language: Language) -> Directive {
        let own = Clause::of(ClauseKind::Mapper, [Operand::Name(self.name.clone())]);
        directive(Kind::Outlined, vec![object(&self.variable, language), own], language)
    }
}

fn object(name: &str, language: Language) -> Clause {
    Clause::of(
        ClauseKind::Object,
        [Operand::Variable(Variable { base: name.into(), subscripts: Vec::new(), language })],
    )
}

fn declarable(ty: &str, language: Language) -> String {
    let is_intrinsic = INTRINSIC_TYPES.iter().any(|word| ty.split(['(', ' ', '*']).next() == Some(word));
    if language == Language::C || is_intrinsic { ty.into() } else { format!("type({})", maps::type_name(ty)) }
}

/// `declare reduction(identifier: types: combiner) [initializer(...)]`
fn reductions(own: &Written) -> Option<Vec<Reduction>> {
    let (identifier, rest) = scan::split_colon(own.clause("")?).ok()??;
    let (types, combiner) = scan::split_colon(rest).ok()?.or_else(|| Some((rest, own.clause("combiner")?)))?;
    let reduction = |ty: String| Reduction {
        position: 0,
        module: None,
        identifier: identifier.into(),
        ty: declarable(&ty, own.language),
        combiner: combiner.into(),
        initializer: own.clause("initializer").map(String::from),
    };
    Some(names(types).into_iter().map(reduction).collect())
}

/// Whether it is a `declare reduction` in Fortran, of a form that flang checks but can't compile.
pub fn is_beyond_flang(own: &Written) -> bool {
    let is_declaration = own.language == Language::Fortran && own.name == ["declare", "reduction"];
    let is_partial = |it: &Reduction| it.initializer.is_none() || it.combiner.starts_with("omp_out%");
    let is_operator = |it: &Reduction| it.ty.starts_with("type") && !it.identifier.starts_with(char::is_alphabetic);
    is_declaration
        && reductions(own).is_some_and(|all| all.len() > 1 || all.iter().any(|it| is_partial(it) || is_operator(it)))
}

/// A Fortran `declare reduction` of numbers, with the conversion that flang leaves out of `omp_priv = 0`.
pub fn with_conversion(own: &Written) -> Option<Written> {
    let is_declaration = own.language == Language::Fortran && own.name == ["declare", "reduction"];
    let [only] = &reductions(own).filter(|_| is_declaration)?[..] else { return None };
    let functions = [("integer", "int"), ("real", "real"), ("double", "real"), ("complex", "cmplx")];
    let (_, function) = functions.into_iter().find(|(ty, _)| only.ty.starts_with(ty))?;
    let value = only.initializer.as_ref()?.strip_prefix("omp_priv")?.trim_start().strip_prefix('=')?;
    let mut converted = own.clone();
    converted.clauses.iter_mut().find(|clause| clause.0 == "initializer")?.1 =
        format!("omp_priv = {function}({value}, kind=kind(omp_priv))");
    Some(converted)
}

/// `declare mapper([name:] type variable) map(...)`
pub fn mapper(own: &Written) -> Result<Mapper> {
    let head = own.clause("").unwrap_or_default();
    let (name, rest) = scan::split_colon(head)?.unwrap_or(("default", head));
    let (ty, variable) = maps::declarator(rest)?.ok_or_else(|| refusal("declare mapper()"))?;
    let step = |inside| {
        let (counters, clauses) = maps::read("map", inside, own.language, true)?;
        Ok(maps::repeated(counters, clauses, own.language))
    };
    let steps = own.all("map").map(step).collect::<Result<_>>()?;
    Ok(Mapper { module: None, name: name.into(), ty: declarable(ty, own.language), variable: variable.into(), steps })
}

pub fn declare(own: &Written) -> Result<Meaning> {
    let (mut copied, mut linked) = (Vec::new(), Vec::new());
    for (word, list) in &own.clauses {
        match word.as_str() {
            "" | "to" | "enter" => copied.extend(names(list)),
            "link" => linked.extend(names(list)),
            // Any function may be called, on either side and through a pointer.
            "device_type" | "indirect" => {}
            _ => return Err(refusal(word)),
        }
    }
    Ok(if copied.is_empty() && linked.is_empty() { Meaning::BeginDeclare } else { Meaning::Declare { copied, linked } })
}

/// The `declare` for these variables, if there are any.
pub fn declaration(copied: &[String], linked: &[String], language: Language) -> Result<Option<Directive>> {
    let lists = [(ClauseKind::CopyIn, copied), (ClauseKind::Link, linked)].into_iter().filter(|it| !it.1.is_empty());
    let clause = |(kind, names): (_, &[String])| with_text(kind, "declare target", &names.join(","), language);
    let clauses = lists.map(clause).collect::<Result<Vec<_>>>()?;
    Ok((!clauses.is_empty()).then(|| directive(Kind::Declare, clauses, language)))
}

/// The `Context` clause of a `declare variant`, unless the stock compiler would choose rightly without our help.
pub fn context(own: &Written) -> Option<Clause> {
    let selector =
        Selector::read(own.clause("match")?).filter(|_| !own.has("adjust_args") && !own.has("append_args"))?;
    let places = match (selector.on_host, selector.on_device) {
        (true, true) if selector.constructs.iter().any(|leaf| leaf == "target" || leaf == "teams") => vec![],
        (true, false) => vec!["host".to_owned()],
        (false, true) => vec!["nohost".to_owned()],
        _ => return None,
    };
    Some(Clause::of(ClauseKind::Context, places.into_iter().chain(selector.constructs).map(Operand::Name)))
}

/// `declare variant([base:] variant) match(...)` is a `routine` with a `bind` that holds in some contexts.
pub fn variant(own: &Written) -> Result<Meaning> {
    let Some(context) = context(own) else { return Ok(Meaning::Stock) };
    if own.clause("match").and_then(Selector::read).is_some_and(|selector| selector.condition.is_some()) {
        return Err(unsupported("`condition` on a variant for a device", "condition", "test it in the variant"));
    }
    let head = own.clause("").unwrap_or_default();
    let (base, variant) = scan::split_colon(head)?.unwrap_or(("", head));
    let base = (!base.is_empty()).then(|| with_text(ClauseKind::Routine, "declare variant", base, own.language));
    let bind = with_text(ClauseKind::Bind, "declare variant", variant, own.language)?;
    let clauses = base.transpose()?.into_iter().chain([bind, context]).collect();
    Ok(Meaning::Steps(vec![Step::Ours(directive(Kind::Routine, clauses, own.language))]))
}
