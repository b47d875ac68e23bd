use scenedb::{Name, ShaderInterface};

fn main() {
    let mut world = scenedb::World::new();
    world.insert_resource(());
    ShaderInterface::new().component::<Name>();
}
