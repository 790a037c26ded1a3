//! What a variable of OpenMP's `declare target` holds before the program has changed it. Each device's copy starts with that,
//! however late the device is first used (OpenMP 5.1, section 2.14.7).

use super::Session;
use crate::device::News;
use crate::error::Result;
use crate::host::{self, Span};
use crate::queue::Queue;

/// Large variables start with zeros, so pages of those are not kept.
const ZEROS: [u8; 4096] = [0; 4096];

pub struct FirstValue {
    pub span: Span,
    /// The host's address and the bytes of each run of pages that are kept.
    runs: Vec<(usize, Vec<u8>)>,
}

impl FirstValue {
    pub fn take(span: Span) -> FirstValue {
        let mut runs = Vec::<(usize, Vec<u8>)>::new();
        let pages = host::bytes(span).chunks(ZEROS.len()).filter(|page| *page != &ZEROS[..page.len()]);
        for page in pages {
            match runs.last_mut() {
                Some((start, bytes)) if *start + bytes.len() == page.as_ptr() as usize => bytes.extend(page),
                _ => runs.push((page.as_ptr() as usize, page.to_vec())),
            }
        }
        FirstValue { span, runs }
    }

    /// Writes it to the variable's copy, if that has one.
    pub fn give(&self, session: &Session) -> Result {
        let Some(mapping) = session.table.find(self.span) else { return Ok(()) };
        let (device, copy) = (session.task.device(), Span::new(mapping.translate(self.span.start), self.span.size()));
        device.zero(copy, Queue::Sync)?;
        for (start, bytes) in &self.runs {
            device.upload(mapping.translate(*start), Span::new(bytes.as_ptr() as usize, bytes.len()), Queue::Sync)?;
        }
        device.tell(News::FirstValue { copy });
        device.finish(Queue::Sync)
    }
}
