//! The variables that no clause names, and what is done with each.

use gangway_abi::{Action, Pass};
use gangway_directive::Language;
use gangway_plan::Implicit;

use crate::base::parameter::Parameter;
use crate::base::region::{Region, Sharing};

/// `private` has the names of those that need no parameter.
pub fn variables(region: &Region, parameters: &[Parameter], private: &[String]) -> Vec<(String, Implicit)> {
    let implicit = parameters.iter().filter(|each| each.implicit && !each.name.is_empty()).filter_map(|each| {
        let sharing = each.capture.map(|index| region.variables[index].sharing);
        let what = match (each.pass, each.action) {
            _ if matches!(sharing, Some(Sharing::Scalar(scalar)) if scalar.is_teams_copy) => Implicit::FirstPrivate,
            (Pass::Value | Pass::CurrentValue, _) => Implicit::FirstPrivate,
            (Pass::Mapped | Pass::Pointer, Action::Copy) => Implicit::Copy,
            (Pass::Mapped | Pass::Pointer, Action::CopyIn) => Implicit::CopyIn,
            (Pass::Pointer, Action::CopyOut) => Implicit::CopyOut,
            (Pass::Mapped | Pass::Pointer, _) => Implicit::Present,
            _ => return None,
        };
        let section = match (&each.bounds, region.directive.language) {
            (None, _) => String::new(),
            (Some([first, count]), Language::Fortran) if first == "0" => format!("(:{count})"),
            (Some([first, count]), Language::Fortran) => format!("({first}+1:{first}+{count})"),
            (Some([first, count]), _) => format!("[{first}:{count}]"),
        };
        Some((format!("{}{section}", each.name), what))
    });
    let usages = parameters.iter().filter(|each| each.flags & gangway_abi::Parameter::NO_COPIES == 0);
    let is_named = |name: &str| region.directive.operands().any(|(_, each)| each.operand.to_string().starts_with(name));
    let components =
        usages.flat_map(|each| &each.usage).flat_map(|usage| usage.components()).filter(|it| !is_named(it.0));
    let implicit = implicit.chain(
        components.map(|(name, is_written)| (name.into(), if is_written { Implicit::Copy } else { Implicit::CopyIn })),
    );
    implicit.chain(private.iter().map(|name| (name.clone(), Implicit::Private))).collect()
}
