//! Managed memory for the emulated devices: ordinary pages, which their kernels are allowed to touch.

use crate::error::{Error, Result};
use crate::heap::{self, Backing};
use crate::host::Span;
use crate::settings::check::CheckSettings;

pub struct HeapMemory {
    capacity: usize,
}

impl HeapMemory {
    pub fn new(settings: CheckSettings) -> HeapMemory {
        HeapMemory { capacity: settings.capacity() }
    }
}

impl Backing for HeapMemory {
    fn limit(&mut self, _held: usize) -> Result<usize> {
        Ok(self.capacity)
    }

    fn obtain(&mut self, size: usize) -> Result<usize> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new anonymous mapping disturbs nothing.
        match unsafe { libc::mmap(std::ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) } {
            libc::MAP_FAILED => Err(Error::new(std::io::Error::last_os_error().to_string())),
            start => Ok(start as usize),
        }
    }

    fn release(&mut self, span: Span) {
        // SAFETY: `obtain` made this mapping, and no block is left in it.
        unsafe { libc::munmap(span.start as *mut _, span.size()) };
    }
}

/// The live managed block that holds all of `span`.
pub fn block_around(span: Span) -> Option<Span> {
    heap::block_near(span.start).filter(|block| block.contains(span))
}

/// Says what `span`, which is in no live block, is instead, if it is in the heap at all.
pub fn describe(span: Span) -> Option<String> {
    heap::contains(span.start).then(|| match heap::block_near(span.start) {
        Some(block) if span.start >= block.end => {
            format!("which is {} bytes past the end of a managed block ({block})", span.start - block.end)
        }
        Some(block) => format!("which is {} bytes over the end of a managed block ({block})", span.end - block.end),
        None => "which is managed memory that has been freed, or is outside any block".to_owned(),
    })
}
