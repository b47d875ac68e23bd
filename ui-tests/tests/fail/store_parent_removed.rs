use scenedb::{Handle, Parent};

fn main() {
    let mut world = scenedb::World::new();
    world.remove::<Parent>(Handle::INVALID);
}
