//! Mutable borrows that record a write.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::marks::{Consumer, MARKED};

/// A stored value that can be written. Writing marks it as changed; reading does not.
pub struct Mut<'a, T> {
    pub(super) value: &'a mut T,
    pub(super) mark: &'a mut u8,
}

/// A run of stored values that can be written. The first write marks the whole run as changed.
pub struct SliceMut<'a, T> {
    pub(super) values: &'a mut [T],
    /// Taken by the first write.
    pub(super) marks: Option<&'a mut [u8]>,
}

impl<'a, T> Mut<'a, T> {
    /// Marks the value as changed, and gives a plain reference to it.
    #[inline(always)]
    pub fn into_mut(self) -> &'a mut T {
        *self.mark = MARKED;
        self.value
    }

    /// Stores `value` unless it equals the current one. Returns whether it did.
    #[inline]
    pub fn set_if_changed(&mut self, value: T) -> bool
    where
        T: PartialEq,
    {
        let differs = *self.value != value;
        if differs {
            **self = value;
        }
        differs
    }

    /// Stores `value` as a change for everyone but `consumer`.
    #[inline]
    pub(crate) fn set_as(&mut self, consumer: Consumer, value: T) {
        *self.value = value;
        *self.mark = !(consumer as u8);
    }

    /// Whether there is a write that `consumer` has not taken yet.
    pub(crate) fn is_new_to(&self, consumer: Consumer) -> bool {
        *self.mark & consumer as u8 != 0
    }
}

impl<'a, T> SliceMut<'a, T> {
    /// Marks the run as changed, and gives a plain slice of it.
    #[inline(always)]
    pub fn into_mut(mut self) -> &'a mut [T] {
        self.mark();
        self.values
    }

    #[inline(always)]
    fn mark(&mut self) {
        if let Some(marks) = self.marks.take() {
            marks.fill(MARKED);
        }
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        *self.mark = MARKED;
        self.value
    }
}

impl<T> Deref for SliceMut<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.values
    }
}

impl<T> DerefMut for SliceMut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.mark();
        self.values
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: fmt::Debug> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.values.fmt(f)
    }
}
