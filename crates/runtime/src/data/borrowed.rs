//! Mappings to device memory that is the program's own (sections 3.2.21 and 3.2.22).

use super::Session;
use crate::error::{Code, Error, Result};
use crate::host::Span;
use crate::records::Text;
use crate::table::Mapping;

impl Session<'_> {
    pub fn borrow(&mut self, span: Span, device: usize, name: Text) -> Result {
        if let Some(Mapping { name, host, place, .. }) = self.table.overlapping(span).next() {
            return Err(Error::new(format!("the data to be mapped ({span}) is already present"))
                .code(Code::Present)
                .note(format!("it overlaps {name} ({host}), mapped {place}")));
        }
        let mapping = Mapping { borrowed: true, ..Mapping::new(span, device, name, self.task.place) };
        let details = mapping.details(false);
        self.insert(mapping, details, false);
        Ok(())
    }

    pub fn give_back(&mut self, start: usize) -> Result {
        match self.table.at(start).filter(|mapping| mapping.borrowed && mapping.host.start == start) {
            None => Err(Error::new(format!("{start:#x} is not an address that acc_map_data has mapped"))
                .code(Code::InvalidArgument)),
            Some(mapping) if mapping.structured > 0 => {
                Err(Error::new(format!("the data at {start:#x} can't be unmapped while a region is using it"))
                    .code(Code::Present))
            }
            Some(_) => self.discard(start, false),
        }
    }
}
