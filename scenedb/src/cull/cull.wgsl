// A counting sort of the visible instances into buckets, one for each draw class, winding and
// mesh. `classify` counts, `arrange` turns the counts into draws, and `place` fills in the rows.

fn in_frustum(mesh: MeshMetadata, matrix: mat4x4<f32>) -> bool {
    let low = 0.5 * vec3(mesh.min_x, mesh.min_y, mesh.min_z);
    let high = 0.5 * vec3(mesh.max_x, mesh.max_y, mesh.max_z);
    let center = (matrix * vec4(low + high, 1.0)).xyz;
    let extent = mat3x3(abs(matrix[0].xyz), abs(matrix[1].xyz), abs(matrix[2].xyz)) * (high - low);
    // Comparing with NaN or infinity has no defined result in WGSL, so this looks at the exponents.
    let exponents = bitcast<vec3<u32>>(abs(center) + extent) & vec3(0x7f800000u);
    var inside = all(exponents != vec3(0x7f800000u));
    for (var side = 0; side < 6; side++) {
        let plane = cull.planes[side];
        inside &= dot(plane.xyz, center) + dot(abs(plane.xyz), extent) + plane.w >= 0.0;
    }
    return inside;
}

fn bucket_of(index: u32) -> u32 {
    let row = walked_row(index);
    if !transform_exists(row) {
        return NO_BUCKET;
    }
    let instance = instance_at(row);
    let slot = scene_asset_slot(instance.mesh.bits);
    if slot >= cull.mesh_slots {
        return NO_BUCKET;
    }
    let mesh = scene_meshes[slot];
    let matrix = transform_at(row).matrix;
    if mesh.handle.bits != instance.mesh.bits || mesh.index_count == 0u || !in_frustum(mesh, matrix) {
        return NO_BUCKET;
    }
    let mirrored = dot(matrix[0].xyz, cross(matrix[1].xyz, matrix[2].xyz)) < 0.0;
    let earlier_classes = (1u << scene_material(instance.material).draw_class) - 1u;
    let list = 2u * countOneBits(cull.classes & earlier_classes) + u32(mirrored);
    let small = cull.room != 0u && mesh.index_count <= 3u * 32u
        && mesh.vertex_count <= 1u << VERTEX_BITS && index < 1u << (32u - VERTEX_BITS);
    return (list * cull.mesh_slots + slot) | select(0u, SMALL, small);
}

// Neighbours mostly share a few buckets. Counting those within the workgroup first keeps a
// million instances of one mesh from queueing at one global counter.
const TALLIES = 32u;
var<workgroup> tally_counter: array<atomic<u32>, TALLIES>;
var<workgroup> tally: array<atomic<u32>, TALLIES>;

@compute @workgroup_size(WORKGROUP)
fn classify(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    for (var first = group.x * WORKGROUP; first < cull.span; first += groups.x * WORKGROUP) {
        if thread < TALLIES {
            atomicStore(&tally_counter[thread], NO_BUCKET);
            atomicStore(&tally[thread], 0u);
        }
        workgroupBarrier();

        let index = first + thread;
        let bucket = bucket_of(index);
        let visible = bucket != NO_BUCKET;
        let counter = select(SMALL_COUNT, cull.buckets + bucket, bucket < SMALL);
        let shelf = counter % TALLIES;
        if visible {
            atomicMin(&tally_counter[shelf], counter);
        }
        workgroupBarrier();

        let tallied = visible && atomicLoad(&tally_counter[shelf]) == counter;
        var rank = 0u;
        if tallied {
            rank = atomicAdd(&tally[shelf], 1u);
        } else if visible {
            rank = atomicAdd(&cull_work[counter], 1u);
        }
        workgroupBarrier();

        if tallied && rank == 0u {
            atomicStore(&tally[shelf], atomicAdd(&cull_work[counter], atomicLoad(&tally[shelf])));
        }
        workgroupBarrier();

        if tallied {
            rank += atomicLoad(&tally[shelf]);
        }
        if visible && counter == SMALL_COUNT {
            atomicStore(&cull_work[cull.rows + rank], index);
            rank = 0u;
        }
        atomicStore(&cull_work[cull.tickets + 2u * index], bucket);
        atomicStore(&cull_work[cull.tickets + 2u * index + 1u], rank);
        workgroupBarrier();
    }
}

// Instances and draws, summed over the threads up to each.
var<workgroup> sums: array<vec2<u32>, WORKGROUP>;

// Adds the 64-bit product, from the products of 16-bit halves.
fn count_triangles(instances: u32, each: u32) {
    let a = vec2(instances & 0xffffu, instances >> 16u);
    let b = vec2(each & 0xffffu, each >> 16u);
    add_wide(TRIANGLES, a.x * b.x, a.y * b.y);
    let middle = a.x * b.y + a.y * b.x;
    if middle != 0u {
        add_wide(TRIANGLES, middle << 16u, middle >> 16u);
    }
}

// One workgroup, in which each thread takes a stretch of the meshes.
@compute @workgroup_size(WORKGROUP)
fn arrange(@builtin(local_invocation_index) thread: u32) {
    let stretch = (cull.mesh_slots + WORKGROUP - 1u) / WORKGROUP;
    let first = thread * stretch;
    let last = min(first + stretch, cull.mesh_slots);
    var total = vec2(0u);

    for (var list = 0u; list < 2u * countOneBits(cull.classes); list++) {
        let buckets = cull.buckets + list * cull.mesh_slots;
        var own = vec2(0u);
        for (var slot = first; slot < last; slot++) {
            let count = atomicLoad(&cull_work[buckets + slot]);
            own += vec2(count, u32(count != 0u));
        }
        var sum = own;
        for (var reach = 1u; reach <= WORKGROUP; reach *= 2u) {
            workgroupBarrier();
            sums[thread] = sum;
            workgroupBarrier();
            if thread >= reach {
                sum += sums[thread - reach];
            }
        }

        var start = cull.rows + total.x + sum.x - own.x;
        var draw = cull.first_draw + 5u * (list * cull.mesh_slots + sum.y - own.y);
        for (var slot = first; slot < last; slot++) {
            let count = atomicExchange(&cull_work[buckets + slot], start);
            if count != 0u {
                let mesh = scene_meshes[slot];
                atomicStore(&cull_draws[draw], mesh.index_count);
                atomicStore(&cull_draws[draw + 1u], count);
                atomicStore(&cull_draws[draw + 2u], mesh.first_index + (list & 1u) * mesh.index_count);
                count_triangles(count, mesh.index_count / 3u);
                start += count;
                draw += 5u;
            }
        }
        let of_list = sums[WORKGROUP - 1u];
        total += of_list;
        if thread == 0u {
            atomicStore(&cull_draws[list], of_list.y);
        }
    }
    if thread == 0u {
        atomicAdd(&cull_work[INSTANCES], total.x);
        atomicAdd(&cull_work[DRAWS], total.y);
    }
    // `emit` counted the triangles that asked for room, which may be more than got it.
    if thread < countOneBits(cull.classes) {
        let draw = cull.first_thinned_draw + 5u * thread;
        let triangles = min(atomicLoad(&cull_draws[draw]), cull.room);
        atomicStore(&cull_draws[draw], 3u * triangles);
        atomicStore(&cull_draws[draw + 1u], 1u);
        atomicStore(&cull_draws[draw + 2u], cull.first_index + 3u * thread * cull.room);
        atomicAdd(&cull_work[DRAWS], u32(triangles != 0u));
    }
}

@compute @workgroup_size(WORKGROUP)
fn place(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    for (var index = id.x; index < cull.span; index += groups.x * WORKGROUP) {
        let bucket = atomicLoad(&cull_work[cull.tickets + 2u * index]);
        if bucket < SMALL {
            let start = atomicLoad(&cull_work[cull.buckets + bucket]);
            let rank = atomicLoad(&cull_work[cull.tickets + 2u * index + 1u]);
            atomicStore(&cull_work[start + rank], walked_row(index));
        }
    }
}
