//! Recycling that can be held back while the GPU may still use what was freed.

use std::collections::VecDeque;

pub(crate) struct FreeList<T> {
    ready: Vec<T>,
    /// Freed, oldest first, but not yet reusable. `None` while nothing is held back.
    held: Option<VecDeque<T>>,
}

impl<T> Default for FreeList<T> {
    fn default() -> Self {
        Self { ready: Vec::new(), held: None }
    }
}

impl<T> FreeList<T> {
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        self.ready.pop()
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        match &mut self.held {
            Some(held) => held.push_back(item),
            None => self.ready.push(item),
        }
    }

    pub(crate) fn ready(&self) -> usize {
        self.ready.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.ready.capacity() + self.held.as_ref().map_or(0, VecDeque::capacity)) * size_of::<T>()
    }
}

#[cfg(feature = "gpu")]
impl<T> FreeList<T> {
    /// Releases everything held, and sets whether later frees are held.
    pub(crate) fn set_holding(&mut self, holding: bool) {
        self.release(self.held());
        self.held = holding.then(VecDeque::new);
    }

    pub(crate) fn held(&self) -> usize {
        self.held.as_ref().map_or(0, VecDeque::len)
    }

    /// Makes the oldest `count` held items reusable.
    pub(crate) fn release(&mut self, count: usize) {
        if let Some(held) = &mut self.held {
            self.ready.extend(held.drain(..count));
        }
    }
}
