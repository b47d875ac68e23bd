#[derive(scenedb::SceneStore)]
struct Boid {
    #[gpu]
    #[scenedb(rename = "x: u32 }")]
    code: u32,
    #[gpu]
    #[scenedb(rename = "code")]
    clash: u32,
    #[scenedb(rename = "speed")]
    cpu_only: u32,
    #[gpu]
    #[scenedb(rename)]
    unfinished: u32,
}

fn main() {}
