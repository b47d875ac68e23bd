#[derive(scenedb::SceneStore)]
enum State {
    Idle,
}

#[derive(scenedb::SceneStore)]
union Bits {
    word: u32,
}

fn main() {}
