#[derive(scenedb::SceneStore)]
struct Label<'a> {
    text: &'a str,
}

fn main() {}
