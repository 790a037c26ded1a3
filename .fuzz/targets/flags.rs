//! A command line, with a word on each line. A word that names a file of flags would leave the input.
#![no_main]

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use gangway_driver::{Compiler, flags};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let words = text.split(|&byte| byte == b'\n').filter(|word| !word.starts_with(b"@"));
    let compiler = [Compiler::C, Compiler::Cxx, Compiler::Fortran][text.len() % 3];
    flags::are_valid(words.map(|word| OsStr::from_bytes(word).into()), compiler);
});
