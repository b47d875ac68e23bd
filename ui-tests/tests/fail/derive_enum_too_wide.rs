#[derive(scenedb::GpuValue)]
#[repr(u64)]
enum Wide {
    Huge = 1 << 40,
}

fn main() {}
