//! A JVM made of plain memory, so that walks can be tested without one.

mod heap;
mod paths;
mod vm;

pub(crate) use heap::{LEAVES, with_heap};
pub(crate) use paths::{Paths, Seen};
pub(crate) use vm::{ZeroSymbols, vm};
