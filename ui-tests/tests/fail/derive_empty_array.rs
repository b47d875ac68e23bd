#[derive(scenedb::SceneStore)]
struct Trail {
    #[gpu]
    points: [f32; 0],
}

fn main() {}
