//! The ECS suite. Everything runs on one thread, and SceneDB's deferred compaction is timed.

mod components;
mod hierarchy;
mod iterate;
mod lookup;
mod structure;

use crate::race::{Contender, Report};

type Case = (&'static str, fn(usize) -> Vec<Contender<'static>>);

const HEADLINE: [Case; 11] = [
    ("spawn empty", structure::spawn_empty),
    ("spawn, then 4 inserts", structure::spawn_and_insert),
    ("spawn a 4-tuple", structure::spawn_tuple),
    ("spawn a batch", structure::spawn_batch),
    ("pos += vel", iterate::integrate),
    ("read 8 components", iterate::read_eight),
    ("pos += vel over 26 archetypes", iterate::integrate_fragmented),
    ("random get through a view", lookup::random_get),
    ("add and remove a component", structure::add_and_remove),
    ("despawn", structure::despawn),
    ("visit the 1% changed", lookup::visit_changed),
];

const OTHERS: [Case; 2] = [
    ("pos += vel, plain for loop", iterate::plain_loop),
    ("two fields of a wide component", iterate::wide),
];

pub fn run(report: &mut Report) {
    for cases in [&HEADLINE[..], &OTHERS] {
        report.summarize();
        for (case, contenders) in cases {
            for size in [10_000, 1_000_000] {
                report.race(case, size, "ns/entity", || contenders(size));
            }
        }
    }
    report.race("1% of a hierarchy moves", 100_000, "ns/entity", || hierarchy::contenders(100_000));
}
