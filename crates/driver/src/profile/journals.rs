//! Opens the journals that the processes of a run have left.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use gangway::journal::{MAGIC, Process, Record, VERSION};

pub struct Journal {
    path: PathBuf,
    pub process: Process,
}

/// In order of rank. A process that was killed before it had said who it is has nothing else to tell.
pub fn all_in(folder: &Path) -> io::Result<Vec<Journal>> {
    let mut journals = Vec::new();
    for file in fs::read_dir(folder)? {
        let path = file?.path();
        match open(&path).and_then(|mut input| Record::read(&mut input)) {
            Ok(Some(Record::Process(process))) => journals.push(Journal { path, process }),
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error),
            _ => {}
        }
    }
    journals.sort_by_key(|journal| (journal.process.rank.parse::<u64>().ok(), journal.process.id));
    Ok(journals)
}

fn open(path: &Path) -> io::Result<BufReader<File>> {
    let (mut input, mut header) = (BufReader::with_capacity(1 << 16, File::open(path)?), [0; MAGIC.len() + 1]);
    input.read_exact(&mut header)?;
    match header.strip_prefix(MAGIC) {
        Some([1..=VERSION]) => Ok(input),
        Some([other]) => Err(io::Error::other(format!(
            "its runtime writes version {other} of the journal, and this command reads version {VERSION}; \
             use the Gangway that built it"
        ))),
        _ => Err(io::Error::other(format!("`{}` is not a journal", path.display()))),
    }
}

impl Journal {
    pub fn records(&self) -> io::Result<impl Iterator<Item = io::Result<Record>> + use<>> {
        let mut input = open(&self.path)?;
        Ok(std::iter::from_fn(move || Record::read(&mut input).transpose()))
    }

    pub fn name(&self) -> String {
        match self.process.rank.as_str() {
            "" => format!("process {}", self.process.id),
            rank => format!("rank {rank}, process {}", self.process.id),
        }
    }
}
