//! What objects, classes and roots look like.

mod barrier;
mod bitmap;
mod chunks;
mod class_ids;
mod class_tags;
mod encoding;
mod frames;
mod iterated_roots;
mod klass;
mod loader_data;
mod methods;
mod object;
mod oop_storage;
mod reader;
mod reported_roots;
mod roots;
mod shape;
mod thread_names;
mod threads;
mod used;

pub(crate) use barrier::Barrier;
pub(crate) use bitmap::{Bitmap, words_of};
pub(crate) use class_ids::{ClassIds, Identities};
pub(crate) use class_tags::ClassTags;
pub(crate) use encoding::{Encoding, forwardee};
pub(crate) use frames::{Frames, Held};
pub(crate) use iterated_roots::IteratedRoots;
pub(crate) use klass::{Klass, KlassLayout, Klasses};
pub(crate) use object::{Heap, MAX_PLAIN_SLOTS, Object};
pub(crate) use reader::Reader;
pub(crate) use reported_roots::ReportedRoots;
pub(crate) use roots::{RootSource, Roots};
pub(crate) use shape::{Kind, Shape, ShapeLayout, link_at};
pub(crate) use thread_names::ThreadNames;
pub(crate) use threads::Threads;
pub(crate) use used::{GRANULE_SHIFT, UsedMemory};
