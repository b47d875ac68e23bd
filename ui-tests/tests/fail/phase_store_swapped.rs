use scenedb::{Scene, World};

fn main() {
    let mut scene = Scene::new();
    std::mem::swap(&mut *scene.simulate(), &mut *World::new());
}
