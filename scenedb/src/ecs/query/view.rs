//! A query over a borrowed store.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use fearless_simd::{Level, dispatch};

use super::cache::{Matches, QueryCache};
use super::iter::{QueryIter, Runs};
use super::terms::{QueryData, ReadOnly};
use crate::storage::{Handle, TablesRef};

/// The entities that match `Q`: iterate over them, or look them up by handle.
///
/// It comes from [`Store::query`](crate::Store::query), from
/// [`Store::query_mut`](crate::Store::query_mut), or as a parameter of a system. The order of
/// iteration is unspecified, but the same calls always give the same order.
///
/// ```
/// use scenedb::{Component, Handle, Without, World};
///
/// #[derive(Component)]
/// struct Mass(f32);
/// #[derive(Component)]
/// struct Fixed;
///
/// let mut world = World::new();
/// let (a, b) = (world.spawn(Mass(1.0)), world.spawn(Mass(2.0)));
/// world.spawn((Mass(9.0), Fixed));
///
/// let loose = world.query::<(Handle, &Mass, Without<Fixed>)>();
/// assert_eq!(loose.iter().map(|(_, mass, ())| mass.0).sum::<f32>(), 3.0);
///
/// let mut masses = world.query_mut::<&mut Mass>();
/// let [mut a, mut b] = masses.get_many_mut([a, b]).unwrap();
/// std::mem::swap(&mut a.0, &mut b.0);
/// ```
pub struct Query<'a, Q: QueryData> {
    pub(super) tables: TablesRef<'a>,
    pub(super) matched: &'a [u32],
    pub(super) fetches: &'a [Option<Q::Fetch>],
    /// The table and its fetch, if only one matches. Lookups then need no second array.
    only: Option<(u32, Q::Fetch)>,
    terms: PhantomData<fn(Q) -> Q>,
}

impl<'a, Q: QueryData> Query<'a, Q> {
    /// # Safety
    /// `matches` are current for `Q` and `tables`, and what `Q` borrows is free for `'a`.
    #[inline]
    pub(super) unsafe fn new(tables: TablesRef<'a>, matches: &'a Matches<Q::Fetch>) -> Self {
        if Q::WRITES {
            matches.tables.iter().for_each(|&table| tables.touch(table));
        }
        let only = match matches.tables[..] {
            [table] => matches.fetches[table as usize].map(|fetch| (table, fetch)),
            _ => None,
        };
        Self {
            tables,
            only,
            matched: &matches.tables,
            fetches: &matches.fetches,
            terms: PhantomData,
        }
    }

    /// # Safety
    /// `cache` and `tables` are of one store, and what `Q` borrows is free for `'a`.
    #[inline]
    pub(in crate::ecs) unsafe fn from_cache(cache: &'a QueryCache, tables: TablesRef<'a>) -> Self
    where
        Q: 'static,
    {
        // SAFETY: the caller's promise.
        unsafe { Self::new(tables, cache.get::<Q>(tables)) }
    }

    /// The number of entities that match.
    pub fn len(&self) -> usize {
        self.matched.iter().map(|&table| self.tables.tables[table as usize].live()).sum()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive and matches.
    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.find(handle).is_some()
    }

    /// One entity's item, if it is alive and matches.
    #[inline(always)]
    pub fn get(&self, handle: Handle) -> Option<Q::Item<'a>>
    where
        Q: ReadOnly,
    {
        // SAFETY: nothing is written, so any number of items can coexist.
        unsafe { self.item(handle) }
    }

    /// Like [`Self::get`], for a query that writes.
    #[inline(always)]
    pub fn get_mut(&mut self, handle: Handle) -> Option<Q::Item<'_>> {
        // SAFETY: the item borrows the whole query.
        unsafe { self.item(handle) }
    }

    /// Several entities' items at once. `None` if one does not match, or is named twice.
    #[inline]
    pub fn get_many_mut<const N: usize>(
        &mut self,
        handles: [Handle; N],
    ) -> Option<[Q::Item<'_>; N]> {
        let usable = |index: usize| {
            self.contains(handles[index]) && !handles[..index].contains(&handles[index])
        };
        // SAFETY: distinct live handles have distinct rows, and the items borrow the whole query.
        (0..N)
            .all(usable)
            .then(|| handles.map(|handle| unsafe { self.item(handle) }.expect("it matches")))
    }

    /// Calls `visit` on the item of each of `handles` that is alive and matches, in order.
    ///
    /// On a large store this is faster than a lookup for each, since more cache misses overlap.
    #[inline]
    pub fn for_each_of(&mut self, handles: &[Handle], mut visit: impl FnMut(Q::Item<'_>)) {
        const LOOK_AHEAD: usize = 32;
        for (index, &handle) in handles.iter().enumerate() {
            if let Some(&later) = handles.get(index + LOOK_AHEAD) {
                self.tables.prefetch(later);
            }
            // SAFETY: the query is borrowed, and `visit` cannot keep an item until the next.
            if let Some(item) = unsafe { self.item(handle) } {
                visit(item);
            }
        }
    }

    /// Iterates over the items.
    #[inline(always)]
    pub fn iter(&self) -> QueryIter<'a, Q>
    where
        Q: ReadOnly,
    {
        // SAFETY: nothing is written.
        QueryIter::new(unsafe { Runs::new(self) })
    }

    /// Like [`Self::iter`], for a query that writes.
    #[inline(always)]
    pub fn iter_mut(&mut self) -> QueryIter<'_, Q> {
        // SAFETY: the iterator borrows the whole query.
        QueryIter::new(unsafe { Runs::new(self) })
    }

    /// Calls `visit` on each item, in a loop compiled for the widest SIMD that the CPU has.
    ///
    /// That reaches as far as the compiler inlines: mark a long closure `#[inline(always)]`.
    #[inline]
    pub fn for_each<'q>(&'q mut self, mut visit: impl FnMut(Q::Item<'q>)) {
        self.fold(
            (),
            #[inline(always)]
            move |(), item| visit(item),
        );
    }

    /// Like [`Self::for_each`], with a value that is handed from item to item. It stays in
    /// registers, so a sum vectorises where one into a captured variable may not.
    #[inline]
    pub fn fold<'q, T>(&'q mut self, first: T, step: impl FnMut(T, Q::Item<'q>) -> T) -> T {
        // SAFETY: the items borrow the whole query.
        let runs = unsafe { Runs::<'q, Q>::new(self) };
        dispatch!(Level::new(), _ => runs.fold(first, step))
    }

    /// Calls `visit` on each run of consecutive rows, with a slice for each column. It is
    /// compiled as in [`Self::for_each`].
    #[inline]
    pub fn for_each_slice<'q>(&'q mut self, visit: impl FnMut(Q::Slice<'q>)) {
        // SAFETY: the slices borrow the whole query.
        let runs = unsafe { Runs::<'q, Q>::new(self) };
        dispatch!(Level::new(), _ => runs.for_each_slice(visit));
    }

    #[inline(always)]
    fn find(&self, handle: Handle) -> Option<(Q::Fetch, usize)> {
        let at = self.tables.find(handle)?;
        let fetch = match self.only {
            Some((table, fetch)) => (at.table == table).then_some(fetch)?,
            None => (*self.fetches.get(at.table as usize)?)?,
        };
        Some((fetch, at.row as usize))
    }

    /// # Safety
    /// If `Q` writes, this entity has no other item during `'i`, and no other thread has the query.
    #[inline(always)]
    unsafe fn item<'i>(&self, handle: Handle) -> Option<Q::Item<'i>> {
        let (fetch, row) = self.find(handle)?;
        // SAFETY: a live handle's row is alive; the rest is the promise of `new` and the caller.
        unsafe {
            Q::flag(&fetch, row..row + 1);
            Some(Q::item(&fetch, row))
        }
    }
}

impl<'a, Q: QueryData> IntoIterator for Query<'a, Q> {
    type Item = Q::Item<'a>;
    type IntoIter = QueryIter<'a, Q>;

    #[inline(always)]
    fn into_iter(self) -> QueryIter<'a, Q> {
        // SAFETY: the query is consumed.
        QueryIter::new(unsafe { Runs::new(&self) })
    }
}

impl<'q, Q: QueryData> IntoIterator for &'q mut Query<'_, Q> {
    type Item = Q::Item<'q>;
    type IntoIter = QueryIter<'q, Q>;

    #[inline(always)]
    fn into_iter(self) -> QueryIter<'q, Q> {
        self.iter_mut()
    }
}

impl<'a, Q: ReadOnly> IntoIterator for &Query<'a, Q> {
    type Item = Q::Item<'a>;
    type IntoIter = QueryIter<'a, Q>;

    #[inline(always)]
    fn into_iter(self) -> QueryIter<'a, Q> {
        self.iter()
    }
}
