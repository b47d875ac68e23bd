@group(0) @binding(0) var<uniform> frame: Frame;

// Whether any entity has a `Paint`. Without that code, the shader needs far fewer registers.
override PAINTED: bool;

const PI = 3.14159265;

struct Surface {
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) @interpolate(flat, either) row: u32,
    @location(4) @interpolate(flat, either) material: u32,
    @location(2) normal: vec3<f32>,
    @location(3) color: vec4<f32>,
}

@vertex
fn surface(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Surface {
    let vertex = scene_vertex(index, instance);
    let material = instance_at(vertex.row).material.bits;
    return Surface(vertex.clip_position, vertex.position, vertex.row, material, vertex.normal, vertex.color);
}

fn sky(direction: vec3<f32>) -> vec3<f32> {
    let light = frame.lighting;
    return mix(light.horizon, light.sky, sqrt(saturate(direction.y)));
}

// What a surface that faces `direction` gathers from the sky and the ground.
fn ambient(direction: vec3<f32>) -> vec3<f32> {
    let light = frame.lighting;
    return mix(0.3 * light.horizon, light.sky + 0.2 * light.horizon, 0.5 + 0.5 * direction.y);
}

// GGX with Smith's height-correlated visibility and Schlick's Fresnel term.
fn lit(material: MaterialRow, normal: vec3<f32>, to_eye: vec3<f32>) -> vec3<f32> {
    let light = frame.lighting;
    let half = normalize(to_eye + light.to_sun);
    let nl = saturate(dot(normal, light.to_sun));
    let nv = max(dot(normal, to_eye), 1e-4);
    let nh = saturate(dot(normal, half));
    let alpha = max(material.roughness * material.roughness, 2e-3);
    let spread = nh * nh * (alpha * alpha - 1.0) + 1.0;
    let lobe = alpha * alpha / (PI * spread * spread) * 0.5 / mix(2.0 * nl * nv, nl + nv, alpha);

    let f0 = mix(vec3(0.04), material.base_color.rgb, material.metallic);
    let grazing = 1.0 - saturate(dot(to_eye, half));
    let fresnel = mix(f0, vec3(1.0), (grazing * grazing) * (grazing * grazing) * grazing);
    let diffuse = material.base_color.rgb * (1.0 - material.metallic);
    let direct = (diffuse / PI * (1.0 - fresnel) + lobe * fresnel) * light.sun * nl;
    return direct + diffuse * ambient(normal) + f0 * ambient(reflect(-to_eye, normal));
}

fn hash(cell: vec2<i32>, seed: u32) -> f32 {
    var bits = (u32(cell.x) * 0x9e3779b1u) ^ (u32(cell.y) * 0x85ebca6bu) ^ seed;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32((bits ^ (bits >> 12u)) & 0xffffu) / 65535.0;
}

// Glazes a wall. Windows fade to their average as they shrink towards a pixel.
fn with_windows(wall: MaterialRow, in: Surface, seed: u32, distance: f32) -> MaterialRow {
    let grid = vec2(dot(in.position.xz, abs(in.normal.zx)), in.position.y) / vec2(2.5, 3.2);
    let blur = distance * frame.pixel_angle / 2.0;
    let edges = smoothstep(vec2(-blur), vec2(blur), vec2(0.32, 0.27) - abs(fract(grid) - 0.5));
    let far = saturate(2.0 * blur - 0.5);
    let glass = mix(edges.x * edges.y, 0.35, far);
    let lamp = mix(step(0.82, hash(vec2<i32>(floor(grid)), seed)), 0.18, far);

    var glazed = wall;
    glazed.base_color = mix(wall.base_color, vec4(0.2, 0.28, 0.36, 1.0), glass);
    glazed.metallic = mix(wall.metallic, 0.9, glass);
    glazed.roughness = mix(wall.roughness, 0.25, glass);
    glazed.emissive += glass * lamp * vec3(1.5, 0.95, 0.4);
    return glazed;
}

// Rolls highlights off, and leaves the rest as it is.
fn tone_mapped(color: vec3<f32>) -> vec4<f32> {
    let over = max(color - 0.7, vec3(0.0));
    return vec4(color - over + 0.3 * over / (over + 0.3), 1.0);
}

@fragment
fn shade(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    let normal = normalize(in.normal) * select(-1.0, 1.0, front);
    let distance = length(scene_view.eye - in.position);
    let to_eye = (scene_view.eye - in.position) / distance;

    var material = scene_material(MaterialHandle(in.material));
    material.base_color *= in.color;
    if PAINTED && paint_exists(in.row) {
        let paint = paint_at(in.row);
        material.base_color *= vec4(paint.color, 1.0);
        material.emissive += in.color.rgb * (1.0 - in.color.a) * paint.lamps;
        if paint.windows != 0u && abs(normal.y) < 0.5 {
            material = with_windows(material, in, paint.windows, distance);
            // Little of the sky reaches the foot of a wall.
            material.base_color *= mix(0.45, 1.0, saturate(in.position.y / 25.0));
        }
    }
    let color = lit(material, normal, to_eye) + material.emissive;
    if frame.lighting.haze == 0.0 {
        return tone_mapped(color);
    }
    let depth = frame.lighting.haze * distance;
    return tone_mapped(mix(frame.lighting.horizon, color, exp(-depth * sqrt(depth))));
}

struct Backdrop {
    @builtin(position) clip: vec4<f32>,
    @location(0) direction: vec3<f32>,
}

// One triangle that covers the screen, behind everything.
@vertex
fn backdrop(@builtin(vertex_index) index: u32) -> Backdrop {
    let corner = vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Backdrop(vec4(corner, 0.0, 1.0), frame.rays * vec3(corner, 1.0));
}

@fragment
fn shade_backdrop(in: Backdrop) -> @location(0) vec4<f32> {
    return tone_mapped(sky(normalize(in.direction)));
}
