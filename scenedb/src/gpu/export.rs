//! Packed rows for buffers that the scene does not own.

use std::ops::Range;

use crate::ecs::Store;
use crate::storage::{CellStorage, Component, Rows, TypeToken};

impl Store {
    /// Sets `words` to every `C` as an `array` of its WGSL struct, in the order of a query.
    pub fn pack<C: Component>(&self, words: &mut Vec<u32>) {
        let stride =
            const { C::GPU_TYPE.expect("the component has no `#[gpu]` field").stride() / 4 };
        let token = TypeToken::of::<C>();
        let tables = || self.tables.all().iter().filter(|table| table.has(token.id()));
        words.resize(stride * tables().map(|table| table.live()).sum::<usize>(), 0);
        let mut rest = words.as_mut_slice();
        for table in tables() {
            for run in table.runs(0..table.len()) {
                let (out, after) = rest.split_at_mut(stride * run.len());
                pack_run(table, token, run, out);
                rest = after;
            }
        }
    }
}

fn pack_run(table: &CellStorage, token: TypeToken, run: Range<usize>, out: &mut [u32]) {
    #[cfg(feature = "rayon")]
    if out.len() >= 2 * super::upload::PARALLEL_WORDS && run.len() > 1 {
        let middle = run.start + run.len() / 2;
        let (left, right) = out.split_at_mut(out.len() / run.len() * (middle - run.start));
        rayon::join(
            || pack_run(table, token, run.start..middle, left),
            || pack_run(table, token, middle..run.end, right),
        );
        return;
    }
    table.pack_rows(token, Rows::Run(run), out);
}
