use scenedb::{Scene, SimulateWitness};

fn main() {
    let mut scene = Scene::new();
    fn edit(_: &mut impl SimulateWitness) {}
    edit(&mut scene.simulate().end().end().unwrap());
}
