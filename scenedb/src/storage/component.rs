//! The traits that the derives implement.

use std::ops::{Deref, DerefMut};

use scenedb_wgsl_gen::Type;

use super::access::{Access, ByRef};
use super::fields::{Columns, FieldReader, FieldViews, FieldWriter};
use super::token::FieldInfo;

/// Data that an entity can have.
///
/// Implement it with [`#[derive(SceneStore)]`](derive@crate::SceneStore) or
/// [`#[derive(Component)]`](derive@crate::Component), or wrap a foreign type in [`Plain`]. The
/// hidden items are the derives' business. The store checks each use of them, so a wrong impl
/// panics or aborts but cannot corrupt memory.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(SceneStore)]` or `#[derive(Component)]` to it, or wrap it in `Plain`"
)]
pub trait Component: Send + Sync + Sized + 'static {
    /// What a query yields for this component.
    type View<'a, M: Access>;

    /// One entry for each column.
    const FIELDS: &'static [FieldInfo];

    /// What shaders see, if any field is `#[gpu]`.
    const GPU_TYPE: Option<Type> = None;

    /// Writes a row as shaders see it, into zeroed words as long as the stride of
    /// [`Self::GPU_TYPE`].
    fn pack(_row: Self::View<'_, ByRef>, _words: &mut [u32]) {}

    #[doc(hidden)]
    type Columns: Columns;

    #[doc(hidden)]
    fn view<'a, M: Access>(fields: &mut FieldViews<'a, '_, Self, M>) -> Self::View<'a, M>;

    #[doc(hidden)]
    fn write(self, fields: &mut FieldWriter<'_, Self>);

    #[doc(hidden)]
    fn read(fields: &mut FieldReader<'_, Self>) -> Self;
}

/// Names one field of a component, for the query term [`Field`](crate::Field).
///
/// `#[derive(SceneStore)]` on `Boid` puts one for each field in the module `BoidFields`.
pub trait FieldMarker: 'static {
    /// The component that the field belongs to.
    type Component: Component;

    /// What a query yields for this field.
    type View<'a, M: Access>;

    /// The field's place in [`Component::FIELDS`].
    const INDEX: usize;

    #[doc(hidden)]
    fn view<'a, M: Access>(
        fields: &mut FieldViews<'a, '_, Self::Component, M>,
    ) -> Self::View<'a, M>;
}

/// Makes a component of a type that you cannot derive on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, scenedb_derive::Component)]
pub struct Plain<T>(pub T);

impl<T> Deref for Plain<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Plain<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
