//! The one buffer through which shaders find everything else. `scene.wgsl` is its reader.
//!
//! A GPU row is a page number and a row within that page. The directory holds:
//!
//! - for each page, its length and a block with the handle of each row, which is zero if the row
//!   is dead: liveness, slot mirror and generations in one;
//! - for each 1,024 slots in use, a block with the row of each. An entry may be stale, since a
//!   handle resolves only if the row that it leads to holds that same handle;
//! - for each component, which of its buffer's pages serves each page, and the reverse.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::buffer::BufferId;
use super::device::Gpu;
use super::error::GpuError;
use super::plan::{Plan, Source, Stream};
use super::ranges::{RegionPool, Serial};
use crate::storage::PAGE_ROWS;

/// What a list holds where nothing was set, and the row of no entity.
pub(super) const NULL: u32 = u32::MAX;

/// The addresses of the fixed lists' headers.
pub(super) const HANDLE_BLOCKS: u32 = 0;
pub(super) const PAGE_LENGTHS: u32 = 2;
pub(super) const SLOT_BLOCKS: u32 = 4;
/// The record of every component that no entity has had. It is never written.
pub(super) const EMPTY_RECORD: u32 = 6;

/// A component's record is the headers of its two lists, and its number of entities.
pub(super) const RECORD_WORDS: u32 = 5;

pub(super) const LITERALS: Stream =
    Stream { source: Source::Literal, target: BufferId::DIRECTORY, width: 1 };

/// What allocating and freeing need to know.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) gpu: &'a Gpu,
    /// The upload that is being prepared.
    pub(super) serial: Serial,
}

/// A growable array of words in the directory. Its header is its address and its length.
pub(super) struct List {
    header: u32,
    region: Range<u32>,
    words: Vec<u32>,
}

impl List {
    pub(super) fn new(header: u32) -> Self {
        Self { header, region: 0..0, words: Vec::new() }
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> u32 {
        self.words.get(index).copied().unwrap_or(NULL)
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }
}

pub(super) struct Directory {
    pub(super) regions: RegionPool,
    /// Single words by address, kept until an upload has succeeded.
    pending: FxHashMap<u32, u32>,
}

impl Directory {
    pub(super) fn new() -> Self {
        let mut regions = RegionPool::default();
        let Ok(_header) = regions.allocate((EMPTY_RECORD + RECORD_WORDS).into(), |_| {
            Ok::<_, std::convert::Infallible>(())
        });
        Self { regions, pending: FxHashMap::default() }
    }

    pub(super) fn allocate(
        &mut self,
        cx: Context<'_>,
        words: usize,
    ) -> Result<Range<u32>, GpuError> {
        self.regions.allocate(words as u64, |end| {
            cx.gpu.check_size(BufferId::DIRECTORY.fixed_name(), 4 * end)
        })
    }

    pub(super) fn write(&mut self, address: u32, value: u32) {
        self.pending.insert(address, value);
    }

    /// Makes `list` long enough to have `index`.
    pub(super) fn cover(
        &mut self,
        cx: Context<'_>,
        list: &mut List,
        index: usize,
    ) -> Result<(), GpuError> {
        let mut unwritten = list.words.len();
        if index < unwritten {
            return Ok(());
        }
        if index >= list.region.len() {
            let old = std::mem::replace(
                &mut list.region,
                self.allocate(cx, (index + 1).next_power_of_two().max(16))?,
            );
            old.clone().for_each(|address| _ = self.pending.remove(&address));
            self.regions.retire(old, cx.serial);
            self.write(list.header, list.region.start);
            unwritten = 0;
        }
        list.words.resize(index + 1, NULL);
        (unwritten..=index)
            .for_each(|index| self.write(list.region.start + index as u32, list.words[index]));
        self.write(list.header + 1, list.words.len() as u32);
        Ok(())
    }

    /// `list` must cover `index`.
    pub(super) fn set(&mut self, list: &mut List, index: usize, value: u32) {
        if std::mem::replace(&mut list.words[index], value) != value {
            self.write(list.region.start + index as u32, value);
        }
    }

    /// The address of the word that holds the row of `slot`.
    #[inline]
    pub(super) fn slot_address(
        &mut self,
        cx: Context<'_>,
        blocks: &mut List,
        slot: usize,
    ) -> Result<usize, GpuError> {
        let block = slot / PAGE_ROWS;
        if blocks.get(block) == NULL {
            self.cover(cx, blocks, block)?;
            let address = self.allocate(cx, PAGE_ROWS)?.start;
            self.set(blocks, block, address);
        }
        Ok(blocks.get(block) as usize + slot % PAGE_ROWS)
    }

    pub(super) fn plan(&self, plan: &mut Plan) {
        if !self.pending.is_empty() {
            let lane = plan.lane(LITERALS, 1);
            self.pending.iter().for_each(|(&address, &value)| {
                plan.lanes[lane].push(value as usize, address as usize)
            });
        }
    }

    pub(super) fn uploaded(&mut self) {
        self.pending.clear();
        self.pending.shrink_to(1024);
    }
}
