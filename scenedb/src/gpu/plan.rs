//! The list of what one upload writes where. All sizes and addresses are in words.

use std::ops::Range;

use super::buffer::BufferId;
use crate::storage::TypeToken;

/// A copy is packed in pieces of this size, which stay in the first-level cache.
const COPY_WORDS: usize = 8 << 10;
/// A scatter is cut into packets of this size, one for each workgroup.
const PACKET_WORDS: usize = 4 << 10;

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

/// Scattered items of one stream.
pub(super) struct Lane {
    stream: Stream,
    pub(super) items: Vec<u32>,
    /// Where each item goes.
    pub(super) places: Vec<u32>,
}

impl Lane {
    #[inline(always)]
    pub(super) fn push(&mut self, item: usize, place: usize) {
        self.items.push(item as u32);
        self.places.push(place as u32);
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
    /// Of the source for a copy, and of the lane for a scatter.
    pub(super) items: Range<usize>,
}

impl Job {
    /// The staging memory that it takes.
    pub(super) fn words(&self) -> usize {
        match self.method {
            Method::Copy { .. } => self.items.len() * self.stream.width,
            Method::Scatter { .. } => 2 + self.items.len() * (1 + self.stream.width),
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
        let first = items.start;
        for items in split(items, COPY_WORDS / stream.width) {
            let method = Method::Copy { to: to + (items.start - first) * stream.width };
            self.jobs.push(Job { stream, method, items });
        }
    }

    /// Opens an empty lane. Consecutive calls give consecutive indices.
    pub(super) fn lane(&mut self, stream: Stream) -> usize {
        match self.lanes.get_mut(self.open) {
            Some(lane) => lane.stream = stream,
            None => self.lanes.push(Lane { stream, items: Vec::new(), places: Vec::new() }),
        }
        self.open += 1;
        self.open - 1
    }

    /// Cuts the lanes into packets, and puts each buffer's copies and packets together.
    pub(super) fn finish(&mut self) {
        for (index, lane) in self.lanes[..self.open].iter().enumerate() {
            let (stream, method) = (lane.stream, Method::Scatter { lane: index });
            let packets = split(0..lane.items.len(), PACKET_WORDS / (1 + stream.width));
            self.jobs.extend(packets.map(|items| Job { stream, method, items }));
        }
        self.jobs.sort_unstable_by_key(|job| (job.stream.target, job.method, job.items.start));
    }

    pub(super) fn clear(&mut self) {
        self.jobs.clear();
        for (index, Lane { items, places, .. }) in self.lanes.iter_mut().enumerate() {
            // What the first upload of a large scene needed would otherwise stay for good.
            let keep = if index < self.open { 8 * items.len() } else { 0 }.max(1 << 16);
            for list in [items, places] {
                list.clear();
                if list.capacity() > 4 * keep {
                    list.shrink_to(keep);
                }
            }
        }
        self.open = 0;
    }

    pub(super) fn bytes(&self) -> usize {
        self.lanes.iter().map(|lane| 8 * lane.items.capacity()).sum::<usize>()
            + self.jobs.capacity() * size_of::<Job>()
    }
}

fn split(items: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    let (most, end) = (most.max(1), items.end);
    items.step_by(most).map(move |start| start..end.min(start + most))
}
