//! A program unit, as its first statement describes it.

use crate::fortran::names::Names;
use crate::fortran::statement::{UnitKind, group, subprogram};
use crate::fortran::text::Statement;

pub struct Unit {
    pub kind: UnitKind,
    /// The key of its first statement.
    pub header: String,
    /// Of a module or a subprogram. A submodule's follows its ancestor's, after a blank.
    pub name: String,
    /// Its link name, if it is `bind(c)`.
    pub label: Option<String>,
    pub host: Option<usize>,
    pub names: Names,
    /// The keys of its `use` statements.
    pub uses: Vec<String>,
}

/// A unit, then the hosts around it.
pub fn scopes(units: &[Unit], unit: usize) -> impl Iterator<Item = &Unit> {
    std::iter::successors(units.get(unit), |unit| units.get(unit.host?))
}

impl Unit {
    pub fn new(kind: UnitKind, statement: Option<&Statement>, host: Option<usize>) -> Unit {
        let header = statement.map(|statement| statement.key.clone()).unwrap_or_default();
        let name = match header.strip_prefix("submodule").and_then(group) {
            Some((parents, own)) => format!("{} {own}", parents.split(':').next().unwrap_or_default()),
            None if kind == UnitKind::Module => header.strip_prefix("module").unwrap_or_default().into(),
            None => subprogram(&header).map_or("", |it| it.0).into(),
        };
        let label = statement.filter(|_| header.contains("bind(c")).map(|statement| {
            let given = statement.text.split(|byte| matches!(byte, b'\'' | b'"')).nth(1);
            given.map_or(name.clone(), |label| String::from_utf8_lossy(label).trim().into())
        });
        // A separate module procedure's arguments are declared in its interface.
        let names = Names { imports: header.starts_with("moduleprocedure"), ..Names::default() };
        Unit { kind, header, name, label, host, names, uses: Vec::new() }
    }

    /// A subroutine, a function, or the interface of one.
    pub fn is_subprogram(&self) -> bool {
        self.kind != UnitKind::Module && !self.name.is_empty()
    }

    pub fn is_pure(&self) -> bool {
        let prefixes =
            subprogram(&self.header).map_or("", |it| &self.header[..self.header.len() - it.0.len() - it.1.len()]);
        !prefixes.contains("impure") && ["pure", "elemental", "simple"].iter().any(|word| prefixes.contains(word))
    }

    pub fn has_dummy(&self, name: &str) -> bool {
        let dummies = subprogram(&self.header).and_then(|it| group(it.1));
        self.header.starts_with("moduleprocedure") || dummies.is_some_and(|it| it.0.split(',').any(|each| each == name))
    }
}
