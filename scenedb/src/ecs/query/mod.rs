//! Queries: which tables match, and borrowing their rows.

mod borrows;
mod cache;
mod entry;
mod iter;
#[cfg(feature = "rayon")]
mod parallel;
mod terms;
mod view;

pub use iter::QueryIter;
pub use terms::{Field, Or, QueryData, ReadOnly, With, Without};
pub use view::Query;

pub(super) use borrows::Borrows;
pub(super) use cache::QueryCache;
