#[derive(scenedb::GpuValue)]
struct Nothing;

#[derive(scenedb::GpuValue)]
enum Shape {
    Point,
    Circle(f32),
    Square { side: f32 },
}

#[derive(scenedb::GpuValue)]
union Bits {
    word: u32,
}

#[derive(scenedb::GpuValue)]
struct Color {
    #[gpu]
    red: f32,
}

fn main() {}
