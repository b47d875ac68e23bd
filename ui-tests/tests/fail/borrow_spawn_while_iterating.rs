use scenedb::Transform;

fn main() {
    let mut world = scenedb::World::new();
    for transform in world.query::<&Transform>() {
        world.spawn(*transform);
    }
}
