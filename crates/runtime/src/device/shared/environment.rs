//! The floating-point environment, which each thread has for itself. The threads that run a region's gangs take on that
//! of the thread that launched it, and hand back the exceptions that they raise.

use std::arch::asm;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// The bits that record exceptions, which are the same in MXCSR and in the x87 unit's status. Their masks are seven bits
/// higher in MXCSR, and in the same place in the x87 unit's control word.
const RAISED: u32 = 0x3f;

#[derive(Clone, Copy)]
struct Registers {
    mxcsr: u32,
    x87_control: u16,
    x87_status: u16,
}

impl Registers {
    fn read() -> Registers {
        let (mut mxcsr, mut x87_control) = (0u32, 0u16);
        let x87_status: u16;
        // SAFETY: each instruction writes only the variable that it is given.
        unsafe {
            asm!(
                "stmxcsr [{}]", "fnstcw [{}]", "fnstsw ax",
                in(reg) &raw mut mxcsr, in(reg) &raw mut x87_control, out("ax") x87_status,
                options(nostack, preserves_flags),
            );
        }
        Registers { mxcsr, x87_control, x87_status }
    }

    fn raised(self) -> u32 {
        (self.mxcsr | u32::from(self.x87_status)) & RAISED
    }

    /// The x87 unit's exceptions move to MXCSR, where `fetestexcept` finds them as well.
    fn write(self) {
        let mxcsr = self.mxcsr | self.raised();
        // SAFETY: the values are ones that the program had, and the runtime does no arithmetic that depends on them.
        unsafe {
            asm!(
                "fnclex", "ldmxcsr [{}]", "fldcw [{}]",
                in(reg) &raw const mxcsr, in(reg) &raw const self.x87_control,
                options(nostack, readonly),
            );
        }
    }

    /// Writing stalls the processor for about as long as a small launch takes, so it is left out where nothing would change.
    fn replace(self, current: Registers) {
        let meaning = |all: Registers| (all.mxcsr | all.raised(), all.x87_control);
        if meaning(self) != meaning(current) {
            self.write();
        }
    }
}

/// Runs code that stands for a GPU's, which no exception stops and which raises none on the host.
pub fn without_traps<T>(work: impl FnOnce() -> T) -> T {
    let own = Registers::read();
    Registers { mxcsr: own.mxcsr | RAISED << 7, x87_control: own.x87_control | RAISED as u16, ..own }.write();
    let result = work();
    own.write();
    result
}

#[derive(Clone, Copy)]
pub struct Environment<'a> {
    callers: Registers,
    /// Where the threads put the exceptions that are new.
    raised: &'a AtomicU32,
}

impl Environment<'_> {
    pub fn of_this_thread(raised: &AtomicU32) -> Environment<'_> {
        Environment { callers: Registers::read(), raised }
    }

    pub fn lend(&self, work: impl FnOnce()) {
        let own = Registers::read();
        self.callers.replace(own);
        work();
        let after = Registers::read();
        let raised = after.raised();
        if raised & !self.callers.raised() != 0 {
            self.raised.fetch_or(raised, Relaxed);
        }
        // The thread keeps these exceptions, so that its next launch has nothing to write.
        Registers { mxcsr: own.mxcsr | raised, ..own }.replace(after);
    }

    /// On the thread that it came from.
    pub fn gather(self) {
        let raised = self.raised.load(Relaxed);
        if raised != 0 {
            let own = Registers::read();
            Registers { mxcsr: own.mxcsr | raised, ..own }.write();
        }
    }
}
