//! Who holds the heap, with no memory for each object.
//!
//! A trace reaches each object once, by one path. A profile counts the objects by that path, so its
//! paths add up to the whole heap.
//!
//! | step | module |
//! |---|---|
//! | what a heap must offer | `source` |
//! | the order in which objects are reached, which decides who gets a shared one | `walk`, `backlog` |
//! | what a running application has moved meanwhile | `second_look` |
//! | the paths so far, folded and bounded | `trie`, `label` |
//! | counting on several threads | `counter` |
//! | the objects whose paths the caller wants to know | `wanted` |
//! | names in place of numbers, and the heaviest paths alone | `naming`, `tree` |

mod backlog;
mod counter;
mod label;
mod naming;
mod second_look;
mod source;
mod tree;
mod trie;
mod walk;
mod wanted;

pub use backlog::{Backlog, Relocation, relocate, relocate_keys};
pub use counter::Counter;
pub use label::Label;
pub use naming::{Path, Profile, Step, Traced};
pub use source::{ClassTraits, Role, Seen, Source, Swept, is_named, is_named_like};
pub use walk::{Bounds, trace};
pub use wanted::Wanted;
