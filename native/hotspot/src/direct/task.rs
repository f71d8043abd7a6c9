//! A trace's unit of work, in one word and a label, and a thread's stack of them.

use crate::walk::Team;
use heapstats_analysis::ClassIndex;

const OFFSET_BITS: u32 = 40;
const IS_SLICE: u64 = 1 << OFFSET_BITS;
const NUMBER_SHIFT: u32 = OFFSET_BITS + 1;
/// Objects are aligned to at least 8 bytes.
pub(super) const MAX_HEAP_BYTES: usize = 8 << OFFSET_BITS;
pub(super) const MAX_CLASSES: usize = (1 << (u64::BITS - NUMBER_SHIFT)) - 2;

/// Without labels a block takes 32 KB.
const BLOCK_TASKS: usize = 1 << 12;

/// A reference to follow, or a slice of a large array to read. Offsets are from the start of the
/// used heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Task<Label> {
    word: u64,
    /// The label of the reference, or that of the array.
    pub(super) label: Label,
}

impl<Label: Copy> Task<Label> {
    /// `holder` is `None` if the reference is not to be counted.
    #[inline(always)]
    pub(super) fn reference(offset: usize, holder: Option<ClassIndex>, label: Label) -> Self {
        let number = holder.map_or(0, |class| u64::from(class.0) + 1);
        Task { word: offset as u64 >> 3 | number << NUMBER_SHIFT, label }
    }

    pub(super) fn slice(offset: usize, slice: usize, label: Label) -> Self {
        Task { word: offset as u64 >> 3 | IS_SLICE | (slice as u64) << NUMBER_SHIFT, label }
    }

    #[inline(always)]
    pub(super) fn offset(self) -> usize {
        ((self.word & (IS_SLICE - 1)) << 3) as usize
    }

    #[inline(always)]
    pub(super) fn as_slice(self) -> Option<usize> {
        (self.word & IS_SLICE != 0).then_some((self.word >> NUMBER_SHIFT) as usize)
    }

    #[inline(always)]
    pub(super) fn holder(self) -> Option<ClassIndex> {
        ((self.word >> NUMBER_SHIFT) as u32).checked_sub(1).map(ClassIndex)
    }
}

/// It grows in blocks, each taken from the budget, so that it is never copied and threads can pass
/// whole blocks to each other.
pub(super) struct Stack<'t, Label> {
    top: Vec<Task<Label>>,
    below: Vec<Vec<Task<Label>>>,
    /// An empty block is kept, so that a stack at a block's edge does not allocate at each step.
    spare: Vec<Task<Label>>,
    team: &'t Team,
}

impl<'t, Label> Stack<'t, Label> {
    const BLOCK_BYTES: usize = BLOCK_TASKS * size_of::<Task<Label>>();

    pub(super) fn new(team: &'t Team) -> Self {
        Stack { top: Vec::new(), below: Vec::new(), spare: Vec::new(), team }
    }

    /// `None` if it has failed the walk.
    fn empty_block(&mut self) -> Option<Vec<Task<Label>>> {
        let mut block = std::mem::take(&mut self.spare);
        if block.capacity() == 0 {
            self.team.spend(Self::BLOCK_BYTES).then_some(())?;
            block.try_reserve_exact(BLOCK_TASKS).inspect_err(|_| self.team.out_of_memory()).ok()?;
        }
        Some(block)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, task: Task<Label>) {
        if self.top.len() < self.top.capacity() {
            self.top.push(task);
        } else {
            self.push_on_new_block(task);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_on_new_block(&mut self, task: Task<Label>) {
        let Some(mut block) = self.empty_block() else { return };
        block.push(task);
        let full = std::mem::replace(&mut self.top, block);
        self.below.extend((!full.is_empty()).then_some(full));
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Task<Label>> {
        if self.top.is_empty() {
            let block = self.below.pop()?;
            self.refill(block);
        }
        self.top.pop()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.top.is_empty() && self.below.is_empty()
    }

    /// Goes on with `block`. The top block must be empty.
    #[inline(never)]
    pub(super) fn refill(&mut self, block: Vec<Task<Label>>) {
        let empty = std::mem::replace(&mut self.top, block);
        if std::mem::replace(&mut self.spare, empty).capacity() > 0 {
            self.team.refund(Self::BLOCK_BYTES);
        }
    }

    /// Gives each task the offset that its object has `now`, and drops those that have none.
    pub(super) fn relocate(&mut self, now: impl Fn(usize) -> Option<usize>)
    where
        Label: Copy,
    {
        for block in self.below.iter_mut().chain([&mut self.top]) {
            block.retain_mut(|task| {
                let moved = now(task.offset()).filter(|&offset| offset < MAX_HEAP_BYTES);
                moved
                    .map(|offset| task.word = task.word & !(IS_SLICE - 1) | offset as u64 >> 3)
                    .is_some()
            });
        }
        let blocks = self.below.len();
        self.below.retain(|block| !block.is_empty());
        self.team.refund((blocks - self.below.len()) * Self::BLOCK_BYTES);
    }

    /// Gives away about half of the tasks. It picks the oldest, as those tend to lead to the most
    /// objects.
    pub(super) fn split(&mut self) -> Vec<Vec<Task<Label>>> {
        if !self.below.is_empty() {
            return self.below.drain(..self.below.len().div_ceil(2)).collect();
        }
        let half = self.top.len() / 2;
        let Some(mut block) = (half > 0).then(|| self.empty_block()).flatten() else {
            return vec![];
        };
        block.extend(self.top.drain(..half));
        vec![block]
    }
}

/// A profile has many traces in one pause, and each gives its blocks back to the budget.
impl<Label> Drop for Stack<'_, Label> {
    fn drop(&mut self) {
        let blocks = self.below.iter().chain([&self.top, &self.spare]);
        self.team.refund(blocks.filter(|block| block.capacity() > 0).count() * Self::BLOCK_BYTES);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Failure, Limits};
    use std::time::Duration;

    const BLOCK_BYTES: usize = Stack::<()>::BLOCK_BYTES;

    fn team(memory: usize) -> Team {
        Team::new(Limits { threads: 1, memory, deadline: Duration::MAX, may_collect: false }, 0)
    }

    #[test]
    fn the_largest_values_survive_packing() {
        let (offset, class) = (MAX_HEAP_BYTES - 8, ClassIndex(MAX_CLASSES as u32));
        let task = Task::reference(offset, Some(class), ());
        assert_eq!((task.offset(), task.holder(), task.as_slice()), (offset, Some(class), None));
        assert_eq!(Task::reference(offset, None, ()).holder(), None);
        assert_eq!(Task::slice(offset, (1 << 23) - 1, ()).as_slice(), Some((1 << 23) - 1));
    }

    #[test]
    fn a_task_without_a_label_is_one_word() {
        assert_eq!(size_of::<Task<()>>(), size_of::<u64>());
    }

    #[test]
    fn splitting_loses_and_repeats_nothing() {
        let team = team(usize::MAX / 2);
        for count in [0, 1, 2, BLOCK_TASKS, 3 * BLOCK_TASKS + 1] {
            let mut stack = Stack::new(&team);
            (0..count).for_each(|index| stack.push(Task::reference(index * 8, None, ())));
            let mut tasks = stack.split().concat();
            assert_eq!(tasks.is_empty(), count < 2);
            tasks.extend(std::iter::from_fn(|| stack.pop()));
            tasks.sort_unstable_by_key(|task| task.word);
            assert!(tasks.iter().map(|task| task.offset() / 8).eq(0..count));
        }
    }

    #[test]
    fn a_stack_past_the_budget_fails_the_walk() {
        let team = team(BLOCK_BYTES);
        let mut stack = Stack::<()>::new(&team);
        (0..BLOCK_TASKS).for_each(|_| stack.push(Task::default()));
        assert!(team.goes_on());
        stack.push(Task::default());
        assert!(matches!(team.check(), Err(Failure::Budget(BLOCK_BYTES))));
    }
}
