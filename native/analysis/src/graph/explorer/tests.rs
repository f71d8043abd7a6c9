use super::*;
use crate::graph::fixture::{Heap, any_heap, reached_without, seeded};
use crate::graph::{Link, Node, RootKind, Target};
use proptest::prelude::*;
use std::collections::BTreeSet;

fn nodes(graph: &Graph, listing: Listing, page: std::ops::Range<usize>) -> Vec<Node> {
    graph.page(&listing, page).unwrap().objects.iter().map(|it| it.hop.edge.to).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_object_retains_itself_and_what_those_below_it_retain(heap in any_heap()) {
        let graph = heap.graph();
        for node in graph.nodes() {
            let own = graph.page(&Listing::One(node), 0..1).unwrap().objects.remove(0);
            let below = graph.page(&Listing::Dominated(node), 0..99).unwrap().objects;

            prop_assert_eq!(own.retained, graph.retained_bytes([node]).unwrap());
            prop_assert_eq!(own.retained, own.bytes + below.iter().map(|it| it.retained).sum::<u64>());
            prop_assert!(below.is_sorted_by(|a, b| a.retained >= b.retained));
        }
    }

    #[test]
    fn referrers_are_references_the_other_way_round(heap in any_heap()) {
        let graph = heap.graph();
        let (mut out, mut back) = (Vec::new(), Vec::new());
        for node in graph.nodes() {
            out.extend(nodes(&graph, Listing::References(node), 0..999).iter().map(|&to| (node, to)));
            back.extend(nodes(&graph, Listing::Referrers(node), 0..999).iter().map(|&from| (from, node)));
        }
        out.sort_unstable();
        back.sort_unstable();
        prop_assert_eq!(out, back);
    }

    #[test]
    fn a_class_retains_all_that_is_lost_without_any_one_of_its_instances(heap in any_heap()) {
        let graph = heap.graph();
        for total in graph.totals(Grouping::Class).unwrap() {
            let Subject::Name(name) = &total.subject else { panic!("a class has a name") };
            let instances = graph.instances(|class| *class.name == **name);
            let lost = |node| {
                let reached = reached_without(&graph, &[node]);
                graph.nodes().filter(move |it| !reached.contains(it))
            };
            let all = BTreeSet::from_iter(instances.clone().flat_map(lost));

            prop_assert_eq!(total.own, graph.tally(instances));
            prop_assert_eq!(total.retained, graph.tally(all.into_iter()).bytes);
        }
    }
}

#[test]
fn the_pages_of_a_long_list_join_whether_they_are_picked_or_sorted() {
    let mut heap = Heap::default();
    let list = heap.rooted("List", 16);
    for index in 0..5000 {
        let order = heap.object("Order", 8 * (1 + index * 7 % 13));
        heap.link(list, Link::ELEMENT, order);
    }
    let (graph, orders) = (heap.graph(), Listing::Instances(Target::Instances(heap.id("Order"))));

    let paged =
        (0..11).flat_map(|page| nodes(&graph, orders.clone(), 500 * page..500 * page + 500));
    let whole = nodes(&graph, orders.clone(), 0..9999);
    assert_eq!(Vec::from_iter(paged), whole);
    assert_eq!(whole.len(), 5000);
    let paths = graph.indexed_paths(&Target::Instances(heap.id("Order"))).unwrap();
    assert_eq!(Heap::words(&paths[0].trace), "Jvm: List [] x5000");
}

#[test]
fn a_thread_has_what_only_its_object_and_its_stack_hold() {
    let mut heap = Heap::default();
    let [group, thread, local, own, shared] = [16, 32, 64, 128, 256].map(|it| heap.object("A", it));
    heap.root(group, RootKind::Jvm).root(thread, RootKind::Thread);
    heap.root(local, RootKind::Frame).root(shared, RootKind::Frame);
    heap.set(group, "thread", thread).set(group, "shared", shared).set(thread, "own", own);
    let mut graph = heap.graph();
    graph.origins[1..4].iter_mut().for_each(|origin| origin.thread = Some("worker".into()));

    let totals = graph.totals(Grouping::Thread).unwrap();
    assert_eq!(Vec::from_iter(totals.iter().map(|it| it.retained)), [32 + 64 + 128]);
}
