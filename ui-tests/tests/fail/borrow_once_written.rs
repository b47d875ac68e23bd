#[derive(scenedb::SceneStore)]
struct Boid {
    #[gpu(Once)]
    seed: u32,
}

fn main() {
    let mut world = scenedb::World::new();
    for boid in world.query_mut::<&mut Boid>() {
        *boid.seed = 1;
    }
}
