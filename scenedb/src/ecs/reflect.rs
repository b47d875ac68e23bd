//! Reading and writing fields by name, as an editor does.

use std::any::{Any, type_name};
use std::fmt;

use super::store::Store;
use crate::storage::{FieldInfo, Handle, Location, NoSuchEntity, TypeToken, Writability};

/// One field of one entity. `Debug` prints its value, or its type if that has no `Debug`.
#[derive(Clone, Copy)]
pub struct FieldRef<'a> {
    /// The component that it belongs to.
    pub component: TypeToken,
    /// Its name, type and docs.
    pub info: &'static FieldInfo,
    /// Its value.
    pub value: &'a dyn Any,
}

impl fmt::Debug for FieldRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info.debug {
            Some(debug) => debug(self.value, f),
            None => write!(f, "<{}>", self.info.type_name()),
        }
    }
}

/// Why a field could not be reached by name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ReflectError {
    /// The entity is dead.
    #[error(transparent)]
    NoSuchEntity(#[from] NoSuchEntity),
    /// The entity has no component of this name.
    #[error("the entity has no component `{name}`; it has {found:?}")]
    NoSuchComponent { name: String, found: Vec<TypeToken> },
    /// Several of the entity's components have this short name.
    #[error("`{name}` could be any of {found:?}; give the full path")]
    Ambiguous { name: String, found: Vec<TypeToken> },
    /// The component has no field of this name.
    #[error("`{component:?}` has no field `{name}`; it has {:?}", component.fields())]
    NoSuchField { component: TypeToken, name: String },
    /// The field cannot be written in place.
    #[error("field `{field}` is read-only: {reason}")]
    ReadOnly { field: &'static str, reason: &'static str },
    /// The value is not of the field's type.
    #[error("field `{field}` is a `{expected}`, not a `{given}`")]
    WrongType { field: &'static str, expected: &'static str, given: &'static str },
}

impl Store {
    /// An entity's components, ordered by name. A dead entity has none.
    pub fn components(&self, handle: Handle) -> impl Iterator<Item = TypeToken> {
        self.tables.row_of(handle).into_iter().flat_map(|(table, _)| table.tokens())
    }

    /// Every field of every component of an entity.
    pub fn fields(&self, handle: Handle) -> impl Iterator<Item = FieldRef<'_>> {
        self.tables.row_of(handle).into_iter().flat_map(|(table, row)| {
            let fields = table
                .tokens()
                .flat_map(|token| token.fields().iter().map(move |info| (token, info)));
            let borrow = move |(column, (component, info))| FieldRef {
                component,
                info,
                value: table.value(column, row),
            };
            fields.enumerate().map(borrow)
        })
    }

    /// One field. `component` is a [`TypeToken::name`] or a [`TypeToken::path`].
    pub fn field(
        &self,
        handle: Handle,
        component: &str,
        field: &str,
    ) -> Result<FieldRef<'_>, ReflectError> {
        let (at, component, column) = self.find_field(handle, component, field)?;
        let table = &self.tables.all()[at.table as usize];
        Ok(FieldRef {
            component,
            info: table.field(column),
            value: table.value(column, at.row as usize),
        })
    }

    /// One field, for writing. It counts as changed, like a write through a query.
    pub fn field_mut(
        &mut self,
        handle: Handle,
        component: &str,
        field: &str,
    ) -> Result<&mut dyn Any, ReflectError> {
        let (at, _, column) = self.find_field(handle, component, field)?;
        let info = self.tables.all()[at.table as usize].field(column);
        let reason = match info.writability {
            Writability::Open => return Ok(self.tables.value_mut(at, column, true)),
            Writability::Private => "it is less visible than its struct",
            Writability::Once => "it is `#[gpu(Once)]`; insert the component again instead",
            Writability::Managed => "the store maintains it",
        };
        Err(ReflectError::ReadOnly { field: info.name(), reason })
    }

    /// Overwrites one field.
    ///
    /// ```
    /// use scenedb::{SceneStore, World};
    ///
    /// #[derive(SceneStore)]
    /// struct Lamp { #[gpu] range: f32 }
    ///
    /// let mut world = World::new();
    /// let lamp = world.spawn(Lamp { range: 1.0 });
    /// world.set_field(lamp, "Lamp", "range", 8.0f32)?;
    /// assert_eq!(format!("{:?}", world.field(lamp, "Lamp", "range")?), "8.0");
    /// # Ok::<(), scenedb::ReflectError>(())
    /// ```
    pub fn set_field<T: 'static>(
        &mut self,
        handle: Handle,
        component: &str,
        field: &str,
        value: T,
    ) -> Result<(), ReflectError> {
        let info = self.field(handle, component, field)?.info;
        if !info.is::<T>() {
            return Err(ReflectError::WrongType {
                field: info.name(),
                expected: info.type_name(),
                given: type_name::<T>(),
            });
        }
        *self.field_mut(handle, component, field)?.downcast_mut().expect("the type was checked") =
            value;
        Ok(())
    }

    fn find_field(
        &self,
        handle: Handle,
        name: &str,
        field: &str,
    ) -> Result<(Location, TypeToken, usize), ReflectError> {
        let at = self.tables.locate(handle).ok_or(NoSuchEntity(handle))?;
        let table = &self.tables.all()[at.table as usize];
        let named = || table.tokens().filter(|token| token.name() == name || token.path() == name);
        let component = match (named().next(), named().count()) {
            (Some(component), 1) => component,
            (Some(_), _) => {
                return Err(ReflectError::Ambiguous {
                    name: name.into(),
                    found: named().collect(),
                });
            }
            (None, _) => {
                return Err(ReflectError::NoSuchComponent {
                    name: name.into(),
                    found: table.tokens().collect(),
                });
            }
        };
        let column = table
            .columns(component.id())
            .into_iter()
            .flatten()
            .find(|&column| table.field(column).name() == field);
        Ok((
            at,
            component,
            column.ok_or_else(|| ReflectError::NoSuchField { component, name: field.into() })?,
        ))
    }
}
