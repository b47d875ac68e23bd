use scenedb::{Scene};

fn main() {
    let mut scene = Scene::new();
    let mut kept = scene.simulate().end();
    scene.simulate().end().end().unwrap().end().run();
    kept.spawn(());
}
