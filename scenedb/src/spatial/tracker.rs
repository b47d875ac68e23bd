//! Works out entities' boxes, and keeps the index in step with the store.

use std::any::TypeId;
use std::sync::OnceLock;

use scenedb_derive::Component;

use super::cell::Entry;
use super::queries::Spatial;
use super::tree::Tree;
use crate::assets::{Aabb, Instance, Mesh, Registry};
use crate::ecs::{Derived, Store, Transform};
use crate::storage::{CellStorage, Consumer, Handle, PageMask, Whole, prefer_huge_pages, prefetch};

/// An entity's box in its own space. It takes the place of its mesh's, for spatial queries.
#[derive(Clone, Copy, Debug, PartialEq, Component)]
pub struct LocalBounds(pub Aabb);

/// The layers that an entity is on, as bits. An entity without this is on layer 0 alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Component)]
pub struct Layers(pub u32);

impl Default for Layers {
    fn default() -> Self {
        Self(1)
    }
}

/// Empty until the first query, so that a program that makes none pays nothing.
#[derive(Default)]
pub struct SpatialIndex(OnceLock<Index>);

struct Index {
    tree: Tree,
    /// The revision of the meshes that the boxes were made from.
    meshes: u64,
    /// Scratch for `refresh`.
    rows: Vec<u32>,
    batch: Vec<Entry>,
}

/// The columns that a table's boxes are made from.
struct Sources<'a> {
    table: &'a CellStorage,
    meshes: &'a Registry<Mesh>,
    transforms: Option<Whole<'a, Transform>>,
    instances: Option<Whole<'a, Instance>>,
    boxes: Option<Whole<'a, LocalBounds>>,
    layers: Option<Whole<'a, Layers>>,
}

impl<'a> Sources<'a> {
    fn new(store: &'a Store, table: &'a CellStorage) -> Self {
        let meshes = &store.assets().meshes;
        Self {
            table,
            meshes,
            transforms: table.whole(),
            instances: table.whole(),
            boxes: table.whole(),
            layers: table.whole(),
        }
    }

    fn has_boxes(&self) -> bool {
        self.transforms.is_some() && (self.instances.is_some() || self.boxes.is_some())
    }

    #[inline(always)]
    fn prefetch(&self, row: usize) {
        prefetch(self.table.handles(), row);
        self.transforms.iter().for_each(|column| column.prefetch(row));
        self.instances.iter().for_each(|column| column.prefetch(row));
        self.boxes.iter().for_each(|column| column.prefetch(row));
    }

    /// `None` if the row has no box that can be found.
    #[inline(always)]
    fn entry(&self, row: usize) -> Option<Entry> {
        let mesh = self
            .instances
            .as_ref()
            .and_then(|instances| self.meshes.get(instances.get(row).mesh.bits));
        let local = self.boxes.as_ref().map(|boxes| boxes.get(row).0).or(mesh.map(Mesh::bounds))?;
        let bounds = local.transformed(&self.transforms.as_ref()?.get(row).matrix);
        let layers = self.layers.as_ref().map_or(Layers::default(), |layers| *layers.get(row)).0;
        let entry =
            Entry { bounds, id: self.table.handles()[row], layers, class: mesh.map(Mesh::class) };
        bounds.size().is_finite().then_some(entry)
    }

    /// The row's entry if the index holds it: one on no layer has bounds, but no query finds it.
    #[inline(always)]
    fn indexed(&self, row: usize) -> Option<Entry> {
        self.entry(row).filter(|entry| entry.layers != 0)
    }
}

impl Index {
    fn build(store: &Store) -> Self {
        let mut tree = Tree::default();
        let tables = || {
            store
                .tables
                .all()
                .iter()
                .map(|table| Sources::new(store, table))
                .filter(Sources::has_boxes)
        };
        tree.strays.reserve(tables().map(|sources| sources.table.live()).sum());
        prefer_huge_pages(&tree.strays);
        for sources in tables() {
            for run in sources.table.runs(0..sources.table.len()) {
                for row in run {
                    tree.strays.extend(sources.indexed(row));
                }
            }
        }
        tree.rebuild();
        tree.release_scratch();
        let mut rows = Vec::new();
        for_each_change(store, false, &mut rows, |_, _| {});
        Self { tree, meshes: store.assets().meshes.revision, rows, batch: Vec::new() }
    }

    fn refresh(&mut self, store: &Store, despawned: &[Handle]) {
        /// Enough updates to overlap their cache misses, and few enough to stay in the cache.
        const BATCH: usize = 512;
        despawned.iter().for_each(|&handle| self.tree.remove(handle));
        let meshes = &store.assets().meshes;
        let remeshed = meshes.replaced > std::mem::replace(&mut self.meshes, meshes.revision);
        let Self { tree, rows, batch, .. } = self;
        for_each_change(store, remeshed, rows, |sources, rows| {
            for (index, &row) in rows.iter().enumerate() {
                rows.get(index + 12)
                    .into_iter()
                    .for_each(|&later| sources.prefetch(later as usize));
                match sources.indexed(row as usize) {
                    Some(entry) => batch.push(entry),
                    None => tree.remove(sources.table.handles()[row as usize]),
                }
                if batch.len() == BATCH {
                    tree.update_all(batch);
                    batch.clear();
                }
            }
        });
        tree.update_all(batch);
        batch.clear();
        tree.settle();
    }
}

/// Takes the marks, and visits the live rows whose boxes may have changed, some at a time. With
/// `remeshed` that is every instance. `rows` is scratch.
fn for_each_change(
    store: &Store,
    remeshed: bool,
    rows: &mut Vec<u32>,
    mut visit: impl FnMut(&Sources<'_>, &[u32]),
) {
    let watched = [
        TypeId::of::<Transform>(),
        TypeId::of::<Instance>(),
        TypeId::of::<LocalBounds>(),
        TypeId::of::<Layers>(),
    ];
    let mut marks = store.tables.marks();
    let touched = marks.take_touched(Consumer::Bounds).filter(|_| !remeshed);
    for index in touched.chain(if remeshed { 0..store.tables.all().len() } else { 0..0 }) {
        let table = &store.tables.all()[index];
        let sources = Sources::new(store, table);
        let columns = watched.map(|component| {
            table.columns(component).map(|columns| columns.start).filter(|_| sources.has_boxes())
        });
        for page in 0..table.pages() {
            // A mark on the handle is an entity that arrived, and may have lost its box on the way.
            let columns = columns.iter().flatten().map(|&column| Some(column)).chain([None]);
            let written =
                columns.filter_map(|column| marks.take(Consumer::Bounds, index, column, page));
            let all = (remeshed && sources.instances.is_some())
                .then(|| PageMask::first(table.rows_in(page)));
            if let Some(changed) = written.chain(all).reduce(|changed, more| changed.or(&more)) {
                changed.without(&table.dead_in(page)).for_each(page, |row| rows.push(row as u32));
            }
            if rows.len() >= 1024 || page + 1 == table.pages() {
                visit(&sources, rows);
                rows.clear();
            }
        }
    }
}

impl Derived for Spatial<'_> {
    type Resource = SpatialIndex;
    type Item<'a> = Spatial<'a>;

    fn refresh(store: &mut Store) {
        store.spatial();
    }

    fn borrow(index: &SpatialIndex) -> Spatial<'_> {
        Spatial::new(&index.0.get().expect("the index was refreshed").tree)
    }
}

impl Store {
    /// Spatial queries over the store as it is now.
    ///
    /// The first call builds the index. Later ones propagate transforms and take in what changed,
    /// at a cost that follows the changes.
    pub fn spatial(&mut self) -> Spatial<'_> {
        self.propagate_transforms();
        self.refresh_index();
        self.current_index();
        self.watch_despawns();
        self.current_index()
    }

    /// An entity's box in the world: its [`LocalBounds`], or else its mesh's, under its `Transform`.
    /// `None` if it has no box, or one that is empty or not finite.
    pub fn bounds(&self, handle: Handle) -> Option<Aabb> {
        let (table, row) = self.tables.row_of(handle)?;
        Some(Sources::new(self, table).entry(row)?.bounds)
    }

    /// Brings the index up to date, if there is one.
    pub(crate) fn refresh_index(&mut self) {
        let index = self.resource_or_default::<SpatialIndex>().0.take();
        // Without the list of the despawned, the index is dropped, and built again when asked for.
        if let (Some(mut index), Some(mut despawned)) = (index, self.despawned.take()) {
            index.refresh(self, &despawned);
            despawned.clear();
            self.despawned = Some(despawned);
            self.insert_resource(SpatialIndex(index.into()));
        }
    }

    /// The index, which is built if there is none. Nothing was written since `refresh_index`.
    pub(crate) fn current_index(&self) -> Spatial<'_> {
        let index = self.resource::<SpatialIndex>().expect("`refresh_index` adds the resource");
        Spatial::new(&index.0.get_or_init(|| Index::build(self)).tree)
    }

    /// Starts to list despawns for an index that was just built.
    pub(crate) fn watch_despawns(&mut self) {
        if self.despawned.is_none() && self.index_bytes().is_some() {
            self.despawned = Some(Vec::new());
        }
    }

    pub(crate) fn index_bytes(&self) -> Option<usize> {
        Some(self.resource::<SpatialIndex>()?.0.get()?.tree.bytes())
    }
}
