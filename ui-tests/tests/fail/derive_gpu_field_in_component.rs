#[derive(scenedb::Component)]
struct Boid {
    #[gpu]
    tint: f32,
}

#[derive(scenedb::Component)]
enum State {
    Moving(#[gpu] f32),
}

fn main() {}
