//! The profile's order, folding and bounds, on heaps that are built in memory.

use super::Marked;
use super::restless::Restless;
use crate::graph::fixture::{Heap, any_heap, seeded};
use crate::graph::{Link, Node, RootKind, Via};
use crate::profile::{self, Bounds, Profile, Wanted};
use proptest::prelude::*;

const ROOMY: Bounds =
    Bounds { paths: 1 << 16, items: 1 << 16, wide: 64, wave: 256, serial: 1 << 20 };
const ALL_PATHS: usize = usize::MAX;

fn profile(heap: &Heap, bounds: Bounds) -> Profile {
    heap.graph().profile(bounds, ALL_PATHS).unwrap()
}

/// The fields and other links of a path, from its root on.
fn words(profile: &Profile, mut path: u32) -> Vec<String> {
    let mut words = Vec::new();
    while path != 0 {
        let row = profile.paths[path as usize];
        words.push(match &profile.steps[row.step as usize].via {
            Via::Field(field) => field.name.to_string(),
            Via::Root => format!("{:?}", profile.origins[row.origin.unwrap() as usize].kind),
            other => format!("{other:?}").to_lowercase(),
        });
        path = row.parent;
    }
    words.into_iter().rev().collect()
}

fn bytes_under(profile: &Profile, field: &str) -> u64 {
    let paths = (0..).zip(&profile.paths);
    let under = paths.filter(|&(path, _)| words(profile, path).iter().any(|it| it == field));
    under.map(|(_, path)| path.own.bytes + path.rest.bytes).sum()
}

fn path_of_tracked(heap: &Heap, bounds: Bounds) -> String {
    let profile = profile(heap, bounds);
    words(&profile, profile.paths_of_wanted[0].unwrap()).join(" ")
}

/// An array of new objects of that class, with the objects.
fn array_of(heap: &mut Heap, class: &'static str, count: usize) -> (Node, Vec<Node>) {
    let array = heap.object("[Ljava.lang.Object;", 16);
    let elements = Vec::from_iter((0..count).map(|_| heap.object(class, 24)));
    elements.iter().for_each(|&element| _ = heap.link(array, Link::ELEMENT, element));
    (array, elements)
}

fn any_bounds() -> impl Strategy<Value = Bounds> {
    let bounds = |(paths, items, wide, wave, serial)| Bounds { paths, items, wide, wave, serial };
    (16..48usize, 0..20usize, 0..8usize, 0..8usize, 0..50u64).prop_map(bounds)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_object_counts_once_within_any_bounds(
        heap in any_heap(), bounds in any_bounds(), limit in 1..30usize
    ) {
        let graph = heap.graph();
        let (whole, cut) = (profile(&heap, bounds), graph.profile(bounds, limit).unwrap());

        prop_assert_eq!([whole.placed(), cut.placed()], [graph.total(); 2]);
        prop_assert!(whole.paths.len() <= bounds.paths + 1 && cut.paths.len() <= limit);
        prop_assert!((1..).zip(&cut.paths[1..]).all(|(position, path)| path.parent < position));
    }

    /// Each object hangs from an earlier one, so the heap is a tree, and its paths fold often.
    #[test]
    fn objects_that_move_at_every_step_and_get_a_second_look_count_once(
        heap in any_heap(), bounds in any_bounds()
    ) {
        let graph = heap.graph();
        let wanted = || Wanted::new(&Vec::from_iter((1..graph.objects.len() as u64).map(Some)));
        let mut still = Marked::of(&graph).unwrap();
        let mut restless = Restless { graph: Marked::of(&graph).unwrap(), offset: 0 };
        let classes = Vec::from_iter(graph.types.iter().map(|kind| kind.class.clone()));
        let [still, restless] = [
            profile::trace(&mut still, wanted(), bounds),
            profile::trace(&mut restless, wanted(), bounds),
        ]
        .map(|traced| traced.unwrap().into_profile(&classes, |_| Vec::new(), ALL_PATHS));

        prop_assert_eq!(restless.placed(), graph.total());
        let found = |it: &Profile| Vec::from_iter(it.paths_of_wanted.iter().map(Option::is_some));
        prop_assert_eq!(found(&restless), found(&still));
    }

    #[test]
    fn a_field_outside_the_loops_has_what_it_retains(
        objects in prop::collection::vec((0..3usize, 0..3usize, 1..9u32), 1..400),
        wide in 0..64usize
    ) {
        let mut heap = Heap::default();
        let mut roots = [heap.rooted("Shop", 16); 2];
        for (field, root) in ["orders", "carts"].into_iter().zip(&mut roots) {
            let first = heap.object("A", 16);
            heap.set(*root, field, first);
            for (number, &(class, field, back)) in (1..).zip(&objects) {
                let node = heap.object(["A", "B", "java.util.List"][class], 8 * u64::from(back));
                heap.set(node - back.min(number), ["left", "right", "next"][field], node);
            }
            *root = first;
        }
        let (profile, graph) = (profile(&heap, Bounds { wide, ..ROOMY }), heap.graph());

        for (field, root) in ["orders", "carts"].into_iter().zip(roots) {
            prop_assert_eq!(bytes_under(&profile, field), graph.retained_bytes([root]).unwrap());
        }
    }
}

#[test]
fn a_long_list_takes_a_few_paths_and_its_link_is_an_inner_field() {
    let mut heap = Heap::default();
    let mut last = heap.rooted("Shop", 16);
    for index in 0..10_000 {
        let (link, order) = (heap.object("Link", 24), heap.object("Order", 32));
        heap.set(last, if index == 0 { "head" } else { "next" }, link).set(link, "order", order);
        last = link;
    }
    let profile = profile(&heap, ROOMY);

    assert_eq!(profile.paths.len(), 8);
    assert_eq!(bytes_under(&profile, "order"), 10_000 * 32);
    assert_eq!(bytes_under(&profile, "next"), 9_999 * (24 + 32));
    let inner = profile.steps.iter().filter(|step| step.is_inner).map(|step| &step.via);
    assert!(matches!(Vec::from_iter(inner)[..], [Via::Field(field)] if &*field.name == "next"));
}

#[test]
fn a_wrapper_that_recurs_hides_no_field() {
    let mut heap = Heap::default();
    let mut last = heap.rooted("Lazy", 16);
    for (class, field) in [("A", "a"), ("B", "b"), ("C", "c"), ("D", "d")] {
        let (service, lazy) = (heap.object(class, 16), heap.object("Lazy", 16));
        heap.set(last, "value", service).set(service, field, lazy);
        last = lazy;
    }
    heap.track(last);

    assert_eq!(path_of_tracked(&heap, ROOMY), "Jvm value a value b value c value d");
}

#[test]
fn a_field_goes_before_a_frame_and_a_frame_before_a_soft_reference() {
    let mut heap = Heap::default();
    let (order, soft) = (heap.object("Order", 24), heap.object("Soft", 32));
    let (frame, thread) = (heap.object("Local", 16), heap.object("Thread", 16));
    heap.root(soft, RootKind::JniGlobal).link(soft, Link::SOFT, order).track(order);
    assert_eq!(path_of_tracked(&heap, ROOMY), "JniGlobal soft");

    heap.root(frame, RootKind::Frame).set(frame, "near", order);
    assert_eq!(path_of_tracked(&heap, ROOMY), "Frame near");

    let (array, elements) = array_of(&mut heap, "Cart", 1000);
    heap.root(thread, RootKind::Thread).set(thread, "carts", array).set(
        elements[999],
        "far",
        order,
    );
    assert_eq!(path_of_tracked(&heap, ROOMY), "Thread carts element far");
}

#[test]
fn what_two_wide_fields_share_goes_to_the_first() {
    let mut heap = Heap::default();
    let (shop, index) = (heap.rooted("Shop", 16), heap.object("[Ljava.lang.Object;", 16));
    let (array, orders) = array_of(&mut heap, "Order", 1000);
    orders.iter().rev().for_each(|&order| _ = heap.link(index, Link::ELEMENT, order));
    heap.set(shop, "orders", array).set(shop, "index", index);
    let profile = profile(&heap, ROOMY);

    assert_eq!(bytes_under(&profile, "orders"), 16 + 1000 * 24);
    assert_eq!(bytes_under(&profile, "index"), 16);
}

/// Each of 2,000 classes has its own few paths, which is many times what the trie can take.
#[test]
fn a_heavy_path_keeps_its_fields_however_late_it_is_found() {
    for place in [0, 1000, 1999] {
        let mut heap = Heap::default();
        for index in 0..2000 {
            let bean = heap.rooted(format!("Bean{index}").leak(), 16);
            let (part, name) = (heap.object("Part", 16), heap.object("Name", 16));
            heap.set(bean, "part", part).set(part, "name", name);
            if index == place {
                let (array, orders) = array_of(&mut heap, "Order", 5000);
                heap.set(part, "orders", array).track(orders[4999]);
            }
        }
        let bounds = Bounds { paths: 256, ..ROOMY };

        assert_eq!(path_of_tracked(&heap, bounds), "Jvm part orders element");
        assert_eq!(bytes_under(&profile(&heap, bounds), "orders"), 16 + 5000 * 24);
    }
}
