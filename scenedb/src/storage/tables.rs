//! All tables and the registry, and the operations that keep the two in step.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use fearless_simd::Level;

use super::block::{CapacityError, grown, prefetch};
use super::bundle::{Bundle, RowCursor};
use super::edge::{Edge, Edges};
use super::handle::Handle;
use super::lease::{LeasePolicy, Leases};
use super::marks::{Consumer, MARKED};
use super::page::PageMask;
use super::registry::{HandleRegistry, Location, Slot, SlotAllocator};
use super::table::CellStorage;

/// A table that entities only pass through grows this far, so that it is compacted less often.
const MIN_HOLES_RECLAIMED: usize = 128;

/// A live handle's location is always a live row that holds that handle.
#[derive(Default)]
pub(crate) struct Tables {
    rows: RowStore,
    edges: Edges,
    /// Marks are written through `&mut self`, and drained through `&self` under this lock.
    draining: Mutex<()>,
}

/// The part of [`Tables`] that changes while an edge is borrowed.
#[derive(Default)]
struct RowStore {
    registry: HandleRegistry,
    tables: Vec<CellStorage>,
    /// A mark for each table that has ever had room for a row.
    touched: Vec<AtomicU8>,
    /// Advances whenever a column may have moved.
    epoch: u64,
    leases: Leases,
}

/// What queries need of the tables.
#[derive(Clone, Copy)]
pub(crate) struct TablesRef<'a> {
    slots: &'a [Slot],
    touched: &'a [AtomicU8],
    pub(crate) tables: &'a [CellStorage],
    pub(crate) epoch: u64,
}

impl TablesRef<'_> {
    /// Where `handle` lives. For a dead handle this is `None` or a table that does not exist.
    #[inline(always)]
    pub(crate) fn find(&self, handle: Handle) -> Option<Location> {
        Slot::find(self.slots, handle)
    }

    /// Starts to load what [`Self::find`] will need.
    #[inline(always)]
    pub(crate) fn prefetch(&self, handle: Handle) {
        prefetch(self.slots, handle.index() as usize);
    }

    /// Notes that a table's rows may be written.
    #[inline(always)]
    pub(crate) fn touch(&self, table: u32) {
        if let Some(mark) = self.touched.get(table as usize) {
            mark.store(MARKED, Relaxed);
        }
    }
}

impl Tables {
    #[inline(always)]
    pub(crate) fn all(&self) -> &[CellStorage] {
        &self.rows.tables
    }

    #[inline(always)]
    pub(crate) fn locate(&self, handle: Handle) -> Option<Location> {
        self.rows.registry.locate(handle)
    }

    /// The table and row of a live handle.
    #[inline(always)]
    pub(crate) fn row_of(&self, handle: Handle) -> Option<(&CellStorage, usize)> {
        let Location { table, row } = self.locate(handle)?;
        Some((&self.rows.tables[table as usize], row as usize))
    }

    #[inline(always)]
    pub(crate) fn borrow(&self) -> TablesRef<'_> {
        let RowStore { registry, tables, touched, epoch, .. } = &self.rows;
        TablesRef { slots: &registry.slots, touched, tables, epoch: *epoch }
    }

    #[inline(always)]
    pub(crate) fn split(&mut self) -> (TablesRef<'_>, &mut SlotAllocator) {
        let RowStore { registry, tables, touched, epoch, .. } = &mut self.rows;
        (
            TablesRef { slots: &registry.slots, touched, tables, epoch: *epoch },
            &mut registry.allocator,
        )
    }

    /// Spawns with `reserved`, which came from the allocator, or else with a new handle.
    #[inline(always)]
    pub(crate) fn spawn<B: Bundle>(&mut self, reserved: Option<Handle>, bundle: B) -> Handle {
        let edge = self.edges.spawn::<B>(&mut self.rows.tables);
        self.rows.ensure_room(edge.to);
        let handle = reserved.unwrap_or_else(|| self.rows.registry.allocator.reserve());
        // SAFETY: the edge is the one for spawning `B`, and its table has room.
        unsafe { self.rows.push(edge, handle, bundle) };
        handle
    }

    /// Spawns into consecutive rows, and returns where they start.
    pub(crate) fn spawn_batch<B: Bundle>(&mut self, bundles: impl Iterator<Item = B>) -> Location {
        self.reserve::<B>(bundles.size_hint().0).unwrap_or_else(|error| error.raise());
        let edge = self.edges.spawn::<B>(&mut self.rows.tables);
        let start =
            Location { table: edge.to, row: self.rows.tables[edge.to as usize].len() as u32 };
        for bundle in bundles {
            if self.rows.tables[edge.to as usize].spare() == 0 {
                self.rows.grow(edge.to, 1).unwrap_or_else(|error| error.raise());
            }
            let handle = self.rows.registry.allocator.reserve();
            // SAFETY: as in `spawn`.
            unsafe { self.rows.push(edge, handle, bundle) };
        }
        start
    }

    /// Makes room to spawn `B` that many times. Returns the table.
    pub(crate) fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<u32, CapacityError> {
        let table = self.edges.spawn::<B>(&mut self.rows.tables).to;
        self.rows.registry.reserve(additional)?;
        self.rows.make_room(table, additional)?;
        Ok(table)
    }

    /// Adds or replaces components. Returns the entity's old and new table, and the old values,
    /// which the caller drops once it is ready for a destructor to panic.
    #[inline(always)]
    pub(crate) fn insert<B: Bundle>(
        &mut self,
        handle: Handle,
        bundle: B,
    ) -> Option<([u32; 2], B::Replaced)> {
        let from = self.locate(handle)?;
        let edge = self.edges.get::<B>(&mut self.rows.tables, from.table, true)?;
        let mut row = from.row as usize;
        if edge.to != from.table {
            self.rows.ensure_room(edge.to);
            // SAFETY: `from` is the handle's location, and `put` fills the columns that are new.
            row = unsafe { self.rows.migrate(edge, handle, from) };
        }
        // SAFETY: the row is in the edge's destination, and holds what the source table had.
        let replaced = unsafe { bundle.put::<true>(&mut self.rows.cursor(edge.to, edge, row)) };
        Some(([from.table, edge.to], replaced))
    }

    /// Takes components out, if the entity has them all. Returns its old and new table too.
    #[inline(always)]
    pub(crate) fn remove<B: Bundle>(&mut self, handle: Handle) -> Option<([u32; 2], B)> {
        let from = self.locate(handle)?;
        let edge = self.edges.get::<B>(&mut self.rows.tables, from.table, false)?;
        if edge.to != from.table {
            self.rows.ensure_room(edge.to);
            // SAFETY: `from` is the handle's location, and the destination has no other columns.
            unsafe { self.rows.migrate(edge, handle, from) };
        }
        // SAFETY: the migration left exactly the bundle's values behind in the dead row.
        Some(([from.table, edge.to], unsafe {
            B::take(&mut self.rows.cursor(from.table, edge, from.row as usize))
        }))
    }

    /// The entity is gone before its destructors run, so a panic in one harms nothing.
    #[inline(always)]
    pub(crate) fn despawn(&mut self, handle: Handle) -> bool {
        let Some(Location { table, row }) = self.locate(handle) else { return false };
        self.rows.registry.free(handle);
        let table = self.rows.table_mut(table);
        // SAFETY: the row was alive, and nothing leads to it any more.
        unsafe {
            table.kill(row as usize);
            table.drop_row(row as usize);
        }
        true
    }

    /// A value of a live row. It counts as a change only with `mark`.
    pub(crate) fn value_mut(&mut self, at: Location, column: usize, mark: bool) -> &mut dyn Any {
        self.rows.table_mut(at.table).value_mut(column, at.row as usize, mark)
    }

    pub(crate) fn compact(&mut self, table: u32) {
        self.rows.compact(table);
    }

    pub(crate) fn leases(&self) -> &Leases {
        &self.rows.leases
    }

    pub(crate) fn set_lease_policy(&mut self, policy: LeasePolicy) {
        self.rows.leases.policy = policy;
    }

    /// The number of slots that have ever been used.
    pub(crate) fn slots(&self) -> usize {
        self.rows.registry.slots.len()
    }

    pub(crate) fn shrink(&mut self) {
        self.rows.epoch += 1;
        // A column that the allocator will not shrink keeps its memory, and stays usable.
        self.rows.tables.iter_mut().for_each(|table| _ = table.resize(0));
        self.rows.registry.slots.shrink_to_fit();
    }

    /// The memory that belongs to no component.
    pub(crate) fn own_bytes(&self) -> usize {
        self.rows.registry.bytes() + self.all().iter().map(CellStorage::own_bytes).sum::<usize>()
    }

    pub(crate) fn marks(&self) -> MarkReader<'_> {
        MarkReader { rows: &self.rows, level: Level::new(), _lock: super::lock(&self.draining) }
    }
}

impl RowStore {
    /// A table that has had room for a row, marked as touched.
    #[inline(always)]
    fn table_mut(&mut self, table: u32) -> &mut CellStorage {
        *self.touched[table as usize].get_mut() = MARKED;
        &mut self.tables[table as usize]
    }

    #[inline(always)]
    fn cursor<'a>(&'a mut self, table: u32, edge: &'a Edge, row: usize) -> RowCursor<'a> {
        RowCursor { columns: &mut self.table_mut(table).columns, places: edge.places.iter(), row }
    }

    #[inline(always)]
    fn ensure_room(&mut self, table: u32) {
        if self.tables[table as usize].spare() == 0 {
            self.make_room(table, 1).unwrap_or_else(|error| error.raise());
        }
    }

    /// Reclaims holes rather than growing when there are many, so that churn holds memory level.
    #[cold]
    fn make_room(&mut self, table: u32, additional: usize) -> Result<(), CapacityError> {
        let storage = &self.tables[table as usize];
        let many_holes =
            storage.len() - storage.live() >= (storage.len() / 4).max(MIN_HOLES_RECLAIMED);
        if storage.spare() < additional && many_holes {
            self.compact(table);
        }
        self.grow(table, additional)
    }

    fn grow(&mut self, table: u32, additional: usize) -> Result<(), CapacityError> {
        self.touched.resize_with(self.tables.len(), AtomicU8::default);
        let storage = &mut self.tables[table as usize];
        if storage.spare() >= additional {
            return Ok(());
        }
        let needed = storage.len().saturating_add(additional);
        u32::try_from(needed).map_err(|_| CapacityError::Entities)?;
        self.epoch += 1;
        storage.resize(grown(storage.len() + storage.spare(), needed).min(u32::MAX as usize))
    }

    fn compact(&mut self, table: u32) {
        let storage = &mut self.tables[table as usize];
        if storage.live() < storage.len() && !self.leases.block_compaction() {
            storage.compact(|handle, row| {
                self.registry.place(handle, Location { table, row: row as u32 })
            });
            *self.touched[table as usize].get_mut() = MARKED;
        }
    }

    /// # Safety
    /// `edge` spawns `B`, and its table has a spare row.
    #[inline(always)]
    unsafe fn push<B: Bundle>(&mut self, edge: &Edge, handle: Handle, bundle: B) {
        let table = &mut self.tables[edge.to as usize];
        let row = table.len();
        self.registry.place(handle, Location { table: edge.to, row: row as u32 });
        *self.touched[edge.to as usize].get_mut() = MARKED;
        // SAFETY: the caller's promise; the bundle fills every column of its table.
        unsafe {
            table.push(handle);
            bundle.put::<false>(&mut RowCursor {
                columns: &mut table.columns,
                places: edge.places.iter(),
                row,
            });
        }
    }

    /// Moves the shared columns of an entity along `edge`, and returns its new row.
    ///
    /// # Safety
    /// The entity is at `from`, where the edge starts. The edge leads to another table, which has
    /// a spare row, and the caller initialises that row's other columns.
    #[inline(always)]
    unsafe fn migrate(&mut self, edge: &Edge, handle: Handle, from: Location) -> usize {
        let indices = [from.table as usize, edge.to as usize];
        // SAFETY: the caller's promise: the tables are distinct, and both have had room for a row.
        // The edge pairs columns of one type, and a new row's group is flagged already.
        unsafe {
            let [source, destination] = self.tables.get_disjoint_unchecked_mut(indices);
            let row = destination.push(handle);
            for &(old, new) in &edge.shared {
                let (old, new) =
                    (source.columns.get_unchecked(old), destination.columns.get_unchecked(new));
                new.copy_row(row, old, from.row as usize);
            }
            source.kill(from.row as usize);
            indices
                .into_iter()
                .for_each(|table| *self.touched.get_unchecked_mut(table).get_mut() = MARKED);
            self.registry.place(handle, Location { table: edge.to, row: row as u32 });
            row
        }
    }
}

/// Takes marks, for one consumer at a time.
pub(crate) struct MarkReader<'a> {
    rows: &'a RowStore,
    level: Level,
    _lock: MutexGuard<'a, ()>,
}

impl<'a> MarkReader<'a> {
    /// The tables that may have been written since `consumer` last ran this to its end.
    pub(crate) fn take_touched(&self, consumer: Consumer) -> impl Iterator<Item = usize> + use<'a> {
        self.rows.touched.iter().enumerate().filter_map(move |(table, mark)| {
            let bits = mark.load(Relaxed);
            (bits & consumer as u8 != 0).then(|| {
                mark.store(bits & !(consumer as u8), Relaxed);
                table
            })
        })
    }

    /// The rows of one page, dead or alive, whose value in `column` is new to `consumer`.
    /// `None` stands for the handle column.
    #[inline(always)]
    pub(crate) fn take(
        &mut self,
        consumer: Consumer,
        table: usize,
        column: Option<usize>,
        page: usize,
    ) -> Option<PageMask> {
        let table = &self.rows.tables[table];
        let column = column.map_or(&table.handles, |column| &table.columns[column]);
        assert!(page < table.pages());
        // SAFETY: the page is in the table. Writers need `&mut Tables`, which `self` rules out,
        // and other readers need the lock.
        unsafe { column.take_marks(self.level, page, table.len(), consumer) }
    }

    /// A bit for each of the 64 pages from `first` on, set if [`Self::take`] may find rows there.
    #[cfg(feature = "gpu")]
    #[inline(always)]
    pub(crate) fn flagged(
        &mut self,
        consumer: Consumer,
        table: usize,
        column: Option<usize>,
        first: usize,
    ) -> u64 {
        let table = &self.rows.tables[table];
        let column = column.map_or(&table.handles, |column| &table.columns[column]);
        assert!(first < table.pages());
        // SAFETY: as in `take`.
        unsafe { column.flagged(first..table.pages().min(first + 64), consumer) }
    }

    /// Visits the live rows that have a value in any of `columns` that is new to `consumer`.
    #[inline]
    pub(crate) fn drain(
        &mut self,
        consumer: Consumer,
        table: usize,
        columns: std::ops::Range<usize>,
        mut visit: impl FnMut(usize),
    ) {
        let storage = &self.rows.tables[table];
        for page in 0..storage.pages() {
            let masks =
                columns.clone().filter_map(|column| self.take(consumer, table, Some(column), page));
            if let Some(mask) = masks.reduce(|all, mask| all.or(&mask)) {
                mask.without(&storage.dead_in(page)).for_each(page, &mut visit);
            }
        }
    }
}
