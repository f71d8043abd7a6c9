//! Where threads are, and where objects were made.

use crate::{Id, Tally};
use std::sync::Arc;

/// Innermost first, each as `com.shop.Cart.add:12`.
pub type Frames = Arc<[Arc<str>]>;

/// One thread at one moment.
pub struct ThreadStack {
    /// Its name.
    pub name: String,
    /// As `Thread.State` names it.
    pub state: &'static str,
    /// The top of its stack.
    pub frames: Frames,
}

/// The sampled objects of one class that were made at one place.
pub struct Site {
    /// Their class.
    pub class: Id,
    /// In a profile, the position of the path that has reached them; otherwise 0.
    pub path: u32,
    /// The place.
    pub frames: Frames,
    /// How many samples, and the bytes that they stand for.
    pub tally: Tally,
}
