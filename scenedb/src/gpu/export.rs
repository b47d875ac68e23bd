//! Packed rows for buffers that the scene does not own.

use crate::ecs::Store;
use crate::storage::{Component, Rows, TypeToken};

impl Store {
    /// Sets `words` to every `C` as an `array` of its WGSL struct, in the order of a query.
    pub fn pack<C: Component>(&self, words: &mut Vec<u32>) {
        let stride = const { C::GPU_TYPE.expect("the component has no `#[gpu]` field").stride() / 4 };
        let token = TypeToken::of::<C>();
        let tables = || self.tables.all().iter().filter(|table| table.has(token.id()));
        words.resize(stride * tables().map(|table| table.live()).sum::<usize>(), 0);
        let mut rest = words.as_mut_slice();
        for table in tables() {
            for run in table.runs(0..table.len()) {
                let (out, after) = rest.split_at_mut(stride * run.len());
                table.pack_rows(token, Rows::Run(run), out);
                rest = after;
            }
        }
    }
}
