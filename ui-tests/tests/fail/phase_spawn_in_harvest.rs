use scenedb::{Scene};

fn main() {
    let mut scene = Scene::new();
    let mut harvest = scene.simulate().end().end().unwrap();
    harvest.spawn(());
}
