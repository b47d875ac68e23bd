//! One view's tokens, by mesh class.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x16, u32x16};

use crate::assets::MeshClass;
use crate::ecs::Store;
use crate::spatial::{Frustum, LANES, Spatial, SpatialCell, append_first};
use crate::storage::Handle;

/// The instances in one view, found on the CPU.
///
/// A token is an entity's slot, and beside it is the generation that the slot must still have, so
/// tokens survive compaction and a stale one is harmless. Keep the staging from frame to frame: it
/// then allocates nothing.
#[derive(Clone, Debug)]
pub struct HarvestStaging {
    /// The [`Layers`](crate::Layers) that the view shows; all by default.
    pub layers: u32,
    frame: Option<u64>,
    classes: [Tokens; MeshClass::ALL.len()],
}

#[derive(Clone, Debug, Default)]
struct Tokens {
    slots: Vec<u32>,
    generations: Vec<u32>,
}

impl Default for HarvestStaging {
    fn default() -> Self {
        Self { layers: u32::MAX, frame: None, classes: Default::default() }
    }
}

impl HarvestStaging {
    /// The frame that the tokens were harvested in, if they have been.
    pub fn frame(&self) -> Option<u64> {
        self.frame
    }

    /// The slots of the instances of one class.
    pub fn tokens(&self, class: MeshClass) -> &[u32] {
        &self.classes[class as usize].slots
    }

    /// The expected generation of each of [`Self::tokens`].
    pub fn generations(&self, class: MeshClass) -> &[u32] {
        &self.classes[class as usize].generations
    }

    /// The entities of one class.
    pub fn handles(&self, class: MeshClass) -> impl Iterator<Item = Handle> {
        self.tokens(class)
            .iter()
            .zip(self.generations(class))
            .map(|(&slot, &generation)| Handle::new(slot, generation))
    }

    /// The number of tokens of all classes.
    pub fn len(&self) -> usize {
        self.classes.iter().map(|tokens| tokens.slots.len()).sum()
    }

    /// Whether the view saw nothing.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Drops the tokens of entities that have died since, and returns how many are left.
    pub fn revalidate(&mut self, store: &Store) -> usize {
        for Tokens { slots, generations } in &mut self.classes {
            let mut kept = 0;
            for index in 0..slots.len() {
                (slots[kept], generations[kept]) = (slots[index], generations[index]);
                kept += usize::from(store.contains(Handle::new(slots[index], generations[index])));
            }
            slots.truncate(kept);
            generations.truncate(kept);
        }
        self.len()
    }

    pub(crate) fn fill(&mut self, spatial: Spatial<'_>, frustum: &Frustum, frame: u64) {
        self.frame = Some(frame);
        for Tokens { slots, generations } in &mut self.classes {
            slots.clear();
            generations.clear();
        }
        spatial.layers(self.layers).for_each_leaf(
            frustum,
            |cell, lanes| dispatch!(spatial.level, simd => self.route(simd, cell, lanes)),
        );
    }

    #[inline(always)]
    fn route<S: Simd>(&mut self, simd: S, cell: &SpatialCell, mut lanes: u64) {
        let columns = [cell.ids.map(Handle::index), cell.ids.map(Handle::generation)];
        while lanes != 0 {
            let class = cell.classes[lanes.trailing_zeros() as usize];
            let hits = lanes
                & (0..LANES)
                    .fold(0, |same, lane| same | u64::from(cell.classes[lane] == class) << lane);
            lanes &= !hits;
            let Some(Tokens { slots, generations }) =
                class.map(|class| &mut self.classes[class as usize])
            else {
                continue;
            };
            for (out, mut column) in [slots, generations].into_iter().zip(columns) {
                // Dense hits are in place already; sparse ones are compressed to the front.
                if hits & (hits + 1) != 0 {
                    column = u32x16::load_array(simd, column)
                        .compress(mask32x16::from_bitmask(simd, hits))
                        .to_array();
                }
                append_first(out, &column, hits.count_ones());
            }
        }
    }
}
