#[derive(scenedb::SceneStore)]
struct Boid {
    #[gpu(Onec)]
    seed: u32,
}

fn main() {}
