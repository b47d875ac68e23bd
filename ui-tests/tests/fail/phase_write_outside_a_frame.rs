use scenedb::{Scene};

fn main() {
    let mut scene = Scene::new();
    scene.spawn(());
}
