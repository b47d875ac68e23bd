//! Where the memory goes.

use std::fmt;

use super::store::Store;
use crate::storage::TypeToken;

/// Bytes allocated, spare capacity included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// In main memory. What components own on the heap is not counted.
    pub host: u64,
    /// In device buffers.
    pub gpu: u64,
}

/// A store's memory by purpose. `Display` prints it as a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MemoryReport {
    /// The columns and the GPU buffer of each component.
    pub components: Vec<(TypeToken, MemoryUse)>,
    /// Handles, liveness, the spatial index, and the GPU's directory.
    pub bookkeeping: MemoryUse,
    /// Meshes and materials.
    pub assets: MemoryUse,
    /// What uploads pass through.
    pub staging: MemoryUse,
}

impl MemoryReport {
    /// The memory of one component; zero if it was never stored.
    pub fn component(&self, token: TypeToken) -> MemoryUse {
        self.components
            .iter()
            .find(|(known, _)| *known == token)
            .map(|&(_, bytes)| bytes)
            .unwrap_or_default()
    }

    /// The sum of everything.
    pub fn total(&self) -> MemoryUse {
        let add = |sum: MemoryUse, (_, part): (&str, MemoryUse)| MemoryUse {
            host: sum.host + part.host,
            gpu: sum.gpu + part.gpu,
        };
        self.rows().fold(MemoryUse::default(), add)
    }

    pub(crate) fn component_mut(&mut self, token: TypeToken) -> &mut MemoryUse {
        let index =
            self.components.iter().position(|(known, _)| *known == token).unwrap_or_else(|| {
                self.components.push((token, MemoryUse::default()));
                self.components.len() - 1
            });
        &mut self.components[index].1
    }

    fn rows(&self) -> impl Iterator<Item = (&str, MemoryUse)> {
        let shared = [
            ("(bookkeeping)", self.bookkeeping),
            ("(assets)", self.assets),
            ("(staging)", self.staging),
        ];
        self.components.iter().map(|&(token, bytes)| (token.name(), bytes)).chain(shared)
    }
}

impl fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>14} {:>14}", "host bytes", "GPU bytes")?;
        let mut rows = self.rows().chain([("total", self.total())]);
        rows.try_for_each(|(name, MemoryUse { host, gpu })| {
            writeln!(f, "{host:>14} {gpu:>14}  {name}")
        })
    }
}

impl Store {
    /// The host memory of the tables.
    pub(crate) fn table_memory(&self) -> MemoryReport {
        let mut report = MemoryReport::default();
        report.bookkeeping.host = self.tables.own_bytes() as u64;
        for table in self.tables.all() {
            for token in table.tokens() {
                report.component_mut(token).host += table.component_bytes(token.id()) as u64;
            }
        }
        report
    }
}
