struct Health(u32);

fn main() {
    let mut world = scenedb::World::new();
    world.spawn(Health(1));
}
