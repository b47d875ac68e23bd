use scenedb::{HarvestPhase, Scene};

fn main() {
    let mut scene = Scene::new();
    let _harvest: HarvestPhase = scene.simulate().end();
}
