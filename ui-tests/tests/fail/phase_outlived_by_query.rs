use scenedb::{Scene, Transform};

fn main() {
    let mut scene = Scene::new();
    let sim = scene.simulate();
    let first = sim.query::<&Transform>().iter().next();
    sim.end();
    println!("{first:?}");
}
