// One vertex of one visible instance.
struct SceneVertex {
    // The entity's row, for `transform_at` and the other accessors.
    row: u32,
    clip_position: vec4<f32>,
    // In the world.
    position: vec3<f32>,
    // In the world, and of unit length.
    normal: vec3<f32>,
    // In the mesh's own space.
    local_position: vec3<f32>,
    uv: vec2<f32>,
    color: vec4<f32>,
}

// Takes the built-in values of the same names.
fn scene_vertex(vertex_index: u32, instance_index: u32) -> SceneVertex {
    var stored: VertexRow;
    var row: u32;
    if scene_view.thinned != 0u {
        // The index is a ticket, which has the mesh's first vertex and the row, and a vertex.
        let ticket = scene_view.starts + 2u * (vertex_index >> 7u);
        stored = scene_vertices[(scene_visible[ticket] & 0x7fffffffu) + (vertex_index & 127u)];
        row = scene_visible[ticket + 1u];
    } else {
        // Not every device offsets `instance_index` by a draw's first instance, so the vertex
        // itself says which draw this is.
        stored = scene_vertices[vertex_index];
        row = scene_visible[scene_visible[scene_view.starts + stored.mesh] + instance_index];
    }
    let matrix = transform_at(row).matrix;
    let position = matrix * vec4(stored.position, 1.0);

    let folded = unpack2x16snorm(stored.normal);
    let z = 1.0 - abs(folded.x) - abs(folded.y);
    let fold = max(-z, 0.0);
    let normal = vec3(folded + select(vec2(fold), vec2(-fold), folded >= vec2(0.0)), z);
    // The cofactors are the inverse transpose times the determinant, whose sign must go.
    let x = matrix[0].xyz;
    let y = matrix[1].xyz;
    let cofactors = mat3x3(cross(y, matrix[2].xyz), cross(matrix[2].xyz, x), cross(x, y));
    let side = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);

    return SceneVertex(
        row,
        scene_view.clip_from_world * position,
        position.xyz,
        normalize(cofactors * normal) * side,
        stored.position,
        stored.uv,
        unpack4x8unorm(stored.color),
    );
}
