use gangway_abi::Action::{self, *};
use gangway_abi::{Dimension, Item};

use super::Count::{Dynamic, Structured};
use super::followed::catch_up;
use super::tests::{assert_all_freed, enter, on_device, request};
use crate::piece::Rows;
use crate::testing::*;

const DESCRIPTOR_WORDS: usize = 6;
const DESCRIPTOR_SIZE: u32 = 8 * DESCRIPTOR_WORDS as u32;
const RANK_ONE: usize = 1 << 32;

fn descriptor(base: usize, lower: usize, extent: usize) -> [usize; DESCRIPTOR_WORDS] {
    [base, 8, RANK_ONE, lower, extent, 8]
}

fn assign(address: usize, value: [usize; DESCRIPTOR_WORDS]) {
    value.into_iter().enumerate().for_each(|(index, word)| set(address, index, word));
}

/// `offset` and the strides count elements.
fn section(action: Action, descriptor: usize, offset: i64, lengths_and_strides: &[(i64, i64)]) -> Item {
    let direct = |&(length, stride): &(i64, i64)| Dimension { lower: 0, length, stride: stride * 8, indirect: 0 };
    let first = Dimension { lower: offset * 8, length: 1, stride: 1, indirect: 1 };
    let all = [first].into_iter().chain(lengths_and_strides.iter().map(direct)).collect::<Vec<_>>().leak();
    Item {
        descriptor_size: DESCRIPTOR_SIZE,
        dimensions: all.as_ptr(),
        rank: all.len() as u64,
        ..item(c"a", action, descriptor, &[])
    }
}

fn whole(action: Action, address: usize, count: usize) -> Item {
    item(c"x", action, address, &[(0, count as i64, 1, false)])
}

fn declared(action: Action, descriptor: usize) -> Item {
    Item { descriptor_size: DESCRIPTOR_SIZE, flags: Item::FOLLOWS_ALLOCATION, ..item(c"a", action, descriptor, &[]) }
}

#[test]
fn a_descriptor_is_attached_and_detached_whole_and_never_copied_back() {
    let (context, data, parent) = (context(), words([1, 2]), words([0; DESCRIPTOR_WORDS + 1]));
    enter(&context, Dynamic, &[whole(CopyIn, parent, DESCRIPTOR_WORDS + 1)]).unwrap();
    assign(parent, descriptor(data, 5, 2));
    let mut region = enter(&context, Structured, &[section(Copy, parent, 0, &[(2, 1)])]).unwrap();
    let copy = on_device(&context, parent);
    assert_eq!(read(copy, DESCRIPTOR_WORDS), descriptor(on_device(&context, data), 5, 2));

    assign(parent, descriptor(data, 9, 2));
    set(copy, DESCRIPTOR_WORDS, 7);
    request(&context, &[whole(UpdateSelf, parent, DESCRIPTOR_WORDS + 1)]).update(None).unwrap();
    assert_eq!(read(parent, DESCRIPTOR_WORDS + 1), [&descriptor(data, 9, 2)[..], &[7]].concat());
    region.leave(Structured, None).unwrap();
    assert_eq!(read(copy, DESCRIPTOR_WORDS), descriptor(data, 9, 2));
}

#[test]
fn a_descriptor_is_not_attached_to_the_data_that_ends_at_its_base() {
    let (context, data) = (context(), words([1, 2, 3, 4]));
    let array = words(descriptor(data + 16, 1, 2));
    enter(&context, Dynamic, &[whole(CopyIn, data, 2), whole(CopyIn, array, DESCRIPTOR_WORDS)]).unwrap();
    enter(&context, Dynamic, &[section(Attach, array, 0, &[(2, 1)])]).unwrap();
    assert_eq!(get(on_device(&context, array), 0), data + 16);
}

#[test]
fn a_backward_strided_section_updates_only_its_elements() {
    let (context, data) = (context(), words(0..12));
    let array = words(descriptor(data, 1, 12));
    enter(&context, Dynamic, &[section(CopyIn, array, 0, &[(12, 1)])]).unwrap();
    (0..12).for_each(|index| set(data, index, 0));
    request(&context, &[section(UpdateSelf, array, 3, &[(2, 8), (2, -2)])]).update(None).unwrap();
    assert_eq!(read(data, 12), [0, 1, 0, 3, 0, 0, 0, 0, 0, 9, 0, 11]);
}

#[test]
fn sections_take_as_few_copies_as_their_shape_allows() {
    let (context, array) = (context(), words(descriptor(words([0; 1000]), 1, 1000)));
    let copies = |shape: &[(i64, i64)]| {
        let mut copies = Vec::new();
        let mut note = |rows: Rows| {
            copies.push((rows.count, rows.first.size() / 8));
            Ok(())
        };
        request(&context, &[section(UpdateSelf, array, 0, shape)]).clauses.pieces[0].for_each_block(&mut note).unwrap();
        copies
    };
    assert_eq!(copies(&[(10, 100), (10, 10), (10, 1)]), [(1, 1000)]);
    assert_eq!(copies(&[(10, 100), (10, 10), (1, 1)]), [(100, 1)]);
    assert_eq!(copies(&[(9, 100), (2, 10), (3, 1)]), [(9, 3), (9, 3)]);
}

#[test]
fn absent_and_unallocated_arrays_map_nothing() {
    let (context, unallocated) = (context(), words([0; DESCRIPTOR_WORDS]));
    let items = [section(Copy, 0, 0, &[(-3, 1)]), section(Present, unallocated, 0, &[(-3, 1)]), declared(Create, 0)];
    let _region = enter(&context, Structured, &items).unwrap();
    assert_all_freed(&context);
}

#[test]
fn a_declared_allocatable_follows_its_allocation() {
    let (context, memory, array) = (context(), words([1, 2, 3, 4]), words(descriptor(0, 0, 0)));
    let mut region = enter(&context, Structured, &[declared(Copy, array)]).unwrap();
    let copy = on_device(&context, array);
    for extent in [2, 4] {
        assign(array, descriptor(memory, extent, extent));
        catch_up(&context).unwrap();
        // The program's own directives leave it attached.
        request(&context, &[section(Delete, array, 0, &[(extent as i64, 1)])]).leave(Dynamic, None).unwrap();
        assert_eq!(read(copy, DESCRIPTOR_WORDS), descriptor(on_device(&context, memory), extent, extent));
        assert_eq!(read(get(copy, 0), extent), [1, 2, 3, 4][..extent]);
        set(get(copy, 0), 0, 50);
    }
    set(array, 0, 0);
    catch_up(&context).unwrap();
    assert_eq!((get(copy, 0), get(memory, 0)), (0, 1));

    set(array, 0, memory);
    catch_up(&context).unwrap();
    set(get(copy, 0), 3, 40);
    region.leave(Structured, None).unwrap();
    assert_eq!((get(array, 0), read(memory, 4)), (memory, vec![1, 2, 3, 40]));
    assert_all_freed(&context);
}

#[test]
fn memory_may_pass_from_one_declared_allocatable_to_another() {
    let (context, memory) = (context(), words([0; 4]));
    let (a, b) = (words(descriptor(0, 0, 0)), words(descriptor(memory, 1, 2)));
    let mut region = enter(&context, Structured, &[declared(Create, a), declared(Create, b)]).unwrap();
    set(on_device(&context, memory), 0, 7);
    assign(a, descriptor(memory, 1, 2));
    set(b, 0, 0);
    catch_up(&context).unwrap();
    assert_eq!(get(get(on_device(&context, a), 0), 0), 7);

    assign(b, descriptor(memory, 1, 4));
    set(a, 0, 0);
    catch_up(&context).unwrap();
    assert_eq!(get(on_device(&context, b), 0), on_device(&context, memory + 24) - 24);
    region.leave(Structured, None).unwrap();
    assert_all_freed(&context);
}
