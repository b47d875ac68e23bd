use scenedb::{Query, Transform};

fn main() {
    let mut world = scenedb::World::new();
    let mut kept = None;
    world.run(|query: Query<&mut Transform>| kept = Some(query));
    drop(kept);
}
