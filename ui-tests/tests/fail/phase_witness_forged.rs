use scenedb::{Scene, SimulateA};

fn main() {
    let mut scene = Scene::new();
    let _forged = SimulateA(&mut scene);
}
