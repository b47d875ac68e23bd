#[derive(scenedb::SceneStore)]
struct Socket {
    id: u32,
}

impl Drop for Socket {
    fn drop(&mut self) {}
}

fn main() {}
