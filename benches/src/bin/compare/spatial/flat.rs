//! A scan of all boxes, in six columns and under the widest SIMD, with no tree.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use scenedb::{Aabb, Frustum};

/// Three columns of minima and three of maxima, for 16 boxes.
type Block = [[f32; 16]; 6];

pub struct Flat(Vec<Block>);

impl Flat {
    pub fn new(boxes: &[Aabb]) -> Self {
        let number = |bounds: &Aabb, column: usize| {
            if column < 3 { bounds.min[column] } else { bounds.max[column - 3] }
        };
        let block = |boxes: &[Aabb]| {
            std::array::from_fn(|column| {
                std::array::from_fn(|lane| {
                    boxes.get(lane).map_or(f32::NAN, |bounds| number(bounds, column))
                })
            })
        };
        Self(boxes.chunks(16).map(block).collect())
    }

    pub fn area(&self, area: &Aabb, hits: &mut Vec<u32>) -> u64 {
        dispatch!(Level::new(), simd => self.scan(hits, #[inline(always)] |block| {
            let mut lanes = u64::MAX;
            for axis in 0..3 {
                let (min, max) = (f32x16::load_array(simd, block[axis]), f32x16::load_array(simd, block[axis + 3]));
                lanes &= (min.simd_le(area.max[axis]) & max.simd_ge(area.min[axis])).to_bitmask();
            }
            lanes
        }))
    }

    pub fn frustum(&self, frustum: &Frustum, hits: &mut Vec<u32>) -> u64 {
        let columns = frustum
            .planes
            .map(|plane| [0, 1, 2].map(|axis| if plane[axis] >= 0.0 { axis + 3 } else { axis }));
        dispatch!(Level::new(), simd => self.scan(hits, #[inline(always)] |block| {
            let mut lanes = u64::MAX;
            for (plane, [x, y, z]) in frustum.planes.iter().zip(columns) {
                let (x, y, z) = (f32x16::load_array(simd, block[x]), f32x16::load_array(simd, block[y]), f32x16::load_array(simd, block[z]));
                lanes &= (x * plane.x + y * plane.y + z * plane.z + plane.w).simd_ge(0.0).to_bitmask();
            }
            lanes
        }))
    }

    #[inline(always)]
    fn scan(&self, hits: &mut Vec<u32>, test: impl Fn(&Block) -> u64) -> u64 {
        hits.clear();
        for (block, first) in self.0.iter().zip((0..).step_by(16)) {
            let mut lanes = test(block);
            while lanes != 0 {
                hits.push(first + lanes.trailing_zeros());
                lanes &= lanes - 1;
            }
        }
        hits.len() as u64
    }
}
