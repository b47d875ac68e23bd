use scenedb::Transform;

fn main() {
    let mut world = scenedb::World::new();
    let entity = world.spawn(Transform::IDENTITY);
    let mut query = world.query_mut::<&mut Transform>();
    let both = (query.get_mut(entity), query.get_mut(entity));
    drop(both);
}
