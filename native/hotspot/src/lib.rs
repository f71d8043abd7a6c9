//! All knowledge of HotSpot's insides, and the two engines that rest on it.
//!
//! | module | knows |
//! |---|---|
//! | `vm` | where things are in `libjvm.so`, and how to call its C++ |
//! | `heap` | what an object, a class and a root look like |
//! | `collector` | where each collector keeps its objects |
//! | `walk` | how to count areas of the heap quickly |
//! | `window` | how a hook holds the collector for a trace beside the application |
//! | `direct` | how to stop the world, and trace from the roots |
//! | `hook` | where in each collector's cycle its marks can be read |
//! | `identity` | what can be said of the JVM without walking its heap |
//! | `last_words` | how to get in before the JVM exits on an `OutOfMemoryError` |

mod address;
mod collector;
mod direct;
mod failure;
mod heap;
mod hook;
mod identity;
mod last_words;
#[cfg(test)]
mod mock;
mod sync;
mod vm;
mod walk;
mod window;

pub use direct::{Canaries, Copier, Depth, Direct, Order, Paths, TraceCanary};
pub use failure::{Failure, Unsupported};
pub use hook::{Analysis, Demand, Hooks, Marked, Outcome};
pub use identity::Identity;
pub use last_words::{LastWords, Reaction};
pub use walk::Limits;
pub use window::{Interruption, Reservation, Visit, Window};
