//! Cuts a tree down to its heaviest nodes. In these trees each node comes after its parent, and the
//! first is the root.

use std::cmp::Reverse;

/// Adds each node's weight to those of all its ancestors.
pub(super) fn accumulate(weights: &mut [u64], parent: impl Fn(usize) -> usize) {
    for node in (1..weights.len()).rev() {
        weights[parent(node)] = weights[parent(node)].saturating_add(weights[node]);
    }
}

/// For each node, whether it is among the `count` with the most accumulated weight. Of equal ones
/// the earlier stays, so no node stays without its parent.
pub(super) fn heaviest(weights: &[u64], count: usize) -> Vec<bool> {
    let mut order = Vec::from_iter(0..weights.len() as u32);
    let mut stays = vec![true; weights.len()];
    if count < order.len() {
        order.select_nth_unstable_by_key(count, |&node| (Reverse(weights[node as usize]), node));
        order[count..].iter().for_each(|&node| stays[node as usize] = false);
    }
    stays
}

/// For each node its position among those that stay, or else that of its nearest ancestor that does.
pub(super) fn positions(stays: &[bool], parent: impl Fn(usize) -> usize) -> Vec<u32> {
    let (mut positions, mut next) = (Vec::with_capacity(stays.len()), 0);
    for (node, &stays) in stays.iter().enumerate() {
        positions.push(if stays { next } else { positions[parent(node)] });
        next += u32::from(stays);
    }
    positions
}
