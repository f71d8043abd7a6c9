//! Groups the best paths by the fields that they go through, as far as they lead to many bytes.
//!
//! The paths of a search form a tree, and an object's weight is all that lies behind it there. A
//! route is opened, and its objects' references are followed, only once those objects weigh enough
//! together. So an application's countless light paths cost nothing.

use crate::graph::memory::{Array, Result, TryPush};
use crate::graph::parts::{Part, Parts};
use crate::graph::pending::Pending;
use crate::graph::search::Tree;
use crate::graph::stream::CLASS_BITS;
use crate::graph::weights::Weights;
use crate::graph::{Graph, Link, Node, RootKind};
use crate::jdk;
use crate::structure::name_of_like_threads;
use rustc_hash::FxHashMap;

/// A longer route goes on as itself.
const MAX_DEPTH: usize = 256;
/// A `ThreadLocal` gets a route of its own for a value that has one part in so many of what opens a
/// route. That bounds the routes where an application leaks the `ThreadLocal`s themselves.
const LEAST_LOCAL_PART: u64 = 1 << 12;
const RECENT: usize = 1 << 10;

/// A route's position. 0 is the empty route, from which the roots start.
pub(super) type RouteId = u32;

/// The last step of a route.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Turn<'g> {
    /// Its kind, the name of its threads, its method, and for most kinds the class of its objects.
    Root(RootKind, Option<String>, Option<&'g str>, &'g str),
    /// A field that a person would name, with the name of its class.
    Field(&'g str, &'g str),
    /// To the value of that `ThreadLocal`.
    Local(Node),
    /// From a collection to another that it has in it, or from a virtual thread's stack to a local
    /// variable. It has the name of that object's class.
    Nested(&'g str),
    /// A field that is a mere part of a structure.
    Inner(&'g str, &'g str),
    /// A reference that is no field.
    Link(Link),
}

pub(super) struct Route<'g> {
    pub(super) parent: RouteId,
    pub(super) turn: Turn<'g>,
    /// How many objects are at its end, and how many of them have come round to it in a loop.
    pub(super) count: u64,
    pub(super) looped: u64,
    /// The last route of that loop.
    pub(super) loop_end: RouteId,
    /// The sum of those objects' weights, and of the squares of their weights.
    pub(super) weight: u64,
    pub(super) squares: f64,
    /// The heaviest of them, with its weight.
    pub(super) heaviest: (u64, Node),
    /// The bytes of those objects, and of all behind them that is on no other open route.
    pub(super) rest: u64,
    pub(super) is_open: bool,
    /// Its objects, until it is opened.
    waiting: Vec<Node>,
}

/// What tells one reference from another, before it has a name.
#[derive(Clone, Copy)]
struct Step {
    from: RouteId,
    /// The types of the holder and of what it holds. A `Class` object has that of its class.
    types: [u32; 2],
    link: Link,
    is_static: bool,
    /// The `ThreadLocal` of an entry; else 0.
    local: Node,
}

pub(super) struct Routes<'g> {
    /// Each comes after its parent.
    pub(super) all: Vec<Route<'g>>,
    /// By object, its route; 0 if it lies behind one that is not open.
    pub(super) of: Array<RouteId>,
}

struct Builder<'b, 'g, W> {
    graph: &'g Graph,
    tree: &'b Tree,
    parts: &'b Parts<'g>,
    own_bytes: W,
    weights: Weights,
    opening: u64,
    routes: Routes<'g>,
    children: FxHashMap<(RouteId, Turn<'g>), RouteId>,
    steps: FxHashMap<u128, RouteId>,
    /// Most objects come by a few steps. Those are here too, where they are found without a search.
    recent: Box<[(u128, RouteId); RECENT]>,
}

impl Step {
    /// Never 0, as no step starts from the empty route.
    #[inline(always)]
    fn packed(self) -> u128 {
        let [holder, held] = self.types.map(u64::from);
        let link =
            u64::from(bytemuck::cast::<Link, u16>(self.link)) << 1 | u64::from(self.is_static);
        let what = (link << CLASS_BITS | holder) << CLASS_BITS | held;
        u128::from(what) << 64 | u128::from(u64::from(self.local) << 32 | u64::from(self.from))
    }

    #[inline(always)]
    fn place(self) -> usize {
        let link = u32::from(bytemuck::cast::<Link, u16>(self.link));
        (self.from.wrapping_mul(37) ^ (link * 9) ^ self.types[1]) as usize % RECENT
    }
}

impl Turn<'_> {
    /// Whether memory can be said to pile up here.
    pub(super) fn is_named(&self) -> bool {
        !matches!(self, Turn::Inner(..) | Turn::Link(_))
    }
}

impl<'g> Route<'g> {
    fn new(parent: RouteId, turn: Turn<'g>) -> Self {
        let (count, looped, loop_end, weight, squares, heaviest, rest, is_open, waiting) =
            Default::default();
        Route {
            parent,
            turn,
            count,
            looped,
            loop_end,
            weight,
            squares,
            heaviest,
            rest,
            is_open,
            waiting,
        }
    }
}

impl<'g> Routes<'g> {
    /// An object counts with its `own_bytes`, and a route opens at a weight of `opening`.
    pub(super) fn new(
        graph: &'g Graph,
        tree: &Tree,
        parts: &Parts<'g>,
        own_bytes: impl Fn(Node) -> u64,
        opening: u64,
    ) -> Result<Self> {
        let mut weights = Weights::new(graph.objects.len())?;
        for &node in tree.reached().iter().rev() {
            let weight = weights.add(node as usize, own_bytes(node));
            weights.add(tree.parent(node) as usize, weight);
        }
        let all = vec![Route::new(0, Turn::Link(Link::JVM))];
        let routes = Routes { all, of: Array::dense(graph.objects.len())? };
        let ((children, steps), recent) = (Default::default(), Box::new([(0, 0); RECENT]));
        let mut builder = Builder {
            graph,
            tree,
            parts,
            own_bytes,
            weights,
            opening,
            routes,
            children,
            steps,
            recent,
        };
        builder.run()?;
        Ok(builder.finish())
    }

    /// That route and those before it, back to a root.
    pub(super) fn lineage(&self, route: RouteId) -> impl Iterator<Item = RouteId> + Clone {
        let above = |&route: &RouteId| Some(self.all[route as usize].parent);
        std::iter::successors(Some(route), above).take_while(|&route| route != 0)
    }

    /// For each of `places`, the objects at its end, in ascending order. Of a list or tree it has
    /// only the first, as that is all that its holder has.
    pub(super) fn members(&self, tree: &Tree, places: &[RouteId]) -> Result<Vec<Vec<Node>>> {
        let mut members = vec![Vec::new(); places.len()];
        let mut positions = vec![None; self.all.len()];
        places.iter().enumerate().for_each(|(at, &place)| positions[place as usize] = Some(at));
        for (node, &route) in (0..).zip(self.of.iter()) {
            let Some(at) = positions[route as usize] else { continue };
            if self.of[tree.parent(node) as usize] == self.all[route as usize].parent {
                members[at].try_push(node)?;
            }
        }
        Ok(members)
    }

    /// The open routes, each after its parent.
    pub(super) fn open(&self) -> impl DoubleEndedIterator<Item = (RouteId, &Route<'g>)> {
        let all = self.all.iter().enumerate().map(|(id, route)| (id as RouteId, route));
        all.filter(|(_, route)| route.is_open)
    }
}

impl<'g, W: Fn(Node) -> u64> Builder<'_, 'g, W> {
    fn run(&mut self) -> Result<()> {
        let (graph, tree) = (self.graph, self.tree);
        // The objects of open routes whose references are still to be followed.
        let work = &mut Pending::new(graph.objects.len())?;
        for &(node, origin) in &tree.roots {
            let route = self.child(0, self.root_turn(origin, node))?;
            self.add(route, node, work)?;
        }
        let is_entry = |kind: &crate::graph::Type| {
            kind.class.as_ref().is_some_and(|it| jdk::THREAD_LOCAL_ENTRIES.contains(&&*it.name))
        };
        let is_entry = Vec::from_iter(graph.types.iter().map(is_entry));
        work.try_drain(|work, holder| {
            let (from, kind) = (self.routes.of[holder as usize], graph.objects.kind(holder));
            self.routes.all[from as usize].rest += (self.own_bytes)(holder);
            for (node, link) in graph.held(holder) {
                if !tree.is_child(holder, link, node) || self.routes.of[node as usize] != 0 {
                    continue;
                }
                let is_static = link.is_static() && graph.mirrors.contains_key(&holder);
                let has_local = is_entry[kind as usize]
                    && self.weights.bytes(node as usize) >= self.opening / LEAST_LOCAL_PART;
                let step = Step {
                    from,
                    types: [
                        if is_static { graph.mirrors[&holder] } else { kind },
                        graph.objects.kind(node),
                    ],
                    link,
                    is_static,
                    local: has_local.then(|| graph.referent(holder)).flatten().unwrap_or(0),
                };
                let route = match self.recent[step.place()] {
                    (known, route) if known == step.packed() => route,
                    _ => self.look_up(step, holder, node)?,
                };
                if route <= from {
                    let route = &mut self.routes.all[route as usize];
                    (route.looped, route.loop_end) = (route.looped + 1, route.loop_end.max(from));
                }
                self.add(route, node, work)?;
            }
            Ok(())
        })
    }

    fn finish(mut self) -> Routes<'g> {
        let all = &mut self.routes.all;
        for closed in 1..all.len() {
            if !all[closed].is_open {
                let (parent, weight) = (all[closed].parent as usize, all[closed].weight);
                all[parent].rest += weight;
                all[closed].waiting = Vec::new();
            }
        }
        self.routes
    }

    #[inline(always)]
    fn add(&mut self, id: RouteId, node: Node, work: &mut Pending) -> Result<()> {
        let (route, weight) =
            (&mut self.routes.all[id as usize], self.weights.bytes(node as usize));
        self.routes.of[node as usize] = id;
        route.count += 1;
        route.weight = route.weight.saturating_add(weight);
        // A signed number becomes a float in one instruction.
        route.squares += (weight as i64 as f64).powi(2);
        if weight > route.heaviest.0 {
            route.heaviest = (weight, node);
        }
        if !route.is_open && route.weight >= self.opening {
            route.is_open = true;
            std::mem::take(&mut route.waiting).into_iter().for_each(|it| work.add(it));
        }
        if !route.is_open {
            return route.waiting.try_push(node);
        }
        work.add(node);
        Ok(())
    }

    fn root_turn(&self, origin: u32, node: Node) -> Turn<'g> {
        let (graph, origin) = (self.graph, self.graph.origin(origin));
        let is_one_kind = matches!(origin.kind, RootKind::Class | RootKind::Thread);
        let class = if is_one_kind { "" } else { graph.class_name(node) };
        let threads = origin.thread.as_deref().map(name_of_like_threads);
        Turn::Root(origin.kind, threads, origin.method.as_deref(), class)
    }

    fn turn(&self, step: Step, holder: Node, node: Node) -> Turn<'g> {
        let graph = self.graph;
        let is_in_collection = self.parts.role(holder, step.link).is_some();
        match graph.field(holder, step.link) {
            Some(field) if step.local != 0 && jdk::VALUE_FIELDS.contains(&&*field.name) => {
                Turn::Local(step.local)
            }
            _ if is_in_collection && self.parts.of(node) == Part::Collection => {
                Turn::Nested(graph.class_name(node))
            }
            Some(field) if !field.is_static && self.parts.has_inner_fields(&field.owner) => {
                Turn::Inner(&field.owner.name, &field.name)
            }
            Some(field) => Turn::Field(&field.owner.name, &field.name),
            None if jdk::STACK_CHUNKS.contains(&graph.class_name(holder)) => {
                Turn::Nested(graph.class_name(node))
            }
            None => Turn::Link(step.link),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, step: Step, holder: Node, node: Node) -> Result<RouteId> {
        let route = match self.steps.get(&step.packed()) {
            Some(&route) => route,
            None => self.learn(step, holder, node)?,
        };
        self.recent[step.place()] = (step.packed(), route);
        Ok(route)
    }

    /// The links of a list or tree share a route, however many there are.
    #[cold]
    fn learn(&mut self, step: Step, holder: Node, node: Node) -> Result<RouteId> {
        let (turn, routes) = (self.turn(step, holder, node), &self.routes);
        let is_next_link = step.types[0] == step.types[1]
            && !step.is_static
            && step.link.number().is_some()
            && !self.graph.mirrors.contains_key(&node);
        let turn_of = |route: &RouteId| &routes.all[*route as usize].turn;
        // A part such as a map's table comes again in the next structure, which is no loop.
        let earlier = routes.lineage(step.from).take_while(|it| {
            matches!(turn, Turn::Field(..)) || !matches!(turn_of(it), Turn::Field(..))
        });
        let earlier = Vec::from_iter(earlier.filter(|it| *turn_of(it) == turn));
        // One wrapper inside another of its kind is no loop yet, so it takes a third round.
        let round = earlier.first().copied().filter(|_| earlier.len() > 1);
        let route = match round {
            _ if is_next_link || routes.lineage(step.from).nth(MAX_DEPTH).is_some() => step.from,
            Some(round) => round,
            None => self.child(step.from, turn)?,
        };
        self.steps.try_reserve(1).map_err(|_| crate::graph::NoMemory)?;
        self.steps.insert(step.packed(), route);
        Ok(route)
    }

    fn child(&mut self, parent: RouteId, turn: Turn<'g>) -> Result<RouteId> {
        let key = (parent, turn);
        if let Some(&known) = self.children.get(&key) {
            return Ok(known);
        }
        let id = self.routes.all.len() as RouteId;
        self.routes.all.try_push(Route::new(parent, key.1.clone()))?;
        self.children.try_reserve(1).map_err(|_| crate::graph::NoMemory)?;
        self.children.insert(key, id);
        Ok(id)
    }
}
