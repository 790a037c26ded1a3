//! Lets a generic name be resolved by where its arguments are.
//!
//! flang sees no such attribute, so the procedures that take device data leave the generic name for **twins** of it: one for each
//! pattern of device arguments. A call then names the twin that suits it.

use std::hash::Hasher;

use super::Edits;
use super::names::{Memory, Name, Procedure, Runs, Specific, TAKES_ANY};
use super::scopes::{Kind, Scopes};

/// An actual argument: its keyword, and its memory.
pub type Actual<'a> = (Option<&'a str>, Memory);

impl Procedure {
    /// The dummy that an argument goes to.
    pub fn dummy(&self, position: usize, keyword: Option<&str>) -> Option<&(String, super::names::Variable)> {
        keyword.map_or(self.dummies.get(position), |keyword| self.dummies.iter().find(|it| it.0 == keyword))
    }

    /// The positions of the dummies that are for device data alone. All of a device's procedure are, which tells nothing.
    fn pattern(&self) -> Vec<usize> {
        let is_devices = |index: &usize| matches!(self.dummies[*index].1.memory, Memory::Device | Memory::Managed);
        (0..self.dummies.len()).filter(is_devices).filter(|_| self.runs == Runs::OnHost).collect()
    }

    /// Where it is called from, if that sets it apart.
    fn caller(&self) -> Runs {
        if self.runs == Runs::OnBoth { Runs::OnHost } else { self.runs }
    }

    fn takes_pattern_of(&self, other: &Procedure) -> bool {
        let (own, given) = (self.pattern(), other.pattern());
        let is_met = |index: &usize| given.contains(index) || self.dummies[*index].1.has("optional");
        let is_taken =
            |index: &usize| own.contains(index) || self.dummies.get(*index).is_some_and(|it| it.1.has(TAKES_ANY));
        self.caller() == other.caller() && own.iter().all(is_met) && given.iter().all(is_taken)
    }

    fn takes(&self, actuals: &[Actual]) -> bool {
        let suits = |(position, &(keyword, memory)): (usize, &Actual)| {
            self.dummy(position, keyword).is_some_and(|(_, dummy)| {
                let wants_device = matches!(dummy.memory, Memory::Device | Memory::Managed);
                self.runs != Runs::OnHost
                    || dummy.has(TAKES_ANY)
                    || memory == Memory::Managed
                    || wants_device == (memory == Memory::Device)
            })
        };
        actuals.len() >= self.dummies.iter().filter(|it| !it.1.has("optional")).count()
            && actuals.iter().enumerate().all(suits)
    }
}

/// Makes the twins of a scope's generic names.
pub fn split(scopes: &mut Scopes, scope: usize, edits: &mut Edits) {
    let (is_module, home) = (scopes.all[scope].kind == Kind::Module, scopes.all[scope].name.clone());
    for (number, generic) in
        std::mem::take(&mut scopes.all[scope].generics).into_iter().enumerate().filter(|(_, it)| !it.name.is_empty())
    {
        let procedure = |name: &String| match scopes.find(scope, &format!("{name}()")).or(scopes.find(scope, name)) {
            Some(Name::Procedure(procedure)) => (name.clone(), procedure.clone()),
            _ => (name.clone(), Procedure::default()),
        };
        let all = Vec::from_iter(generic.specifics.iter().map(procedure));
        let stays = |it: &Procedure| it.caller() == Runs::OnHost && it.pattern().is_empty();
        let takes_no_device_data = |it: &Procedure| {
            it.caller() == Runs::OnHost && it.pattern().iter().all(|&at| it.dummies[at].1.has("optional"))
        };
        if all.iter().all(|it| stays(&it.1)) {
            // A procedure of the same name says nothing of the others.
            if !matches!(scopes.all[scope].names.get(&generic.name), Some(Name::Type(_))) {
                scopes.define(scope, &generic.name, Name::Generic(Vec::new()));
            }
            continue;
        }
        // A constructor is found by its type's name.
        if matches!(scopes.all[scope].names.get(&generic.name), Some(Name::Type(_))) {
            continue;
        }
        let block = |name: &str, wanted: &dyn Fn(&Procedure) -> bool| {
            let members = all.iter().filter(|it| wanted(&it.1)).map(|it| format!("procedure {}", it.0));
            Vec::from_iter([format!("interface {name}")].into_iter().chain(members).chain(["end interface".into()]))
        };
        let (mut lines, mut specifics) = (block(&generic.name, &takes_no_device_data), Vec::<Specific>::new());
        for (_, procedure) in all.iter().filter(|it| !stays(&it.1)) {
            let mut hasher = fnv::FnvHasher::default();
            hasher.write(
                format!("{home} {number} {} {:?} {:?}", generic.name, procedure.caller(), procedure.pattern())
                    .as_bytes(),
            );
            let twin = format!("{:.40}_device_{:08x}", generic.name, hasher.finish() as u32);
            if specifics.iter().all(|each| each.twin != twin) {
                let is_for_device = |it: &Procedure| procedure.runs == Runs::OnDevice && it.runs == Runs::OnBoth;
                lines.extend(block(&twin, &|it| !stays(it) && it.takes_pattern_of(procedure) || is_for_device(it)));
                lines.extend((is_module && !home.contains('-')).then(|| format!("public {twin}")));
            }
            specifics.push(Specific {
                procedure: procedure.clone(),
                twin,
                module: if is_module { home.clone() } else { String::new() },
            });
        }
        scopes.define(scope, &generic.name, Name::Generic(specifics));
        // What is left of the block is its interface bodies.
        let [first, listing @ .., last] = &generic.items[..] else { continue };
        edits.rewrite(*first, vec!["interface".into()]);
        listing.iter().for_each(|&index| edits.rewrite(index, Vec::new()));
        edits.rewrite(*last, [vec!["end interface".into()], lines].concat());
    }
}

/// The specifics whose twins a call is to name. There is none if the generic name itself is right.
pub fn choose<'a>(specifics: &'a [Specific], caller: Runs, actuals: &[Actual]) -> Vec<&'a Specific> {
    let suiting =
        Vec::from_iter(specifics.iter().filter(|it| it.procedure.caller() == caller && it.procedure.takes(actuals)));
    let given = actuals.iter().filter(|it| matches!(it.1, Memory::Device | Memory::Managed)).count();
    let distance = |it: &&Specific| it.procedure.pattern().len().abs_diff(given);
    let least = suiting.iter().map(distance).min().filter(|_| caller != Runs::OnHost || given > 0);
    let mut nearest = Vec::from_iter(suiting.into_iter().filter(|it| Some(distance(it)) == least));
    nearest.sort_by_key(|it| &it.twin);
    nearest.dedup_by_key(|it| &it.twin);
    nearest
}
