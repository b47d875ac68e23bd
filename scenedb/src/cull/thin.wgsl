// Takes small meshes apart, and keeps only the triangles that can colour a pixel. A rasteriser
// spends nearly as long on a triangle that it rejects as on one that it draws.
//
// `occlude` records how near each pixel is certainly covered, `sift` marks the triangles that may
// show, and `emit` writes their indices.

// The threads that share one instance's triangles.
const LANES = 16u;

struct Small {
    ticket: u32,
    bucket: u32,
    row: u32,
    mesh: MeshMetadata,
    // Where the indices start that are wound as the instance needs.
    corners: u32,
    // That of its class, among those in use.
    position: u32,
}

fn small_instance(item: u32) -> Small {
    let index = atomicLoad(&cull_work[cull.rows + item]);
    let bucket = atomicLoad(&cull_work[cull.tickets + 2u * index]) - SMALL;
    let list = bucket / cull.mesh_slots;
    let mesh = scene_meshes[bucket % cull.mesh_slots];
    let corners = mesh.first_index + (list & 1u) * mesh.index_count;
    return Small(index, bucket, walked_row(index), mesh, corners, list / 2u);
}

fn walk_triangles(thread: u32, threads: u32, occluding: bool) {
    let count = atomicLoad(&cull_work[SMALL_COUNT]);
    for (var item = thread / LANES; item < count; item += threads / LANES) {
        let small = small_instance(item);
        let matrix = transform_at(small.row).matrix;
        for (var triangle = thread % LANES; 3u * triangle < small.mesh.index_count; triangle += LANES) {
            let shape = footprint(matrix, small.corners + 3u * triangle);
            if occluding {
                record_occluder(shape);
            } else if may_show(shape, ((cull.double_sided >> small.position) & 1u) != 0u) {
                atomicOr(&cull_work[cull.tickets + 2u * small.ticket + 1u], 1u << triangle);
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn occlude(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    walk_triangles(id.x, groups.x * WORKGROUP, true);
}

@compute @workgroup_size(WORKGROUP)
fn sift(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    walk_triangles(id.x, groups.x * WORKGROUP, false);
}

var<workgroup> listed: u32;
// The triangles that each class asks room for, and then where that room starts.
var<workgroup> wanted: array<atomic<u32>, 32>;
// Instances, their triangles, and the triangles left out.
var<workgroup> totals: array<atomic<u32>, 3>;

fn write_triangles(small: Small, triangles: u32, start: u32) {
    let ticket = cull.tickets + 2u * small.ticket;
    let first = cull.first_index + 3u * small.position * cull.room;
    if start + countOneBits(triangles) > cull.room {
        // There is no room, so it is drawn whole. What room was left gets empty triangles.
        for (var word = 3u * min(start, cull.room); word < 3u * cull.room; word++) {
            atomicStore(&cull_draws[first + word], 0u);
        }
        atomicStore(&cull_work[ticket], small.bucket);
        atomicStore(&cull_work[ticket + 1u], atomicAdd(&cull_work[cull.buckets + small.bucket], 1u));
        return;
    }
    var out = first + 3u * start;
    for (var rest = triangles; rest != 0u; rest &= rest - 1u) {
        for (var corner = 0u; corner < 3u; corner++) {
            let vertex = scene_indices[small.corners + 3u * firstTrailingBit(rest) + corner];
            atomicStore(&cull_draws[out], (small.ticket << VERTEX_BITS) + vertex - small.mesh.first_vertex);
            out++;
        }
    }
    atomicStore(&cull_work[ticket], THINNED | small.mesh.first_vertex);
    atomicStore(&cull_work[ticket + 1u], small.row);
    atomicAdd(&totals[0], 1u);
    atomicAdd(&totals[1], small.mesh.index_count / 3u);
    atomicAdd(&totals[2], small.mesh.index_count / 3u - countOneBits(triangles));
}

@compute @workgroup_size(WORKGROUP)
fn emit(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    if thread == 0u {
        listed = atomicLoad(&cull_work[SMALL_COUNT]);
    }
    let count = workgroupUniformLoad(&listed);
    for (var first = group.x * WORKGROUP; first < count; first += groups.x * WORKGROUP) {
        let busy = first + thread < count;
        var small: Small;
        var triangles = 0u;
        var start = 0u;
        if busy {
            small = small_instance(first + thread);
            triangles = atomicLoad(&cull_work[cull.tickets + 2u * small.ticket + 1u]);
            start = atomicAdd(&wanted[small.position], countOneBits(triangles));
        }
        workgroupBarrier();
        if thread < 32u && atomicLoad(&wanted[thread]) != 0u {
            let counter = cull.first_thinned_draw + 5u * thread;
            atomicStore(&wanted[thread], atomicAdd(&cull_draws[counter], atomicLoad(&wanted[thread])));
        }
        workgroupBarrier();
        if busy {
            write_triangles(small, triangles, start + atomicLoad(&wanted[small.position]));
        }
        workgroupBarrier();
        if thread < 32u {
            atomicStore(&wanted[thread], 0u);
        }
        workgroupBarrier();
    }
    if thread == 0u && atomicLoad(&totals[0]) != 0u {
        atomicAdd(&cull_work[INSTANCES], atomicLoad(&totals[0]));
        add_wide(TRIANGLES, atomicLoad(&totals[1]), 0u);
        add_wide(THINNED_OUT, atomicLoad(&totals[2]), 0u);
    }
}
