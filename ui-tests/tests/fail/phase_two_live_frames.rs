use scenedb::{Scene};

fn main() {
    let mut scene = Scene::new();
    let first = scene.simulate();
    let second = scene.simulate();
    drop((first, second));
}
