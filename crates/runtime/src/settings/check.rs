//! The value of `GANGWAY_CHECK`.

use crate::{host, settings};

/// A kind of finding that a program may be allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unset,
    Stale,
    Race,
    Wait,
    Free,
}

impl Kind {
    const ALL: [Kind; 5] = [Kind::Unset, Kind::Stale, Kind::Race, Kind::Wait, Kind::Free];

    pub fn word(self) -> &'static str {
        ["unset", "stale", "race", "wait", "free"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CheckSettings {
    /// Run gangs and threads from last to first.
    pub reverse: bool,
    /// The size of each device's memory.
    pub memory: Option<usize>,
    /// By kind: whether every variable is allowed it.
    pub allowed: [bool; Kind::ALL.len()],
    /// What single variables are allowed. Their names are in lower case.
    pub exceptions: &'static [(Kind, String)],
}

impl CheckSettings {
    pub const FORM: &str = "a comma list of `reverse`, `memory=SIZE`, `allow=KIND` and `allow=KIND:VARIABLE`, \
                            where KIND is unset, stale, race, wait, free or all";

    pub fn parse(list: &str) -> Option<CheckSettings> {
        let (mut parsed, mut exceptions) = (CheckSettings::default(), Vec::new());
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            if let Some(allowance) = word.strip_prefix("allow=") {
                let (kind, variable) = allowance.split_once(':').unwrap_or((allowance, ""));
                let mut kinds = Kind::ALL.into_iter().filter(|each| kind == "all" || kind == each.word()).peekable();
                kinds.peek()?;
                match variable {
                    "" => kinds.for_each(|kind| parsed.allowed[kind as usize] = true),
                    _ => exceptions.extend(kinds.map(|kind| (kind, variable.to_owned()))),
                }
            } else if word == "reverse" {
                parsed.reverse = true;
            } else {
                parsed.memory = Some(settings::size(word.strip_prefix("memory=")?)?);
            }
        }
        Some(CheckSettings { exceptions: exceptions.leak(), ..parsed })
    }

    pub fn capacity(self) -> usize {
        // The device reserves four times its size, and the program needs addresses too.
        self.memory.unwrap_or((host::memory().0 / 2).min(host::address_limit() / 16))
    }

    /// `names` gives all that the data is called.
    pub fn allows(&self, kind: Kind, names: impl FnOnce() -> Vec<String>) -> bool {
        let excepted = || self.exceptions.iter().filter(|(other, _)| *other == kind).map(|(_, name)| name);
        self.allowed[kind as usize]
            || excepted().next().is_some()
                && names().iter().any(|name| excepted().any(|other| name.eq_ignore_ascii_case(other)))
    }
}
