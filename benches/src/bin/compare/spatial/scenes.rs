//! The scenes, and what is asked of them.

use scenedb::glam::camera::rh::{proj::directx, view::look_to_mat4};
use scenedb::glam::{Quat, Vec3};
use scenedb::{Aabb, Frustum, Handle, Instance, MeshData, Ray, Spatial, Transform, World};

#[derive(scenedb::Component)]
struct Tag<const N: usize>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Uniform,
    /// Fifty clumps, from dense to loose.
    Clustered,
    /// Edges from 0.001 to 1,000, most of them small.
    MixedSizes,
    /// Uniform, in 256 tables.
    Archetypes,
    OnePoint,
}

/// Cubes in a slab, one for every 400 cubic units.
pub struct Field {
    pub world: World,
    pub handles: Vec<Handle>,
    pub extent: Vec3,
    pub rng: fastrand::Rng,
}

pub fn signed(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5
}

impl Field {
    pub fn new(layout: Layout, size: usize) -> Self {
        let (mut world, mut rng) = (World::new(), fastrand::Rng::with_seed(1));
        let extent = Vec3::new(2000.0, 100.0, 2000.0) * (size as f32 / 1e6).cbrt();
        let cube = Instance::new(world.add_mesh(MeshData::cuboid(Vec3::ONE)).unwrap());
        let clumps: Vec<_> =
            (0..50).map(|_| (signed(&mut rng) * extent, 10.0 + 60.0 * rng.f32())).collect();
        let place = |index: usize| {
            let (anywhere, (center, spread)) =
                (signed(&mut rng) * extent, clumps[index % clumps.len()]);
            let (at, edge) = match layout {
                Layout::Uniform | Layout::Archetypes => (anywhere, 1.0),
                Layout::Clustered => (center + (signed(&mut rng) + signed(&mut rng)) * spread, 1.0),
                Layout::MixedSizes => (
                    anywhere,
                    if index.is_multiple_of(1000) {
                        1e3f32.powf(rng.f32())
                    } else {
                        1e-3f32.powf(rng.f32())
                    },
                ),
                Layout::OnePoint => (Vec3::ZERO, 1.0),
            };
            (Transform::new(at, Quat::IDENTITY, Vec3::splat(edge)), cube)
        };
        let handles = world.spawn_batch((0..size).map(place)).to_vec();
        for (index, &handle) in handles.iter().enumerate().filter(|_| layout == Layout::Archetypes)
        {
            macro_rules! tags {
                ($($bit:literal)*) => { $(if index >> $bit & 1 == 1 { world.insert(handle, Tag::<$bit>).unwrap() })* };
            }
            tags!(0 1 2 3 4 5 6 7);
        }
        Self { world, handles, extent, rng }
    }

    pub fn boxes(&self) -> Vec<Aabb> {
        self.handles.iter().map(|&handle| self.world.bounds(handle).unwrap()).collect()
    }

    /// Moves `count` random cubes by up to half their size, and returns their new boxes.
    pub fn nudge(&mut self, count: usize) -> Vec<(u32, Aabb)> {
        let nudge = |_| {
            let index = self.rng.usize(..self.handles.len());
            self.world
                .get_mut::<Transform>(self.handles[index])
                .unwrap()
                .translate(signed(&mut self.rng));
            (index as u32, self.world.bounds(self.handles[index]).unwrap())
        };
        (0..count).map(nudge).collect()
    }
}

pub struct Probes {
    /// In a uniform field it holds a tenth of the cubes.
    pub frustum: Frustum,
    /// In a uniform field each holds about 100 cubes.
    pub areas: Vec<Aabb>,
    pub rays: Vec<Ray>,
}

impl Probes {
    /// Too many for a branch predictor to learn.
    pub const COUNT: usize = 1024;

    pub fn new(boxes: &[Aabb]) -> Self {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut near_a_box = || {
            (boxes[rng.usize(..boxes.len())].center() + signed(&mut rng) * 8.0, signed(&mut rng))
        };
        let view = look_to_mat4(Vec3::new(0.0, 0.0, 3.0), Vec3::NEG_Z, Vec3::Y);
        Self {
            frustum: Frustum::new(directx::perspective(0.79, 1.0, 0.1, 2000.0) * view),
            areas: (0..Self::COUNT)
                .map(|_| Aabb::around(near_a_box().0, Vec3::splat(17.5)))
                .collect(),
            rays: (0..Self::COUNT)
                .map(|_| near_a_box())
                .map(|(at, way)| Ray::new(at, (way * Vec3::new(1.0, 0.1, 1.0)).normalize()))
                .collect(),
        }
    }

    pub fn search_areas(&self, spatial: Spatial<'_>, hits: &mut Vec<Handle>) -> u64 {
        let search = |area| {
            spatial.query(area, hits);
            hits.len() as u64
        };
        self.areas.iter().map(search).sum()
    }
}
