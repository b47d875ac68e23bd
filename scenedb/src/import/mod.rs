//! glTF 2.0.
//!
//! A file is decoded and checked in full before the store is touched.

mod accessor;
mod container;
mod error;
mod model;
mod nodes;
mod primitive;
mod schema;

pub use error::{ImportError, ImportErrorKind};
pub use model::Model;
