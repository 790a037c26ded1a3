//! Writes a process's journal through a shared mapping, so that all of it is in the file however the process ends.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::atomic::{Ordering, fence};

use super::format::{self, MAGIC, Process, Record, VERSION};
use crate::clock;
use crate::host::{self, Span};

const WINDOW_BYTES: usize = 256 << 10;
/// Always left free, for saying why the journal ends.
const RESERVE_BYTES: usize = 256;

/// The file is not kept open, since programs close descriptors that they don't know.
pub struct Journal {
    path: PathBuf,
    length: usize,
    /// The mapped part of the file, and the offset at which that starts.
    window: Span,
    window_offset: usize,
    is_cut: bool,
    record: Vec<u8>,
}

impl Journal {
    pub fn create(folder: &Path) -> io::Result<Journal> {
        let id = std::process::id();
        let executable = std::env::current_exe().unwrap_or_default().to_string_lossy().into_owned();
        let rank = format::rank().map(|rank| rank.to_string()).unwrap_or_default();
        let mut header = [MAGIC, &[VERSION]].concat();
        Record::Process(Process { id: id.into(), executable, rank, epoch_offset: clock::epoch_offset() })
            .write(&mut header);
        // Another machine, or this process before an `exec`, may have had the same number.
        let (path, mut file) = loop {
            let path = folder.join(format!("{id}-{}", clock::now()));
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => break (path, file?),
            }
        };
        file.write_all(&header)?;
        let (length, window) = (header.len(), Span::new(0, 0));
        let mut journal = Journal { path, length, window, window_offset: 0, is_cut: false, record: header };
        journal.move_window(0)?;
        Ok(journal)
    }

    pub fn add(&mut self, record: &Record) {
        if self.is_cut {
            return;
        }
        self.encode(record);
        if self.length + self.record.len() + RESERVE_BYTES > self.window_offset + self.window.size()
            && let Err(error) = self.move_window(self.record.len())
        {
            self.is_cut = true;
            self.encode(&Record::Cut(error.to_string().chars().take(RESERVE_BYTES / 5).collect()));
        }
        // Until the tag is there, a reader finds the end of the journal.
        let address = self.window.start + self.length - self.window_offset;
        host::write(address + 1, &self.record[1..]);
        fence(Ordering::Release);
        host::write(address, &self.record[..1]);
        self.length += self.record.len();
    }

    fn encode(&mut self, record: &Record) {
        self.record.clear();
        record.write(&mut self.record);
    }

    /// The blocks are allocated first, or a full disk would kill the program at its next record.
    fn move_window(&mut self, extra: usize) -> io::Result<()> {
        let file = OpenOptions::new().read(true).write(true).open(&self.path)?;
        let (offset, size) = (self.length - self.length % host::page_size(), WINDOW_BYTES + extra);
        let (descriptor, access) = (file.as_raw_fd(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the file is open, the new mapping replaces nothing, and nothing else points into the old one.
        unsafe {
            if let error @ 1.. = libc::posix_fallocate(descriptor, offset as _, size as _) {
                return Err(io::Error::from_raw_os_error(error));
            }
            let start = libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_SHARED, descriptor, offset as _);
            if start == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            if self.window.size() > 0 {
                libc::munmap(self.window.start as *mut _, self.window.size());
            }
            (self.window, self.window_offset) = (Span::new(start as usize, size), offset);
        }
        Ok(())
    }
}

#[test]
fn a_journal_that_cannot_grow_keeps_what_it_has_and_says_why_it_ends() {
    let mut journal = Journal::create(&std::env::temp_dir()).unwrap();
    let mut input = io::BufReader::new(File::open(&journal.path).unwrap());
    let record = |number| Record::Entry(format::Entry::new(number, 0));
    (0..100_000).for_each(|number| journal.add(&record(number)));
    std::fs::remove_file(&journal.path).unwrap();
    (100_000..200_000).for_each(|number| journal.add(&record(number)));

    input.seek_relative(MAGIC.len() as i64 + 1).unwrap();
    let records: Vec<_> = std::iter::from_fn(|| Record::read(&mut input).unwrap()).collect();
    let [Record::Process(_), entries @ .., Record::Cut(reason)] = &records[..] else { panic!("no start or no end") };
    assert!(entries.len() >= 100_000 && entries.iter().zip(0..).all(|(entry, number)| *entry == record(number)));
    assert!(reason.contains("No such file"), "{reason}");
}
