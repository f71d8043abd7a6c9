//! Gives like paths one number. Paths are alike if they go through the same classes and fields,
//! however often a linked structure repeats them.

use super::memory::{Array, Result, TryPush};
use super::search::{Holder, Tree};
use super::{Graph, Link, Node, RootKind};
use crate::jdk;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

/// This bounds the memory. Past it, a new path gets the shape of the path that it continues.
const MAX_SHAPES: usize = 1 << 18;
/// The longest run of steps whose repeats are recognized.
const MAX_PERIOD: usize = 6;

pub(super) type Shape = u32;

/// Numbers that a path and the class at its end have in any graph of this JVM.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct PathName {
    path: u64,
    pub(super) class: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Step {
    link: Link,
    /// The name of the object's class, or of the class that it is the `Class` object of.
    name: u32,
    is_mirror: bool,
    /// The `ThreadLocal` that an entry is for.
    key: Option<Node>,
}

pub(super) struct Shapes<'g> {
    graph: &'g Graph,
    tree: &'g Tree,
    /// The shape of each node, or 0 until it is asked for.
    known: Array<Shape>,
    /// By shape, the one that it continues and its last step. A root alone has no step.
    shapes: Vec<(Shape, Option<Step>)>,
    next: FxHashMap<(Shape, Step), Shape>,
    /// The shape of each kind of root. The thread is no part of the key, so that the threads of a
    /// pool are alike.
    roots: FxHashMap<(RootKind, Option<Arc<str>>), Shape>,
    path: Vec<Node>,
}

impl<'g> Shapes<'g> {
    pub(super) fn new(graph: &'g Graph, tree: &'g Tree) -> Result<Self> {
        let (known, shapes) = (Array::sparse(graph.objects.len())?, vec![(0, None)]);
        let (next, roots, path) = Default::default();
        Ok(Shapes { graph, tree, known, shapes, next, roots, path })
    }

    /// The shape of the path to `node`; 0 if there is none.
    pub(super) fn of(&mut self, node: Node) -> Result<Shape> {
        let mut above = node;
        while self.known[above as usize] == 0 {
            self.path.try_push(above)?;
            let Some(Holder::Object(parent, _)) = self.tree.holder(above) else { break };
            above = parent;
        }
        while let Some(below) = self.path.pop() {
            self.known[below as usize] = match self.tree.holder(below) {
                Some(Holder::Object(parent, link)) => {
                    self.after(self.known[parent as usize], self.step(link, below))
                }
                Some(Holder::Root(origin)) => {
                    let root = self.of_root(origin);
                    self.after(root, self.step(Link::JVM, below))
                }
                None => 0,
            };
        }
        Ok(self.known[node as usize])
    }

    /// What `of` has found for `node`.
    pub(super) fn known(&self, node: Node) -> Shape {
        self.known[node as usize]
    }

    /// For each shape, the name that it has in any graph of this JVM.
    pub(super) fn lasting_names(&self) -> Vec<PathName> {
        let mut names = vec![PathName::default(); self.shapes.len()];
        for (root, &shape) in &self.roots {
            names[shape as usize].path = FxBuildHasher.hash_one(root);
        }
        for (shape, &(above, step)) in self.shapes.iter().enumerate() {
            if let Some(Step { link, name, is_mirror, .. }) = step {
                let class = self.graph.types[name as usize].class.as_ref().map(|class| &class.name);
                names[shape] = PathName {
                    path: FxBuildHasher.hash_one((names[above as usize], link, class, is_mirror)),
                    class: FxBuildHasher.hash_one(class.filter(|_| !is_mirror)),
                };
            }
        }
        names
    }

    pub(super) fn of_root(&mut self, origin: u32) -> Shape {
        let origin = self.graph.origin(origin);
        *self.roots.entry((origin.kind, origin.method.clone())).or_insert_with(|| {
            self.shapes.push((0, None));
            self.shapes.len() as Shape - 1
        })
    }

    fn step(&self, link: Link, node: Node) -> Step {
        let graph = self.graph;
        let mirrored = graph.mirrors.get(&node).map(|&position| &graph.types[position as usize]);
        let is_entry = jdk::THREAD_LOCAL_ENTRIES.contains(&graph.class_name(node));
        Step {
            link,
            name: mirrored.unwrap_or(graph.kind(node)).name,
            is_mirror: mirrored.is_some(),
            key: is_entry.then(|| graph.referent(node)).flatten(),
        }
    }

    fn after(&mut self, shape: Shape, step: Step) -> Shape {
        if let Some(&next) = self.next.get(&(shape, step)) {
            return next;
        }
        if self.next.len() >= MAX_SHAPES {
            return shape;
        }
        let next = self.repeated(shape, step).unwrap_or_else(|| {
            self.shapes.push((shape, Some(step)));
            self.shapes.len() as Shape - 1
        });
        self.next.insert((shape, step), next);
        next
    }

    /// If `step` completes the second round of a run of steps, the shape at the end of the first.
    fn repeated(&self, shape: Shape, step: Step) -> Option<Shape> {
        let above = |&shape: &Shape| Some(self.shapes[shape as usize].0);
        let lineage: Vec<_> =
            std::iter::successors(Some(shape), above).take(2 * MAX_PERIOD).collect();
        let earlier = lineage.iter().map_while(|&shape| self.shapes[shape as usize].1);
        let steps: Vec<_> = [step].into_iter().chain(earlier).collect();
        // Two objects of one class in a row are links of a list or tree, whichever field joins
        // them.
        if steps.get(1).is_some_and(|&last| Step { link: step.link, ..last } == step) {
            return Some(shape);
        }
        let period = (2..=steps.len() / 2).find(|&n| steps[..n] == steps[n..2 * n])?;
        Some(lineage[period - 1])
    }
}
