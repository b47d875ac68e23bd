use scenedb::Transform;

fn main() {
    let mut world = scenedb::World::new();
    world.insert_resource(());
    world.query::<&mut Transform>();
}
