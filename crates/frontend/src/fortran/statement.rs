//! Recognises a statement by its key. Fortran reserves no word, so an assignment is looked for first.

/// Fortran's own constructs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Do(Control),
    Block,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Counted,
    Concurrent,
    /// `do while`, or a bare `do`.
    Uncounted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Class<'a> {
    Assignment,
    Specification,
    /// `format` and `data`, which may stand in either part.
    Anywhere,
    Entry,
    Interface,
    /// The start of a type or an enumeration, and the word that ends it.
    Definition(&'static str),
    Contains,
    EndUnit,
    /// With the label at which a `do` ends.
    Open(Construct, Option<u32>),
    /// `else`, `case` and their kin.
    Branch,
    Close,
    Jump(Jump<'a>),
    Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Jump<'a> {
    Return,
    /// With a construct's name, which may be empty.
    Exit(&'a str),
    Cycle(&'a str),
    To(Vec<u32>),
}

pub const TYPES: &str = "integer real doubleprecision doublecomplex complex logical character byte unsigned type class";
const SPECIFICATIONS: &str = "use import implicit parameter dimension common equivalence external intrinsic save \
    allocatable pointer target optional intent value volatile asynchronous contiguous protected public private \
    namelist procedure generic bind codimension automatic static record";
const PREFIXES: &str = "pure impure elemental recursive non_recursive simple";
const UNIT_ENDS: &str = "endprogram endsubroutine endfunction endmodule endsubmodule endprocedure endblockdata";
const CLOSES: &str = "enddo endif endselect endblock endassociate endwhere endforall endcritical endteam";
const BRANCHES: &str = "else case typeis( classis( classdefault rank( rankdefault";
const OPENS: &str = "selectcase( selecttype( selectrank( associate( critical changeteam(";

/// What follows the first of the blank-separated `words` that `key` starts with.
pub fn after<'a>(key: &'a str, words: &str) -> Option<&'a str> {
    words.split(' ').find_map(|word| key.strip_prefix(word))
}

/// Splits off the name at the start, which may be empty.
pub fn name(key: &str) -> (&str, &str) {
    key.split_at(key.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '$')).unwrap_or(key.len()))
}

fn digits(key: &str) -> (&str, &str) {
    key.split_at(key.find(|c: char| !c.is_ascii_digit()).unwrap_or(key.len()))
}

/// Each character with the number of brackets around it. A bracket is outside itself.
fn depths(key: &str) -> impl Iterator<Item = (usize, char, usize)> {
    key.char_indices().scan(0_usize, |depth, (at, c)| {
        *depth = depth.saturating_sub(matches!(c, ')' | ']').into());
        let here = *depth;
        *depth += usize::from(matches!(c, '(' | '['));
        Some((at, c, here))
    })
}

/// Splits off the brackets at the start, and gives what is between them.
pub fn group(key: &str) -> Option<(&str, &str)> {
    let (close, ..) = key.starts_with(['(', '[']).then(|| depths(key).skip(1).find(|each| each.2 == 0))??;
    Some((&key[1..close], &key[close + 1..]))
}

/// Splits at each `separator` outside brackets.
pub fn split(key: &str, separator: char) -> Vec<&str> {
    let ends = depths(key).filter(|each| (each.1, each.2) == (separator, 0)).map(|each| each.0).chain([key.len()]);
    ends.scan(0, |start, end| Some(&key[std::mem::replace(start, end + 1)..end])).collect()
}

pub fn are_names(list: &str) -> bool {
    list.is_empty() || list.split(',').all(|each| name(each).1.is_empty() && digits(each).0.is_empty())
}

/// Skips the `(kind)`, `*8` or `*(n)` of a type.
pub fn after_kind(key: &str) -> &str {
    let key = key.strip_prefix('*').map_or(key, |size| digits(size).1);
    group(key).map_or(key, |group| group.1)
}

/// Splits off a construct's name, which may be empty.
pub fn construct_name(key: &str) -> (&str, &str) {
    let (word, rest) = name(key);
    rest.strip_prefix(':').filter(|rest| !rest.starts_with(':')).map_or(("", key), |rest| (word, rest))
}

fn is_assignment(key: &str) -> bool {
    let mut rest = name(key).1;
    while let Some(next) = group(rest).map(|group| group.1).or_else(|| rest.strip_prefix('%').map(|it| name(it).1)) {
        rest = next;
    }
    rest.starts_with('=') && split(rest, ',').len() == 1
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// Or a main program.
    Procedure,
    /// Or a submodule.
    Module,
    /// Block data, or the body of an interface: nothing in it runs.
    Inert,
}

pub fn after_prefixes(mut key: &str) -> &str {
    while let Some(next) = after(key, PREFIXES).or_else(|| after(key, TYPES).map(after_kind)) {
        key = next;
    }
    key
}

/// The name in the first statement of a subroutine or function, and what follows it.
pub fn subprogram(key: &str) -> Option<(&str, &str)> {
    let rest = after_prefixes(key);
    let rest = rest.strip_prefix("module").map_or(rest, after_prefixes);
    after(rest, "subroutine function procedure").map(name)
}

/// The unit that a statement outside all units starts, unless it is the first of a main program with no `program`.
pub fn header(key: &str) -> Option<UnitKind> {
    let rest = after_prefixes(key);
    let arguments = rest.strip_prefix("function").and_then(|rest| group(name(rest).1));
    let is_function = arguments.is_some_and(|(list, rest)| are_names(list) && !rest.starts_with(','));
    match () {
        _ if is_assignment(key) || !construct_name(key).0.is_empty() => None,
        _ if after(key, "module submodule(").is_some() => Some(UnitKind::Module),
        _ if key.starts_with("blockdata") => Some(UnitKind::Inert),
        _ => (is_function || after(rest, "subroutine program").is_some()).then_some(UnitKind::Procedure),
    }
}

/// `key` has no construct name. In a construct, `end block data` ends a block named `data`.
pub fn classify(key: &str, in_construct: bool) -> Class<'_> {
    let starts = |words| after(key, words).is_some();
    let is_header = |word: &str| key.strip_prefix(word).and_then(group).is_some_and(|group| group.1.is_empty());
    match key {
        _ if is_assignment(key) => Class::Assignment,
        "contains" => Class::Contains,
        "block" => Class::Open(Construct::Block, None),
        _ if in_construct && starts(CLOSES) => Class::Close,
        _ if in_construct && starts(BRANCHES) => Class::Branch,
        _ if key == "end" || starts(UNIT_ENDS) => Class::EndUnit,
        _ if starts("format( data include'") => Class::Anywhere,
        _ if starts("entry") => Class::Entry,
        _ if starts("interface abstractinterface") => Class::Interface,
        _ if starts("enum,") => Class::Definition("endenum"),
        _ if starts("structure/") => Class::Definition("endstructure"),
        _ if starts("type") && !starts("type( type*") => Class::Definition("endtype"),
        _ if starts(TYPES) || starts(SPECIFICATIONS) => Class::Specification,
        _ if starts(OPENS) || is_header("where") || is_header("forall") => Class::Open(Construct::Other, None),
        _ if starts("do") => do_statement(&key[2..]),
        _ => match key.strip_prefix("if").and_then(group) {
            Some((_, "then")) => Class::Open(Construct::Other, None),
            Some((_, rest)) if !digits(rest).0.is_empty() => Class::Jump(Jump::To(labels(rest))),
            Some((_, rest)) => jump(rest).map_or(Class::Action, Class::Jump),
            None => jump(key).map_or(Class::Action, Class::Jump),
        },
    }
}

fn do_statement(rest: &str) -> Class<'_> {
    let (label, rest) = digits(rest);
    let control = match name(rest.trim_start_matches(',')) {
        (_, rest) if rest.starts_with('=') => Control::Counted,
        ("concurrent", _) => Control::Concurrent,
        _ => Control::Uncounted,
    };
    Class::Open(Construct::Do(control), label.parse().ok())
}

fn labels(list: &str) -> Vec<u32> {
    list.split(',').filter_map(|label| label.parse().ok()).collect()
}

fn jump(key: &str) -> Option<Jump<'_>> {
    if is_assignment(key) {
        return None;
    }
    if let Some(rest) = key.strip_prefix("goto") {
        return Some(Jump::To(labels(rest.find('(').and_then(|at| group(&rest[at..])).map_or(rest, |list| list.0))));
    }
    let by_word = after(key, "return").map(|_| Jump::Return);
    by_word.or(after(key, "exit").map(Jump::Exit)).or(after(key, "cycle").map(Jump::Cycle)).or_else(|| {
        let specifiers = if key.starts_with("call") { "*" } else { "err= end= eor=" };
        let arguments = split(group(name(key).1)?.0, ',').into_iter();
        let labels: Vec<u32> = arguments.filter_map(|each| after(each, specifiers)?.parse().ok()).collect();
        (!labels.is_empty()).then_some(Jump::To(labels))
    })
}
