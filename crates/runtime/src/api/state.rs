//! The one runtime of a process.
//!
//! Each shared library may carry a copy of this crate, yet all must see one present table. So one copy serves them all,
//! and every copy's exports call through that one's table of entry points.
//!
//! The copies find each other by an ELF note, which no version script hides. Those of interface 6 have none. They keep the
//! table in a GNU-unique symbol, which the loader gives one address in the whole process, so that is read and set too.

use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

use gangway_abi::{NOTE_OWNER, RUNTIME_NOTE};

use super::{ENTRY_POINTS, EntryPoints};
use crate::error::{Error, LISTENER, Listener};
use crate::{loaded, profile, tools};

/// What each copy shows the others. Later versions may only add to its end.
#[repr(C)]
struct Card {
    /// The table that the copy uses, once it has been called.
    in_use: AtomicPtr<EntryPoints>,
    own: &'static EntryPoints,
    /// Readies the copy to serve the others.
    serve: extern "C" fn(),
}

static CARD: Card = Card { in_use: AtomicPtr::new(std::ptr::null_mut()), own: &ENTRY_POINTS, serve };

// The note holds the distance from its contents to the card.
std::arch::global_asm!(
    ".pushsection .note.gangway,\"aR\",@note",
    ".balign 4",
    ".long 8, 4, {kind}",
    ".asciz \"Gangway\"",
    ".hidden {card}",
    ".long {card} - .",
    ".popsection",
    ".pushsection .bss.gangway_state_v1,\"awG\",%nobits,gangway_state_v1,comdat",
    ".balign 8",
    ".type gangway_state_v1, %gnu_unique_object",
    ".size gangway_state_v1, 8",
    "gangway_state_v1:",
    ".zero 8",
    ".popsection",
    kind = const RUNTIME_NOTE,
    card = sym CARD,
);

unsafe extern "C" {
    safe static gangway_state_v1: AtomicPtr<EntryPoints>;
}

/// The table of the copy that serves, which may be of an older version, and so shorter: it has the entry at `offset`.
#[inline]
pub fn entry_points(offset: usize) -> *const EntryPoints {
    let mut table = CARD.in_use.load(Acquire).cast_const();
    if table.is_null() {
        table = claim();
    }
    // SAFETY: every version of the table starts with its size, and its library is never unloaded.
    if offset >= unsafe { (*table).size } {
        too_old();
    }
    table
}

#[cold]
fn too_old() -> ! {
    Error::new("the Gangway runtime that this process loaded first is older than one of its libraries needs")
        .fix("link the program and its libraries with the same version of Gangway")
        .stop()
}

/// Takes the table that another copy uses already, or else that of the newest copy.
#[cold]
fn claim() -> *const EntryPoints {
    // SAFETY: the symbol has that type in every version, and a library with a unique symbol is never unloaded.
    let public =
        unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"gangway_state_v1".as_ptr()).cast::<AtomicPtr<_>>().as_ref() };
    // SAFETY: it has no preconditions. A failed search must not be taken for the program's own.
    public.is_none().then(|| unsafe { libc::dlerror() });
    let choose = || {
        let mut cards = vec![&CARD];
        loaded::find(|file| {
            cards.extend(file.notes(NOTE_OWNER, RUNTIME_NOTE).filter_map(card));
            None::<()>
        });
        let slots = [&gangway_state_v1].into_iter().chain(public);
        let known = slots.clone().chain(cards.iter().map(|card| &card.in_use)).map(|slot| slot.load(Acquire));
        let known = { known }.find(|table| !table.is_null());
        let newest = cards.into_iter().rev().max_by_key(|card| card.own.size).unwrap_or(&CARD);
        let table = known.unwrap_or(std::ptr::from_ref(newest.own).cast_mut());
        slots.for_each(|slot| _ = slot.compare_exchange(std::ptr::null_mut(), table, AcqRel, Acquire));
        CARD.in_use.store(table, Release);
        (table, known.is_none().then_some(newest.serve))
    };
    listen();
    // The loader's lock keeps two copies from choosing at once.
    let (table, serve) = loaded::find(|_| Some(choose())).unwrap_or_else(choose);
    serve.inspect(|serve| serve());
    table
}

fn card(note: &[u8]) -> Option<&'static Card> {
    let distance = i32::from_ne_bytes(*note.first_chunk()?);
    // SAFETY: that is where the note says that it is. It is used only while its library is held.
    Some(unsafe { &*((note.as_ptr() as usize).wrapping_add_signed(distance as isize) as *const Card) })
}

fn listen() {
    LISTENER.get_or_init(|| Listener {
        hears_errors: tools::hears_errors,
        announce: tools::announce_error,
        end: profile::end,
    });
}

extern "C" fn serve() {
    listen();
    stay_loaded();
    if cfg!(panic = "abort") {
        std::panic::set_hook(Box::new(|panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            Error::new(format!("a bug in Gangway's runtime, at {place}")).fix("please report it").stop()
        }));
    }
}

/// Keeps `dlclose` from unloading this copy. It fails harmlessly if we are in the executable.
fn stay_loaded() {
    // SAFETY: `Dl_info` is plain data, and `dladdr` fills it with a name that lasts while we are loaded.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr((&raw const ENTRY_POINTS).cast(), &mut library) != 0
            && libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE).is_null()
        {
            libc::dlerror();
        }
    }
}
