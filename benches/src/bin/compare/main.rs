//! Times SceneDB beside its peers, interleaved in one run, and checks that their results agree.

mod build;
mod ecs;
mod pack;
mod race;
mod spatial;
mod upload;

use clap::{Parser, ValueEnum};

use race::Report;

#[derive(Parser)]
struct Options {
    suite: Suite,
    /// Run only the cases whose names contain this
    filter: Option<String>,
    /// Print a list of {case, size, unit, ours, peer, peer_name}, where `peer` is the best peer
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Entities and queries, beside hecs and bevy_ecs
    Ecs,
    /// Spatial queries, beside parry3d and a flat scan
    Spatial,
    /// Packing rows for the GPU, beside encase
    Pack,
    /// Uploading changed rows, beside a full upload and one write for each range
    Upload,
    /// The build time that 100 derived structs add, beside encase's derive
    Build,
}

fn main() {
    let Options { suite, filter, json } = Options::parse();
    let mut report = Report::new(filter.unwrap_or_default(), json);
    match suite {
        Suite::Ecs => ecs::run(&mut report),
        Suite::Spatial => spatial::run(&mut report),
        Suite::Pack => pack::run(&mut report),
        Suite::Upload => upload::run(&mut report),
        Suite::Build => build::run(&mut report),
    }
    report.finish();
}
