const WORKGROUP = 128u;

// The counters at the start of `cull_work`. Those of triangles have 64 bits.
const INSTANCES = 0u;
const DRAWS = 1u;
const TRIANGLES = 2u;
const THINNED_OUT = 4u;
// How many small instances are listed, which is where the visible rows go later.
const SMALL_COUNT = 6u;

// A ticket is two words for each index of the walk over the instances. The first is one of:
// - a bucket, and the second is the rank within it;
// - SMALL and a bucket, and the second has a bit for each triangle that may show;
// - THINNED and the mesh's first vertex, and the second is the row;
// - NO_BUCKET.
const SMALL = 0x40000000u;
const THINNED = 0x80000000u;
const NO_BUCKET = 0xffffffffu;

// The index of a single triangle's corner is its ticket, above a vertex within its mesh.
const VERTEX_BITS = 7u;

fn add_wide(counter: u32, low: u32, high: u32) {
    let carry = atomicAdd(&cull_work[counter], low) > ~low;
    if carry || high != 0u {
        atomicAdd(&cull_work[counter + 1u], high + u32(carry));
    }
}

// The row at an index of the walk. A token whose generation is stale gives SCENE_NULL_ROW.
fn walked_row(index: u32) -> u32 {
    if cull.tokens == 0u {
        return instance_row(index);
    }
    let slot = atomicLoad(&cull_work[cull.tokens + index]);
    return scene_resolve(Handle(slot, atomicLoad(&cull_work[cull.tokens + cull.span + index])));
}
