// Puts packed values in their places. A workgroup takes one packet at a time.
//
// The inbox holds the number of packets, the offset of each, and then the packets. A packet is
// its count of items, their width in words, the place of each, and the values.

@group(0) @binding(0) var<storage, read> inbox: array<u32>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

const WORKGROUP = 128u;

@compute @workgroup_size(WORKGROUP)
fn scatter(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    for (var packet = group.x; packet < inbox[0]; packet += groups.x) {
        let start = inbox[1u + packet];
        let count = inbox[start];
        let width = inbox[start + 1u];
        let places = start + 2u;
        let values = places + count;
        for (var word = thread; word < count * width; word += WORKGROUP) {
            words[inbox[places + word / width] + word % width] = inbox[values + word];
        }
    }
}
