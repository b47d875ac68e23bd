//! The name of an entity.

use std::fmt;

use scenedb_derive::GpuValue;

/// Names one entity for as long as it lives, and nothing afterwards.
///
/// A handle is a slot and that slot's generation. It means something only to the store that made
/// it: another store treats it as dead or as one of its own entities, never worse.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, GpuValue)]
#[repr(C, align(8))]
pub struct Handle {
    index: u32,
    generation: u32,
}

/// Another name for [`Handle`].
pub type Entity = Handle;

impl Handle {
    /// Names no entity. This is also the default handle.
    pub const INVALID: Self = Self::new(0, 0);

    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }

    /// The slot. No two live entities share one, so it can index a side table.
    pub const fn index(self) -> u32 {
        self.index
    }

    /// Which tenant of the slot this is, counted from 1.
    pub const fn generation(self) -> u32 {
        self.generation
    }

    /// The generation in the high half and the slot in the low half.
    pub const fn bits(self) -> u64 {
        (self.generation as u64) << 32 | self.index as u64
    }

    /// The inverse of [`Self::bits`]. Any number is allowed; most name no entity.
    pub const fn from_bits(bits: u64) -> Self {
        Self::new(bits as u32, (bits >> 32) as u32)
    }
}

impl std::hash::Hash for Handle {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.bits());
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

/// The handle names no live entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("entity {0:?} is not alive")]
pub struct NoSuchEntity(pub Handle);
