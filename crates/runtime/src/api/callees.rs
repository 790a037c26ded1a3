//! How a call finds out whether its callee can be entered while kernels are [running](crate::compute::ahead).
//!
//! Only the running program knows which code a name leads to. So the first call waits, and leaves a question that a callee
//! with directives answers as it starts. Any other callee ignores it.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use gangway_abi::Answer;

use super::target_tasks::catch_up;
use crate::error::Result;

thread_local! {
    /// The function that is being called, and where its answer goes.
    static QUESTION: Cell<Option<(usize, &'static Answer)>> = const { Cell::new(None) };
}

/// Whether kernels may be running after the call.
pub fn ask(callee: usize, answer: &'static Answer) -> Result<bool> {
    let known = answer.0.load(Relaxed);
    if known != Answer::TAKES_KERNELS {
        catch_up(None)?;
    }
    if known == Answer::UNKNOWN {
        answer.0.store(Answer::NONE, Relaxed);
    }
    QUESTION.set((known != Answer::NONE).then_some((callee, answer)));
    Ok(known != Answer::NONE)
}

/// Whether the question is for this function, and not for some code that has called it, such as a wrapper of the same name.
pub fn answer(own: usize) -> bool {
    let question = QUESTION.take().filter(|&(callee, _)| callee == own);
    question.inspect(|(_, answer)| answer.0.store(Answer::TAKES_KERNELS, Relaxed)).is_some()
}
