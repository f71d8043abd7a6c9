//! All knowledge of HotSpot's insides, and the direct engine that rests on it.
//!
//! | module | knows |
//! |---|---|
//! | `vm` | where things are in `libjvm.so`, and how to call its C++ |
//! | `heap` | what an object, a class and a root look like |
//! | `collector` | where each collector keeps its objects |
//! | `direct` | how to walk all that quickly, on several threads |

mod address;
mod collector;
mod direct;
mod failure;
mod heap;
mod identity;
mod vm;

pub use direct::{Canaries, Direct, Limits};
pub use failure::{Failure, Unsupported};
pub use identity::Identity;
