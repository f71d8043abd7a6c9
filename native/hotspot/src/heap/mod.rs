//! What objects, classes and roots look like.

mod bitmap;
mod class_ids;
mod encoding;
mod klass;
mod oop_storage;
mod reader;
mod roots;
mod shape;
mod used;

pub(crate) use bitmap::Bitmap;
pub(crate) use class_ids::ClassIds;
pub(crate) use encoding::Encoding;
pub(crate) use klass::{Klass, KlassLayout, Klasses};
pub(crate) use reader::{Heap, Object, Reader};
pub(crate) use roots::{Holder, Roots};
pub(crate) use shape::{Kind, Shape, ShapeLayout};
pub(crate) use used::UsedMemory;
