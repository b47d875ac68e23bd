//! Simple meshes, centred on the origin.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::mesh::MeshData;

impl MeshData {
    /// A box with the given edge lengths.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        let (mut mesh, half) = (Self::default(), size.into() / 2.0);
        for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
            let across = Vec3::new(normal.z, normal.x, normal.y);
            let along = normal.cross(across);
            mesh.add_patch(1, 1, |u, v| {
                ((normal + across * (2.0 * u - 1.0) + along * (2.0 * v - 1.0)) * half, normal)
            });
        }
        mesh
    }

    /// A sphere with `segments` faces around its equator.
    pub fn sphere(radius: f32, segments: u16) -> Self {
        let (mut mesh, segments) = (Self::default(), u32::from(segments.max(4)));
        mesh.add_patch(segments, segments / 2, |u, v| {
            let normal = outward(u) * (v * PI).sin() - Vec3::Y * (v * PI).cos();
            (normal * radius, normal)
        });
        mesh
    }

    /// A closed cylinder along Y, or a cone if the radii differ.
    pub fn cylinder(bottom_radius: f32, top_radius: f32, height: f32, segments: u16) -> Self {
        let (mut mesh, segments) = (Self::default(), u32::from(segments.max(3)));
        let (bottom, top) = (-height / 2.0, height / 2.0);
        let profile = [(0.0, bottom), (bottom_radius, bottom), (top_radius, top), (0.0, top)];
        for (&(r0, y0), &(r1, y1)) in
            profile.iter().zip(&profile[1..]).filter(|(from, to)| from != to)
        {
            mesh.add_patch(segments, 1, |u, v| {
                let position = outward(u) * (r0 + (r1 - r0) * v) + Vec3::Y * (y0 + (y1 - y0) * v);
                (position, (outward(u) * (y1 - y0) + Vec3::Y * (r0 - r1)).normalize())
            });
        }
        mesh
    }

    /// Adds a grid of quads. `surface` maps the unit square to positions and normals.
    fn add_patch(&mut self, columns: u32, rows: u32, surface: impl Fn(f32, f32) -> (Vec3, Vec3)) {
        for row in 0..=rows {
            for column in 0..=columns {
                let here = self.positions.len() as u32;
                let uv = [column as f32 / columns as f32, row as f32 / rows as f32];
                let (position, normal) = surface(uv[0], uv[1]);
                self.positions.push(position.into());
                self.normals.push(normal.into());
                self.uvs.push(uv);
                if row < rows && column < columns {
                    let above = here + columns + 1;
                    self.indices.get_or_insert_default().extend([
                        here,
                        here + 1,
                        above + 1,
                        here,
                        above + 1,
                        above,
                    ]);
                }
            }
        }
    }
}

/// The horizontal direction at `turns` about +Y. A whole turn gives exactly the start again.
fn outward(turns: f32) -> Vec3 {
    let (sin, cos) = (turns.fract() * TAU).sin_cos();
    Vec3::new(sin, 0.0, cos)
}
