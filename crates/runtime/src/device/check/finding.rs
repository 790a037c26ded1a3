//! The wording of findings about data: what happened, where, and what would mend it.

use gangway_abi::check::Access;

pub use super::element::Element;
use super::machine::Machine;
use super::order::{Operation, Work};
use super::touch::{Author, Touch};
use crate::device::suspect_pointers;
use crate::error::Error;
use crate::host::Span;
use crate::queue::Queue;
use crate::records::{Place, Text};
use crate::settings::check::{CheckSettings, Kind};

/// Why a value is not to be used. Each author is that of the newer value, if that is known.
#[derive(Clone, Copy)]
pub enum Flaw {
    /// On the device.
    Unset,
    HostNewer(Option<Author>),
    /// On the host.
    CameBackUnset(Place),
    DeviceNewer(Option<Author>),
    /// The device's value ended with the mapping.
    Lost(Option<Author>),
}

#[derive(Clone, Copy)]
pub struct Suspect {
    flaw: Flaw,
    element: Element,
    /// Where the value was read last, if it has been copied, and whether the host read it.
    copy: Option<(Element, bool)>,
}

impl Suspect {
    pub fn new(flaw: Flaw, element: Element) -> Suspect {
        Suspect { flaw, element, copy: None }
    }

    pub fn copied_to(&self, element: Element, on_host: bool) -> Suspect {
        Suspect { copy: Some((element, on_host)), ..*self }
    }

    /// For a value that was fetched before any access was known.
    pub fn read_by(mut self, touch: Touch) -> Suspect {
        self.copy.as_mut().map_or(&mut self.element, |(element, _)| element).touch = Some(touch);
        self
    }

    /// The memory that the value was last read from.
    pub fn source(&self) -> Option<Span> {
        self.copy.map_or(self.element, |(element, _)| element).touch.map(|touch| touch.span)
    }

    pub fn kind(&self) -> Kind {
        if matches!(self.flaw, Flaw::Unset | Flaw::CameBackUnset(_)) { Kind::Unset } else { Kind::Stale }
    }

    pub fn is_allowed(&self, settings: &CheckSettings) -> bool {
        let mut elements = [self.element].into_iter().chain(self.copy.map(|(element, _)| element));
        elements.any(|element| element.is_allowed(settings, self.kind()))
    }

    #[cold]
    pub fn error(&self) -> Error {
        let Suspect { flaw, element, copy } = self;
        let (on_host, problem) = match flaw {
            Flaw::Unset => (false, "which nothing has written on the device"),
            Flaw::HostNewer(_) => (false, "which the host has changed since it was copied to the device"),
            Flaw::CameBackUnset(_) => (true, "which was copied back from the device, where nothing had written it"),
            Flaw::DeviceNewer(_) => (true, "which the device has changed since"),
            Flaw::Lost(_) => (true, "which the device changed, and which was never copied back"),
        };
        let reader = |on_host: bool| if on_host { "the host" } else { "a kernel" };
        let mut error = match (copy, element.touch) {
            (Some((copy, on_host)), source) => {
                let error = copy.error(format!("{} read {copy}, a copy of data {problem}", reader(*on_host)));
                let place = source.map(|touch| format!(" {}", touch.author.place())).unwrap_or_default();
                error.note(format!("the latest such copy into it was of {element},{place}"))
            }
            (None, _) => element.error(format!("{} read {element}, {problem}", reader(on_host))),
        };
        error = match *flaw {
            Flaw::HostNewer(Some(writer)) => error.note(format!("the host wrote it {}", writer.place())),
            Flaw::DeviceNewer(Some(writer)) | Flaw::Lost(Some(writer)) => {
                error.note(format!("a kernel wrote it {}", writer.place()))
            }
            Flaw::CameBackUnset(place) => error.note(format!("it was copied back by the directive {place}")),
            _ => error,
        };
        let operand = element.operand();
        let fix = match flaw {
            Flaw::Unset if element.mapping.is_none() => match element.owner {
                Some(_) => "write it before it is read".into(),
                None => format!("write it first, or use firstprivate({operand}) to start from the host's values"),
            },
            Flaw::Unset if element.mapping.is_some_and(|mapping| mapping.is_declared) => {
                format!("put `update device({operand})` between the host's write and the kernel")
            }
            Flaw::Unset => format!(
                "use copyin({operand}) or copy({operand}) there, or put `update device({operand})` before the kernel"
            ),
            Flaw::HostNewer(_) => format!("put `update device({operand})` between the host's write and the kernel"),
            Flaw::CameBackUnset(_) => {
                format!("use copy({operand}) there, or copy back only the part that kernels write")
            }
            Flaw::DeviceNewer(_) => format!("put `update self({operand})` between the kernel and this read"),
            Flaw::Lost(_) => format!(
                "use copy({operand}) or copyout({operand}), or put `update self({operand})` before the data leaves the device"
            ),
        };
        allowable(with_mapping(error, element).fix(fix), self.kind(), element)
    }
}

fn with_mapping(error: Error, element: &Element) -> Error {
    match element.mapping {
        Some(mapping) => error.note(format!("{} was mapped {}", mapping.name, mapping.place)),
        None => error,
    }
}

pub fn allowable(error: Error, kind: Kind, element: &Element) -> Error {
    let variable = Some(element.variable()).filter(|name| !name.contains(' ')).map(|name| format!(":{name}"));
    error.fix(format!("if this is meant, set GANGWAY_CHECK='allow={}{}'", kind.word(), variable.unwrap_or_default()))
}

/// One of two accesses that may happen in either order.
#[derive(Clone, Copy)]
pub struct Party {
    pub operation: Operation,
    pub author: Option<Author>,
    pub is_write: bool,
}

impl Party {
    pub fn of(operation: Operation, author: Option<Author>, is_write: bool) -> Party {
        Party { operation, author, is_write }
    }

    pub fn verb(&self) -> &'static str {
        if self.is_write { "wrote" } else { "read" }
    }

    pub fn place(&self) -> Place {
        self.author.map_or(self.operation.place, Author::place)
    }

    pub fn has(&self, flag: u64) -> bool {
        self.author.is_some_and(|author| author.has(flag))
    }

    fn title(&self) -> String {
        let work = match self.operation.work {
            Work::Kernel => "a kernel",
            Work::Upload => "a copy to the device",
            Work::Download => "a copy to the host",
            Work::Copy => "a copy on the device",
        };
        match self.operation.queue {
            Queue::Sync => work.to_owned(),
            queue if queue.is_first_default() => format!("{work} on the default queue"),
            queue => format!("{work} on queue {}", queue.number()),
        }
    }

    /// What makes later work follow it.
    fn wait(&self) -> String {
        match self.operation.queue {
            queue if queue.is_first_default() => "wait".to_owned(),
            queue => format!("wait({})", queue.number()),
        }
    }

    fn overtaken(&self, element: &Element, access: String) -> Error {
        let deed = if self.is_write { "writing" } else { "reading" };
        let error = element.error(format!("a missing wait: {access} while {} may still be {deed} it", self.title()));
        let error = error.note(format!("that work was queued {}", self.operation.place));
        match self.author {
            Some(author) => error.note(format!("its access is {}", author.place())),
            None => error,
        }
    }
}

#[cold]
pub fn missing_wait(element: &Element, later: Party, earlier: Party) -> Error {
    let error = earlier.overtaken(element, format!("{} {} {element}", later.title(), later.verb())).at(later.place());
    let fix = format!("put the directive `{}` before this one, or put both on one queue", earlier.wait());
    allowable(error.fix(fix), Kind::Wait, element)
}

#[cold]
pub fn host_did_not_wait(element: &Element, verb: &str, earlier: Party) -> Error {
    let what = if verb == "freed" { element.variable() } else { element.to_string() };
    let error = earlier.overtaken(element, format!("the host {verb} {what}"));
    allowable(error.fix(format!("put the directive `{}` before this line", earlier.wait())), Kind::Wait, element)
}

#[cold]
pub fn freed_while_mapped(element: &Element) -> Error {
    let error = element.error(format!("the host freed {}, which is still on the device", element.variable()));
    let fix = format!("put `exit data delete({})` before it is freed, or end its data region first", element.operand());
    allowable(with_mapping(error, element).fix(fix), Kind::Free, element)
}

/// For a kernel's access to what is not live memory.
#[cold]
pub fn stray(machine: &Machine, touch: Touch, is_write: bool, untranslated: &[Text]) -> Error {
    let (span, verb) = (touch.span, if is_write { "wrote" } else { "read" });
    let missed = machine.arena.missed(span).and_then(|block| machine.blocks.starting_at(block.start));
    let element = match missed.map(|id| &machine.blocks[id]) {
        Some(block) => block.element(span.start.wrapping_sub(block.span.start), Some(touch)),
        None => Element { touch: Some(touch), ..Element::default() },
    };
    let what =
        if element.owner.is_some() || touch.author.name().is_some() { element.to_string() } else { span.to_string() };
    let error = element.error(format!("a kernel {verb} {what}, {}", machine.arena.describe(span)));
    if let Some(mapping) = element.mapping {
        let ends = [0, mapping.host.size() as isize - 1].map(|offset| element.at(offset).to_string());
        let error =
            if ends[0] == ends[1] { error } else { error.note(format!("the device has {} to {}", ends[0], ends[1])) };
        return with_mapping(error, &element)
            .fix(format!("correct the subscript, or widen that section to take in {element}"));
    }
    let error = suspect_pointers(error, untranslated);
    if !machine.arena.is_foreign(span) {
        return error.fix("check the subscript, and that the pointer leads to memory that is still allocated");
    }
    let name = touch.author.name().unwrap_or_default();
    let is_member = name.contains(['.', '>', '%', '[']);
    match machine.host_element(span, None).mapping {
        Some(mapping) if is_member => error
            .note(format!("that data was mapped {}, but the device's pointer was not attached to it", mapping.place))
            .fix(format!("add attach({name}) once both are present, or map the parent first")),
        None if is_member => {
            let section = if touch.author.has(Access::FORTRAN) { "" } else { "[0:n]" };
            let error = error.note("copying a record copies its pointers as they are, and not what they point to");
            error.fix(format!(
                "name the member's data in a clause too, such as copy({name}{section}), which attaches it"
            ))
        }
        _ if !untranslated.is_empty() => error,
        _ => error.fix(
            "name that data in a clause: `deviceptr` is only for device memory, and a container such as std::vector \
             is copied without its elements, so use a pointer to those",
        ),
    }
}

/// For an array on a thread's stack: see [`gangway_abi::check::LOCAL`]. `None` if it is allowed.
pub fn local(touch: Touch, is_write: bool, settings: &CheckSettings) -> Option<Error> {
    let element = Element { touch: Some(touch), ..Element::default() };
    if touch.author.has(Access::USED) {
        return Some(Suspect::new(Flaw::Unset, element)).filter(|it| !it.is_allowed(settings)).map(|it| it.error());
    }
    let headline =
        format!("a kernel {} {element}, which is outside that private array", if is_write { "wrote" } else { "read" });
    Some(element.error(headline).fix("correct the subscript, or declare the array larger"))
}
