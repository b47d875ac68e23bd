use scenedb::Transform;

fn main() {
    let mut world = scenedb::World::new();
    let first = world.query_mut::<&mut Transform>();
    let second = world.query_mut::<&mut Transform>();
    drop((first, second));
}
