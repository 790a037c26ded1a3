//! Where the symbols of a source lead in a link, when that is not what their names say.

use crate::Unreadable;
use crate::wire::{Reader, Writer};

#[derive(Clone, Debug, Default, Hash, PartialEq)]
pub struct Names {
    /// The old and the new name of each symbol that a tool such as `objcopy` has renamed.
    pub renamed: Vec<(String, String)>,
    /// The weak functions for which the linker has taken another definition.
    pub lost: Vec<String>,
    /// Each symbol that stands for another whatever the source defines, as under `--defsym`.
    pub assigned: Vec<(String, String)>,
    /// The symbols of `--wrap`.
    pub wrapped: Vec<String>,
    /// The linker also wraps a source's calls to its own weak definition, as lld does.
    pub wraps_weak: bool,
}

impl Names {
    /// How `lost` has a strong definition, which loses only under `--allow-multiple-definition`.
    pub fn overridden(name: &str) -> String {
        format!("strong {name}")
    }

    pub fn has_overridden(&self) -> bool {
        self.lost.iter().any(|name| name.starts_with(&Names::overridden("")))
    }

    /// What a reference to a wrapped symbol leads to.
    pub fn wrapper(name: &str) -> String {
        format!("__wrap_{name}")
    }

    /// The name by which an object reaches a wrapped symbol's own definition.
    pub fn real(name: &str) -> String {
        format!("__real_{name}")
    }

    pub(crate) fn write(&self, out: &mut Writer) {
        let pair = |(from, to): &(String, String), out: &mut Writer| {
            [from, to].into_iter().for_each(|name| out.bytes(name.as_bytes()));
        };
        out.each(&self.renamed, pair);
        out.names(&self.lost);
        out.each(&self.assigned, pair);
        out.names(&self.wrapped);
        out.word(self.wraps_weak.into());
    }

    pub(crate) fn read(from: &mut Reader) -> Result<Names, Unreadable> {
        let pair = |from: &mut Reader| Ok((from.name()?, from.name()?));
        Ok(Names {
            renamed: from.each(pair)?,
            lost: from.names()?,
            assigned: from.each(pair)?,
            wrapped: from.names()?,
            wraps_weak: from.word()? != 0,
        })
    }
}
