//! The descriptors, and WGSL's rules for laying them out in the storage address space.

use std::any::{TypeId, type_name};

/// A scalar that every device can keep in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// `f32`
    F32,
    /// `i32`
    I32,
    /// `u32`
    U32,
}

/// A WGSL type that can be stored in a buffer. Sizes and offsets are in bytes.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// One scalar.
    Scalar(Scalar),
    /// A vector of 2, 3 or 4 scalars.
    Vector(Scalar, usize),
    /// A matrix of `f32`.
    Matrix {
        /// 2, 3 or 4.
        columns: usize,
        /// 2, 3 or 4.
        rows: usize,
    },
    /// An element type, and a length of at least 1.
    Array(&'static Type, usize),
    /// A struct.
    Struct(&'static Struct),
    /// An integer with named values.
    Enum(&'static Enum),
}

/// The Rust type that a declaration stands for.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub(crate) id: TypeId,
    pub(crate) path: fn() -> &'static str,
    pub(crate) rename: Option<&'static str>,
    pub(crate) docs: &'static str,
}

/// A WGSL struct.
#[derive(Debug)]
pub struct Struct {
    /// What it is called.
    pub name: Name,
    /// At least one member, in order of offset.
    pub members: &'static [Member],
}

/// One member of a [`Struct`].
#[derive(Debug)]
pub struct Member {
    /// The wanted name, which is adjusted if WGSL does not allow it.
    pub name: &'static str,
    /// Printed as a comment.
    pub docs: &'static str,
    /// Its type.
    pub ty: Type,
}

/// An alias of `u32`, or of `i32` if a value is negative, with a constant for each value.
#[derive(Debug)]
pub struct Enum {
    /// What it is called.
    pub name: Name,
    /// Its values.
    pub variants: &'static [Variant],
}

/// One value of an [`Enum`].
#[derive(Debug)]
pub struct Variant {
    /// The constant is called `{enum}_{name}`.
    pub name: &'static str,
    /// Printed as a comment.
    pub docs: &'static str,
    /// The constant's value.
    pub value: i128,
}

impl Name {
    /// Names a declaration after `T`, or `rename` if there is one.
    pub const fn of<T: 'static>(rename: Option<&'static str>, docs: &'static str) -> Self {
        Self { id: TypeId::of::<T>(), path: type_name::<T>, rename, docs }
    }
}

impl Type {
    /// The number that the offset of a value must be a multiple of.
    pub const fn align(&self) -> usize {
        match *self {
            Self::Scalar(_) | Self::Enum(_) => 4,
            Self::Vector(_, rows) | Self::Matrix { rows, .. } => 4 * rows.next_power_of_two(),
            Self::Array(element, _) => element.align(),
            Self::Struct(layout) => layout.align(),
        }
    }

    /// The bytes that a value occupies. A following member may start before [`Self::stride`].
    pub const fn size(&self) -> usize {
        match *self {
            Self::Scalar(_) | Self::Enum(_) => 4,
            Self::Vector(_, len) => 4 * len,
            Self::Matrix { columns, .. } => columns * self.align(),
            Self::Array(element, len) => element.stride() * len,
            Self::Struct(layout) => layout.size(),
        }
    }

    /// The distance between two elements in an array of this type.
    pub const fn stride(&self) -> usize {
        self.size().next_multiple_of(self.align())
    }

    pub(crate) fn name(&self) -> Option<&'static Name> {
        match *self {
            Self::Struct(layout) => Some(&layout.name),
            Self::Enum(layout) => Some(&layout.name),
            _ => None,
        }
    }
}

impl Struct {
    /// Where the member at `index` starts.
    pub const fn offset(&self, index: usize) -> usize {
        self.end_of(index).next_multiple_of(self.members[index].ty.align())
    }

    /// The end of the first `count` members.
    const fn end_of(&self, count: usize) -> usize {
        let (mut end, mut index) = (0usize, 0);
        while index < count {
            let ty = &self.members[index].ty;
            end = end.next_multiple_of(ty.align()) + ty.size();
            index += 1;
        }
        end
    }

    const fn size(&self) -> usize {
        self.end_of(self.members.len()).next_multiple_of(self.align())
    }

    const fn align(&self) -> usize {
        let (mut widest, mut index) = (4, 0);
        while index < self.members.len() {
            let align = self.members[index].ty.align();
            if align > widest {
                widest = align;
            }
            index += 1;
        }
        widest
    }
}

impl Enum {
    /// The integer type that holds every value, if there is one.
    pub const fn scalar(&self) -> Option<Scalar> {
        if self.within(0, u32::MAX as i128) {
            Some(Scalar::U32)
        } else if self.within(i32::MIN as i128, i32::MAX as i128) {
            Some(Scalar::I32)
        } else {
            None
        }
    }

    const fn within(&self, min: i128, max: i128) -> bool {
        let mut index = 0;
        while index < self.variants.len() {
            let value = self.variants[index].value;
            if value < min || value > max {
                return false;
            }
            index += 1;
        }
        true
    }
}
