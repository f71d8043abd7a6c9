//! The paths of one trace, with the objects that each has reached.
//!
//! A path that goes round in circles is folded back onto an earlier part of itself, so a list of
//! ten million links takes three nodes. Where the trie is full, an object counts on its holder's
//! path, and the totals stay exact.

use super::label::{Label, PathId, Turn};
use super::{ClassTraits, tree};
use crate::graph::Link;
use crate::{ClassIndex, Tally};
use rustc_hash::{FxHashMap, FxHashSet};

/// A path is folded when it would have one class more often than this. With three, a tree's path
/// can go both left and right before it folds, so the bytes under each of those fields are exact.
const MOST_REPEATS: usize = 3;

/// What lies deeper counts on its ancestor at this depth.
pub(super) const MAX_DEPTH: u8 = 200;

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The path of its parent, and the step from there.
    pub(super) label: Label,
    pub(super) class: ClassIndex,
    depth: u8,
    /// One bit for each class on the path, which rules out most folds with no search.
    classes: u64,
    /// The objects at the end of this path.
    pub(super) own: Tally,
    /// The objects beyond it that have no path of their own.
    pub(super) rest: Tally,
}

pub(super) struct Trie {
    pub(super) nodes: Vec<Node>,
    /// The path that each step leads to. A fold has an entry too, so this is what is bounded.
    steps: FxHashMap<(Label, ClassIndex), PathId>,
    limit: usize,
    traits: Vec<ClassTraits>,
    is_met: Vec<bool>,
    /// The classes that have been met since this was emptied, each with its first instance's label.
    pub(super) met: Vec<(ClassIndex, Label)>,
    /// The fields that lead from one part of a list or a tree to the next, with their holders' class.
    pub(super) loops: FxHashSet<(ClassIndex, Link)>,
}

impl Default for Trie {
    fn default() -> Trie {
        Trie::new(Vec::new(), 0)
    }
}

fn bit(class: ClassIndex) -> u64 {
    1 << (class.0.wrapping_mul(0x9e37_79b9) >> 26)
}

impl Trie {
    /// It has at most `limit` paths besides the empty one.
    pub(super) fn new(traits: Vec<ClassTraits>, limit: usize) -> Trie {
        let (label, none) = (Label::default(), Tally::default());
        let mut nodes = Vec::with_capacity(limit + 1);
        let class = ClassIndex(u32::MAX);
        nodes.push(Node { label, class, depth: 0, classes: 0, own: none, rest: none });
        let (is_met, steps, loops) = (vec![false; traits.len()], <_>::default(), <_>::default());
        Trie { nodes, steps, limit, traits, is_met, met: Vec::new(), loops }
    }

    /// How many more paths it can take.
    pub(super) fn room(&self) -> usize {
        self.limit - self.steps.len()
    }

    /// The label that an object of that class has as a holder, if `label` has led to it.
    #[inline]
    pub(super) fn arrive(&mut self, label: Label, class: ClassIndex) -> Label {
        // The link is of a holder that has no path, so it would be taken for another's field.
        let is_lost = label.has_gap() && label.turn() != Turn::Link(Link::SOFT);
        let label = if is_lost { label.by(Link::JVM) } else { label };
        match self.steps.get(&(label, class)) {
            Some(&path) => Label::at(path),
            None => self.extend(label, class),
        }
    }

    /// Counts objects of that class at the label that `arrive` has given.
    #[inline]
    pub(super) fn add(&mut self, at: Label, class: ClassIndex, tally: Tally) {
        if !self.traits[class.0 as usize].is_ignored {
            let node = &mut self.nodes[at.path() as usize];
            *(if at.has_gap() { &mut node.rest } else { &mut node.own }) += tally;
        }
    }

    fn extend(&mut self, label: Label, class: ClassIndex) -> Label {
        let parent = self.nodes[label.path() as usize];
        let path = (self.room() > 0).then(|| self.fold(label, class)).and_then(|folded| {
            folded.or_else(|| {
                let (depth, classes) = (parent.depth + 1, parent.classes | bit(class));
                let none = Tally::default();
                let node = Node { label, class, depth, classes, own: none, rest: none };
                (depth <= MAX_DEPTH).then(|| self.nodes.push(node))?;
                Some(self.nodes.len() as PathId - 1)
            })
        });
        self.steps.extend(path.map(|path| ((label, class), path)));
        let at = path.map_or(Label::beyond(label.path()), Label::at);
        if !std::mem::replace(&mut self.is_met[class.0 as usize], true) {
            self.met.push((class, at));
        }
        at
    }

    /// From that path up to its root, or to the static field at which it starts anew.
    fn upwards(nodes: &[Node], from: PathId) -> impl Iterator<Item = (PathId, &Node)> + Clone {
        let with_node = |path: PathId| (path, &nodes[path as usize]);
        let paths = std::iter::successors(Some(with_node(from)), move |(_, node)| {
            Some(with_node(node.label.path()))
        });
        paths
            .take_while(|(path, node)| *path != 0 && !matches!(node.label.turn(), Turn::Statics(_)))
    }

    /// The earlier part of the path that this step returns to, if it does.
    fn fold(&mut self, label: Label, class: ClassIndex) -> Option<PathId> {
        let Turn::Link(link) = label.turn() else { return None };
        let (nodes, is_part) = (&self.nodes, |it: ClassIndex| self.traits[it.0 as usize].is_part);
        let parent = &nodes[label.path() as usize];
        if parent.classes & bit(class) == 0 || label.has_gap() || link == Link::SOFT {
            return None;
        } else if is_part(class) && parent.class == class {
            return Some(label.path());
        }
        // Collections nest in one another all the time, so one folds only within a run of them.
        let above = Trie::upwards(nodes, label.path());
        let above = above.take_while(|(_, node)| !is_part(class) || is_part(node.class));
        let mut alike = above.clone().filter(|(_, node)| node.class == class);
        let (target, _) = alike.next()?;
        alike.nth(MOST_REPEATS - 2)?;
        // A wrapper can recur with no recursion, and a fold would then lose the field that has it.
        let circle = above.take_while(|&(path, _)| path != target).map(|(_, node)| node);
        let recurs = |node: &Node| {
            is_part(node.class) || Trie::upwards(nodes, target).any(|it| it.1.class == node.class)
        };
        circle.clone().all(recurs).then_some(())?;
        let field = |label: Label| match label.turn() {
            Turn::Link(link) => Some((nodes[label.path() as usize].class, link)),
            _ => None,
        };
        self.loops.extend(circle.map(|node| node.label).chain([label]).filter_map(field));
        Some(target)
    }

    /// What a second look has added to a path may be a replacement for what the first had found. So
    /// each path keeps the larger of the two. `earlier` has its own and its other objects before that.
    pub(super) fn keep_larger_part(&mut self, earlier: &[[Tally; 2]]) {
        for (node, earlier) in self.nodes.iter_mut().zip(earlier) {
            for (now, &first) in [&mut node.own, &mut node.rest].into_iter().zip(earlier) {
                let second =
                    Tally { count: now.count - first.count, bytes: now.bytes - first.bytes };
                *now = if second.bytes > first.bytes { second } else { first };
            }
        }
    }

    /// Makes room by dropping light paths, whose objects then count on their nearest ancestors.
    /// `weights` has for each path what it is expected to gain, of which `busy` or more means that it
    /// is to stay. It returns what each earlier path has become.
    pub(super) fn prune(&mut self, mut weights: Vec<u64>, busy: u64) -> Vec<Label> {
        let parent = |path: usize| self.nodes[path].label.path() as usize;
        for (weight, node) in weights.iter_mut().zip(&self.nodes) {
            *weight = weight.saturating_add(node.own.bytes + node.rest.bytes);
        }
        tree::accumulate(&mut weights, parent);
        let in_use = weights.iter().filter(|&&weight| weight >= busy).count();
        let stays = tree::heaviest(&weights, in_use.clamp(self.limit / 2, self.limit * 3 / 4));
        let positions = tree::positions(&stays, parent);
        let place = |(&to, &stays)| if stays { Label::at(to) } else { Label::beyond(to) };
        let places = Vec::from_iter(positions.iter().zip(&stays).map(place));

        self.steps.clear();
        for path in 1..self.nodes.len() {
            let (mut node, to) = (self.nodes[path], positions[path]);
            if stays[path] {
                node.label = node.label.moved_to(places[node.label.path() as usize]);
                self.steps.insert((node.label, node.class), to);
                self.nodes[to as usize] = node;
            } else {
                self.nodes[to as usize].rest += node.own;
                self.nodes[to as usize].rest += node.rest;
            }
        }
        self.nodes.truncate(self.steps.len() + 1);
        self.met.iter_mut().for_each(|(_, at)| *at = at.moved_to(places[at.path() as usize]));
        places
    }
}
