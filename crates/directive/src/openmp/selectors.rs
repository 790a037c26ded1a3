//! Context selectors, and the choice that a `metadirective` makes by them (OpenMP 5.1, section 2.3).

use std::cmp::Reverse;

use super::clauses::{argument_of, names};
use super::words::Written;
use crate::scan;

/// The properties of each trait that hold on the host, and on the device.
const TRAITS: &[(&str, &str, &str)] = &[
    ("kind", "any host cpu", "any nohost gpu"),
    ("arch", "x86_64 x86", "nvptx nvptx64 nvidia"),
    ("isa", "", "sm_70"),
    ("vendor", "nvidia pgi llvm", "nvidia pgi llvm"),
];

#[derive(Default)]
pub struct Selector {
    /// Whether its traits other than constructs hold there.
    pub on_host: bool,
    pub on_device: bool,
    /// Outermost first.
    pub constructs: Vec<String>,
    pub condition: Option<String>,
    score: i64,
}

impl Selector {
    /// `None` if it is malformed, which the stock compiler reports.
    pub fn read(text: &str) -> Option<Selector> {
        let (mut selector, mut holds, mut mode) = (Selector::default(), Vec::new(), "match_all");
        for set in scan::list(text).ok()? {
            let (name, traits) = set.split_once('=')?;
            let (name, traits) = (name.trim(), traits.trim().strip_prefix('{')?.strip_suffix('}')?);
            for each in scan::list(traits).ok()? {
                let word = each.split(['(', ' ']).next()?;
                let inside = argument_of(each, word).unwrap_or_default();
                let (score, inside) = scan::split_colon(inside).ok()?.unwrap_or(("", inside));
                let position = TRAITS.iter().position(|row| row.0 == word);
                let usual = if name.ends_with("device") { 64 << position.unwrap_or(0) } else { 1 };
                selector.score += argument_of(score, "score").and_then(|it| it.parse().ok()).unwrap_or(usual);
                match (name, word, position) {
                    ("construct", ..) => selector.constructs.push(if word == "do" { "for" } else { word }.into()),
                    ("user", ..) => selector.condition = Some(inside.into()),
                    (_, "extension", _) => mode = inside,
                    (_, "device_num", _) => {}
                    (_, _, Some(position)) => holds.extend(names(inside).iter().map(|property| {
                        let has = |all: &str| all.split(' ').any(|it| it == property.trim_matches(['"', '\'']));
                        let (_, host, device) = TRAITS[position];
                        [has(if name == "target_device" { device } else { host }), has(device)]
                    })),
                    _ => holds.push([false; 2]),
                }
            }
        }
        [selector.on_host, selector.on_device] = [0, 1].map(|side| match mode {
            "match_any" => holds.iter().any(|each| each[side]),
            "match_none" => holds.iter().all(|each| !each[side]),
            _ => holds.iter().all(|each| each[side]),
        });
        Some(selector)
    }

    fn matches(&self, on_device: bool, around: &[&str]) -> bool {
        let mut around = around.iter();
        (if on_device { self.on_device } else { self.on_host })
            && self.constructs.iter().all(|wanted| around.any(|leaf| leaf == wanted))
    }
}

/// One of the directives that a metadirective may become. The first whose guards all hold is taken, and the last has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub guards: Vec<Guard>,
    pub written: Written,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// A region has called the function that it stands in.
    InRegion,
    Condition(String),
}

/// Each `when` clause's selector and directive, the best first, and then the default.
fn variants(own: &Written) -> (Vec<(Selector, Written)>, Written) {
    let mut written = own.variants();
    let (_, default) = written.pop().expect("there is always a default");
    let mut all = Vec::from_iter(written.into_iter().filter_map(|(text, each)| Some((Selector::read(text)?, each))));
    all.sort_by_key(|(selector, _)| Reverse(selector.score));
    (all, default)
}

/// Whether a metadirective that no region is around may become a device's directive, or choose otherwise on a device.
pub fn concerns_device(own: &Written) -> bool {
    let (all, default) = variants(own);
    let differs = |selector: &Selector| selector.matches(false, &[]) != selector.matches(true, &["target"]);
    default.is("target") || all.iter().any(|(selector, written)| written.is("target") || differs(selector))
}

/// `around` has the leaves of the constructs around the metadirective, outermost first. In a region it chooses as for the
/// device, on every target.
pub fn choices(own: &Written, around: &[&str], is_in_region: bool) -> Vec<Choice> {
    let (all, default) = variants(own);
    let chain = |on_device: bool, around: &[&str]| {
        let mut chain = Vec::new();
        for (selector, written) in all.iter().filter(|(selector, _)| selector.matches(on_device, around)) {
            let guards = Vec::from_iter(selector.condition.clone().map(Guard::Condition));
            chain.push(Choice { guards, written: written.clone() });
            if selector.condition.is_none() {
                return chain;
            }
        }
        chain.push(Choice { guards: Vec::new(), written: default.clone() });
        chain
    };
    if is_in_region {
        return chain(true, around);
    }
    let (on_host, mut called) = (chain(false, around), chain(true, &[&["target"], around].concat()));
    // A region can't call a function that starts another.
    if called == on_host || on_host.iter().chain(&called).any(|choice| choice.written.is("target")) {
        return on_host;
    }
    called.iter_mut().for_each(|choice| choice.guards.insert(0, Guard::InRegion));
    [called, on_host].concat()
}
