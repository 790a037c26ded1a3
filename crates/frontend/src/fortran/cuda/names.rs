//! What CUDA Fortran says of a name, and how that gets into a module file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A module's constant of this name has its [`Exports`].
pub const CONSTANT: &str = "gangway_cuda_exports";
/// Module files are kept, so a later version must still read this one.
const VERSION: &str = "1";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Memory {
    #[default]
    Host,
    /// Or `constant`.
    Device,
    Managed,
    Pinned,
    Shared,
}

impl Memory {
    pub fn named(attribute: &str) -> Option<Memory> {
        Some(match attribute {
            "device" | "constant" | "texture" => Memory::Device,
            "managed" | "unified" => Memory::Managed,
            "pinned" => Memory::Pinned,
            "shared" => Memory::Shared,
            _ => return None,
        })
    }

    /// As the runtime numbers those that it allocates.
    pub fn number(self) -> Option<u32> {
        [Memory::Device, Memory::Managed, Memory::Pinned].into_iter().zip(1..).find(|it| it.0 == self).map(|it| it.1)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub memory: Memory,
    /// `None` if it is not known.
    pub rank: Option<usize>,
    /// The first word of its declaration, such as `real` or `type`.
    pub category: String,
    /// Its key in [`Exports::types`].
    pub derived: Option<String>,
    /// Fortran's own, such as `allocatable` or `intent(in)`, and those of ours below.
    pub attributes: Vec<String>,
}

pub const DUMMY: &str = "dummy";
/// It has assumed or deferred shape.
pub const DESCRIBED: &str = "described";
pub const ASSUMED_SIZE: &str = "assumed size";
/// It is a dummy that takes data from any memory.
pub const TAKES_ANY: &str = "takes any";
/// It is another name for a variable.
pub const ALIAS: &str = "alias";

impl Variable {
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|each| each == attribute)
    }

    /// Whether its elements come from an `allocate` statement, or are another variable's.
    pub fn is_indirect(&self) -> bool {
        ["allocatable", "pointer", DUMMY, ALIAS].iter().any(|each| self.has(each))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Runs {
    #[default]
    OnHost,
    OnDevice,
    OnBoth,
    AsKernel,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Procedure {
    pub runs: Runs,
    pub dummies: Vec<(String, Variable)>,
    /// It is a `bind(c)` kernel known by an interface, which CUDA C may define.
    pub is_foreign: bool,
}

/// One procedure of a generic name that takes device data, or runs only there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Specific {
    pub procedure: Procedure,
    /// The generic name that has it, with the others that such arguments suit.
    pub twin: String,
    /// The module that has that name. It is empty if a procedure does.
    pub module: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Name {
    Variable(Variable),
    /// With its key in [`Exports::types`].
    Type(String),
    Procedure(Procedure),
    Generic(Vec<Specific>),
    /// Something of a module that has no CUDA Fortran.
    Unknown,
}

pub type Components = BTreeMap<String, Variable>;

/// All that the users of a module need to know.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Exports {
    pub(super) names: BTreeMap<String, Name>,
    /// Those that only its submodules see.
    pub(super) private: BTreeMap<String, Name>,
    pub(super) types: BTreeMap<String, Components>,
}

impl Exports {
    /// As text that has no quotes.
    pub(super) fn encode(&self) -> String {
        format!("{VERSION} {}", serde_json::to_string(self).expect("its keys are strings").replace('"', "`"))
    }

    pub(in crate::fortran) fn decode(text: &str) -> Result<Exports, String> {
        match text.split_once(' ') {
            Some((VERSION, rest)) => serde_json::from_str(&rest.replace('`', "\"")).map_err(|_| "is damaged".into()),
            _ => Err("was made by a later version of Gangway".into()),
        }
    }
}
