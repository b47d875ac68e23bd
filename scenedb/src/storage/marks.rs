//! Change marks: a byte for each row, summarised by a flag for each 64 rows and each table.
//!
//! A writer stores [`MARKED`], and each consumer clears its own bit. Bytes need no
//! read-modify-write, so loops that mark stay vectorised and threads never share a word.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

use super::page::{GROUP_ROWS, PAGE_GROUPS, PageMask};

pub(super) const MARKED: u8 = 0xFF;

/// Who is asking for changes. The value is that consumer's bit in every mark.
#[derive(Clone, Copy)]
pub(crate) enum Consumer {
    /// All change readers together.
    Readers = 1,
    Hierarchy = 2,
    Bounds = 4,
    #[cfg(feature = "gpu")]
    Upload = 8,
}

/// Clears `bit` in the flagged groups of one page, and returns the rows that had it.
#[inline(always)]
pub(super) fn take(
    level: Level,
    flags: &mut [u8; PAGE_GROUPS],
    marks: &mut [u8],
    bit: u8,
) -> PageMask {
    dispatch!(level, simd => take_wide(simd, flags, marks, bit))
}

#[inline(always)]
fn take_wide<S: Simd>(
    simd: S,
    flags: &mut [u8; PAGE_GROUPS],
    marks: &mut [u8],
    bit: u8,
) -> PageMask {
    let mut mask = PageMask::default();
    let (groups, rest) = marks.as_chunks_mut::<GROUP_ROWS>();
    let flag_bits = u8x16::splat(simd, bit);
    let flagged = (u8x16::from_slice(simd, flags) & flag_bits).simd_eq(flag_bits).to_bitmask();
    let (mut pending, bits) = (flagged & ((1 << groups.len()) - 1), u8x64::splat(simd, bit));
    while pending != 0 {
        let group = pending.trailing_zeros() as usize;
        let bytes = u8x64::from_slice(simd, &groups[group]);
        mask.0[group] = (bytes & bits).simd_eq(bits).to_bitmask();
        (bytes & !bits).store_slice(&mut groups[group]);
        flags[group] &= !bit;
        pending &= pending - 1;
    }
    if !rest.is_empty() {
        mask.0[groups.len()] = take_word(rest, bit);
    }
    mask
}

fn take_word(marks: &mut [u8], bit: u8) -> u64 {
    let mut word = 0;
    for (row, mark) in marks.iter_mut().enumerate() {
        word |= u64::from(*mark & bit != 0) << row;
        *mark &= !bit;
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wide_scan_equals_the_plain_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for level in [Level::baseline(), Level::new()] {
            for len in [0, 1, 63, 64, 65, 700, 1024] {
                let mut wide: Vec<u8> = (0..len).map(|_| rng.u8(..)).collect();
                let mut plain = wide.clone();
                let mut expected = PageMask::default();
                for (chunk, word) in plain.chunks_mut(64).zip(&mut expected.0) {
                    *word = take_word(chunk, 2);
                }
                let mut flags = [MARKED; PAGE_GROUPS];
                assert_eq!(take(level, &mut flags, &mut wide, 2), expected);
                assert_eq!(flags.iter().filter(|&&flag| flag == !2).count(), len / GROUP_ROWS);
                assert_eq!(wide, plain);
            }
        }
    }
}
