//! Remembers which tables each query matches, and where their columns are.
#![allow(unsafe_code)]

use std::any::{Any, TypeId, type_name};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::borrows::Borrows;
use super::terms::QueryData;
use crate::storage::{TablesRef, lock};

/// One query's view of the tables at one epoch.
pub(super) struct Matches<F> {
    epoch: u64,
    /// The tables that match.
    pub(super) tables: Vec<u32>,
    /// Indexed by table. Tables past the end have had no rows yet.
    pub(super) fetches: Vec<Option<F>>,
}

/// The values are `Matches`. They are behind `Arc` and not `Box`, which would claim to be the
/// only pointer to them each time the map moved it.
type Entries = FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>;

#[derive(Default)]
pub(crate) struct QueryCache(Mutex<Entries>);

impl QueryCache {
    /// # Safety
    /// `tables` are always those of the store that owns this cache.
    ///
    /// # Panics
    /// If the terms of `Q` alias.
    #[inline]
    pub(super) unsafe fn get<'a, Q: QueryData + 'static>(
        &'a self,
        tables: TablesRef<'a>,
    ) -> &'a Matches<Q::Fetch> {
        let matches: *const _ = current::<Q>(&mut lock(&self.0), tables);
        // SAFETY: entries are never removed, and one is written only when its epoch is stale. The
        // epoch cannot advance while `tables` is borrowed.
        unsafe { &*matches }
    }

    /// Like [`Self::get`], without taking the lock.
    #[inline]
    pub(super) fn get_exclusive<Q: QueryData + 'static>(
        &mut self,
        tables: TablesRef<'_>,
    ) -> &Matches<Q::Fetch> {
        current::<Q>(self.0.get_mut().unwrap_or_else(PoisonError::into_inner), tables)
    }
}

#[inline]
fn current<'a, Q: QueryData + 'static>(
    entries: &'a mut Entries,
    tables: TablesRef<'_>,
) -> &'a Matches<Q::Fetch> {
    let entry = entries.entry(TypeId::of::<Q>()).or_insert_with(first::<Q>);
    if entry.downcast_ref::<Matches<Q::Fetch>>().is_none_or(|matches| matches.epoch != tables.epoch)
    {
        let matches = Arc::get_mut(entry).and_then(|entry| entry.downcast_mut());
        refresh::<Q>(matches.expect("the entry is this query's alone"), tables);
    }
    entry.downcast_ref().expect("the entry is this query's")
}

#[cold]
fn first<Q: QueryData>() -> Arc<dyn Any + Send + Sync> {
    let mut borrows = Borrows::default();
    Q::describe(&mut borrows);
    Borrows::assert_disjoint(type_name::<Q>(), &[borrows]);
    // At epoch 0 no table has had room for a row, so matching nothing is right.
    Arc::new(Matches::<Q::Fetch> { epoch: 0, tables: Vec::new(), fetches: Vec::new() })
}

#[cold]
fn refresh<Q: QueryData>(matches: &mut Matches<Q::Fetch>, tables: TablesRef<'_>) {
    for &table in &matches.tables {
        matches.fetches[table as usize] = Q::fetch(&tables.tables[table as usize]);
    }
    for table in matches.fetches.len()..tables.tables.len() {
        let fetch = Q::fetch(&tables.tables[table]);
        matches.tables.extend(fetch.map(|_| table as u32));
        matches.fetches.push(fetch);
    }
    matches.epoch = tables.epoch;
}
