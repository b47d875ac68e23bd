//! The queries on parry3d's `Bvh`.

use parry3d::bounding_volume::Aabb as ParryAabb;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace};
use scenedb::glam::Vec3;
use scenedb::{Aabb, Frustum, Ray};

pub const PARRY: &str = "parry3d";

pub struct Parry {
    tree: Bvh,
    workspace: BvhWorkspace,
}

fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

fn to_parry(bounds: &Aabb) -> ParryAabb {
    ParryAabb::new(vector(bounds.min), vector(bounds.max))
}

fn bounds_of(node: &BvhNode) -> Aabb {
    Aabb::new(node.mins().to_array(), node.maxs().to_array())
}

impl Parry {
    pub fn new(boxes: &[Aabb]) -> Self {
        Self::with_strategy(boxes, BvhBuildStrategy::Binned)
    }

    pub fn with_strategy(boxes: &[Aabb], strategy: BvhBuildStrategy) -> Self {
        Self {
            tree: Bvh::from_iter(strategy, boxes.iter().map(to_parry).enumerate()),
            workspace: BvhWorkspace::default(),
        }
    }

    /// A few boxes are cheaper to insert one by one than to refit the whole tree for.
    pub fn update(&mut self, moved: &[(u32, Aabb)]) {
        moved.iter().for_each(|(index, bounds)| self.tree.insert(to_parry(bounds), *index));
    }

    pub fn frustum(&self, frustum: &Frustum, hits: &mut Vec<u32>) -> u64 {
        hits.clear();
        hits.extend(self.tree.leaves(|node| frustum.intersects(&bounds_of(node))));
        hits.len() as u64
    }

    pub fn area(&self, area: &Aabb, hits: &mut Vec<u32>) -> u64 {
        hits.clear();
        hits.extend(self.tree.intersect_aabb(&to_parry(area)));
        hits.len() as u64
    }

    pub fn ray(&self, ray: &Ray) -> Option<f32> {
        let ray = parry3d::query::Ray::new(vector(ray.origin), vector(ray.direction));
        let leaf = |index, reach| Some(self.tree.leaf_node(index)?.cast_ray(&ray, reach));
        self.tree.cast_ray(&ray, f32::MAX, leaf).map(|(_, distance)| distance)
    }

    /// The distance of the `K`th nearest box.
    pub fn nearest<const K: usize>(&self, point: Vec3) -> f32 {
        // `find_best` goes nearest first and prunes by the best cost, so a leaf's cost is made that
        // of the worst box kept.
        let kept = std::cell::RefCell::new([f32::MAX; K]);
        let leaf = |index, _| {
            let mut kept = kept.borrow_mut();
            let distance = bounds_of(self.tree.leaf_node(index)?).distance_squared(point);
            kept[K - 1] = kept[K - 1].min(distance);
            kept.sort_unstable_by(f32::total_cmp);
            Some(kept[K - 1])
        };
        self.tree.find_best(f32::MAX, |node, _| bounds_of(node).distance_squared(point), leaf);
        kept.into_inner()[K - 1].sqrt()
    }

    pub fn pairs(&mut self) -> u64 {
        let mut count = 0;
        self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut |_, _| count += 1);
        count
    }
}
