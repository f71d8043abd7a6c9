//! Packs the words of a stream into two bytes or so each, fast enough to do it in a pause.
//!
//! A word is a tag, which says what it is, above a key. The tag is mostly the one that followed the
//! same tags last time, and then takes one bit. The key is written as a distance from one of two
//! guesses, in as few bytes as that takes:
//!
//! | word | first guess | second guess |
//! |---|---|---|
//! | an object | a place among the latest references, as a trace visits them in their order | the object before |
//! | a reference | its holder | the last target of the same field |
//!
//! Stored files depend on every detail here. A change needs a new format version.

use super::Stream;
use super::stream::{IS_HEADER, KEY_BITS, SPILLED_WORDS};

const KEY_MASK: u64 = Stream::MAX_KEYS - 1;
const HEADER_TAG: u32 = (IS_HEADER >> KEY_BITS) as u32;
const CONTEXTS: usize = 1 << 11;
const RECENT: usize = 1 << 11;
/// A tag that is among these takes one byte, and any other four.
const KNOWN_TAGS: usize = 1 << 7;
/// A number takes up to six, and is written as eight.
const MOST_BYTES_PER_WORD: usize = 10;

/// What packing and unpacking both know of the words so far.
struct Model {
    next_tags: [u32; CONTEXTS],
    known_tags: [u32; KNOWN_TAGS],
    last_targets: [u64; CONTEXTS],
    recent: [u64; RECENT],
    references: usize,
    /// The place in `recent` of the object that is expected next.
    expected: usize,
    tag: u32,
    holder_tag: u32,
    holder: u64,
}

#[inline(always)]
fn slot(value: u64, slots: usize) -> usize {
    (value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - slots.ilog2())) as usize
}

/// Small for a small distance in either direction.
#[inline(always)]
fn distance(to: u64, from: u64) -> u64 {
    let signed = to.wrapping_sub(from) as i64;
    (signed << 1 ^ signed >> 63) as u64
}

#[inline(always)]
fn travel(from: u64, distance: u64) -> u64 {
    from.wrapping_add(distance >> 1 ^ (distance & 1).wrapping_neg())
}

impl Model {
    fn new() -> Model {
        Model {
            next_tags: [0; CONTEXTS],
            known_tags: [0; KNOWN_TAGS],
            last_targets: [0; CONTEXTS],
            recent: [0; RECENT],
            references: 0,
            expected: 0,
            tag: 0,
            holder_tag: 0,
            holder: 0,
        }
    }

    #[inline(always)]
    fn context(&self, tag: u32) -> usize {
        slot(u64::from(self.holder_tag) << 32 | u64::from(tag), CONTEXTS)
    }

    #[inline(always)]
    fn note_reference(&mut self, context: usize, key: u64) {
        self.last_targets[context] = key;
        self.recent[self.references % RECENT] = key;
        self.references += 1;
    }
}

/// Packs pieces of streams. Each can be unpacked alone.
pub struct Packer(Vec<u8>);

impl Default for Packer {
    fn default() -> Packer {
        Packer(vec![0; SPILLED_WORDS * MOST_BYTES_PER_WORD + size_of::<u64>()])
    }
}

impl Packer {
    /// A piece has at most this many words.
    pub const MAX_WORDS: usize = SPILLED_WORDS;

    /// The bytes for `words`.
    pub fn pack(&mut self, words: &[u64]) -> &[u8] {
        let (mut model, mut places) = (Model::new(), [0u16; 4 * RECENT]);
        let (out, mut at) = (&mut self.0[..], 0);
        for &word in words {
            let (tag, key) = ((word >> KEY_BITS) as u32, word & KEY_MASK);
            let is_surprise =
                std::mem::replace(&mut model.next_tags[model.context(model.tag)], tag) != tag;
            let place = &mut places[slot(key, 4 * RECENT)];
            let value = if tag & HEADER_TAG != 0 {
                let place = usize::from(*place) % RECENT;
                let is_recent = model.recent[place] == key;
                let queued = distance(place as u64, model.expected as u64) << 1;
                let value = distance(key, model.holder) << 1 | 1;
                let value = if is_recent { value.min(queued) } else { value };
                model.expected = if value & 1 == 0 { place + 1 } else { model.expected };
                (model.holder, model.holder_tag) = (key, tag);
                value
            } else {
                let context = model.context(tag);
                let again = distance(key, model.last_targets[context]) << 1 | 1;
                *place = model.references as u16;
                model.note_reference(context, key);
                again.min(distance(key, model.holder) << 1)
            };
            model.tag = tag;
            // The count of its trailing zeros tells how many more bytes a number has.
            let number = value << 1 | u64::from(is_surprise);
            let more = (number | 1).ilog2() / 7;
            out[at..at + 8].copy_from_slice(&((number << 1 | 1) << more).to_le_bytes());
            at += 1 + more as usize;
            if is_surprise {
                let known = slot(tag.into(), KNOWN_TAGS);
                let is_known = std::mem::replace(&mut model.known_tags[known], tag) == tag;
                let code = if is_known { (known as u32) << 1 } else { tag << 1 | 1 };
                out[at..at + 4].copy_from_slice(&code.to_le_bytes());
                at += if is_known { 1 } else { 4 };
            }
        }
        &out[..at]
    }
}

/// The next eight bytes, with zeros for those past the end.
#[inline(always)]
fn peek(bytes: &[u8]) -> u64 {
    match bytes.first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Replaces `words` with those that `bytes` stand for. `None` if no packer has made them.
pub fn unpack(mut bytes: &[u8], words: &mut Vec<u64>) -> Option<()> {
    let mut model = Model::new();
    words.clear();
    while !bytes.is_empty() {
        let next = peek(bytes);
        let length = next.trailing_zeros() + 1;
        (length <= 6 && words.len() < Packer::MAX_WORDS).then_some(())?;
        let number = (next & ((1 << (8 * length)) - 1)) >> length;
        bytes = bytes.get(length as usize..)?;
        let context = model.context(model.tag);
        if number & 1 != 0 {
            let code = peek(bytes) as u32;
            let is_known = code & 1 == 0;
            let tag =
                if is_known { model.known_tags[usize::from(code as u8 >> 1)] } else { code >> 1 };
            bytes = bytes.get(if is_known { 1 } else { 4 }..)?;
            (model.known_tags[slot(tag.into(), KNOWN_TAGS)], model.next_tags[context]) = (tag, tag);
        }
        let (tag, is_second, far) = (model.next_tags[context], number & 2 != 0, number >> 2);
        let key = if tag & HEADER_TAG == 0 {
            let context = model.context(tag);
            let guess = if is_second { model.last_targets[context] } else { model.holder };
            let key = travel(guess, far) & KEY_MASK;
            model.note_reference(context, key);
            key
        } else {
            if is_second {
                model.holder = travel(model.holder, far) & KEY_MASK;
            } else {
                let place = travel(model.expected as u64, far) as usize % RECENT;
                (model.holder, model.expected) = (model.recent[place], place + 1);
            }
            model.holder_tag = tag;
            model.holder
        };
        model.tag = tag;
        words.push(u64::from(tag) << KEY_BITS | key);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::fixture::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_words_come_back(
            words in prop::collection::vec(
                prop_oneof![any::<u64>(), 0..64u64, (0..64u64).prop_map(|key| IS_HEADER | key)],
                0..3000,
            )
        ) {
            let mut back = Vec::new();
            prop_assert!(unpack(Packer::default().pack(&words), &mut back).is_some());
            prop_assert_eq!(back, words);
        }

        #[test]
        fn no_bytes_give_more_words_than_they_are(bytes in prop::collection::vec(any::<u8>(), 0..99)) {
            let mut words = Vec::new();
            let _ = unpack(&bytes, &mut words);
            prop_assert!(words.len() <= bytes.len());
        }
    }

    #[test]
    fn the_longest_piece_of_the_worst_words_fits() {
        let words = Vec::from_iter(
            (0..SPILLED_WORDS as u64).map(|it| it.wrapping_mul(u64::MAX / 77_777 * 31_337)),
        );
        let mut back = Vec::new();
        unpack(Packer::default().pack(&words), &mut back).unwrap();
        assert_eq!(back, words);
    }
}
