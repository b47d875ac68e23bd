#[derive(scenedb::SceneStore)]
struct Boid {
    #[gpu(Once)]
    seed: u32,
}

fn main() {
    let mut world = scenedb::World::new();
    world.query_mut::<&mut Boid>().for_each_slice(|run| run.seed[0] = 1);
}
