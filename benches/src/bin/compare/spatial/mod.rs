//! The spatial suite, beside parry3d's `Bvh` and a flat SIMD scan.

mod flat;
mod motion;
mod parry;
mod scenes;

use std::cell::RefCell;
use std::rc::Rc;

use scenedb::{Handle, Spatial};

use crate::race::{Contender, OURS, Report, Stopwatch};
use flat::Flat;
use parry::{PARRY, Parry};
use scenes::{Field, Layout, Probes};

const NEIGHBOURS: usize = 8;

pub fn run(report: &mut Report) {
    for size in [10_000, 1_000_000] {
        queries(report, Layout::Uniform, size);
        report.race("update after 1% moved", size, "ns/entity", || update(size));
        report.race("build", size, "ns/entity", || build(size));
    }
    report.summarize();
    for layout in [Layout::Clustered, Layout::MixedSizes, Layout::Archetypes, Layout::OnePoint] {
        queries(report, layout, if layout == Layout::OnePoint { 10_000 } else { 100_000 });
    }
    report.summarize();
    motion::run(report);
}

/// One scene in each of the three forms.
struct Subjects {
    field: RefCell<Field>,
    parry: RefCell<Parry>,
    flat: Flat,
    probes: Probes,
}

fn queries(report: &mut Report, layout: Layout, size: usize) {
    let subjects = std::cell::LazyCell::new(|| {
        let field = Field::new(layout, size);
        let boxes = field.boxes();
        Rc::new(Subjects {
            parry: Parry::new(&boxes).into(),
            flat: Flat::new(&boxes),
            probes: Probes::new(&boxes),
            field: field.into(),
        })
    });
    type Ours = fn(Spatial<'_>, &Probes, &mut Vec<Handle>) -> u64;
    type Peer = fn(&Subjects, &mut Vec<u32>) -> u64;
    let mut race = |name: &str, count: usize, ours: Ours, peers: &[(&'static str, Peer)]| {
        let case =
            if layout == Layout::Uniform { name.to_owned() } else { format!("{name}, {layout:?}") };
        report.race_per(&case, size, (count as f64 * 1e3, "us"), || {
            let (shared, mut hits) = (Rc::clone(&subjects), Vec::new());
            let ours = move |watch: &mut Stopwatch| {
                let mut field = shared.field.borrow_mut();
                let spatial = field.world.spatial();
                ours(spatial, &shared.probes, &mut hits);
                watch.time(|| ours(spatial, &shared.probes, &mut hits))
            };
            let mut all: Vec<Contender<'_>> = vec![(OURS, Box::new(ours))];
            for &(name, peer) in peers {
                let (shared, mut hits) = (Rc::clone(&subjects), Vec::new());
                all.push((
                    name,
                    Box::new(move |watch| {
                        (peer(&shared, &mut hits), watch.time(|| peer(&shared, &mut hits))).1
                    }),
                ));
            }
            all
        });
    };

    race(
        "frustum",
        1,
        |spatial, probes, hits| {
            spatial.query(&probes.frustum, hits);
            hits.len() as u64
        },
        &[
            (PARRY, |all, hits| all.parry.borrow().frustum(&all.probes.frustum, hits)),
            ("flat scan", |all, hits| all.flat.frustum(&all.probes.frustum, hits)),
        ],
    );
    let boxes: [(_, Peer); 2] = [
        (PARRY, |all, hits| {
            all.probes.areas.iter().map(|area| all.parry.borrow().area(area, hits)).sum()
        }),
        ("flat scan", |all, hits| {
            all.probes.areas.iter().map(|area| all.flat.area(area, hits)).sum()
        }),
    ];
    race("box", Probes::COUNT, |spatial, probes, hits| probes.search_areas(spatial, hits), &boxes);
    race(
        "ray",
        Probes::COUNT,
        |spatial, probes, _| {
            probes
                .rays
                .iter()
                .filter_map(|ray| spatial.cast_ray(ray))
                .map(|hit| hit.distance.round() as u64)
                .sum()
        },
        &[(PARRY, |all, _| {
            all.probes
                .rays
                .iter()
                .filter_map(|ray| all.parry.borrow().ray(ray))
                .map(|distance| distance.round() as u64)
                .sum()
        })],
    );
    race(
        "8 nearest",
        Probes::COUNT,
        |spatial, probes, _| {
            let mut hits = Vec::new();
            let farthest = |ray: &scenedb::Ray| {
                spatial.nearest(ray.origin, NEIGHBOURS, &mut hits);
                u64::from(hits[NEIGHBOURS - 1].distance.to_bits())
            };
            probes.rays.iter().map(farthest).sum()
        },
        &[(PARRY, |all, _| {
            all.probes
                .rays
                .iter()
                .map(|ray| {
                    u64::from(all.parry.borrow().nearest::<NEIGHBOURS>(ray.origin).to_bits())
                })
                .sum()
        })],
    );
    // At one point, every entity overlaps every other.
    if layout != Layout::OnePoint {
        let pairs: Ours = |spatial, _, _| {
            let mut pairs = Vec::new();
            spatial.pairs(&mut pairs);
            pairs.len() as u64
        };
        race("overlapping pairs", 1, pairs, &[(PARRY, |all, _| all.parry.borrow_mut().pairs())]);
    }
}

/// Ours includes finding the changes and working out their boxes; parry is handed both.
fn update(size: usize) -> Vec<Contender<'static>> {
    let [mut ours, mut theirs] = [(); 2].map(|()| Field::new(Layout::Uniform, size));
    let (mut parry, area) = (Parry::new(&theirs.boxes()), Probes::new(&theirs.boxes()).areas[0]);
    ours.world.spatial();
    let ours = move |watch: &mut Stopwatch| {
        ours.nudge(size / 100);
        let mut hits = Vec::new();
        watch.time(|| ours.world.spatial()).query(&area, &mut hits);
        hits.len() as u64
    };
    let parry = move |watch: &mut Stopwatch| {
        let moved = theirs.nudge(size / 100);
        watch.time(|| parry.update(&moved));
        parry.area(&area, &mut Vec::new())
    };
    vec![(OURS, Box::new(ours)), (PARRY, Box::new(parry))]
}

fn build(size: usize) -> Vec<Contender<'static>> {
    let boxes = Field::new(Layout::Uniform, size).boxes();
    let area = Probes::new(&boxes).areas[0];
    let ours = move |watch: &mut Stopwatch| {
        let (mut field, mut hits) = (Field::new(Layout::Uniform, size), Vec::new());
        watch.time(|| field.world.spatial()).query(&area, &mut hits);
        hits.len() as u64
    };
    let parry = |strategy| -> Contender<'static> {
        let boxes = boxes.clone();
        (
            PARRY,
            Box::new(move |watch| {
                watch.time(|| Parry::with_strategy(&boxes, strategy)).area(&area, &mut Vec::new())
            }),
        )
    };
    vec![
        (OURS, Box::new(ours)),
        parry(parry3d::partitioning::BvhBuildStrategy::Binned),
        parry(parry3d::partitioning::BvhBuildStrategy::Ploc),
    ]
}
