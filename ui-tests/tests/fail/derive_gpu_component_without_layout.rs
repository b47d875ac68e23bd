#[derive(scenedb::Component)]
#[gpu]
struct Tint(f32);

fn main() {}
