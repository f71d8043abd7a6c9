//! Reads addresses that may not be mapped, for finding what the JVM does not publish.

use crate::Unsupported;
use crate::address::{Address, WORD};
use heapstats_platform::OwnMemory;

/// The kernel does the reading, so a bad address is an error and no crash.
pub(crate) struct Memory(OwnMemory);

impl Memory {
    pub(crate) fn open() -> Result<Memory, Unsupported> {
        let refused = |error| Unsupported(format!("Cannot read this process's memory: {error}."));
        OwnMemory::open().map(Memory).map_err(refused)
    }

    pub(crate) fn words<const N: usize>(&self, at: Address) -> Option<[usize; N]> {
        let mut bytes = [[0; WORD]; N];
        self.0.read(at.0, bytes.as_flattened_mut()).then(|| bytes.map(usize::from_ne_bytes))
    }

    /// The pointer at that offset.
    pub(crate) fn follow(&self, owner: Address, offset: usize) -> Option<Address> {
        self.words(owner.plus(offset)).map(|[word]| Address(word))
    }

    /// What `recognize` makes of the first object that one of `owner`'s fields points at.
    pub(crate) fn find_field<T, const N: usize>(
        &self,
        owner: Address,
        owner_bytes: usize,
        recognize: impl Fn(Address, [usize; N]) -> Option<T>,
    ) -> Option<T> {
        (0..owner_bytes).step_by(WORD).find_map(|offset| {
            let target = self.follow(owner, offset)?;
            recognize(target, self.words(target)?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_are_no_pointers_are_passed_over() {
        let (other, wanted) = ([1usize, 2], [7usize, 8]);
        let owner = [0, 12, usize::MAX, Address::of(&other).0, Address::of(&wanted).0];
        let recognize = |at, words| (words == [7, 8]).then_some(at);

        let found = Memory::open().unwrap().find_field(Address::of(&owner), 5 * WORD, recognize);
        assert_eq!(found, Some(Address::of(&wanted)));
    }
}
