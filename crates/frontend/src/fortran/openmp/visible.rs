//! Tells which `declare reduction` and `declare mapper` directives another directive can see, by host and use association.

use gangway_diagnostic::Diagnostic;
use gangway_directive::openmp::{Combiner, Mapper};

use super::tree::Span;
use crate::fortran::module_file::used;
use crate::fortran::read::{Outline, Unit, outline, scopes};
use crate::fortran::source::{Imported, Source};
use crate::fortran::statement::UnitKind;

/// Directives are known by their positions. The file's own come first, and then those of [`Source::imported`].
pub struct Visibility<'a> {
    outline: Outline,
    spans: &'a [Span],
    imported: &'a [Imported],
}

impl<'a> Visibility<'a> {
    pub fn new(source: &'a Source, spans: &'a [Span]) -> Self {
        Visibility { outline: outline(&source.items, false, &mut Vec::new()), spans, imported: &source.imported }
    }

    /// Those of `all` that `site` can see, the innermost last.
    pub fn mappers(&self, site: &Span, all: &[(usize, Mapper)]) -> Vec<Mapper> {
        let seen = all.iter().filter_map(|(position, mapper)| {
            Some((
                self.distance(site, *position, &[&mapper.name, &mapper.ty])?,
                Mapper { module: self.module(site, *position), ..mapper.clone() },
            ))
        });
        outermost_first(seen).into_iter().map(|(_, mapper)| mapper).collect()
    }

    /// Whether it is among the declarations of a module.
    pub fn is_in_module(&self, span: &Span) -> bool {
        self.around(span).next().is_some_and(|unit| unit.kind == UnitKind::Module)
    }

    /// Innermost first.
    fn around(&self, span: &Span) -> impl Iterator<Item = &Unit> {
        self.outline.unit_of_item[span.start.start].into_iter().flat_map(|unit| scopes(&self.outline.units, unit))
    }

    /// The unit of one of the file's own declarations.
    fn home(&self, position: usize) -> Option<&Unit> {
        self.around(self.spans.get(position)?).next()
    }

    /// The name of the module that has a declaration. For another file's, `of_imported` chooses it.
    fn module_of(&self, position: usize, of_imported: fn(&Imported) -> &String) -> Option<&String> {
        match position.checked_sub(self.spans.len()) {
            Some(index) => Some(of_imported(&self.imported[index])),
            None => self.home(position).filter(|home| home.kind == UnitKind::Module).map(|home| &home.name),
        }
    }

    /// Leaves a combiner the declarations that `site` can see, the innermost last.
    pub fn narrow(&self, site: &Span, combiner: &mut Combiner) -> Result<(), Diagnostic> {
        let identifier = &combiner.identifier;
        let seen = outermost_first(
            (combiner.declarations.drain(..))
                .filter_map(|each| Some((self.distance(site, each.position, &[identifier, &each.ty])?, each))),
        );
        let is_doubtful = seen.iter().enumerate().any(|(index, (distance, one))| {
            seen[..index].iter().any(|(same, other)| same == distance && one.contradicts(other))
        });
        if is_doubtful {
            let error =
                Diagnostic::error(format!("two modules that are used here declare the reduction `{identifier}`"));
            return Err(error.underline(identifier).help("give the `use` of the other one an `only` list"));
        }
        combiner.declarations.extend(seen.into_iter().map(|(_, each)| each));
        combiner.declarations.iter_mut().for_each(|each| each.module = self.module(site, each.position));
        Ok(())
    }

    /// The module whose names a declaration uses, unless `site` is in that or in one of its submodules.
    fn module(&self, site: &Span, position: usize) -> Option<String> {
        let (name, outermost) = (self.module_of(position, |it| &it.home)?, self.around(site).last()?);
        (ancestor(name) == name && ancestor(&outermost.name) != name).then(|| name.clone())
    }

    /// How many units out from `site` the declaration is found. An `only` list must have one of its `names`.
    fn distance(&self, site: &Span, position: usize, names: &[&str]) -> Option<usize> {
        let (home, module) = (self.home(position), self.module_of(position, |it| &it.named));
        self.around(site).position(|unit| {
            home.is_some_and(|home| std::ptr::eq(home, unit)) || module.is_some_and(|it| self.uses(unit, it, names))
        })
    }

    /// Whether `unit` uses that module, perhaps through others that stand before it in the file.
    fn uses(&self, unit: &Unit, module: &str, names: &[&str]) -> bool {
        let passes = |rest: &str| {
            let wanted = Vec::from_iter(names.iter().flat_map(|name| words(name)).filter(|&word| word != "type"));
            rest.strip_prefix(",only:").is_none_or(|list| words(list).any(|word| wanted.contains(&word)))
        };
        let named = unit.uses.iter().filter_map(|key| used(key)).filter(|(_, rest)| passes(rest)).map(|(name, _)| name);
        named.chain(Some(ancestor(&unit.name)).filter(|&name| name != unit.name)).any(|name| {
            let mut earlier = self.outline.units.iter().take_while(|&each| !std::ptr::eq(each, unit));
            let own = earlier.find(|each| each.kind == UnitKind::Module && each.name == name);
            ancestor(module) == name || own.is_some_and(|own| self.uses(own, module, names))
        })
    }
}

/// A submodule's name follows its ancestor's: after a blank in a [`Unit`], and after a hyphen in a module file's name.
fn ancestor(name: &str) -> &str {
    name.split([' ', '-']).next().unwrap_or(name)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['(', ')', ',', '=', '>', ' ']).filter(|word| !word.is_empty())
}

fn outermost_first<T>(seen: impl Iterator<Item = (usize, T)>) -> Vec<(usize, T)> {
    let mut seen = Vec::from_iter(seen);
    seen.sort_by_key(|&(distance, _)| std::cmp::Reverse(distance));
    seen
}
