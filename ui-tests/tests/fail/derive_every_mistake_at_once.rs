#[derive(scenedb::SceneStore)]
#[gpu]
struct Boid {
    #[gpu(Once, DirtyTracked)]
    two_modes: u32,
    #[gpu]
    #[gpu]
    twice: u32,
    #[gpu = "Once"]
    assigned: u32,
    #[gpu("Once")]
    quoted: u32,
    #[gpu(rename = "x")]
    misplaced: u32,
    #[gpu]
    name: String,
}

fn main() {}
