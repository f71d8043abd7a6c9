//! Allocation that grows with the heap must fail as an error, where Rust's own ends the process.

use bytemuck::Zeroable;

pub(super) type Result<T> = std::result::Result<T, NoMemory>;

/// The system refused an allocation.
#[derive(Debug, thiserror::Error)]
#[error("The system has no native memory left for the heap graph. Raise this process's limit.")]
pub struct NoMemory;

/// Its pages take memory only once they are written.
pub(super) fn zeros<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(length).map_err(|()| NoMemory)
}

/// An empty vector, whose pages take memory only once they are written.
pub(super) fn room_for<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity).map(|()| items).map_err(|_| NoMemory)
}

pub(super) trait TryPush<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
}

impl<T> TryPush<T> for Vec<T> {
    #[inline(always)]
    fn try_push(&mut self, item: T) -> Result<()> {
        self.try_reserve(1).map(|()| self.push(item)).map_err(|_| NoMemory)
    }
}
