struct Mine(f32);

#[derive(scenedb::SceneStore)]
struct Boid {
    #[gpu]
    precise: f64,
    #[gpu]
    mine: Mine,
    #[gpu]
    sizes: [usize; 2],
}

fn main() {}
