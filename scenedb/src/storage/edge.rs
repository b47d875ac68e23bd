//! Cached routes between tables.

use std::any::{TypeId, type_name};

use rustc_hash::FxHashMap;

use super::bundle::Bundle;
use super::table::CellStorage;
use super::token::TypeToken;

/// Where one component of a bundle is in a table.
pub(super) struct Place {
    pub(super) first: usize,
    /// Whether the edge's source table has the component.
    pub(super) present: bool,
}

/// What adding a bundle to an entity of one table, or removing it, comes to.
pub(super) struct Edge {
    pub(super) to: u32,
    /// The columns that both tables have, as (source, destination).
    pub(super) shared: Box<[(usize, usize)]>,
    /// In the destination when adding, and in the source when removing.
    pub(super) places: Box<[Place]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Route {
    pub(super) bundle: TypeId,
    pub(super) from: u32,
    pub(super) adding: bool,
}

/// Finds tables by their components and edges by their routes.
#[derive(Default)]
pub(super) struct Edges {
    tables: FxHashMap<Box<[TypeToken]>, u32>,
    /// `None` where the table lacks a component that the route removes.
    routes: FxHashMap<Route, Option<usize>>,
    edges: Vec<Edge>,
    /// The latest spawn's bundle and edge, since changes come in runs.
    last_spawn: Option<(TypeId, usize)>,
    /// Likewise for each table, the latest removal and addition.
    latest: Vec<[Option<(TypeId, usize)>; 2]>,
}

impl Edges {
    /// The edge that adds `B` to an entity with no components.
    #[inline(always)]
    pub(super) fn spawn<B: Bundle>(&mut self, tables: &mut Vec<CellStorage>) -> &Edge {
        let bundle = TypeId::of::<B>();
        let index = match self.last_spawn {
            Some((last, index)) if last == bundle => index,
            _ => self.find_spawn::<B>(tables),
        };
        &self.edges[index]
    }

    fn find_spawn<B: Bundle>(&mut self, tables: &mut Vec<CellStorage>) -> usize {
        let from = if tables.is_empty() { self.table(tables, Vec::new()) } else { 0 };
        let index = self.index::<B>(tables, from, true).expect("adding always has an edge");
        self.last_spawn = Some((TypeId::of::<B>(), index));
        index
    }

    /// # Panics
    /// If `B` names a component twice.
    #[inline(always)]
    pub(super) fn get<B: Bundle>(
        &mut self,
        tables: &mut Vec<CellStorage>,
        from: u32,
        adding: bool,
    ) -> Option<&Edge> {
        let bundle = TypeId::of::<B>();
        let index = match self.latest[from as usize][usize::from(adding)] {
            Some((last, index)) if last == bundle => index,
            _ => {
                let index = self.index::<B>(tables, from, adding)?;
                self.latest[from as usize][usize::from(adding)] = Some((bundle, index));
                index
            }
        };
        Some(&self.edges[index])
    }

    fn index<B: Bundle>(
        &mut self,
        tables: &mut Vec<CellStorage>,
        from: u32,
        adding: bool,
    ) -> Option<usize> {
        let route = Route { bundle: TypeId::of::<B>(), from, adding };
        match self.routes.get(&route) {
            Some(&index) => index,
            None => self.add(tables, route, B::tokens, type_name::<B>()),
        }
    }

    #[cold]
    fn add(
        &mut self,
        tables: &mut Vec<CellStorage>,
        route: Route,
        list_tokens: fn(&mut Vec<TypeToken>),
        bundle_name: &str,
    ) -> Option<usize> {
        let mut bundle = Vec::new();
        list_tokens(&mut bundle);
        for (index, token) in bundle.iter().enumerate() {
            assert!(
                !bundle[..index].contains(token),
                "the bundle `{bundle_name}` has `{token:?}` twice"
            );
        }
        let source = &tables[route.from as usize];
        let possible = route.adding || bundle.iter().all(|token| source.has(token.id()));
        let index = possible.then(|| {
            let edge = self.build(tables, route, &bundle);
            self.edges.push(edge);
            self.edges.len() - 1
        });
        self.routes.insert(route, index);
        index
    }

    fn build(&mut self, tables: &mut Vec<CellStorage>, route: Route, bundle: &[TypeToken]) -> Edge {
        let kept = tables[route.from as usize].tokens().filter(|token| !bundle.contains(token));
        let tokens = kept.chain(bundle.iter().copied().filter(|_| route.adding)).collect();
        let to = self.table(tables, tokens);

        let (source, destination) = (&tables[route.from as usize], &tables[to as usize]);
        let pairs = |token: TypeToken| {
            Some(source.columns(token.id())?.zip(destination.columns(token.id())?))
        };
        let holder = if route.adding { destination } else { source };
        let place = |token: &TypeToken| Place {
            first: holder.columns(token.id()).expect("the table has the whole bundle").start,
            present: source.has(token.id()),
        };
        Edge {
            to,
            shared: source.tokens().filter_map(pairs).flatten().collect(),
            places: bundle.iter().map(place).collect(),
        }
    }

    fn table(&mut self, tables: &mut Vec<CellStorage>, mut tokens: Vec<TypeToken>) -> u32 {
        tokens.sort_unstable_by_key(|token| (token.name(), token.id()));
        *self.tables.entry(tokens.into()).or_insert_with_key(|tokens| {
            tables.push(CellStorage::new(tokens));
            self.latest.push([None; 2]);
            tables.len() as u32 - 1
        })
    }
}
