//! Run-time descriptions of components and their fields.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;

use scenedb_wgsl_gen::Type;

use super::component::Component;
use super::value::FieldPacker;

/// When a `#[gpu]` field is uploaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuMode {
    /// Whenever it is written. This is what a bare `#[gpu]` means.
    DirtyTracked,
    /// When its component is inserted. Queries cannot write it.
    Once,
}

/// Who may write a field in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writability {
    Open,
    /// Only code that can see the field, so not reflection.
    Private,
    /// Nobody: the component has to be inserted again.
    Once,
    /// Only the store, which also decides when the component is removed.
    Managed,
}

type DebugFn = fn(&dyn Any, &mut fmt::Formatter<'_>) -> fmt::Result;

/// Describes one column of a component. A component stored whole has one field, called `value`.
#[derive(Clone, Copy)]
pub struct FieldInfo {
    name: &'static str,
    docs: &'static str,
    type_name: fn() -> &'static str,
    pub(super) gpu: Option<(GpuMode, FieldPacker)>,
    pub(crate) writability: Writability,
    pub(crate) debug: Option<DebugFn>,
    pub(super) type_id: TypeId,
    pub(super) layout: Layout,
    pub(super) as_any: fn(*mut u8) -> *mut dyn Any,
    pub(super) drop: Option<unsafe fn(*mut u8)>,
}

impl FieldInfo {
    #[doc(hidden)]
    pub const fn new<T: Send + Sync + 'static>(
        name: &'static str,
        docs: &'static str,
        debug: Option<DebugFn>,
    ) -> Self {
        /// # Safety
        /// `value` points to a `T` that is not used again.
        unsafe fn drop<T>(value: *mut u8) {
            // SAFETY: the caller's promise.
            unsafe { value.cast::<T>().drop_in_place() }
        }
        fn as_any<T: 'static>(value: *mut u8) -> *mut dyn Any {
            value.cast::<T>()
        }
        Self {
            name,
            docs,
            type_name: type_name::<T>,
            gpu: None,
            writability: Writability::Open,
            debug,
            type_id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            as_any: as_any::<T>,
            drop: if std::mem::needs_drop::<T>() { Some(drop::<T>) } else { None },
        }
    }

    #[doc(hidden)]
    pub const fn mirrored(mut self, mode: GpuMode, packer: FieldPacker) -> Self {
        self.gpu = Some((mode, packer));
        if matches!(mode, GpuMode::Once) {
            self.writability = Writability::Once;
        }
        self
    }

    #[doc(hidden)]
    pub const fn private(mut self) -> Self {
        if matches!(self.writability, Writability::Open) {
            self.writability = Writability::Private;
        }
        self
    }

    pub(crate) const fn managed(mut self) -> Self {
        self.writability = Writability::Managed;
        self
    }

    /// The field's name in Rust, or its index in a tuple struct.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The field's doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs.trim()
    }

    /// The full name of the field's type, for display.
    pub fn type_name(&self) -> &'static str {
        (self.type_name)()
    }

    /// Whether the field's type is `T`.
    pub fn is<T: 'static>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }

    /// Whether the field is the whole of a component that is stored in one column.
    #[cfg(feature = "gpu")]
    pub(crate) fn is_of(&self, component: TypeToken) -> bool {
        self.type_id == component.id()
    }

    /// How the field is mirrored, or `None` if it stays on the CPU.
    pub fn gpu_mode(&self) -> Option<GpuMode> {
        self.gpu.map(|(mode, _)| mode)
    }

    /// Whether reflection may write the field: it is not `Once`, and is as visible as its struct.
    pub fn is_writable(&self) -> bool {
        self.writability == Writability::Open
    }
}

impl fmt::Debug for FieldInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.type_name())
    }
}

/// Identifies and describes a component type. It needs no registration.
#[derive(Clone, Copy)]
pub struct TypeToken(pub(super) &'static ComponentInfo);

pub(super) struct ComponentInfo {
    id: TypeId,
    path: fn() -> &'static str,
    fields: &'static [FieldInfo],
    gpu_type: Option<Type>,
    #[cfg(feature = "gpu")]
    pub(super) pack_rows: Option<super::pack::RowPacker>,
}

impl TypeToken {
    /// The token of `C`.
    pub const fn of<C: Component>() -> Self {
        Self(
            const {
                &ComponentInfo {
                    id: TypeId::of::<C>(),
                    path: type_name::<C>,
                    fields: C::FIELDS,
                    gpu_type: C::GPU_TYPE,
                    #[cfg(feature = "gpu")]
                    pack_rows: if C::GPU_TYPE.is_some() {
                        Some(super::pack::pack_rows::<C>)
                    } else {
                        None
                    },
                }
            },
        )
    }

    /// The component's `TypeId`.
    pub fn id(self) -> TypeId {
        self.0.id
    }

    /// The type's name with its modules, such as `game::Boid`.
    pub fn path(self) -> &'static str {
        (self.0.path)()
    }

    /// The type's name without its modules, such as `Boid`.
    pub fn name(self) -> &'static str {
        let path = self.path();
        let outer = path.split('<').next().unwrap_or(path);
        &path[outer.rfind("::").map_or(0, |colons| colons + 2)..]
    }

    /// One entry for each column.
    pub fn fields(self) -> &'static [FieldInfo] {
        self.0.fields
    }

    /// What shaders see, if any field is `#[gpu]`.
    pub fn gpu_type(self) -> Option<Type> {
        self.0.gpu_type
    }
}

impl PartialEq for TypeToken {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for TypeToken {}

impl std::hash::Hash for TypeToken {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for TypeToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path())
    }
}

/// `DebugProbe::<T>::FORMAT` formats a `T` if it can: the inherent constant hides that of
/// [`NoDebug`] exactly where its bound holds.
pub struct DebugProbe<T>(PhantomData<T>);

impl<T: fmt::Debug + 'static> DebugProbe<T> {
    /// Formats a `T`.
    pub const FORMAT: Option<DebugFn> =
        Some(|value, f| value.downcast_ref::<T>().ok_or(fmt::Error)?.fmt(f));
}

/// The fallback of [`DebugProbe`].
pub trait NoDebug {
    /// No way to format.
    const FORMAT: Option<DebugFn> = None;
}

impl<T> NoDebug for DebugProbe<T> {}

#[doc(hidden)]
#[macro_export]
macro_rules! __debug_fn {
    ($ty:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::NoDebug as _;
        $crate::__private::DebugProbe::<$ty>::FORMAT
    }};
}
