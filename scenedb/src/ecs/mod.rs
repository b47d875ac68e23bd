//! Entities, queries, systems and the hierarchy, on top of the tables.

mod changes;
mod commands;
mod hierarchy;
mod memory;
mod name;
mod propagate;
mod query;
mod reflect;
mod resources;
mod schedule;
mod store;
mod system;
mod time;
mod transform;

pub use changes::{ChangeReader, Changes};
pub use commands::Commands;
pub use hierarchy::{Children, HierarchyError, Parent};
pub use memory::{MemoryReport, MemoryUse};
pub use name::Name;
pub use query::{Field, Or, Query, QueryData, QueryIter, ReadOnly, With, Without};
pub use reflect::{FieldRef, ReflectError};
pub use resources::{Res, ResMut};
pub use schedule::{Schedule, Stage};
pub use store::{Store, World};
pub use system::{System, SystemParam};
pub use time::Time;
pub use transform::{LocalTransform, Transform};

pub(crate) use system::Derived;
