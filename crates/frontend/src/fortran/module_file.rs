//! Carries a module's `declare` directives to the files that use it, as constants that flang writes to its module file.
//!
//! A module file is known here by its stem: `module`, or `module-submodule`.

use gangway_diagnostic::Location;
use gangway_directive::openmp::Written;
use gangway_directive::{ClauseKind, Directive, Operand};

use super::cuda::{self, Exports};
use super::read::Unit;
use super::source::{Body, Source};
use super::statement::{after, group, name};

const CONSTANT: &str = "gangway_declared_";
const OPENMP_CONSTANT: &str = "gangway_openmp_";

/// The declaration of a constant that lists the variables to which `directive` gives a copy on the device.
pub(super) fn export(unit: &Unit, directive: &Directive, number: usize) -> String {
    let copied = directive.operands().filter(|(clause, _)| clause.kind != ClauseKind::DevicePtr);
    let names = copied.filter_map(|(_, argument)| match &argument.operand {
        Operand::Variable(variable) if !variable.base.contains(['%', '/']) => Some(variable.base.to_lowercase()),
        _ => None,
    });
    // A submodule exports nothing, and may not say so.
    let access = if parent(&unit.header).is_some() { "" } else { ", private" };
    format!("character(*), parameter{access} :: {CONSTANT}{number} = '{}'", names.collect::<Vec<_>>().join(" "))
}

/// The same for the text of an OpenMP declaration that flang is not given.
pub(super) fn export_openmp(written: &Written, number: usize) -> String {
    format!(
        "character(*), parameter, private :: {OPENMP_CONSTANT}{number} = '{}'",
        written.to_string().replace('\'', "''")
    )
}

impl Source {
    /// The module files that it names and doesn't make itself, each with the place that names it.
    pub fn modules_used(&self) -> Vec<(String, Location)> {
        let (mut own, mut named) = (Vec::new(), Vec::new());
        for item in &self.items {
            let Body::Statement(statement) = &item.body else { continue };
            let key = &statement.key;
            own.extend(key.strip_prefix("module").map(str::to_owned));
            let stem = parent(key).or_else(|| Some(used(key)?.0.into()));
            named.extend(stem.filter(|stem| !own.contains(stem)).map(|stem| (stem, item.place.clone())));
        }
        named
    }
}

/// The module file of the parent that a `submodule` statement names.
pub(super) fn parent(key: &str) -> Option<String> {
    let (ancestors, rest) = group(key.strip_prefix("submodule")?)?;
    (!name(rest).0.is_empty()).then(|| ancestors.replace(':', "-"))
}

/// The module of a `use` statement, and what follows it.
pub(super) fn used(key: &str) -> Option<(&str, &str)> {
    let rest = key.strip_prefix("use")?;
    let (module, rest) = name(after(rest, ",non_intrinsic:: ::").unwrap_or(rest));
    (!module.is_empty() && (rest.is_empty() || rest.starts_with(','))).then_some((module, rest))
}

/// What a name in a module stands for.
pub enum Variable {
    Own,
    /// It is in this symbol, by `bind(c)` or as a member of a common block.
    Bound(String),
    /// It is another module's.
    Used {
        module: String,
        name: String,
    },
}

/// flang writes one entity to a line, and in one spelling.
pub struct ModuleFile {
    /// Without blanks, but for those in literals.
    lines: Vec<String>,
    /// Its OpenMP directives, each without its sentinel.
    openmp: Vec<String>,
}

impl ModuleFile {
    pub fn new(bytes: &[u8]) -> ModuleFile {
        let squeeze = |line: &str| if line.contains('"') { line.into() } else { line.replace(' ', "") };
        let text = String::from_utf8_lossy(bytes).replace("&\n!$OMP&", "");
        let openmp = text.lines().filter_map(|line| line.strip_prefix("!$OMP ")).map(String::from).collect();
        ModuleFile { lines: text.lines().map(squeeze).collect(), openmp }
    }

    /// The texts of its constants whose names start so.
    fn constants(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let constants = self.lines.iter().filter_map(move |line| line.split_once("::")?.1.strip_prefix(prefix));
        constants.filter_map(|rest| rest.split_once('"')?.1.strip_suffix('"'))
    }

    /// Its `declare reduction` and `declare mapper` directives.
    pub fn openmp_declarations(&self) -> impl Iterator<Item = String> {
        let is_wanted = |text: &&String| ["DECLARE REDUCTION", "DECLARE MAPPER"].iter().any(|it| text.starts_with(it));
        self.openmp.iter().filter(is_wanted).cloned().chain(self.constants(OPENMP_CONSTANT).map(String::from))
    }

    /// What a file of CUDA Fortran has left in it. The error says what is wrong with that.
    pub fn cuda_exports(&self) -> Option<Result<Exports, String>> {
        self.constants(cuda::CONSTANT).next().map(Exports::decode)
    }

    pub fn parent(&self) -> Option<String> {
        self.lines.iter().find_map(|line| parent(line))
    }

    /// The module files whose variables may be seen through this one.
    pub fn imports(&self) -> impl Iterator<Item = String> {
        self.lines.iter().filter_map(|line| Some(used(line)?.0.into())).chain(self.parent())
    }

    /// The names in its `declare` directives.
    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.constants(CONSTANT).flat_map(str::split_whitespace)
    }

    pub fn variable(&self, local: &str) -> Variable {
        let imported = |line: &String| {
            let (module, rest) = used(line)?;
            let entity = rest.strip_prefix(",only:")?;
            let (here, there) = entity.split_once("=>").unwrap_or((entity, entity));
            (here == local).then(|| Variable::Used { module: module.into(), name: there.into() })
        };
        let bound = |line: &String| {
            let (attributes, _) = line.split_once("::").filter(|(_, entity)| name(entity).0 == local)?;
            let label = attributes.split_once(",bind(c")?.1.split('"').nth(1);
            Some(Variable::Bound(label.unwrap_or(local).into()))
        };
        let common = |line: &String| {
            let (block, members) = line.strip_prefix("common/")?.split_once('/')?;
            members.split(',').any(|member| member == local).then(|| Variable::Bound(format!("{block}_")))
        };
        self.lines
            .iter()
            .find_map(|line| imported(line).or_else(|| bound(line)).or_else(|| common(line)))
            .unwrap_or(Variable::Own)
    }
}
