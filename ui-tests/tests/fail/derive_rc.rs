#[derive(scenedb::Component)]
struct Shared(std::rc::Rc<u32>);

fn main() {}
