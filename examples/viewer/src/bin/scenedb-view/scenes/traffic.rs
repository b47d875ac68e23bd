//! Cars that circle their blocks, and show their speed in their colour.

use std::f32::consts::{FRAC_PI_2, TAU};

use scenedb::glam::{Quat, Vec3};
use scenedb::{SceneStore, Store, Transform};
use scenedb_viewer::Paint;

/// From the middle of a block to the middle of its lane.
const LANE: f32 = 27.0;
const CORNER_RADIUS: f32 = 5.0;
const STRAIGHT: f32 = 2.0 * (LANE - CORNER_RADIUS);
/// One straight and one corner.
pub const SIDE: f32 = STRAIGHT + FRAC_PI_2 * CORNER_RADIUS;

#[derive(SceneStore)]
pub struct Car {
    pub block: Vec3,
    /// How far around the block it is.
    pub distance: f32,
    pub top_speed: f32,
    pub color: Vec3,
}

/// Where a car is, `distance` around the block at `center`.
pub fn pose(center: Vec3, distance: f32) -> Transform {
    let (side, along) = ((distance / SIDE).floor(), distance % SIDE);
    let turn = Quat::from_rotation_y(-(along - STRAIGHT).max(0.0) / CORNER_RADIUS);
    let pivot = Vec3::new(-STRAIGHT / 2.0, 0.0, STRAIGHT / 2.0 - along.min(STRAIGHT));
    let frame = Quat::from_rotation_y(-side * FRAC_PI_2);
    Transform::new(
        center + frame * (pivot - turn * Vec3::X * CORNER_RADIUS),
        frame * turn,
        Vec3::ONE,
    )
}

pub fn drive(store: &mut Store, dt: f32) {
    store.query_mut::<(&mut Car, &mut Transform, &mut Paint)>().par_for_each(
        |(mut car, mut transform, mut paint)| {
            // From 0 in the middle of a corner to 1 in the middle of a straight.
            let pace = 0.5 + 0.5 * ((*car.distance - STRAIGHT / 2.0) / SIDE * TAU).cos();
            *car.distance =
                (*car.distance + *car.top_speed * (0.45 + 0.55 * pace) * dt) % (4.0 * SIDE);
            *transform = pose(*car.block, *car.distance);
            *paint.color = *car.color * (0.6 + 0.4 * pace);
            *paint.lamps = 4.0 - 2.5 * pace;
        },
    );
}
