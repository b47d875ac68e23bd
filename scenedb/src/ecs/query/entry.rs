//! The store's methods that borrow components.
#![allow(unsafe_code)]

use super::terms::{QueryData, ReadOnly};
use super::view::Query;
use crate::ecs::store::Store;
use crate::storage::{ByMut, ByRef, Component, Handle};

/// A mutable query first compacts a table in which more than one row in this many is a hole.
const TOLERATED_HOLES: usize = 64;

impl Store {
    /// A query that only reads.
    #[inline]
    pub fn query<Q: ReadOnly + 'static>(&self) -> Query<'_, Q> {
        // SAFETY: the store is borrowed, so nothing writes, and neither does `Q`.
        unsafe { Query::from_cache(&self.queries, self.tables.borrow()) }
    }

    /// A query that may write. For several at once, see [`Self::run`].
    ///
    /// # Panics
    /// If `Q` borrows a field mutably and again.
    #[inline]
    pub fn query_mut<Q: QueryData + 'static>(&mut self) -> Query<'_, Q> {
        // Compaction moves rows but not columns, so the matches stay current.
        let matches = self.queries.get_exclusive::<Q>(self.tables.borrow());
        for &index in &matches.tables {
            let table = &self.tables.all()[index as usize];
            if table.len() - table.live() > table.len() / TOLERATED_HOLES {
                self.tables.compact(index);
            }
        }
        // SAFETY: the store is borrowed mutably, and the cache checked that `Q` does not alias.
        unsafe { Query::new(self.tables.borrow(), matches) }
    }

    /// One component of one entity. For many lookups, [`Query::get`] is faster.
    #[inline]
    pub fn get<C: Component>(&self, handle: Handle) -> Option<C::View<'_, ByRef>> {
        let (table, row) = self.tables.row_of(handle)?;
        // SAFETY: the row is alive, and the store is borrowed.
        Some(unsafe { <&C>::item(&table.columns_of::<C>()?, row) })
    }

    /// Like [`Self::get`], for writing.
    #[inline]
    pub fn get_mut<C: Component>(&mut self, handle: Handle) -> Option<C::View<'_, ByMut>> {
        let at = self.tables.locate(handle)?;
        let (columns, row) =
            (self.tables.all()[at.table as usize].columns_of::<C>()?, at.row as usize);
        self.tables.borrow().touch(at.table);
        // SAFETY: the row is alive, and the store is borrowed mutably.
        unsafe {
            <&mut C>::flag(&columns, row..row + 1);
            Some(<&mut C>::item(&columns, row))
        }
    }
}
