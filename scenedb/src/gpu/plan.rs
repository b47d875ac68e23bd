//! The list of what one upload writes where. All sizes and addresses are in words.

use std::ops::Range;

use super::buffer::BufferId;
use crate::storage::{TypeToken, for_each_bit};

/// A copy is cut into pieces of this size, which threads share out.
const COPY_WORDS: usize = 8 << 10;
/// A scatter is cut into packets of about this size, one for each workgroup.
const PACKET_WORDS: usize = 4 << 10;

/// Up to this many ranges are cheaper to copy one by one than to dispatch a scatter for.
pub(super) const FEW_RANGES: usize = 6;

/// An array of equally wide items to upload from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// Whole rows of a component.
    Component {
        table: usize,
        token: TypeToken,
    },
    /// One field of a component.
    Field {
        table: usize,
        column: usize,
    },
    /// The handle of each row; zero where it is dead.
    Handles {
        table: usize,
    },
    /// No array: each item's index is its one-word value.
    Literal,
    /// The record of each mesh slot.
    Meshes,
    /// The record of each material slot.
    Materials,
    Vertices {
        mesh: usize,
    },
    /// A mesh's indices, and then the same triangles wound the other way.
    Indices {
        mesh: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub(super) source: Source,
    pub(super) target: BufferId,
    /// The size of one item.
    pub(super) width: usize,
}

/// Up to 64 items: `first + n` for each bit `n`. Each goes `n` strides after `place`.
pub(super) struct Group {
    first: u32,
    place: u32,
    bits: u64,
}

/// Scattered items of one stream. They stay in groups until the threads that pack take over.
pub(super) struct Lane {
    pub(super) stream: Stream,
    /// The distance between the places of consecutive items.
    pub(super) stride: usize,
    groups: Vec<Group>,
}

impl Lane {
    #[inline(always)]
    pub(super) fn push_group(&mut self, first: usize, place: usize, bits: u64) {
        self.groups.push(Group { first: first as u32, place: place as u32, bits });
    }

    #[inline(always)]
    pub(super) fn push(&mut self, item: usize, place: usize) {
        if let Some(last) = self.groups.last_mut()
            && let Some(n @ 1..64) = item.checked_sub(last.first as usize)
            && place == last.place as usize + n * self.stride
        {
            last.bits |= 1 << n;
        } else {
            self.push_group(item, place, 1);
        }
    }

    /// The lane as ranges of items with their places, if it has only a few and leaves no gaps.
    fn runs(&self) -> Option<impl Iterator<Item = (Range<usize>, usize)> + use<>> {
        if self.stride != self.stream.width {
            return None;
        }
        let (mut runs, mut count): ([(Range<usize>, usize); FEW_RANGES], usize) =
            Default::default();
        for &Group { first, place, mut bits } in &self.groups {
            while bits != 0 {
                let skip = bits.trailing_zeros() as usize;
                let len = (bits >> skip).trailing_ones() as usize;
                let (start, to) = (first as usize + skip, place as usize + skip * self.stride);
                match runs[..count].last_mut() {
                    Some((items, at))
                        if items.end == start && *at + items.len() * self.stride == to =>
                    {
                        items.end += len
                    }
                    _ => {
                        *runs.get_mut(count)? = (start..start + len, to);
                        count += 1;
                    }
                }
                bits &= u64::MAX.unbounded_shl((skip + len) as u32);
            }
        }
        Some(runs.into_iter().take(count))
    }

    /// Takes back the latest items, from `first` on.
    pub(super) fn forget_from(&mut self, first: usize) {
        while self.groups.pop_if(|group| group.first as usize >= first).is_some() {}
    }

    /// Lists the items of some groups, and their places.
    pub(super) fn expand(&self, groups: Range<usize>, items: &mut [u32], places: &mut [u32]) {
        let (mut next, places) = (0, &mut places[..items.len()]);
        for &Group { first, place, bits } in &self.groups[groups] {
            for_each_bit(bits, |n| {
                (items[next], places[next]) = (first + n as u32, place + (n * self.stride) as u32);
                next += 1;
            });
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Method {
    /// Consecutive items, to consecutive words from `to`.
    Copy { to: usize },
    /// Part of a lane, as one packet: the count, the width, the places, and the values.
    Scatter { lane: usize },
}

pub(super) struct Job {
    pub(super) stream: Stream,
    pub(super) method: Method,
    /// Items of the source for a copy, and groups of the lane for a scatter.
    pub(super) range: Range<usize>,
    /// The number of items.
    pub(super) count: usize,
}

impl Job {
    /// The staging memory that it takes.
    pub(super) fn words(&self) -> usize {
        match self.method {
            Method::Copy { .. } => self.count * self.stream.width,
            Method::Scatter { .. } => 2 + self.count * (1 + self.stream.width),
        }
    }
}

/// No two jobs write one word, since the GPU runs them in no order.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) jobs: Vec<Job>,
    /// Lanes past `open` are kept for their capacity.
    pub(super) lanes: Vec<Lane>,
    open: usize,
}

impl Plan {
    pub(super) fn copy(&mut self, stream: Stream, items: Range<usize>, to: usize) {
        let most = (COPY_WORDS / stream.width).max(1);
        for start in items.clone().step_by(most) {
            let method = Method::Copy { to: to + (start - items.start) * stream.width };
            let range = start..items.end.min(start + most);
            self.jobs.push(Job { stream, method, count: range.len(), range });
        }
    }

    /// Opens an empty lane. Consecutive calls give consecutive indices.
    pub(super) fn lane(&mut self, stream: Stream, stride: usize) -> usize {
        match self.lanes.get_mut(self.open) {
            Some(lane) => (lane.stream, lane.stride) = (stream, stride),
            None => self.lanes.push(Lane { stream, stride, groups: Vec::new() }),
        }
        self.open += 1;
        self.open - 1
    }

    /// Cuts the lanes into copies or packets, and puts each buffer's copies and packets together.
    pub(super) fn finish(&mut self) {
        for lane in 0..self.open {
            if let Some(runs) = self.lanes[lane].runs() {
                runs.for_each(|(items, to)| self.copy(self.lanes[lane].stream, items, to));
                self.lanes[lane].groups.clear();
            }
        }
        for (lane, Lane { stream, groups, .. }) in self.lanes[..self.open].iter().enumerate() {
            let (mut start, mut count) = (0, 0);
            for (index, group) in groups.iter().enumerate() {
                count += group.bits.count_ones() as usize;
                if count * (1 + stream.width) >= PACKET_WORDS || index + 1 == groups.len() {
                    self.jobs.push(Job {
                        stream: *stream,
                        method: Method::Scatter { lane },
                        range: start..index + 1,
                        count,
                    });
                    (start, count) = (index + 1, 0);
                }
            }
        }
        self.jobs.sort_unstable_by_key(|job| (job.stream.target, job.method, job.range.start));
    }

    pub(super) fn clear(&mut self) {
        self.jobs.clear();
        for Lane { groups, .. } in &mut self.lanes[..self.open] {
            // What the first upload of a large scene needed would otherwise stay for good.
            let keep = (8 * groups.len()).max(1 << 14);
            groups.clear();
            if groups.capacity() > 4 * keep {
                groups.shrink_to(keep);
            }
        }
        self.open = 0;
    }

    pub(super) fn bytes(&self) -> usize {
        let groups: usize = self.lanes.iter().map(|lane| lane.groups.capacity()).sum();
        groups * size_of::<Group>() + self.jobs.capacity() * size_of::<Job>()
    }
}
