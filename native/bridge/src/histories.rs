//! The snapshots that a monitor or an endpoint keeps. With many classes one snapshot takes megabytes,
//! so they stay in native memory, and Java gets a digest of a bounded size.

use crate::owned::Owned;
use heapstats_format::{Encoded, Packed, Packer, encode_digest};
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// One more than the monitor follows, as that one tells how large the rest can be.
const DIGEST_CLASSES: usize = 257;
const DIGEST_LOADERS: usize = 33;

/// Likewise for the page's chart, which needs a digest of each snapshot that is kept.
const KEPT_CLASSES: usize = 97;

pub(crate) static HISTORIES: Owned<Mutex<History>> = Owned::new();

#[derive(Default)]
pub(crate) struct History {
    /// The snapshot that has come last.
    offered: Option<Arc<Encoded>>,
    packer: Packer,
    count: i64,
    kept: BTreeMap<i64, Kept>,
}

#[derive(Clone)]
pub(crate) struct Kept {
    pub(crate) packed: Arc<Packed>,
    pub(crate) digest: Arc<Encoded>,
}

/// What the monitor judges a snapshot by.
pub(crate) fn digest(snapshot: &Encoded, soft_bytes: u64) -> Encoded {
    encode_digest(snapshot, 0..DIGEST_CLASSES, DIGEST_LOADERS, soft_bytes)
}

/// Makes `snapshot` the one that the history would keep. False if there is none.
pub(crate) fn offer(history: i64, snapshot: Option<Arc<Encoded>>) -> bool {
    snapshot.map(|it| HISTORIES.get(history).lock().offered = Some(it)).is_some()
}

impl History {
    /// Java asks only after an offer.
    pub(crate) fn offered(&self) -> Arc<Encoded> {
        self.offered.clone().expect("an offer")
    }

    /// Keeps the offered snapshot, and returns its number.
    pub(crate) fn keep(&mut self) -> i64 {
        let snapshot = self.offered();
        let digest = Arc::new(encode_digest(&snapshot, 0..KEPT_CLASSES, 0, 0));
        self.count += 1;
        self.kept.insert(self.count, Kept { packed: self.packer.pack(&snapshot), digest });
        self.count
    }

    pub(crate) fn get(&self, number: i64) -> Option<Kept> {
        self.kept.get(&number).cloned()
    }

    /// Keeps only these, and returns the bytes that they take packed, with their bases.
    pub(crate) fn retain(&mut self, numbers: &[i64]) -> usize {
        self.kept.retain(|number, _| numbers.contains(number));
        let all = self.kept.values().flat_map(|it| [Some(&it.packed), it.packed.base.as_ref()]);
        let distinct: BTreeSet<_> =
            all.flatten().map(|it| (Arc::as_ptr(it), it.message.bytes().len())).collect();
        distinct.into_iter().map(|(_, bytes)| bytes).sum()
    }
}
