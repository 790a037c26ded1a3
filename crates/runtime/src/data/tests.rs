use gangway_abi::Action::*;
use gangway_abi::{Action, Directive, Item};

use super::Count::{self, Dynamic, Finalize, Structured};
use super::directives::Request;
use crate::context::Context;
use crate::error::Result;
use crate::testing::*;

pub fn request<'a>(context: &'a Context, items: &[Item]) -> Request<'a> {
    let directive = directive(items);
    Request::of(task(context, &directive), &directive).unwrap().unwrap()
}

pub fn enter<'a>(context: &'a Context, count: Count, items: &[Item]) -> Result<Request<'a>> {
    let mut request = request(context, items);
    request.enter(count, None).map(|()| request)
}

pub fn section(action: Action, array: usize, lower: usize, length: usize) -> Item {
    item(c"a[i:n]", action, array, &[(lower as i64, length as i64, 1, false)])
}

pub fn on_device(context: &Context, pointer: usize) -> usize {
    context.table().of_pointer(pointer, 0).unwrap().translate(pointer)
}

pub fn assert_all_freed(context: &Context) {
    assert_eq!(context.table().mappings().count(), 0);
    assert_eq!(context.device.memory().unwrap(), (MEMORY, MEMORY));
}

#[test]
fn data_moves_only_for_the_first_holder_and_the_last() {
    let (context, a) = (context(), words([1, 2]));
    enter(&context, Dynamic, &[section(CopyIn, a, 0, 2)]).unwrap();
    set(a, 0, 7);
    enter(&context, Dynamic, &[section(CopyIn, a, 0, 1)]).unwrap();
    let mut region = enter(&context, Structured, &[section(Copy, a, 0, 2)]).unwrap();
    request(&context, &[section(CopyOut, a, 0, 2)]).leave(Finalize, None).unwrap();
    assert_eq!(read(a, 2), [7, 2]);
    region.leave(Structured, None).unwrap();
    assert_eq!(read(a, 2), [1, 2]);
    assert_all_freed(&context);
}

#[test]
fn overlapping_items_copy_as_any_of_them_asks_in_every_order() {
    const LENGTH: usize = 24;
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (context, a) = (context(), words(0..LENGTH));
        let pick =
            |_| (random.choice([Copy, CopyIn, CopyOut, Create]).unwrap(), random.usize(0..16), random.usize(0..8));
        let picks: Vec<_> = (0..4).map(pick).collect();
        let asks = |index, actions: &[Action]| {
            picks
                .iter()
                .any(|(action, lower, length)| actions.contains(action) && (*lower..lower + length).contains(&index))
        };
        let items: Vec<_> = picks.iter().map(|&(action, lower, length)| section(action, a, lower, length)).collect();
        let mut region = enter(&context, Structured, &items).unwrap();
        for index in (0..LENGTH).filter(|&index| asks(index, &[Copy, CopyIn, CopyOut, Create])) {
            let element = on_device(&context, a + index * 8);
            assert_eq!(get(element, 0) == index, asks(index, &[Copy, CopyIn]), "{index} of {picks:?}");
            set(element, 0, 100);
        }
        region.leave(Structured, None).unwrap();
        assert!((0..LENGTH).all(|index| (get(a, index) == 100) == asks(index, &[Copy, CopyOut])), "{picks:?}");
        assert_all_freed(&context);
    }
}

#[test]
fn each_side_keeps_its_own_value_of_an_attached_pointer() {
    let (context, target) = (context(), words([5, 6, 7]));
    let parent = words([1, target, 3]);
    let member = |action| item(c"s.p[1:2]", action, parent + 8, &[(1, 2, 1, true)]);
    enter(&context, Dynamic, &[member(CopyIn), section(CopyIn, parent, 0, 3)]).unwrap();
    enter(&context, Dynamic, &[item(c"s.p", Attach, parent + 8, &[])]).unwrap();
    let copy = on_device(&context, parent);
    set(parent, 2, 30);
    request(&context, &[section(UpdateDevice, parent, 0, 3)]).update(None).unwrap();
    set(copy, 0, 10);
    request(&context, &[section(UpdateSelf, parent, 0, 3)]).update(None).unwrap();
    assert_eq!(read(parent, 3), [10, target, 30]);
    request(&context, &[item(c"s.p", Detach, parent + 8, &[])]).leave(Dynamic, None).unwrap();
    assert_eq!(get(copy, 1), on_device(&context, target + 8) - 8);
    request(&context, &[member(Delete)]).leave(Dynamic, None).unwrap();
    assert_eq!(get(copy, 1), target);
}

#[test]
fn a_section_with_gaps_moves_only_its_elements() {
    let (context, a) = (context(), words(0..12));
    let mut region =
        enter(&context, Structured, &[item(c"a", Copy, a, &[(1, 2, 4, false), (1, 2, 1, false)])]).unwrap();
    let copy = on_device(&context, a);
    assert_eq!((5..11).filter(|&index| get(copy, index) == index).collect::<Vec<_>>(), [5, 6, 9, 10]);
    (5..11).for_each(|index| set(copy, index, 0));
    region.leave(Structured, None).unwrap();
    assert_eq!(read(a, 12), [0, 1, 2, 3, 4, 0, 0, 7, 8, 0, 0, 11]);
}

#[test]
fn rows_behind_pointers_are_mapped_and_attached() {
    let (context, rows) = (context(), [words([1, 2]), 0, words([3, 4])]);
    let table = words(rows);
    let a = item(c"a[0:3][0:2]", Copy, words([table]), &[(0, 3, 1, true), (0, 2, 1, true)]);
    let mut region = enter(&context, Structured, &[a]).unwrap();
    let copy = on_device(&context, table);
    assert_eq!((read(get(copy, 0), 2), get(copy, 1)), (vec![1, 2], 0));
    set(get(copy, 2), 1, 40);
    assert_eq!(get(rows[2], 1), 4);
    region.leave(Structured, None).unwrap();
    assert_eq!((read(table, 3), get(rows[2], 1)), (rows.to_vec(), 40));
    assert_all_freed(&context);
}

#[test]
fn pointers_are_found_by_section_containment_origin_and_end() {
    let (context, a) = (context(), words(0..40));
    enter(&context, Dynamic, &[section(CopyIn, a, 10, 5)]).unwrap();
    let origin = on_device(&context, a + 80) - 80;
    assert_eq!((on_device(&context, a), on_device(&context, a + 120)), (origin, origin + 120));
    enter(&context, Dynamic, &[section(CopyIn, a, 0, 2)]).unwrap();
    let table = context.table();
    let translated = |section_offset| table.of_pointer(a, section_offset).map(|mapping| mapping.translate(a));
    assert_eq!(translated(80), Some(origin));
    assert_eq!(translated(200), Some(table.at(a).unwrap().device));
    assert!(table.of_pointer(a + 128, 0).is_none() && table.of_array(a + 120, 0).is_none());
    assert_eq!((table.host_address(origin + 88), table.host_address(origin + 120)), (Some(a + 88), None));
}

#[test]
fn absent_partial_and_oversized_data_are_explained() {
    let (context, a) = (context(), words(0..8));
    let first_line = format!("FATAL ERROR: data in PRESENT clause was not found on device 1: name=a host:{a:#x}\n");
    assert_fails(enter(&context, Structured, &[section(Present, a, 0, 4)]), &[&first_line, "fix:"]);
    enter(&context, Dynamic, &[section(Create, a, 0, 4)]).unwrap();
    assert_fails(enter(&context, Structured, &[section(Copy, a, 2, 4)]), &["partly present", "at test.c:1"]);
    assert_fails(request(&context, &[section(UpdateSelf, a, 4, 4)]).update(None), &["UPDATE SELF"]);
    request(&context, &[section(UpdateSelf, a, 4, 4)])
        .update(Some(&Directive { flags: Directive::IF_PRESENT, ..directive(&[]) }))
        .unwrap();
    assert_fails(enter(&context, Dynamic, &[section(Create, a, 4, MEMORY)]), &["out of memory", "a[i:n]"]);
}
