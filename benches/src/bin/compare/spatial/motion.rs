//! What 1,000 frames of motion do to the index, beside a fresh index of the same boxes.

use scenedb::glam::Vec3;
use scenedb::{LocalBounds, Transform, World};

use super::scenes::{Field, Layout, Probes, signed};
use crate::race::{Contender, OURS, Report, Stopwatch};

const SIZE: usize = 100_000;
const FRAMES: usize = 1000;

pub fn run(report: &mut Report) {
    for layout in [
        Layout::Uniform,
        Layout::Clustered,
        Layout::MixedSizes,
        Layout::Archetypes,
        Layout::OnePoint,
    ] {
        let mut rng = fastrand::Rng::with_seed(3);
        let velocities: Vec<Vec3> =
            (0..SIZE).map(|_| signed(&mut rng) * Vec3::new(0.4, 0.04, 0.4)).collect();
        age(report, &format!("all moving, {layout:?}"), layout, |field| {
            let mut all = field.world.query_mut::<(scenedb::Handle, &mut Transform)>();
            all.for_each(|(handle, mut transform)| {
                transform.translate(velocities[handle.index() as usize])
            });
        });
    }
    for layout in [Layout::Uniform, Layout::MixedSizes] {
        age(
            report,
            &format!("1% teleporting, {layout:?}"),
            layout,
            |Field { world, handles, extent, rng }| {
                for _ in 0..SIZE / 100 {
                    world
                        .get_mut::<Transform>(handles[rng.usize(..SIZE)])
                        .unwrap()
                        .set_translation(signed(rng) * *extent);
                }
            },
        );
    }
}

fn age(report: &mut Report, name: &str, layout: Layout, mut step: impl FnMut(&mut Field)) {
    let case = format!("aged box, {name}");
    if !report.wants(&case) {
        return;
    }
    let mut field = Field::new(layout, SIZE);
    field.world.spatial();
    let frame = |_| {
        let mut watch = Stopwatch::default();
        step(&mut field);
        watch.time(|| field.world.spatial());
        watch.elapsed()
    };
    let mut updates: Vec<_> = (0..FRAMES).map(frame).collect();
    updates.sort();

    let (boxes, mut fresh) = (field.boxes(), World::new());
    fresh.spawn_batch(boxes.iter().map(|&bounds| (Transform::IDENTITY, LocalBounds(bounds))));
    let probes = &Probes::new(&boxes);
    let contender = |name, mut world: World| -> Contender<'_> {
        let mut hits = Vec::new();
        let round = move |watch: &mut Stopwatch| {
            let spatial = world.spatial();
            probes.search_areas(spatial, &mut hits);
            watch.time(|| probes.search_areas(spatial, &mut hits))
        };
        (name, Box::new(round))
    };
    report.race_per(&case, SIZE, (Probes::COUNT as f64 * 1e3, "us"), || {
        vec![contender(OURS, field.world), contender("fresh index", fresh)]
    });
    report.say(&format!(
        "    updates: median {:.2?}, longest {:.2?}",
        updates[FRAMES / 2],
        updates[FRAMES - 1]
    ));
}
