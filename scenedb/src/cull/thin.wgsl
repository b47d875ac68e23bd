// Takes small meshes apart, and keeps only the triangles that can colour a pixel. A rasteriser
// spends as long on a triangle that it rejects as on one that it draws, and on a tiny instance as
// on a full batch of vertices.

// How far, in pixels, snapping to the rasteriser's grid can move a corner, with a margin.
const SNAP = 1.0 / 128.0;

// A corner in pixels with y up, how far off that may be, and its clip-space w.
fn project(matrix: mat4x4<f32>, vertex: u32) -> vec4<f32> {
    let world = matrix * vec4(scene_vertices[vertex].position, 1.0);
    let m = cull.clip_from_world;
    let clip = m * world;
    let magnitude = mat4x4(abs(m[0]), abs(m[1]), abs(m[2]), abs(m[3])) * abs(world);
    let rounding = 2e-7 * dot(magnitude.xy + magnitude.w, cull.size) / clip.w;
    return vec4((0.5 * clip.xy / clip.w + 0.5) * cull.size, SNAP + rounding, clip.w);
}

fn cross2(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// False only if the triangle certainly covers no pixel centre, or is a back face that is culled.
fn may_show(a: vec4<f32>, b: vec4<f32>, c: vec4<f32>, double_sided: bool) -> bool {
    let low = min(a.xy, min(b.xy, c.xy));
    let high = max(a.xy, max(b.xy, c.xy));
    // What the rasteriser has to clip gets new corners.
    if min(a.w, min(b.w, c.w)) <= 0.0 || any(low < -cull.size) || any(high > 2.0 * cull.size) {
        return true;
    }
    let error = max(a.z, max(b.z, c.z));
    // Moving the corners by `error` changes no cross product below by more than this.
    let slack = 4.0 * error * (high.x - low.x + high.y - low.y + 4.0 * error);
    let area = cross2(b.xy - a.xy, c.xy - a.xy);
    if area < -slack && !double_sided {
        return false;
    }
    let first = ceil(low - error - 0.5) + 0.5;
    let last = floor(high + error - 0.5) + 0.5;
    if any(first > last) {
        return false;
    }
    if any(last - first > vec2(1.0)) {
        return true;
    }
    for (var corner = 0u; corner < 4u; corner++) {
        let p = select(first, last, vec2((corner & 1u) != 0u, corner >= 2u));
        let sides = vec3(cross2(a.xy - p, b.xy - p), cross2(b.xy - p, c.xy - p), cross2(c.xy - p, a.xy - p));
        if all(sides >= vec3(-slack)) || (double_sided && all(sides <= vec3(slack))) {
            return true;
        }
    }
    return false;
}

// The triangles that each class asks room for, and then where that room starts.
var<workgroup> wanted: array<atomic<u32>, 32>;
// Instances, their triangles, and the triangles left out.
var<workgroup> totals: array<atomic<u32>, 3>;

@compute @workgroup_size(WORKGROUP)
fn thin(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    for (var first = group.x * WORKGROUP; first < cull.span; first += groups.x * WORKGROUP) {
        let index = first + thread;
        let ticket = cull.tickets + 2u * index;
        let state = atomicLoad(&cull_work[ticket]);
        let small = state >= SMALL && state < THINNED;
        let bucket = select(0u, state - SMALL, small);
        let list = bucket / cull.mesh_slots;
        let mesh = scene_meshes[bucket % cull.mesh_slots];
        let corners = mesh.first_index + (list & 1u) * mesh.index_count;
        let position = list / 2u;

        var row = 0u;
        var kept = 0u;
        var start = 0u;
        if small {
            row = instance_row(index);
            let matrix = transform_at(row).matrix;
            let double_sided = ((cull.double_sided >> position) & 1u) != 0u;
            for (var triangle = 0u; 3u * triangle < mesh.index_count; triangle++) {
                let a = project(matrix, scene_indices[corners + 3u * triangle]);
                let b = project(matrix, scene_indices[corners + 3u * triangle + 1u]);
                let c = project(matrix, scene_indices[corners + 3u * triangle + 2u]);
                kept |= u32(may_show(a, b, c, double_sided)) << triangle;
            }
            start = atomicAdd(&wanted[position], countOneBits(kept));
        }
        workgroupBarrier();
        if thread < 32u && atomicLoad(&wanted[thread]) != 0u {
            let counter = cull.first_thinned_draw + 5u * thread;
            atomicStore(&wanted[thread], atomicAdd(&cull_draws[counter], atomicLoad(&wanted[thread])));
        }
        workgroupBarrier();

        if small {
            start += atomicLoad(&wanted[position]);
            var out = cull.first_index + 3u * (position * cull.room + start);
            if start + countOneBits(kept) <= cull.room {
                atomicAdd(&totals[0], 1u);
                atomicAdd(&totals[1], mesh.index_count / 3u);
                atomicAdd(&totals[2], mesh.index_count / 3u - countOneBits(kept));
                for (; kept != 0u; kept &= kept - 1u) {
                    for (var corner = 0u; corner < 3u; corner++) {
                        let vertex = scene_indices[corners + 3u * firstTrailingBit(kept) + corner];
                        atomicStore(&cull_draws[out + corner], (index << VERTEX_BITS) + vertex - mesh.first_vertex);
                    }
                    out += 3u;
                }
                atomicStore(&cull_work[ticket], THINNED | mesh.first_vertex);
                atomicStore(&cull_work[ticket + 1u], row);
            } else {
                // There is no room, so it is drawn whole. What room was left gets empty triangles.
                for (var word = 3u * min(start, cull.room); word < 3u * cull.room; word++) {
                    atomicStore(&cull_draws[out + word - 3u * start], 0u);
                }
                atomicStore(&cull_work[ticket], bucket);
                atomicStore(&cull_work[ticket + 1u], atomicAdd(&cull_work[cull.buckets + bucket], 1u));
            }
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
