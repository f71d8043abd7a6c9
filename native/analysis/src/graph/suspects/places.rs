//! Says at which step of each route its bytes pile up.
//!
//! That is the step at which the objects multiply most. A registry has 300 services, but the bytes
//! behind one service's map are behind just one of them, so the registry multiplies by 1 and the map
//! by its entries. Where 10,000 sessions have ten items each, it is the map of sessions.

use super::routes::{Route, RouteId, Routes, Turn};
use crate::graph::RootKind;
use rustc_hash::{FxHashMap, FxHashSet};

/// A smaller factor is the noise of uneven weights.
const LEAST_FACTOR: f64 = 1.5;
/// A route is a list or tree if it has come round so often, and for most of its objects.
const LEAST_ROUNDS: u64 = 16;

pub(super) struct Places<'r, 'g> {
    routes: &'r Routes<'g>,
    /// The routes that are links of a list or tree, and the turns of those that take several steps
    /// from one link to the next.
    looping: FxHashSet<RouteId>,
    links: FxHashSet<&'r Turn<'g>>,
}

impl<'r, 'g> Places<'r, 'g> {
    pub(super) fn new(routes: &'r Routes<'g>) -> Self {
        let mut places =
            Places { routes, looping: FxHashSet::default(), links: FxHashSet::default() };
        for (id, route) in routes.open() {
            if route.looped >= LEAST_ROUNDS && 2 * route.looped >= route.count {
                let round = routes.lineage(route.loop_end).take_while(|&it| it >= id);
                places.looping.extend(round.clone());
                let turns = round.map(|it| &routes.all[it as usize].turn);
                places.links.extend(turns.filter(|_| route.loop_end != id));
            }
        }
        places
    }

    /// The routes at which bytes pile up, each with how many.
    pub(super) fn piled(&self) -> FxHashMap<RouteId, u64> {
        let mut piled = FxHashMap::default();
        for (id, route) in self.routes.open() {
            *piled.entry(self.place_of(id)).or_default() += route.rest;
        }
        piled
    }

    /// Those that have `least` bytes without the others that lie behind them, most bytes first.
    pub(super) fn with_at_least(&self, least: u64) -> Vec<RouteId> {
        let (piled, mut found) = (self.piled(), Vec::new());
        let mut behind = FxHashMap::<RouteId, u64>::default();
        for (id, route) in self.routes.open().rev() {
            let bytes = route.rest + behind.remove(&id).unwrap_or(0);
            if bytes >= least && piled.get(&id).is_some_and(|&piled| 2 * piled >= least) {
                found.push((bytes, id));
            } else {
                *behind.entry(route.parent).or_default() += bytes;
            }
        }
        found.sort_unstable_by(|one, other| other.cmp(one));
        found.into_iter().map(|(_, id)| id).collect()
    }

    fn route(&self, id: RouteId) -> &'r Route<'g> {
        &self.routes.all[id as usize]
    }

    /// Over how many objects its weight is spread. One that has nearly all of it counts as alone.
    fn spread(&self, id: RouteId) -> f64 {
        let route = self.route(id);
        match self.looping.contains(&id) {
            true => route.count as f64,
            false => (route.weight as f64).powi(2) / route.squares,
        }
    }

    fn place_of(&self, end: RouteId) -> RouteId {
        // From the end back: each named step, with the spread at which its structure ends. Only the
        // objects that lead on to `end` matter, so a spread is at most that of the steps behind it.
        let mut named = Vec::new();
        let (mut least, mut at_end) = (f64::MAX, None);
        for id in self.routes.lineage(end) {
            least = least.min(self.spread(id));
            let (spread, turn) = (*at_end.get_or_insert(least), &self.route(id).turn);
            if turn.is_named() && !self.links.contains(turn) {
                named.push((id, spread));
                at_end = None;
            }
        }
        let (mut best, mut before) = ((0, 1.0), 1.0);
        for &(id, spread) in named.iter().rev() {
            let factor = Some(spread / before).filter(|&it| it >= LEAST_FACTOR).unwrap_or(1.0);
            best = if factor >= best.1 { (id, factor) } else { best };
            before = spread;
        }
        // The threads of a pool are meant to live on. What each of them keeps is the pile.
        let is_local = |&id: &RouteId| matches!(self.route(id).turn, Turn::Local(_));
        let local = named.iter().rev().map(|it| it.0).find(is_local);
        let is_pool = matches!(self.route(best.0).turn, Turn::Root(RootKind::Thread, ..));
        local.filter(|_| is_pool).unwrap_or(best.0)
    }
}
