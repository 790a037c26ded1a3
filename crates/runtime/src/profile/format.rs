//! The journal that a process writes for `gangway profile`.
//!
//! It is [`MAGIC`], then [`VERSION`] as one byte, then records up to a zero byte or the end of the file. A record is its
//! tag and then its fields in order. A number is LEB128, and a string is its length and its bytes.

use std::io::{self, BufRead, ErrorKind, Read};

use gangway_abi::Target;

use crate::clock::Nanoseconds;
use crate::event;
pub use crate::queue::Queue;

pub const MAGIC: &[u8] = b"GANGWAY JOURNAL";
/// Programs carry their runtime, so any change to the records raises this. Version 1 is the same, but has no ranges.
pub const VERSION: u8 = 2;

trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut impl BufRead) -> io::Result<Self>;
}

macro_rules! structs {
    ($($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            $($(#[$note])* pub $field: $type,)*
        }

        impl Field for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn take(input: &mut impl BufRead) -> io::Result<$name> {
                Ok($name { $($field: Field::take(input)?,)* })
            }
        }
    )*};
}

structs! {
    /// The first record.
    Process {
        id: u64,
        executable: String,
        /// Empty unless a launcher gave one.
        rank: String,
        /// What to add to this journal's times for the time since 1970.
        epoch_offset: Nanoseconds,
    }

    /// Something that a directive or a routine does on one device. Origins are numbered from 0 as they come, and each
    /// comes before any record that names it.
    Origin {
        activity: Activity,
        target: Target,
        device: u64,
        /// Such as `parallel`, `enter data` or `acc_copyin`.
        directive: String,
        /// For a routine, these two are empty and the lines are zero.
        file: String,
        function: String,
        line: u64,
        /// A kernel has its own line. For anything else, this is the directive's.
        own_line: u64,
        /// Without its bounds.
        variable: String,
    }

    /// One time that it did so.
    Entry {
        origin: u64,
        thread: u64,
        queue: Queue,
        start: Nanoseconds,
        /// Zero if the work was never seen to finish.
        length: Nanoseconds,
        /// The part of a directive's length that went on setting up the device, or on hashing data for the profile.
        overhead: Nanoseconds,
        bytes: u64,
        gangs: u64,
        workers: u64,
        lanes: u64,
    }

    /// A transfer, beside the last one of the same host memory in either direction.
    Comparison {
        origin: u64,
        previous: u64,
        is_same: bool,
        /// Each of the two began or ended the data's life on the device, so that a data region would do away with them.
        is_remapped: bool,
    }
}

impl Entry {
    /// On the synchronous queue of the calling thread, with no length yet.
    pub(crate) fn new(origin: u64, start: Nanoseconds) -> Entry {
        let (thread, queue) = (event::thread().into(), Queue::Sync);
        Entry { origin, thread, queue, start, length: 0, overhead: 0, bytes: 0, gangs: 0, workers: 0, lanes: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Activity {
    Compute,
    Enter,
    Exit,
    Update,
    Wait,
    Setup,
    Kernel,
    Upload,
    Download,
    /// One of NVTX's. It is the program's own time, and its name is in the place of a directive's.
    Range,
}

impl Activity {
    const ALL: [Activity; 10] = {
        use Activity::*;
        [Compute, Enter, Exit, Update, Wait, Setup, Kernel, Upload, Download, Range]
    };

    /// Whether it is work on a queue. The rest is time that a host thread spends in the runtime.
    pub fn is_queued(self) -> bool {
        matches!(self, Activity::Kernel | Activity::Upload | Activity::Download)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Record {
    Process(Process),
    Origin(Origin),
    Entry(Entry),
    Comparison(Comparison),
    /// Why the journal ends before the process did.
    Cut(String),
}

impl Record {
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Record::Process(process) => tagged(1, process, out),
            Record::Origin(origin) => tagged(2, origin, out),
            Record::Entry(entry) => tagged(3, entry, out),
            Record::Comparison(comparison) => tagged(4, comparison, out),
            Record::Cut(reason) => tagged(5, reason, out),
        }
    }

    /// `None` at the end of the journal.
    pub fn read(input: &mut impl BufRead) -> io::Result<Option<Record>> {
        if input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        Ok(Some(match u64::take(input)? {
            0 => return Ok(None),
            1 => Record::Process(Field::take(input)?),
            2 => Record::Origin(Field::take(input)?),
            3 => Record::Entry(Field::take(input)?),
            4 => Record::Comparison(Field::take(input)?),
            5 => Record::Cut(Field::take(input)?),
            _ => return Err(ErrorKind::InvalidData.into()),
        }))
    }
}

fn tagged(tag: u8, fields: &impl Field, out: &mut Vec<u8>) {
    out.push(tag);
    fields.put(out);
}

impl Field for u64 {
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    fn take(input: &mut impl BufRead) -> io::Result<u64> {
        let (mut number, mut byte) = (0, [0]);
        for shift in (0..64).step_by(7) {
            input.read_exact(&mut byte)?;
            number |= u64::from(byte[0] & 0x7f) << shift;
            if byte[0] < 0x80 {
                return Ok(number);
            }
        }
        Err(ErrorKind::InvalidData.into())
    }
}

impl Field for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        out.extend(self.as_bytes());
    }

    fn take(input: &mut impl BufRead) -> io::Result<String> {
        let (length, mut text) = (u64::take(input)?, String::new());
        let read = input.take(length).read_to_string(&mut text)?;
        if read as u64 == length { Ok(text) } else { Err(ErrorKind::UnexpectedEof.into()) }
    }
}

impl Field for Queue {
    fn put(&self, out: &mut Vec<u8>) {
        (self.number().wrapping_sub(Queue::Sync.number()) as u64).put(out);
    }

    fn take(input: &mut impl BufRead) -> io::Result<Queue> {
        Ok(match u64::take(input)? {
            0 => Queue::Sync,
            distance => Queue::Async(Queue::Sync.number().wrapping_add(distance as i64)),
        })
    }
}

/// A choice is written as its place in the list.
macro_rules! choices {
    ($($type:ty: $all:expr;)*) => {$(
        impl Field for $type {
            fn put(&self, out: &mut Vec<u8>) {
                (*self as u64).put(out);
            }

            fn take(input: &mut impl BufRead) -> io::Result<$type> {
                $all.get(u64::take(input)? as usize).copied().ok_or(ErrorKind::InvalidData.into())
            }
        }
    )*};
}

choices! {
    bool: [false, true];
    Activity: Activity::ALL;
    Target: Target::ALL;
}

/// The process's rank, if Open MPI, MPICH and its relatives, Cray's launcher or Slurm started it.
pub fn rank() -> Option<u64> {
    ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_read_back_and_a_part_of_one_is_refused() {
        let entry = |queue| Entry { queue, start: u64::MAX, bytes: 128, ..Entry::new(300, 0) };
        let entries = [Queue::Sync, Queue::Async(0), Queue::Async(-7), Queue::Async(i64::MAX)].map(entry);
        let process = Process { id: 7, executable: "/é".into(), rank: String::new(), epoch_offset: 1 << 60 };
        let comparison = Comparison { origin: 1, previous: 0, is_same: true, is_remapped: false };
        let others = [Record::Process(process), Record::Comparison(comparison), Record::Cut("full".into())];
        for record in entries.map(Record::Entry).into_iter().chain(others) {
            let mut bytes = Vec::new();
            record.write(&mut bytes);
            assert_eq!(Record::read(&mut &bytes[..]).unwrap(), Some(record));
            assert!((1..bytes.len()).all(|length| Record::read(&mut &bytes[..length]).is_err()));
        }
    }

    #[test]
    fn choices_are_listed_in_their_own_order() {
        assert!(Activity::ALL.iter().enumerate().all(|(index, &activity)| activity as usize == index));
    }
}
