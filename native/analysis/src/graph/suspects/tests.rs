use crate::graph::fixture::{Heap, any_heap, reached_without, seeded};
use crate::graph::{Link, Node, RootKind};
use proptest::prelude::*;

/// Each finding as its path, the position of its pile, its entries and its bytes.
fn suspects(heap: &Heap) -> Vec<String> {
    let words = |it: &crate::graph::Finding| {
        let pile = it.pile.as_ref().unwrap();
        let and = if pile.is_sharer { "and " } else { "" };
        format!(
            "{and}{} at {}: {} in {}",
            Heap::words(&it.trace),
            pile.hop,
            pile.entries,
            it.trace.retained
        )
    };
    heap.graph().suspects().unwrap().iter().map(words).collect()
}

fn array(heap: &mut Heap, holder: Node, field: &'static str, items: &[Node]) {
    let array = heap.object("[Ljava.lang.Object;", 16);
    heap.set(holder, field, array);
    items.iter().for_each(|&item| _ = heap.link(array, Link::ELEMENT, item));
}

fn objects(heap: &mut Heap, class: &'static str, count: usize, bytes: u64) -> Vec<Node> {
    (0..count).map(|_| heap.object(class, bytes)).collect()
}

#[test]
fn the_collections_are_suspects_and_not_the_registry_above_them() {
    let mut heap = Heap::default();
    let (context, services) = (heap.rooted("Context", 16), objects(&mut heap, "Service", 20, 8));
    array(&mut heap, context, "services", &services);
    let (orders, buffers) =
        (objects(&mut heap, "Order", 500, 16), objects(&mut heap, "[B", 4, 4000));
    array(&mut heap, services[3], "orders", &orders);
    array(&mut heap, services[7], "buffers", &buffers);

    let expected = [
        "Jvm: Context services [] buffers [] x1 at 3: 4 in 16016",
        "Jvm: Context services [] orders [] x1 at 3: 500 in 8016",
    ];
    assert_eq!(suspects(&heap), expected);
}

#[test]
fn the_place_is_the_one_that_multiplies_most() {
    for (sessions, items, expected) in [
        (200, 3, "Jvm: Shop sessions [] x1 at 1: 200 in 244816"),
        (3, 200, "Jvm: Shop sessions [] items [] x3 at 3: 600 in 240048"),
    ] {
        let mut heap = Heap::default();
        let (shop, sessions) =
            (heap.rooted("Shop", 16), objects(&mut heap, "Session", sessions, 8));
        array(&mut heap, shop, "sessions", &sessions);
        for session in sessions {
            let items = objects(&mut heap, "Item", items, 400);
            array(&mut heap, session, "items", &items);
        }

        assert_eq!(suspects(&heap), [expected]);
    }
}

#[test]
fn a_linked_list_is_one_suspect_at_its_head() {
    for (other, field, expected) in [
        ("Link", "next", "Jvm: Shop first x1 at 1: 0 in 24000"),
        ("Joint", "joint", "Jvm: Shop first x1 at 1: 0 in 24000"),
    ] {
        let mut heap = Heap::default();
        let (mut last, mut via) = (heap.rooted("Shop", 16), "first");
        for _ in 0..500 {
            let (link, joint) = (heap.object("Link", 24), heap.object(other, 24));
            heap.set(last, via, link).set(link, field, joint);
            (last, via) = (joint, "next");
        }

        assert_eq!(suspects(&heap), [expected]);
    }
}

#[test]
fn a_list_that_is_linked_both_ways_is_held_by_both_its_ends() {
    let mut heap = Heap::default();
    let (list, links) = (heap.rooted("List", 16), objects(&mut heap, "Link", 1000, 24));
    heap.set(list, "head", links[0]).set(list, "tail", links[999]);
    links
        .windows(2)
        .for_each(|it| _ = heap.set(it[0], "next", it[1]).set(it[1], "previous", it[0]));

    let expected = ["Jvm: List tail x1 at 1: 0 in 24000", "and Jvm: List head x1 at 1: 0 in 24000"];
    assert_eq!(suspects(&heap), expected);
}

#[test]
fn what_two_holders_share_is_one_suspect_with_both() {
    let mut heap = Heap::default();
    let (one, other) = (heap.rooted("A", 16), heap.rooted("B", 16));
    let orders = objects(&mut heap, "Order", 500, 16);
    array(&mut heap, one, "open", &orders);
    array(&mut heap, other, "all", &orders);

    let expected =
        ["Jvm: A open [] x1 at 1: 500 in 8016", "and Jvm: B all [] x1 at 1: 500 in 8016"];
    assert_eq!(suspects(&heap), expected);
}

#[test]
fn a_soft_reference_shares_nothing() {
    let mut heap = Heap::default();
    let (one, cache) = (heap.rooted("A", 16), heap.rooted("Cache", 16));
    let orders = objects(&mut heap, "Order", 500, 16);
    array(&mut heap, one, "open", &orders);
    orders.iter().for_each(|&order| _ = heap.link(cache, Link::SOFT, order));

    assert_eq!(suspects(&heap), ["Jvm: A open [] x1 at 1: 500 in 8016"]);
}

#[test]
fn many_like_roots_are_one_suspect() {
    let mut heap = Heap::default();
    for _ in 0..100 {
        let (thread, buffer) = (heap.object("Thread", 16), heap.object("[B", 800));
        heap.root(thread, RootKind::Thread).set(thread, "buffer", buffer);
    }

    assert_eq!(suspects(&heap), ["Thread: Thread x100 at 0: 0 in 81600"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_byte_counts_twice_and_a_lone_holder_frees_what_it_says(heap in any_heap()) {
        let graph = heap.graph();
        let findings = graph.suspects().unwrap();
        let is_sharer = |at: usize| findings.get(at).is_some_and(|it| it.pile.as_ref().unwrap().is_sharer);

        let suspects = (0..findings.len()).filter(|&at| !is_sharer(at));
        let sizes = Vec::from_iter(suspects.clone().map(|at| findings[at].trace.retained));
        prop_assert!(sizes.iter().sum::<u64>() <= graph.total().bytes);
        prop_assert!(sizes.is_sorted_by(|one, other| one >= other));
        for at in suspects.filter(|&at| !is_sharer(at + 1)) {
            let (trace, pile) = (&findings[at].trace, findings[at].pile.as_ref().unwrap());
            if trace.tally.count == 1 && !pile.has_more_holders {
                let left = reached_without(&graph, &[trace.hops[pile.hop].edge.to]);
                let left: u64 = left.into_iter().map(|node| graph.bytes(node)).sum();
                prop_assert!(trace.retained <= graph.total().bytes - left);
            }
        }
    }
}
