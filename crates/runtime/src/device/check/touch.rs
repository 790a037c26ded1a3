//! One read or write by the program, and the short form in which it is remembered.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::check::{Access, NO_SUBSCRIPT};

use crate::host::Span;
use crate::lock;
use crate::records::{Place, Text};

/// Where the program makes an access.
#[derive(Clone, Copy)]
pub struct Author(&'static Access);

// SAFETY: the record and its strings are static, and constant but for the atomic cache.
unsafe impl Send for Author {}

/// Those that have been given a number, which is one more than the position here.
static AUTHORS: Mutex<Vec<Author>> = Mutex::new(Vec::new());

impl Author {
    /// How many bits a number takes.
    pub const BITS: u32 = 18;

    pub fn place(self) -> Place {
        Place::of(&self.0.site)
    }

    pub fn name(self) -> Option<String> {
        (!self.0.name.is_null()).then(|| Text::of_record(self.0.name).to_string())
    }

    #[inline]
    pub fn has(self, flag: u64) -> bool {
        self.0.flags & flag != 0
    }

    /// Of an update.
    pub fn operator(self) -> Option<char> {
        Some((self.0.flags >> Access::OPERATOR_SHIFT) as u8 as char).filter(|&operator| operator != '\0')
    }

    /// Zero once the numbers have run out.
    #[inline]
    pub fn number(self) -> u64 {
        match self.known_number() {
            0 => self.enrol(),
            number => number,
        }
    }

    /// Zero if it has none yet.
    #[inline]
    pub fn known_number(self) -> u64 {
        self.0.cache.load(Relaxed)
    }

    #[cold]
    fn enrol(self) -> u64 {
        let mut authors = lock(&AUTHORS);
        if authors.len() + 1 < 1 << Author::BITS {
            authors.push(self);
            self.0.cache.store(authors.len() as u64, Relaxed);
        }
        self.known_number()
    }

    pub fn numbered(number: u64) -> Option<Author> {
        lock(&AUTHORS).get((number as usize).checked_sub(1)?).copied()
    }
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub author: Author,
    pub span: Span,
    pub subscript: i64,
}

impl Touch {
    #[inline]
    pub fn new(access: &'static Access, address: usize, size: usize, subscript: i64) -> Touch {
        Touch { author: Author(access), span: Span::new(address, size), subscript }
    }

    pub fn whole(access: &'static Access, address: usize, size: usize) -> Touch {
        Touch::new(access, address, size, NO_SUBSCRIPT)
    }
}
