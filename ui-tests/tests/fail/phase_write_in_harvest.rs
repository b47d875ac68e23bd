use scenedb::{Scene, Transform};

fn main() {
    let mut scene = Scene::new();
    let mut harvest = scene.simulate().end().end().unwrap();
    harvest.query_mut::<&mut Transform>();
}
