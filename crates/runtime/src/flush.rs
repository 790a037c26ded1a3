//! Writes out what the program has printed, before the process ends without its exit handlers.

/// Defines a constant that holds the address of a symbol, or null if the program has no such thing.
macro_rules! weak {
    ($($name:ident: $type:ty = $symbol:literal;)*) => {$(
        std::arch::global_asm!(
            concat!(".weak ", $symbol),
            concat!(".pushsection .data.rel.ro.", stringify!($name), ",\"aw\""),
            ".balign 8",
            concat!(".globl ", stringify!($name)),
            concat!(".hidden ", stringify!($name)),
            concat!(stringify!($name), ":"),
            concat!(".quad ", $symbol),
            ".popsection",
        );
        unsafe extern "C" {
            safe static $name: Option<$type>;
        }
    )*};
}

/// Room for flang's `IoErrorHandler`, which starts as all zeros.
type Handler = [usize; 32];
/// A `basic_ostream`, which starts with the address of its class's table once it has been constructed.
type Stream = &'static usize;
type Flush = unsafe extern "C" fn(Stream);

weak! {
    gangway_flush_units: unsafe extern "C" fn(&mut Handler) =
        "_ZN7Fortran7runtime2io16ExternalFileUnit8FlushAllERNS1_14IoErrorHandlerE";
    gangway_gnu_flush: Flush = "_ZNSo5flushEv";
    gangway_gnu_cout: Stream = "_ZSt4cout";
    gangway_gnu_clog: Stream = "_ZSt4clog";
    gangway_gnu_wide_flush: Flush = "_ZNSt13basic_ostreamIwSt11char_traitsIwEE5flushEv";
    gangway_gnu_wcout: Stream = "_ZSt5wcout";
    gangway_gnu_wclog: Stream = "_ZSt5wclog";
}

/// The streams of LLVM's C++ library have no buffers apart from C's.
pub fn flush_all() {
    let streams = [
        (gangway_gnu_flush, gangway_gnu_cout),
        (gangway_gnu_flush, gangway_gnu_clog),
        (gangway_gnu_wide_flush, gangway_gnu_wcout),
        (gangway_gnu_wide_flush, gangway_gnu_wclog),
    ];
    for (flush, stream) in streams.into_iter().filter_map(|(flush, stream)| flush.zip(stream)) {
        if *stream != 0 {
            // SAFETY: it is a constructed stream of the class that has this method.
            unsafe { flush(stream) };
        }
    }
    // SAFETY: a null stream asks for every stream to be flushed.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    if let Some(flush_units) = gangway_flush_units {
        // SAFETY: it takes only the handler, and no unit's lock, so a statement in progress doesn't block it.
        unsafe { flush_units(&mut [0; 32]) };
    }
}

/// What a kernel has printed is in C's buffer, and Fortran's own output would break into its lines.
pub fn c_output() {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: the stream is the C library's own.
    unsafe { libc::fflush(stdout) };
}
