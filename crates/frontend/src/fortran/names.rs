//! What a unit's specification statements say of its names.

use std::collections::HashMap;

use super::statement::{TYPES, after, after_kind, group, name, split};

#[derive(Clone, Copy, Debug, Default)]
pub struct Symbol {
    pub array: bool,
    pub assumed_size: bool,
    pub constant: bool,
    /// A pointer, an allocatable, or a dummy that is passed by value.
    pub indirect: bool,
    pub external: bool,
}

#[derive(Default)]
pub struct Names {
    pub symbols: HashMap<String, Symbol>,
    /// The members of each common block.
    pub commons: HashMap<String, Vec<String>>,
    /// The module, and the name there, of each name that a `use` statement lists.
    pub used: HashMap<String, (String, String)>,
    /// Whether names may come from a text that is not read here.
    pub imports: bool,
}

impl Names {
    pub fn declare(&mut self, key: &str) {
        if after(key, "use include'").is_some() {
            self.imports = true;
            key.strip_prefix("use").into_iter().for_each(|rest| self.add_used(rest));
        } else if let Some(rest) = after(key, TYPES) {
            self.typed(after_kind(rest));
        } else if let Some(rest) = after(key, "dimension target") {
            self.typed(rest);
        } else if let Some(rest) = after(key, "allocatable pointer value") {
            self.entities(rest.trim_start_matches(':'), Symbol { indirect: true, ..Symbol::default() });
        } else if let Some(rest) = after(key, "external") {
            self.entities(rest.trim_start_matches(':'), Symbol { external: true, ..Symbol::default() });
        } else if let Some((list, _)) = after(key, "parameter").and_then(group) {
            self.entities(list, Symbol { constant: true, ..Symbol::default() });
        } else if let Some(rest) = after(key, "common") {
            let parts = split(rest, '/');
            let blocks = std::iter::once(("", parts[0])).chain(parts[1..].chunks_exact(2).map(|it| (it[0], it[1])));
            for (block, list) in blocks {
                let members = self.entities(list, Symbol::default());
                self.commons.entry(block.into()).or_default().extend(members);
            }
        }
    }

    /// A `block`'s names share its unit's table, so none of them may count as a constant or as of assumed size.
    pub fn declare_in_block(&mut self, key: &str) {
        let mut local = Names::default();
        local.declare(key);
        for (name, symbol) in local.symbols {
            self.symbols.insert(name, Symbol { array: symbol.array, ..Symbol::default() });
        }
    }

    fn add_used(&mut self, rest: &str) {
        let (module, list) = name(rest.split_once("::").map_or(rest, |it| it.1));
        for item in list.trim_start_matches(",only:").split(',').filter(|item| !item.is_empty()) {
            let (local, original) = item.split_once("=>").unwrap_or((item, item));
            self.used.insert(local.into(), (module.into(), original.into()));
        }
    }

    fn typed(&mut self, rest: &str) {
        let (attributes, list) = match split(rest, ':')[..] {
            [attributes, "", list] => (attributes, list),
            _ => ("", rest),
        };
        let attributes = split(attributes, ',');
        let shape = attributes.iter().find_map(|each| group(each.strip_prefix("dimension")?));
        let indirect = ["pointer", "allocatable", "value"].iter().any(|each| attributes.contains(each));
        let [constant, external] = ["parameter", "external"].map(|each| attributes.contains(&each));
        let common = Symbol { constant, indirect, external, ..shaped(shape) };
        self.entities(list, common);
    }

    fn entities(&mut self, list: &str, common: Symbol) -> Vec<String> {
        let entities = split(list, ',').into_iter().map(name).filter(|entity| !entity.0.is_empty());
        let declare = |(name, rest): (&str, &str)| {
            let shape = group(rest).map_or(common, |shape| shaped(Some(shape)));
            let symbol = self.symbols.entry(name.into()).or_default();
            symbol.array |= shape.array;
            symbol.assumed_size |= shape.assumed_size;
            symbol.constant |= common.constant;
            symbol.indirect |= common.indirect;
            symbol.external |= common.external;
            name.to_string()
        };
        entities.map(declare).collect()
    }
}

fn shaped(shape: Option<(&str, &str)>) -> Symbol {
    Symbol {
        array: shape.is_some(),
        assumed_size: shape.is_some_and(|shape| shape.0.ends_with('*')),
        ..Symbol::default()
    }
}
