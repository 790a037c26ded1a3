//! Copies an archive with some of its members replaced or renamed.

use object::archive::Header;

const HEADER: usize = size_of::<Header>();
/// Where a header has its member's size, in decimal.
const SIZE: std::ops::Range<usize> = std::mem::offset_of!(Header, size)..std::mem::offset_of!(Header, terminator);

/// Each replacement has the start and the length of the old member, and they are in order. The index keeps its symbols
/// and their order, so a linker takes the same members as from the original.
pub fn replace_members(old: &[u8], replacements: &[(usize, usize, &[u8])]) -> Vec<u8> {
    let (mut new, mut done, mut growth) = (Vec::new(), 0, Vec::new());
    for &(start, length, contents) in replacements {
        new.extend(&old[done..start]);
        let header = new.len() - HEADER;
        new[header..][SIZE].copy_from_slice(format!("{:<10}", contents.len()).as_bytes());
        new.extend(contents);
        new.resize(new.len().next_multiple_of(2), b'\n');
        done = (start + length).next_multiple_of(2).min(old.len());
        growth.push((start, new.len() as i64 - done as i64));
    }
    new.extend(&old[done..]);

    // The index is the first member. It starts with a count, and the place of each symbol's member.
    let (name, index) = new[object::archive::MAGIC.len()..].split_at_mut(HEADER);
    let width = match () {
        _ if name.starts_with(b"/ ") => 4,
        _ if name.starts_with(b"/SYM64/") => 8,
        _ => return new,
    };
    let number = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
    let count = number(&index[..width]);
    for place in index.chunks_exact_mut(width).skip(1).take(count) {
        let moved = growth.iter().rfind(|&&(start, _)| start <= number(place)).map_or(0, |&(_, bytes)| bytes);
        place.copy_from_slice(&(number(place) as i64 + moved).to_be_bytes()[8 - width..]);
    }
    new
}

/// Gives a name of its own to each of the members that start at these places.
pub fn number_members(old: &[u8], starts: &[usize]) -> Vec<u8> {
    let mut new = old.to_vec();
    for (number, start) in starts.iter().enumerate() {
        let name = format!("{:<16}", format!("same{number}.o/"));
        new[start - HEADER..][..name.len()].copy_from_slice(name.as_bytes());
    }
    new
}
