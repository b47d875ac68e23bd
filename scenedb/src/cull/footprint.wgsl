// What a triangle covers on the screen. Every answer errs towards drawing it.

// How far, in pixels, snapping to the rasteriser's grid can move a corner, with a margin.
const SNAP = 1.0 / 128.0;

// The most pixels that one thread walks to record a triangle as an occluder, and to test one.
const OCCLUDER_PIXELS = 1024.0;
const TESTED_PIXELS = 144.0;

struct Corner {
    // In pixels, with y up.
    at: vec2<f32>,
    // How far off `at` may be.
    error: f32,
    // The clip-space w, which grows with distance under a perspective projection.
    w: f32,
    // Whether it is between the near and the far plane.
    in_range: bool,
}

// A triangle on the screen.
struct Footprint {
    a: vec2<f32>,
    b: vec2<f32>,
    c: vec2<f32>,
    // The first and the last pixel centre that it may cover.
    first: vec2<f32>,
    last: vec2<f32>,
    // Twice its area; negative for a back face.
    area: f32,
    // The corners' errors change no cross product by more than this.
    slack: f32,
    nearest: f32,
    farthest: f32,
    // The rasteriser may give it new corners, so nothing else here can be relied on.
    clipped: bool,
}

fn project(matrix: mat4x4<f32>, index: u32) -> Corner {
    let world = matrix * vec4(scene_vertices[scene_indices[index]].position, 1.0);
    let m = cull.clip_from_world;
    let clip = m * world;
    let magnitude = mat4x4(abs(m[0]), abs(m[1]), abs(m[2]), abs(m[3])) * abs(world);
    let rounding = 2e-7 * dot(magnitude.xy + magnitude.w, cull.size) / clip.w;
    let margin = 1e-6 * max(magnitude.z, magnitude.w);
    let in_range = clip.z > 1e-6 * magnitude.z && clip.z < clip.w - margin;
    return Corner((0.5 * clip.xy / clip.w + 0.5) * cull.size, SNAP + rounding, clip.w, in_range);
}

fn cross2(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return a.x * b.y - a.y * b.x;
}

fn footprint(matrix: mat4x4<f32>, corners: u32) -> Footprint {
    let a = project(matrix, corners);
    let b = project(matrix, corners + 1u);
    let c = project(matrix, corners + 2u);
    let low = min(a.at, min(b.at, c.at));
    let high = max(a.at, max(b.at, c.at));
    let error = max(a.error, max(b.error, c.error));
    return Footprint(
        a.at,
        b.at,
        c.at,
        max(ceil(low - error - 0.5) + 0.5, vec2(0.5)),
        min(floor(high + error - 0.5) + 0.5, cull.size - 0.5),
        cross2(b.at - a.at, c.at - a.at),
        4.0 * error * (high.x - low.x + high.y - low.y + 4.0 * error),
        min(a.w, min(b.w, c.w)),
        max(a.w, max(b.w, c.w)),
        !(a.in_range && b.in_range && c.in_range) || any(low < -cull.size) || any(high > 2.0 * cull.size),
    );
}

fn pixels(shape: Footprint) -> f32 {
    let size = max(shape.last - shape.first + 1.0, vec2(0.0));
    return size.x * size.y;
}

// All positive where a front face covers `p`, and all negative where a back face does.
fn sides(shape: Footprint, p: vec2<f32>) -> vec3<f32> {
    let a = shape.a - p;
    let b = shape.b - p;
    let c = shape.c - p;
    return vec3(cross2(a, b), cross2(b, c), cross2(c, a));
}

// For each pixel, `cull_work` holds a distance that something certainly covers it within. The
// bits are inverted, so that zero is infinitely far and the nearest is the greatest.
fn depth_address(p: vec2<f32>) -> u32 {
    return cull.depths + u32(p.y) * u32(cull.size.x) + u32(p.x);
}

fn record_occluder(shape: Footprint) {
    if shape.clipped || shape.area <= shape.slack || pixels(shape) > OCCLUDER_PIXELS {
        return;
    }
    let depth = ~bitcast<u32>(shape.farthest * 1.001);
    for (var y = shape.first.y; y <= shape.last.y; y += 1.0) {
        for (var x = shape.first.x; x <= shape.last.x; x += 1.0) {
            if all(sides(shape, vec2(x, y)) > vec3(shape.slack)) {
                atomicMax(&cull_work[depth_address(vec2(x, y))], depth);
            }
        }
    }
}

// False only if the triangle certainly colours no pixel.
fn may_show(shape: Footprint, double_sided: bool) -> bool {
    if shape.clipped {
        return true;
    }
    if shape.area < -shape.slack && !double_sided {
        return false;
    }
    if pixels(shape) > TESTED_PIXELS {
        return true;
    }
    let depth = ~bitcast<u32>(shape.nearest);
    for (var y = shape.first.y; y <= shape.last.y; y += 1.0) {
        for (var x = shape.first.x; x <= shape.last.x; x += 1.0) {
            let sides = sides(shape, vec2(x, y));
            let inside = all(sides >= vec3(-shape.slack)) || (double_sided && all(sides <= vec3(shape.slack)));
            if inside && (cull.depths == 0u || atomicLoad(&cull_work[depth_address(vec2(x, y))]) <= depth) {
                return true;
            }
        }
    }
    return false;
}
