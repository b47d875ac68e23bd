//! Moves a fresh random share of some entities each frame.

use scenedb::{Handle, LocalTransform, Store, Transform, Without};

/// A step that moves `share` of `handles` up or down by `distance`. They must be all the entities
/// that have no local transform.
pub fn nudge(
    mut handles: Vec<Handle>,
    share: f64,
    mut distance: f32,
) -> impl FnMut(&mut Store, f32) {
    let count = (handles.len() as f64 * share).round() as usize;
    let mut rng = fastrand::Rng::with_seed(7);
    move |store, dt| {
        if count == 0 || dt == 0.0 {
            return;
        }
        distance = -distance;
        let offset = [0.0, distance, 0.0];
        let mut transforms = store.query_mut::<(&mut Transform, Without<LocalTransform>)>();
        if count == handles.len() {
            return transforms.par_for_each(|(mut transform, ())| transform.translate(offset));
        }
        for index in 0..count {
            let other = rng.usize(index..handles.len());
            handles.swap(index, other);
        }
        transforms
            .for_each_of(&handles[..count], |(mut transform, ())| transform.translate(offset));
    }
}
