//! Has the host's expressions fetch the device data that they read, and has calls name the right procedures.

use gangway_diagnostic::{Diagnostic, Location};

use super::code::{Designator, keyword, list, map_designators, quoted};
use super::generics::{self, Actual};
use super::names::{Memory, Name, Procedure, Runs, TAKES_ANY};
use super::scopes::{Kind, Scopes};
use super::{Edits, device};

/// The intrinsic procedures that read the values of all their arguments.
const READERS: &str = "abs achar acos acosh adjustl adjustr aimag aint all alog alog10 amax1 amin1 anint any asin asinh atan atan2 atanh \
    btest ceiling char cmplx conjg cos cosh count cshift dabs dble dcmplx dcos dexp dfloat dim dimag dlog dmax1 dmin1 dot_product dprod dsin dsqrt \
    eoshift erf erfc exp exponent findloc float floor fraction gamma hypot iabs iachar iall iand iany ibclr ibits ibset ichar ieee_is_finite \
    ieee_is_nan ieor ifix imag index int ior iparity ishft ishftc isnan leadz len_trim log log10 log_gamma logical matmul max maxloc maxval merge \
    min minloc minval mod modulo nearest nint norm2 not pack parity popcnt poppar product real repeat reshape scale scan shifta shiftl shiftr \
    sign sin sinh sngl spacing spread sqrt sum tan tanh trailz transfer transpose trim unpack verify";
/// Those of them that a kernel is worth launching for.
const REDUCTIONS: [&str; 4] = ["sum", "maxval", "minval", "product"];

/// The place of one statement.
pub struct Site<'a> {
    pub scopes: &'a Scopes,
    pub scope: usize,
    pub place: &'a Location,
    pub edits: &'a mut Edits,
    /// The statement runs on a device, where all data is at hand.
    pub is_on_device: bool,
    /// The variables that `host_data` has made device addresses.
    pub addresses: &'a [String],
    /// The declarations of temporaries and the reductions into them that are to come first, if the statement allows of that.
    pub hoisted: Option<Vec<(String, String)>>,
}

impl Site<'_> {
    pub fn refuse(&mut self, message: String, help: &str) {
        self.edits.errors.push(Diagnostic::error(message).at(self.place.clone()).help(help));
    }

    /// That of an expression is the host's.
    pub fn memory(&self, text: &str) -> Memory {
        let Some(found) = Designator::whole(text) else { return Memory::Host };
        let title = found.title();
        let is_mapped = self
            .addresses
            .iter()
            .any(|it| title.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('%')));
        if is_mapped {
            Memory::Device
        } else {
            self.scopes.data(self.scope, &found).map_or(Memory::Host, |it| it.variable.memory)
        }
    }

    /// Makes expressions fit to be evaluated.
    pub fn value(&mut self, text: &str) -> String {
        let text = if self.is_on_device { device::indices(self.scopes, self.scope, text) } else { text.into() };
        map_designators(&text, &mut |found| self.designator(found))
    }

    /// The same for what may be a variable whose value is not needed.
    pub fn reference(&mut self, text: &str) -> String {
        match Designator::whole(text).filter(|it| self.scopes.data(self.scope, it).is_some()) {
            Some(found) => found.text(|part, inside| self.brackets(&found, part, inside)),
            None => self.value(text),
        }
    }

    /// A name that is no known component may be that of a type's procedure.
    fn brackets(&mut self, found: &Designator, part: usize, inside: &str) -> String {
        let known = self.scopes.data(self.scope, &Designator { parts: found.parts[..=part].into() });
        let is_vector = |subscript: &str| {
            let data = Designator::whole(subscript).and_then(|it| self.scopes.data(self.scope, &it));
            subscript.starts_with('[')
                || subscript.starts_with("(/")
                || data.is_some_and(|it| it.variable.rank > Some(0))
        };
        let is_devices = !self.is_on_device && known.as_ref().is_some_and(|it| it.variable.memory == Memory::Device);
        if is_devices && list(inside).into_iter().any(is_vector) {
            let message = format!("the host can't give the device data `{}` a vector subscript", found.title());
            self.refuse(message, "go through the elements in a `!$cuf kernel do` loop");
        }
        if known.is_some_and(|it| !it.variable.category.is_empty()) {
            self.value(inside)
        } else {
            self.arguments(inside)
        }
    }

    fn arguments(&mut self, text: &str) -> String {
        let mut one = |(keyword, value): (Option<&str>, &str)| {
            keyword.map_or(String::new(), |it| format!("{it}=")) + &self.reference(value)
        };
        Vec::from_iter(list(text).into_iter().map(keyword).map(&mut one)).join(",")
    }

    fn designator(&mut self, found: &Designator) -> String {
        let data = self.scopes.data(self.scope, found);
        if let [(name, groups)] = &found.parts[..]
            && let [arguments] = groups[..]
            && data.as_ref().is_none_or(|it| {
                self.scopes.variable(self.scope, name).is_some_and(|own| own.rank == Some(0))
                    && it.variable.category != "character"
            })
        {
            return self.call(name, arguments, false);
        }
        let text = found.text(|part, inside| self.brackets(found, part, inside));
        let Some(data) = data.filter(|it| it.variable.memory == Memory::Device && !self.is_on_device) else {
            return text;
        };
        let elements = format!("gangway_transfer(gangway_cuda_fetch({text},{}),{text})", quoted(&found.title()));
        if data.variable.rank > Some(1) {
            format!("gangway_reshape({elements},gangway_shape({text}))")
        } else {
            elements
        }
    }

    /// A reference to a procedure, with its arguments.
    pub fn call(&mut self, name: &str, arguments: &str, has_chevrons: bool) -> String {
        let given = Vec::from_iter(list(arguments).into_iter().map(keyword));
        let actuals = Vec::from_iter(given.iter().map(|&(keyword, value)| (keyword, self.memory(value))));
        let mut callee = name.to_owned();
        match self.scopes.find(self.scope, name) {
            Some(Name::Generic(specifics)) => {
                let caller = if has_chevrons {
                    Runs::AsKernel
                } else if self.is_on_device {
                    Runs::OnDevice
                } else {
                    Runs::OnHost
                };
                callee = self.twin(&generics::choose(specifics, caller, &actuals)).unwrap_or(callee);
            }
            Some(Name::Procedure(procedure)) => self.check_call(name, procedure, &given, &actuals, has_chevrons),
            Some(Name::Type(_)) => return format!("{name}({})", self.value(arguments)),
            None if !self.is_on_device && READERS.split_whitespace().any(|it| it == name) => {
                return self.intrinsic(name, &given);
            }
            _ => {}
        }
        format!("{callee}({})", self.arguments(arguments))
    }

    fn intrinsic(&mut self, name: &str, given: &[(Option<&str>, &str)]) -> String {
        // A stream only says where the work is done.
        let given = Vec::from_iter(given.iter().filter(|it| it.0 != Some("stream")));
        if let ([(None, array)], true) = (&given[..], REDUCTIONS.contains(&name))
            && let Some(data) = Designator::whole(array).and_then(|it| self.scopes.data(self.scope, &it))
            && data.variable.memory == Memory::Device
            && ["integer", "real", "complex", "doubleprecision"].contains(&&*data.variable.category)
            && self.reference(array) == *array
            && let Some(hoisted) = &mut self.hoisted
        {
            let (own, category) = (
                format!("gangway_reduced_{}", hoisted.len()),
                data.variable.category.replace("doubleprecision", "real"),
            );
            hoisted.push((format!("{category}(gangway_kind({array}))::{own}"), format!("{own}={name}({array})")));
            return own;
        }
        let mut one = |&(keyword, value): &(Option<&str>, &str)| {
            keyword.map_or(String::new(), |it| format!("{it}=")) + &self.value(value)
        };
        format!("{name}({})", Vec::from_iter(given.into_iter().map(&mut one)).join(","))
    }

    /// The name by which this scope reaches the twins. Those of several modules join under one.
    fn twin(&mut self, chosen: &[&super::names::Specific]) -> Option<String> {
        let is_around = |module: &str| {
            let is_it = |scope: usize| {
                self.scopes.all[scope].kind == Kind::Module
                    && self.scopes.all[scope].name.split('-').next() == module.split('-').next()
            };
            module.is_empty() || self.scopes.around(self.scope).any(is_it)
        };
        if let Some(own) = chosen.iter().find(|it| is_around(&it.module)) {
            return Some(own.twin.clone());
        }
        let (name, unit) = (format!("gangway_{}", chosen.first()?.twin), self.scopes.unit(self.scope));
        self.edits.uses.extend(chosen.iter().map(|it| (unit, format!("use {},only:{name}=>{}", it.module, it.twin))));
        Some(name)
    }

    fn check_call(
        &mut self,
        name: &str,
        procedure: &Procedure,
        given: &[(Option<&str>, &str)],
        actuals: &[Actual],
        has_chevrons: bool,
    ) {
        match procedure.runs {
            Runs::AsKernel if self.is_on_device => {
                return self.refuse(format!("device code can't launch the kernel `{name}`"), "launch it from the host");
            }
            Runs::AsKernel if !has_chevrons => {
                return self.refuse(
                    format!("the kernel `{name}` is called with no chevrons"),
                    "write `<<<blocks, threads>>>` after its name",
                );
            }
            Runs::AsKernel => {}
            _ if has_chevrons => {
                return self.refuse(
                    format!("`{name}` is not a kernel"),
                    "give it `attributes(global)`, or leave out the chevrons",
                );
            }
            _ if self.is_on_device => return,
            Runs::OnDevice => {
                return self.refuse(
                    format!("the host can't call the device procedure `{name}`"),
                    "give it `attributes(host, device)`",
                );
            }
            Runs::OnHost | Runs::OnBoth => {}
        }
        for (position, (&(keyword, value), &(_, memory))) in given.iter().zip(actuals).enumerate() {
            let Some((own, dummy)) =
                procedure.dummy(position, keyword).filter(|it| !it.1.has(TAKES_ANY) && !it.1.category.is_empty())
            else {
                continue;
            };
            let wants_device = !dummy.has("value") && (has_chevrons || dummy.memory == Memory::Device);
            // What is allocated may be managed by a flag, and a dummy may be given a device address.
            let found = Designator::whole(value);
            let is_surely_hosts = found.as_ref().is_none_or(|it| {
                let is_plain = |end: usize| {
                    self.scopes
                        .data(self.scope, &Designator { parts: it.parts[..end].into() })
                        .is_some_and(|it| !it.variable.is_indirect() && !it.variable.category.is_empty())
                };
                (1..=it.parts.len()).all(is_plain)
            });
            if wants_device && memory == Memory::Host && is_surely_hosts {
                let help = if dummy.rank == Some(0) {
                    "give the dummy the attribute `value`, or pass a `device` variable"
                } else {
                    "pass a `device` or `managed` array"
                };
                self.refuse(format!("the argument `{own}` of `{name}` must be device data, but is the host's"), help);
            } else if !wants_device
                && !dummy.has("value")
                && dummy.memory == Memory::Host
                && memory == Memory::Device
                && self.addresses.is_empty()
            {
                self.refuse(
                    format!("the argument `{own}` of `{name}` must be the host's data, but is device data"),
                    "assign it to a host variable first, or give the dummy the attribute `device`",
                );
            }
        }
    }

    /// The arguments of a procedure that is known. The host needs the values of those that are passed by value.
    pub fn with_values(&mut self, name: &str, arguments: &str) -> String {
        let Some(Name::Procedure(procedure)) = self.scopes.find(self.scope, name) else { return arguments.into() };
        let one = |(position, argument): (usize, &str)| match keyword(argument) {
            (keyword, value)
                if self.memory(value) == Memory::Device
                    && procedure.dummy(position, keyword).is_some_and(|it| it.1.has("value")) =>
            {
                format!("{}({value})", &argument[..argument.len() - value.len()])
            }
            _ => argument.into(),
        };
        Vec::from_iter(list(arguments).into_iter().enumerate().map(one)).join(",")
    }
}
