#[derive(scenedb::SceneStore)]
#[scenedb(renmae = "A", crate = 3)]
struct Boid {
    #[scenedb]
    bare: u32,
    #[scenedb(crate = scenedb)]
    rooted: u32,
    #[gpu]
    #[scenedb(rename = "a", rename = "b")]
    twice: u32,
}

fn main() {}
