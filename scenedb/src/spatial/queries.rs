//! The questions that the index answers.

use fearless_simd::{Level, dispatch};
use glam::Vec3;

use super::cell::{SpatialCell, append_first};
use super::shapes::{Kernel, Ray, Shape, gaps_squared};
use super::tree::Tree;
use crate::storage::{Handle, for_each_bit};

/// An entity, and how far away it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The entity.
    pub handle: Handle,
    /// From a point, or along a ray.
    pub distance: f32,
}

impl Hit {
    /// Nearest first. Equal distances go by handle, so that results do not depend on the tree.
    fn rank(&self) -> (u32, Handle) {
        (self.distance.to_bits(), self.handle)
    }
}

/// Finds entities by their [world bounds](crate::Store::bounds).
///
/// It comes from [`Store::spatial`](crate::Store::spatial) or
/// [`HarvestPhase::spatial`](crate::HarvestPhase::spatial), or as a parameter of a system, where it
/// shows the scene as it was when the system began. Any number of threads can use it.
///
/// An entity whose box has a NaN, is infinite or is inverted is never found. A shape that has a NaN
/// or is inverted finds nothing. Each method replaces the contents of the buffer that it is given.
///
/// ```
/// use scenedb::{Aabb, LocalBounds, Ray, Sphere, Transform, World};
///
/// let mut world = World::new();
/// let unit = LocalBounds(Aabb::around([0.0; 3], [0.5; 3]));
/// let [near, far] = [2.0, 9.0].map(|x| world.spawn((Transform::from([x, 0.0, 0.0]), unit)));
///
/// let mut hits = Vec::new();
/// world.spatial().query(&Sphere::new([10.0, 0.0, 0.0], 1.0), &mut hits);
/// assert_eq!(hits, [far]);
///
/// let hit = world.spatial().cast_ray(&Ray::new([0.0; 3], [1.0, 0.0, 0.0])).unwrap();
/// assert_eq!((hit.handle, hit.distance), (near, 1.5));
/// ```
#[derive(Clone, Copy)]
pub struct Spatial<'a> {
    tree: &'a Tree,
    layers: u32,
    pub(crate) level: Level,
}

impl<'a> Spatial<'a> {
    #[inline]
    pub(super) fn new(tree: &'a Tree) -> Self {
        Self { tree, layers: u32::MAX, level: Level::new() }
    }

    /// Finds only entities that are on one of the [`Layers`](crate::Layers) of `mask`.
    pub fn layers(self, mask: u32) -> Self {
        Self { layers: mask, ..self }
    }

    /// The entities whose boxes `shape` touches, in no order. To join them with components, pass
    /// them to [`Query::for_each_of`](crate::Query::for_each_of).
    #[inline]
    pub fn query(&self, shape: &impl Shape, hits: &mut Vec<Handle>) {
        hits.clear();
        self.for_each_leaf(
            shape,
            #[inline(always)]
            |cell, lanes| {
                if lanes & (lanes + 1) == 0 {
                    append_first(hits, &cell.ids, lanes.count_ones());
                } else {
                    for_each_bit(lanes, |lane| hits.push(cell.ids[lane]));
                }
            },
        );
    }

    /// Like [`Self::query`], with a callback.
    #[inline]
    pub fn for_each(&self, shape: &impl Shape, mut visit: impl FnMut(Handle)) {
        self.for_each_leaf(shape, |cell, lanes| for_each_bit(lanes, |lane| visit(cell.ids[lane])));
    }

    #[inline]
    pub(crate) fn for_each_leaf(&self, shape: &impl Shape, visit: impl FnMut(&SpatialCell, u64)) {
        dispatch!(self.level, simd => self.tree.overlapping(simd, shape, self.layers, visit));
    }

    /// The first box that the ray hits.
    pub fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        self.cast_ray_with(ray, |hit| Some(hit.distance))
    }

    /// The first entity that the ray hits according to `refine`, which is given each box that could
    /// hold a nearer hit. It returns the exact distance, or `None` to pass through.
    #[inline]
    pub fn cast_ray_with(
        &self,
        ray: &Ray,
        mut refine: impl FnMut(Hit) -> Option<f32>,
    ) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.along(ray, |hit| {
            let exact = refine(hit).filter(|&distance| distance <= ray.reach);
            let exact =
                exact.map(|distance| Hit { distance: distance.max(hit.distance).abs(), ..hit });
            best = best.into_iter().chain(exact).min_by_key(Hit::rank);
            best.map_or(f32::INFINITY, |best| best.distance)
        });
        best
    }

    /// Every box that the ray hits, nearest first.
    pub fn cast_ray_all(&self, ray: &Ray, hits: &mut Vec<Hit>) {
        hits.clear();
        self.along(ray, |hit| {
            hits.push(hit);
            f32::INFINITY
        });
        hits.sort_unstable_by_key(Hit::rank);
    }

    #[inline]
    fn along(&self, ray: &Ray, mut visit: impl FnMut(Hit) -> f32) {
        if ray.is_valid() {
            let (prepared, visit) =
                (ray.prepare(), |handle, distance| visit(Hit { handle, distance }));
            dispatch!(self.level, simd => {
                self.tree.nearest_first(simd, self.layers, #[inline(always)] |cell| prepared.hits(simd, cell), visit)
            });
        }
    }

    /// The `count` boxes that are nearest to `point`, nearest first.
    pub fn nearest(&self, point: impl Into<Vec3>, count: usize, hits: &mut Vec<Hit>) {
        /// Up to this many hits are kept sorted; more are gathered and then thinned out.
        const FEW: usize = 32;
        hits.clear();
        let (point, mut limit) = (point.into(), f32::INFINITY);
        if count == 0 || !point.is_finite() {
            return;
        }
        let visit = |handle, distance| {
            let hit = Hit { handle, distance };
            hits.push(hit);
            if count <= FEW {
                let mut place = hits.len() - 1;
                while place > 0 && hits[place - 1].rank() > hit.rank() {
                    hits[place] = hits[place - 1];
                    place -= 1;
                }
                hits[place] = hit;
                hits.truncate(count);
                limit = hits.get(count - 1).map_or(limit, |last| last.distance);
            } else if hits.len() / 2 >= count {
                limit = hits.select_nth_unstable_by_key(count - 1, Hit::rank).1.distance;
                hits.truncate(count);
            }
            limit
        };
        dispatch!(self.level, simd => self.tree.nearest_first(
            simd,
            self.layers,
            #[inline(always)] |cell| (gaps_squared(point, cell.mins(simd), cell.maxs(simd)), u64::MAX),
            visit,
        ));
        hits.sort_unstable_by_key(Hit::rank);
        hits.truncate(count);
        hits.iter_mut().for_each(|hit| hit.distance = hit.distance.sqrt());
    }

    /// Visits each two entities whose boxes touch, once and in no order.
    #[inline]
    pub fn for_each_pair(&self, visit: impl FnMut(Handle, Handle)) {
        self.tree.for_each_pair(self.level, self.layers, visit);
    }

    /// Like [`Self::for_each_pair`], into a buffer, and on threads if the `rayon` feature is on.
    pub fn pairs(&self, pairs: &mut Vec<(Handle, Handle)>) {
        pairs.clear();
        self.tree.collect_pairs(self.level, self.layers, pairs);
    }
}
