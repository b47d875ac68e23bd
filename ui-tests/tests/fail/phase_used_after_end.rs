use scenedb::{Scene};

fn main() {
    let mut scene = Scene::new();
    let mut sim = scene.simulate();
    sim.end();
    sim.spawn(());
}
