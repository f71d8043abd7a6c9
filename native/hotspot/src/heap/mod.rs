//! What objects, classes and roots look like.

mod barrier;
mod bitmap;
mod class_ids;
mod encoding;
mod frames;
mod klass;
mod object;
mod oop_storage;
mod reader;
mod roots;
mod shape;
mod threads;
mod used;

pub(crate) use barrier::Barrier;
pub(crate) use bitmap::{Bitmap, words_of};
pub(crate) use class_ids::ClassIds;
pub(crate) use encoding::{Encoding, forwardee};
pub(crate) use frames::{Frames, Held};
pub(crate) use klass::{Klass, KlassLayout, Klasses};
pub(crate) use object::{Heap, MAX_PLAIN_SLOTS, Object};
pub(crate) use reader::Reader;
pub(crate) use roots::{RootSource, Roots};
pub(crate) use shape::{Kind, Shape, ShapeLayout, link_at};
pub(crate) use threads::{ThreadNames, Threads};
pub(crate) use used::{GRANULE_SHIFT, UsedMemory};
