//! Finds the functions that a name in a `routine` directive means, from their symbols.

use gangway_directive::Language;
use gangway_directive::routine::{Routine, path, unquoted};
use gangway_idioms::names::demangle;
use gangway_ir::{Function, Module};

pub struct Names {
    module: Module,
    /// Each function, with its scopes and then its name.
    paths: Vec<(Function, Vec<String>)>,
}

impl Names {
    pub fn new(module: Module) -> Names {
        Names { module, paths: module.functions().into_iter().map(|each| (each, path_of(&each.name()))).collect() }
    }

    /// The function that has this symbol, if `name` is in quotes. Otherwise as [`Names::visible`].
    pub fn find(&self, name: &str, from: &Routine) -> Vec<Function> {
        match unquoted(name) {
            Some(symbol) => Vec::from_iter(self.module.function(symbol)),
            None => self.visible(name, from),
        }
    }

    /// All overloads and instances of `name` in the innermost scope around the directive that has any.
    pub fn visible(&self, name: &str, from: &Routine) -> Vec<Function> {
        let mut wanted: Vec<String> = path(name).into_iter().map(String::from).collect();
        let is_global = wanted[0].is_empty();
        wanted.retain(|part| !part.is_empty());
        let external = [format!("{}_", wanted.concat())];
        let scope_of = |own: &'_ [String]| match from.directive.language {
            Language::Fortran if own == external => Some(Vec::new()),
            _ => own.strip_suffix(&wanted[..]).map(<[String]>::to_vec),
        };
        let named: Vec<(Function, Vec<String>)> =
            self.paths.iter().filter_map(|(function, own)| Some((*function, scope_of(own)?))).collect();
        let around = if is_global { &[][..] } else { &from.scope };
        let scopes = || named.iter().map(|(_, scope)| scope);
        // With none around it, a `using` or a `use` must have brought the name in.
        let brought = || scopes().next().filter(|first| !is_global && scopes().all(|scope| scope == *first));
        let nearest =
            scopes().filter(|scope| around.starts_with(scope)).max_by_key(|scope| scope.len()).or_else(brought);
        named.iter().filter(|(_, scope)| Some(scope) == nearest).map(|(function, _)| *function).collect()
    }
}

pub fn short_name(function: Function) -> String {
    path_of(&function.name()).pop().unwrap_or_else(|| function.source_name())
}

/// A C++ function's parameters as its symbol spells them.
pub fn parameters(function: Function) -> Option<String> {
    let text = function.name().starts_with("_Z").then(|| demangle(&function.name()))?;
    let close = text.rfind(')')?;
    let mut depth = 0;
    let open = text[..=close].rfind(|letter| {
        depth += i32::from(letter == ')') - i32::from(letter == '(');
        depth == 0
    })?;
    Some(text[open..=close].into())
}

fn path_of(symbol: &str) -> Vec<String> {
    let parts = |text: &str, separator: fn(char) -> bool| -> Vec<String> {
        text.split(separator).filter(|part| !part.is_empty()).map(String::from).collect()
    };
    if let Some(scoped) = symbol.strip_prefix("_Q") {
        return parts(scoped, |letter| letter.is_ascii_uppercase());
    }
    let (mut plain, mut depth) = (String::new(), 0);
    for letter in demangle(symbol).replace("(anonymous namespace)::", "").chars() {
        match letter {
            '<' | '[' => depth += 1,
            '>' | ']' => depth -= 1,
            // What has more scopes after its parameters is local to a function, and has no name outside it.
            '(' if depth == 0 && symbol.starts_with("_ZZ") => return Vec::new(),
            '(' if depth == 0 => break,
            _ if depth == 0 => plain.push(letter),
            _ => {}
        }
    }
    // A template's instance starts with its result.
    parts(plain.trim_end().rsplit([' ', '*', '&']).next().unwrap_or_default(), |letter| letter == ':')
}
