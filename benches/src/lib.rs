//! What the criterion benchmarks and `compare` share.

use scenedb::glam::Vec3;
use scenedb::{Handle, LocalTransform, Store, Transform, wgpu};

/// The fastest adapter's device, with timestamps if it has them.
///
/// # Panics
/// If there is no adapter.
pub fn open_gpu() -> (wgpu::Device, wgpu::Queue) {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let wanted = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(instance.request_adapter(&wanted)).expect("a GPU adapter");
    eprintln!("adapter: {}", adapter.get_info().name);
    let mut descriptor = scenedb::device_descriptor(&adapter);
    descriptor.required_features |= adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
    pollster::block_on(adapter.request_device(&descriptor)).expect("a device")
}

/// `count` distinct indices below `len`, in random order.
pub fn sample(rng: &mut fastrand::Rng, len: usize, count: usize) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    (0..count).for_each(|index| indices.swap(index, rng.usize(index..len)));
    indices.truncate(count);
    indices
}

/// The parent of `node` in a forest whose trees have 100 nodes, each with up to four children.
pub fn parent_in_forest(node: usize) -> Option<usize> {
    Some(node / 100 * 100 + (node % 100).checked_sub(1)? / 4)
}

/// Spawns that forest, with every node one unit from its parent.
pub fn spawn_forest(store: &mut Store, nodes: usize) -> Vec<Handle> {
    let node = (Transform::IDENTITY, LocalTransform(Vec3::X.into()));
    let handles = store.spawn_batch(std::iter::repeat_n(node, nodes)).to_vec();
    for (child, parent) in (0..nodes).filter_map(|node| Some((node, parent_in_forest(node)?))) {
        store.set_parent(handles[child], handles[parent]).expect("a forest has no cycle");
    }
    store.compact();
    store.propagate_transforms();
    handles
}
