//! Declares variables and members, gives them memory and values, and prints them when the program ends.

use super::Generator;
use super::data::Naming;
use super::text::{Part, Text};

/// How a variable or a member holds its values. In C an allocatable is a pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Plain,
    Pointer,
    Allocatable,
}

pub const LINKS: &[Link] = &[Link::Plain, Link::Pointer, Link::Allocatable];

/// A variable, or a member of a record.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub link: Link,
    /// `None` is a scalar.
    pub length: Option<u32>,
    /// Its lower bound in Fortran.
    pub first: i32,
    /// `None` holds integers.
    pub record: Option<Record>,
}

#[derive(Clone)]
pub struct Record {
    pub name: String,
    pub members: Vec<Variable>,
}

/// A run of integers, and the way to it.
#[derive(Clone)]
pub struct Vector {
    pub path: String,
    pub first: i32,
    pub length: u32,
    pub link: Link,
}

impl Vector {
    pub fn element(&self, text: &Text, subscript: &str) -> String {
        text.element(&self.path, self.first, subscript)
    }

    pub fn section(&self, text: &Text, start: &str, length: &str) -> String {
        let Vector { path, first, .. } = self;
        text.choose(
            format!("{path}[{start}:{length}]"),
            format!("{path}({first} + {start}:{} + {start} + {length})", first - 1),
        )
    }

    pub fn whole(&self, text: &Text) -> String {
        text.choose(format!("{}[0:{}]", self.path, self.length), self.path.clone())
    }

    pub fn halves(&self, text: &Text, start: u32, length: u32) -> Option<String> {
        let half = |start: u32, length: u32| self.section(text, &start.to_string(), &length.to_string());
        (length > 1).then(|| format!("{}, {}", half(start, length / 2), half(start + length / 2, length.div_ceil(2))))
    }
}

impl Variable {
    pub fn vector(&self, path: &str) -> Vector {
        Vector { path: path.into(), first: self.first, length: self.length.unwrap_or(1), link: self.link }
    }

    fn bounds(&self) -> String {
        self.length.map_or(String::new(), |length| format!("({}:{})", self.first, self.first + length as i32 - 1))
    }

    pub fn c_type(&self) -> String {
        self.record.as_ref().map_or("long".into(), |record| format!("struct {}", record.name))
    }

    /// The attributes are Fortran's.
    pub fn declaration(&self, text: &Text, attributes: &str) -> String {
        let (name, c_type) = (&self.name, self.c_type());
        let start = self.record.as_ref().map_or("integer(8)".into(), |record| format!("type({})", record.name));
        let (extent, rank) = self.length.map_or((String::new(), ""), |length| (format!("[{length}]"), "(:)"));
        let c = if self.link == Link::Plain { format!("{c_type} {name}{extent}") } else { format!("{c_type} *{name}") };
        let fortran = match self.link {
            Link::Plain => format!("{start}{attributes} :: {name}{}", self.bounds()),
            Link::Pointer => format!("{start}, pointer :: {name}{rank}"),
            Link::Allocatable => format!("{start}{attributes}, allocatable :: {name}{rank}"),
        };
        text.choose(c, fortran)
    }

    /// What stands before a member's name, if this record is at `path`. The subscript picks one of an array.
    pub fn prefix(&self, text: &Text, path: &str, subscript: &str) -> String {
        match (self.length, self.link) {
            (Some(_), _) => text.element(path, self.first, subscript) + text.choose(".", "%"),
            (None, Link::Plain) => format!("{path}{}", text.choose(".", "%")),
            (None, _) => format!("{path}{}", text.choose("->", "%")),
        }
    }
}

impl Generator {
    pub fn length(&mut self) -> u32 {
        let most = self.pick(&[4, 40, 40, 300]);
        self.rng.u32(2..=most)
    }

    pub fn scalar(&mut self) -> Variable {
        Variable { name: self.name("s"), link: Link::Plain, length: None, first: 0, record: None }
    }

    pub fn integers(&mut self, links: &[Link], length: u32) -> Variable {
        let (link, first) = (self.pick(links), self.pick(&[1, 1, 0, -3]));
        Variable { name: self.name("v"), link, length: Some(length), first, record: None }
    }

    /// A global of C is a module's variable in Fortran.
    pub fn any_scope(&mut self) -> Part {
        self.pick(&[Part::Globals, Part::Locals])
    }

    pub fn declare(&mut self, scope: Part, variable: &Variable, attributes: &str) {
        let declaration = variable.declaration(&self.text, attributes);
        let (c, fortran) = if scope == Part::Locals && self.chance(30) { ("static ", "save ") } else { ("", "") };
        self.text.write(scope, &format!("{c}{declaration};"), &declaration);
        if !fortran.is_empty() {
            self.text.write(scope, "", &format!("{fortran}{}", variable.name));
        }
    }

    /// Declares a variable in any scope, and builds it.
    pub fn define(&mut self, variable: &Variable, attributes: &str) {
        let scope = self.any_scope();
        self.declare(scope, variable, attributes);
        self.build(variable, &variable.name);
    }

    /// Allocates and fills everything in the variable at `path`.
    pub fn build(&mut self, variable: &Variable, path: &str) {
        let count = variable.length.unwrap_or(1);
        if variable.link != Link::Plain {
            let c = format!("{path} = ({} *)malloc({count} * sizeof *{path});", variable.c_type());
            self.text.line(&c, &format!("allocate({path}{})", variable.bounds()));
            self.text.write(Part::Ending, &format!("free({path});"), &format!("deallocate({path})"));
        }
        match &variable.record {
            Some(record) => (0..count).for_each(|index| {
                let prefix = variable.prefix(&self.text, path, &index.to_string());
                record.members.iter().for_each(|member| self.build(member, &format!("{prefix}{}", member.name)));
            }),
            None if variable.length.is_some() => self.fill(path, count),
            None => {
                self.text.assign(path, &self.rng.u8(..).to_string());
                self.text.write(Part::Ending, &format!("total += {path};"), &format!("total = total + {path}"));
            }
        }
    }

    /// The array may have any rank.
    pub fn fill(&mut self, array: &str, count: u32) {
        let (start, seed) = (self.text.choose(format!("(long *){array}"), array.into()), self.seed);
        self.text.call(&format!("fill({start}, {count}, {})", self.rng.u8(..)));
        let show = format!("show({seed}, {start}, {count})");
        self.text.write(Part::Ending, &format!("{show};"), &format!("call {show}"));
    }

    pub fn plain_arrays(&mut self) {
        for _ in 0..2 {
            let length = self.length();
            let variable = self.integers(&[Link::Plain, Link::Plain, Link::Pointer, Link::Allocatable], length);
            self.define(&variable, ", target");
            let knows_extent = self.is_fortran() || variable.link == Link::Plain;
            let (vector, naming) =
                (variable.vector(&variable.name), if knows_extent { Naming::Never } else { Naming::UnlessPresent });
            self.add_whole(&vector, naming).variable = Some(vector.clone());
        }
    }
}
