//! A town of square blocks, laid in rings around a tall centre until the instances run out.

use scenedb::glam::{Quat, Vec3};
use scenedb::{Bundle, Instance, Store, Transform};
use scenedb_viewer::{Lighting, Paint};

use super::props::Props;
use super::traffic::{self, Car};
use super::{Show, Viewpoint};

/// From one block to the next.
const PITCH: f32 = 60.0;
/// A block without its streets.
const BLOCK: f32 = 47.0;
const KERB: f32 = 0.2;

const WALLS: [[f32; 3]; 6] = [
    [0.9, 0.8, 0.65],
    [0.6, 0.28, 0.2],
    [0.85, 0.85, 0.85],
    [0.8, 0.6, 0.4],
    [0.45, 0.5, 0.55],
    [0.95, 0.9, 0.8],
];
const TOWERS: [[f32; 3]; 4] =
    [[0.35, 0.55, 0.75], [0.8, 0.82, 0.85], [0.3, 0.55, 0.55], [0.75, 0.6, 0.45]];
const ROOFS: [[f32; 3]; 3] = [[0.5, 0.14, 0.08], [0.2, 0.21, 0.25], [0.55, 0.25, 0.12]];
const CARS: [[f32; 3]; 6] = [
    [0.85, 0.05, 0.04],
    [0.95, 0.65, 0.03],
    [0.05, 0.3, 0.9],
    [0.9, 0.9, 0.9],
    [0.05, 0.6, 0.45],
    [0.9, 0.3, 0.05],
];

struct Builder<'a> {
    store: &'a mut Store,
    props: &'a Props,
    rng: fastrand::Rng,
    /// How many more instances to spawn.
    budget: usize,
    /// The share of cars that drive.
    moving: f64,
}

pub fn build(store: &mut Store, count: usize, moving: f64) -> anyhow::Result<Show> {
    let props = Props::new(store)?;
    let mut builder =
        Builder { store, props: &props, rng: fastrand::Rng::with_seed(5), budget: count, moving };
    builder.place(props.lawn, Vec3::NEG_Y * 2.0, [200_000.0, 1.0, 200_000.0], ());
    let mut ring: i32 = 0;
    while builder.budget > 0 {
        let square = (-ring..=ring).flat_map(|x| (-ring..=ring).map(move |z| (x, z)));
        for (x, z) in square.filter(|(x, z)| x.abs().max(z.abs()) == ring) {
            builder.block(Vec3::new(x as f32, 0.0, z as f32) * PITCH);
        }
        ring += 1;
    }
    Ok(Show {
        mesh_instances: count,
        lighting: Lighting::EVENING,
        step: Box::new(traffic::drive),
        viewpoint: Box::new(|seconds, aspect| {
            let offset = Quat::from_rotation_y(0.1 + seconds * 0.02) * Vec3::new(0.0, 95.0, 400.0);
            Viewpoint::facing(Vec3::Y * 20.0, offset, aspect)
        }),
    })
}

impl Builder<'_> {
    fn block(&mut self, center: Vec3) {
        let props = self.props;
        let (downtown, ground) =
            ((-(center.length() / 190.0).powi(2)).exp(), center + Vec3::Y * KERB);
        let park = self.rng.f32() < 0.1;
        self.place(props.asphalt, center - Vec3::Y, [PITCH, 1.0, PITCH], ());
        self.place(
            if park { props.lawn } else { props.pavement },
            center,
            [BLOCK, KERB, BLOCK],
            (),
        );
        self.street(center);
        if park {
            for _ in 0..22 {
                let spot = Vec3::new(self.between(-20.0, 20.0), 0.0, self.between(-20.0, 20.0));
                self.tree(ground + spot, 1.5);
            }
        } else if self.rng.f32() < downtown {
            self.tower(ground, downtown);
        } else {
            for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
                self.house(ground + Vec3::new(x, 0.0, z) * 10.0, downtown.powf(0.3));
            }
        }
    }

    fn street(&mut self, center: Vec3) {
        let props = self.props;
        for along in [-16.0, 0.0, 16.0] {
            self.place(
                props.stripe,
                center + Vec3::new(PITCH / 2.0, 0.0, along),
                [0.35, 0.05, 7.0],
                (),
            );
            self.place(
                props.stripe,
                center + Vec3::new(along, 0.0, PITCH / 2.0),
                [7.0, 0.05, 0.35],
                (),
            );
        }
        let (top_speed, start) = (self.between(9.0, 16.0), self.rng.f32());
        for side in 0..4 {
            let frame = Quat::from_rotation_y(side as f32 * std::f32::consts::FRAC_PI_2);
            let lit = Paint { color: Vec3::ONE, lamps: 4.0, windows: 0 };
            self.place(props.lamp, center + frame * Vec3::new(22.8, KERB, 22.8), [1.0; 3], lit);
            for along in [-9.0, 9.0] {
                self.tree(center + frame * Vec3::new(22.0, KERB, along), 0.9);
            }
            for slot in [0.0, 0.5] {
                let distance =
                    (side as f32 + slot + start + self.between(0.0, 0.2)) % 4.0 * traffic::SIDE;
                let color = self.pick(&CARS);
                self.car(Car { block: center, distance, top_speed, color });
            }
        }
    }

    fn car(&mut self, car: Car) {
        let vehicle = self.props.vehicles[usize::from(self.rng.f32() < 0.1)];
        let parked = (
            traffic::pose(car.block, car.distance),
            vehicle,
            Paint { color: car.color, lamps: 0.0, windows: 0 },
        );
        if self.rng.f64() < self.moving { self.spawn((parked, car)) } else { self.spawn(parked) }
    }

    fn tower(&mut self, mut base: Vec3, downtown: f32) {
        let (mut width, mut depth) = (self.between(26.0, 38.0), self.between(26.0, 38.0));
        let (mut height, facade) =
            (self.between(25.0, 50.0 + 60.0 * downtown), self.facade(&TOWERS));
        for _ in 0..self.rng.usize(1..4) {
            self.place(self.props.tower, base, [width, height, depth], facade);
            base.y += height;
            (width, depth, height) = (width * 0.72, depth * 0.72, height * 0.4);
        }
        self.place(self.props.pavement, base, [width * 0.6, 3.0, depth * 0.6], ());
        self.place(
            self.props.lamp,
            base + Vec3::Y * 3.0,
            [2.0; 3],
            Paint { color: Vec3::X, lamps: 3.0, windows: 0 },
        );
    }

    fn house(&mut self, base: Vec3, density: f32) {
        let (width, depth) = (self.between(13.0, 19.0), self.between(13.0, 19.0));
        let (floors, facade) =
            (self.between(2.0, 4.5 + 9.0 * density).floor(), self.facade(&WALLS));
        let top = base + Vec3::Y * floors * 3.2;
        self.place(self.props.building, base, [width, floors * 3.2, depth], facade);
        if floors < 5.0 {
            let tiles = Paint { color: self.pick(&ROOFS), lamps: 0.0, windows: 0 };
            self.place(self.props.roof, top, [width + 1.0, 4.5, depth + 1.0], tiles);
        } else {
            self.place(self.props.pavement, top, [width + 0.6, 0.5, depth + 0.6], ());
            let spot = Vec3::new(self.between(-4.0, 4.0), 0.5, self.between(-4.0, 4.0));
            self.place(self.props.tank, top + spot, [1.0; 3], ());
        }
    }

    fn tree(&mut self, at: Vec3, size: f32) {
        let (kind, size) = (self.rng.usize(..4) / 3, size * self.between(0.75, 1.2));
        let color = Vec3::new(self.between(0.7, 2.0), self.between(0.8, 1.2), 1.0);
        self.place(self.props.trees[kind], at, [size; 3], Paint { color, lamps: 0.0, windows: 0 });
    }

    fn facade(&mut self, colors: &[[f32; 3]]) -> Paint {
        Paint { color: self.pick(colors), lamps: 0.0, windows: self.rng.u32(1..) }
    }

    fn place(&mut self, prop: Instance, at: Vec3, size: [f32; 3], more: impl Bundle) {
        self.spawn((Transform::new(at, Quat::IDENTITY, size), prop, more));
    }

    fn spawn(&mut self, bundle: impl Bundle) {
        if self.budget > 0 {
            self.budget -= 1;
            self.store.spawn(bundle);
        }
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn pick(&mut self, colors: &[[f32; 3]]) -> Vec3 {
        colors[self.rng.usize(..colors.len())].into()
    }
}
