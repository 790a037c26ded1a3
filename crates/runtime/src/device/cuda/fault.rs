//! What is said when a kernel faults.
//!
//! The driver tells only that some kernel did, and afterwards answers nothing. To learn which, every launch would have
//! to leave a trace in the host's memory. So each stream lists the kernels that it isn't yet known to have finished.

use gangway_abi::Kernel;
use smallvec::SmallVec;

use super::driver::Status;
use crate::device::{Code, Launch, blame};
use crate::error::{self, Error};
use crate::queue::Queue;
use crate::records::Text;

const MOST_NAMED: usize = 12;

#[derive(Clone)]
pub struct Suspect {
    code: Code,
    untranslated: SmallVec<[Text; 2]>,
    /// Where its first and its latest launch are in the stream's work.
    first: u64,
    last: u64,
}

/// Each kernel once, by the address of its record.
#[derive(Default)]
pub struct Suspects(Vec<Suspect>);

impl Suspects {
    pub fn add(&mut self, &Launch { code, untranslated, .. }: &Launch, position: u64) {
        let key = |code: Code| std::ptr::from_ref(code.kernel);
        let index = self.0.binary_search_by_key(&key(code), |suspect| key(suspect.code)).unwrap_or_else(|index| {
            self.0.insert(index, Suspect { code, untranslated: SmallVec::new(), first: position, last: position });
            index
        });
        self.0[index].last = position;
        self.0[index].add_pointers(untranslated);
    }

    /// So much of the stream's work ended well.
    pub fn acquit(&mut self, done: u64) {
        self.0.retain(|suspect| suspect.last > done);
    }

    pub fn all(&self) -> impl Iterator<Item = Suspect> {
        self.0.iter().cloned()
    }
}

impl Suspect {
    fn add_pointers(&mut self, names: &[Text]) {
        for name in names {
            if !self.untranslated.contains(name) {
                self.untranslated.push(*name);
            }
        }
    }
}

pub fn report(headline: String, status: Status, mut all: Vec<(Queue, Suspect)>) -> Error {
    let mut error = Error::new(headline).code(error::Code::Execution).status(status.0 as usize);
    // Those that were given a host pointer are the likeliest. The rest are in the order of their launch.
    all.sort_by_key(|(queue, suspect)| (suspect.untranslated.is_empty(), *queue, suspect.first));
    let mut suspects: Vec<Suspect> = Vec::new();
    for (_, suspect) in all {
        match suspects.iter_mut().find(|known| known.code.place() == suspect.code.place()) {
            Some(known) => known.add_pointers(&suspect.untranslated),
            None => suspects.push(suspect),
        }
    }
    match suspects.len() {
        0 => {
            return error
                .note("no OpenACC kernel was under way, so it was one of the program's CUDA code or libraries")
                .fix("run the program under compute-sanitizer");
        }
        1 => {}
        count => error = error.note(format!("{count} kernels were under way, and it may be in any one of them:")),
    }
    for suspect in suspects.iter().take(MOST_NAMED) {
        error = blame(error, suspect.code.place(), &suspect.untranslated);
    }
    if suspects.len() > MOST_NAMED {
        error = error.note(format!("or in one of {} more", suspects.len() - MOST_NAMED));
    }
    if suspects.len() > 1 {
        error = error.fix("to learn which, run again with NV_ACC_SYNCHRONOUS=1");
    }
    match status {
        Status::ASSERT => return error.note("the assertion's own message, above, has its line"),
        Status::LAUNCH_TIMEOUT => return error.fix("look for an endless loop, or use a GPU that drives no display"),
        _ => {}
    }
    if suspects.iter().any(|suspect| suspect.code.has(Kernel::DEEP_STACK)) {
        error = error.fix("recursion or a large local array may need more stack: set NV_ACC_CUDA_STACKSIZE");
    }
    error
        .fix("to find the access and its variable, build with -acc=check, which needs no GPU")
        .fix("or build with -gpu=lineinfo, and run under compute-sanitizer")
}
