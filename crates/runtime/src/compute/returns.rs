//! Gives the host the values that a region has left in its pointers.
//!
//! The device's value of such a pointer is the runtime's own doing, and lasts only for the region. So the host's pointer
//! is aimed at the same data, as it would be had the host run the code, and the next region starts from that.

use crate::data::Session;
use crate::descriptor::Descriptor;
use crate::error::Result;
use crate::host::{self, POINTER_SIZE, Span};

/// `returned` pairs variables with the device addresses of their new values. `assigned` are in present data.
pub fn deliver(session: &Session, returned: &[(Span, usize)], assigned: &[Span]) -> Result {
    let (device, queue) = (session.task.device(), session.task.queue);
    let attached = |slot: &Span| {
        let holder = session.table.find(*slot).filter(|holder| holder.attached.contains_key(&slot.start))?;
        Some((*slot, holder.translate(slot.start)))
    };
    let all = returned.iter().copied().chain(assigned.iter().filter_map(attached));
    let mut values = Vec::from_iter(all.map(|(slot, from)| (slot, from, vec![0u8; slot.size()])));
    for (_, from, bytes) in &mut values {
        device.download(Span::new(bytes.as_mut_ptr() as usize, bytes.len()), *from, queue)?;
    }
    device.finish(queue)?;
    for (slot, _, mut bytes) in values {
        let pointer = bytes.first_chunk_mut::<POINTER_SIZE>().expect("it starts with a pointer");
        *pointer = session.table.host_pointer(usize::from_ne_bytes(*pointer)).to_ne_bytes();
        // The host would free what an allocatable's descriptor points to.
        if (slot.size() == POINTER_SIZE || Descriptor(slot.start).is_pointer()) && !host::equals(slot, &bytes) {
            host::write(slot.start, &bytes);
        }
    }
    Ok(())
}
