//! Leases, which keep rows where they are.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use super::liveness::LivenessMask;
use super::lock;
use super::table::CellStorage;

const SLOTS: usize = 64;

/// A row of a table. Compaction moves entities between rows, unless a [`Lease`] is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row {
    /// One for each set of components.
    pub table: u32,
    /// The position within the table.
    pub index: u32,
}

/// When leases are revoked.
#[derive(Clone)]
pub struct LeasePolicy {
    /// How long a lease may hold compaction up; 2 ms by default.
    pub budget: Duration,
    /// The time since any fixed moment.
    pub clock: Arc<dyn Fn() -> Duration + Send + Sync>,
}

impl Default for LeasePolicy {
    fn default() -> Self {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Self { budget: Duration::from_millis(2), clock: Arc::new(|| START.elapsed()) }
    }
}

/// All 64 leases are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("all {SLOTS} leases are held")]
pub struct NoFreeLease;

/// Who holds a slot, and since when. The ticket is never given out twice, so that a revoked lease
/// cannot release the next holder's.
#[derive(Clone, Copy)]
struct Holder {
    ticket: u64,
    since: Duration,
}

#[derive(Default)]
struct Holders {
    held: Vec<Holder>,
    next_ticket: u64,
}

#[derive(Default)]
pub(crate) struct Leases {
    holders: Arc<Mutex<Holders>>,
    pub(crate) policy: LeasePolicy,
}

/// Keeps every entity in its [`Row`], and remembers which rows were alive, until it is dropped or
/// revoked. It borrows nothing, so a job can carry it past the end of the frame.
pub struct Lease {
    holders: Arc<Mutex<Holders>>,
    ticket: u64,
    /// Each table's length and holes.
    snapshot: Vec<(usize, LivenessMask)>,
}

impl Leases {
    pub(crate) fn acquire(&self, tables: &[CellStorage]) -> Result<Lease, NoFreeLease> {
        let (since, mut holders) = ((self.policy.clock)(), lock(&self.holders));
        if holders.held.len() == SLOTS {
            return Err(NoFreeLease);
        }
        holders.next_ticket += 1;
        let ticket = holders.next_ticket;
        holders.held.push(Holder { ticket, since });
        drop(holders);
        Ok(Lease {
            holders: self.holders.clone(),
            ticket,
            snapshot: tables.iter().map(CellStorage::snapshot).collect(),
        })
    }

    /// Revokes the leases that are past their budget, and returns whether any other is held.
    pub(crate) fn block_compaction(&self) -> bool {
        if Arc::strong_count(&self.holders) == 1 {
            return false;
        }
        let (now, mut holders) = ((self.policy.clock)(), lock(&self.holders));
        holders.held.retain(|holder| now.saturating_sub(holder.since) <= self.policy.budget);
        !holders.held.is_empty()
    }
}

impl Lease {
    /// Whether the lease outlasted its budget, after which rows may have moved.
    pub fn is_revoked(&self) -> bool {
        lock(&self.holders).held.iter().all(|holder| holder.ticket != self.ticket)
    }

    /// Whether `row` was alive when the lease was taken.
    pub fn was_live(&self, Row { table, index }: Row) -> bool {
        self.snapshot.get(table as usize).is_some_and(|(len, liveness)| {
            (index as usize) < *len && liveness.is_live(index as usize)
        })
    }

    /// The rows that were alive when the lease was taken.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let tables = self.snapshot.iter().zip(0..);
        tables
            .flat_map(|((len, _), table)| (0..*len as u32).map(move |index| Row { table, index }))
            .filter(|&row| self.was_live(row))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.holders).held.retain(|holder| holder.ticket != self.ticket);
    }
}
