//! The types that a `#[gpu]` field can have.

use std::ops::Range;

use scenedb_wgsl_gen::{Scalar, Type};

/// A value that shaders can read, on a device with no optional features.
///
/// Derive it for a struct or for an enum without fields. To implement it by hand, borrow the
/// layout of a type that has one:
///
/// ```
/// use scenedb::{GpuValue, wgsl};
///
/// struct Seconds(std::time::Duration);
///
/// impl GpuValue for Seconds {
///     const TYPE: wgsl::Type = f32::TYPE;
///
///     fn pack(&self, words: &mut [u32]) {
///         self.0.as_secs_f32().pack(words);
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go to the GPU",
    label = "this has no WGSL type",
    note = "supported: `f32`, `f16`, `bool`, integers of 8 to 64 bits, arrays, the vectors, \
            quaternions and matrices of glam and mint, and handles",
    note = "for a struct or an enum of your own, add `#[derive(GpuValue)]` to it; \
            to keep a field on the CPU, remove its `#[gpu]`"
)]
pub trait GpuValue: Sized + 'static {
    /// The type that shaders see.
    const TYPE: Type;

    /// Writes the value into `words`, which are zeroed and as long as the size of [`Self::TYPE`].
    fn pack(&self, words: &mut [u32]);

    #[doc(hidden)]
    const ELEMENT: Element = Element::Other;

    /// Derived code names only items of this trait, so that an unsupported type is reported once.
    #[doc(hidden)]
    const PACKER: FieldPacker = FieldPacker {
        #[cfg(feature = "gpu")]
        pack: super::pack::pack_field::<Self>,
    };
}

/// Packs a column of one type.
#[derive(Clone, Copy)]
pub struct FieldPacker {
    #[cfg(feature = "gpu")]
    pub(super) pack: fn(&super::table::CellStorage, usize, &[u32], &mut [u32]),
}

/// What a Rust array of a type becomes.
pub enum Element {
    /// Two to four make a vector.
    Scalar(Scalar),
    /// A plain array of this many `f32`. Two to four make a matrix.
    Column(usize),
    /// Two share a word.
    Half,
    Other,
}

/// The words that member `index` of the struct `ty` occupies.
pub const fn member_words(ty: Type, index: usize) -> Range<usize> {
    let Type::Struct(layout) = ty else { panic!("only a struct has members") };
    let start = layout.offset(index) / 4;
    start..start + layout.members[index].ty.size() / 4
}

/// Fails the build if the enum `ty` has a value that WGSL cannot hold.
pub const fn check_enum(ty: Type) {
    if let Type::Enum(layout) = ty {
        assert!(
            layout.scalar().is_some(),
            "the values of a `GpuValue` enum must all fit `u32`, or all fit `i32`"
        );
    }
}

macro_rules! scalars {
    ($($ty:ty => $scalar:ident, $bits:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl GpuValue for $ty {
            const TYPE: Type = Type::Scalar(Scalar::$scalar);
            const ELEMENT: Element = Element::Scalar(Scalar::$scalar);

            #[inline(always)]
            fn pack(&self, words: &mut [u32]) {
                words[0] = $bits(*self);
            }
        }
    )*};
}

scalars! {
    f32 => F32, f32::to_bits;
    bool => U32, u32::from;
    u8 => U32, u32::from;
    u16 => U32, u32::from;
    u32 => U32, u32::from;
    i8 => I32, |value| i32::from(value).cast_unsigned();
    i16 => I32, |value| i32::from(value).cast_unsigned();
    i32 => I32, i32::cast_unsigned;
}

#[cfg(feature = "half")]
#[diagnostic::do_not_recommend]
impl GpuValue for half::f16 {
    const TYPE: Type = u32::TYPE;
    const ELEMENT: Element = Element::Half;

    #[inline(always)]
    fn pack(&self, words: &mut [u32]) {
        self.to_bits().pack(words);
    }
}

impl<T: GpuValue, const N: usize> GpuValue for [T; N] {
    const TYPE: Type = match (T::ELEMENT, N) {
        (_, 0) => panic!("WGSL has no empty arrays"),
        (Element::Scalar(scalar), 2..=4) => Type::Vector(scalar, N),
        (Element::Scalar(Scalar::F32), 16) => Type::Matrix { columns: 4, rows: 4 },
        (Element::Column(rows), 2..=4) => Type::Matrix { columns: N, rows },
        (Element::Half, 1..=2) => u32::TYPE,
        (Element::Half, 3..=8) => Type::Vector(Scalar::U32, N.div_ceil(2)),
        (Element::Half, _) => Type::Array(&u32::TYPE, N.div_ceil(2)),
        _ => Type::Array(&T::TYPE, N),
    };
    const ELEMENT: Element = match Self::TYPE {
        Type::Vector(Scalar::F32, rows) => Element::Column(rows),
        _ => Element::Other,
    };

    #[inline(always)]
    fn pack(&self, words: &mut [u32]) {
        let (size, stride) = const { (T::TYPE.size() / 4, T::TYPE.stride() / 4) };
        let words = &mut words[..const { Self::TYPE.size() / 4 }];
        for (index, element) in self.iter().enumerate() {
            if matches!(T::ELEMENT, Element::Half) {
                let mut bits = [0];
                element.pack(&mut bits);
                words[index / 2] |= bits[0] << (index % 2 * 16);
            } else {
                element.pack(&mut words[index * stride..][..size]);
            }
        }
    }
}

/// Implements the trait for types that convert to one that has it.
macro_rules! converted {
    ($($(<$element:ident>)? [$ty:ty] => $plain:ty, $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl $(<$element: GpuValue + Copy>)? GpuValue for $ty {
            const TYPE: Type = <$plain>::TYPE;

            #[inline(always)]
            fn pack(&self, words: &mut [u32]) {
                let convert: fn(Self) -> $plain = $convert;
                convert(*self).pack(words);
            }
        }
    )*};
}

converted! {
    [u64] => [u32; 2], |value| [value as u32, (value >> 32) as u32];
    [i64] => u64, i64::cast_unsigned;
    [glam::Vec2] => [f32; 2], Into::into;
    [glam::Vec3] => [f32; 3], Into::into;
    [glam::Vec3A] => [f32; 3], Into::into;
    [glam::Vec4] => [f32; 4], Into::into;
    [glam::Quat] => [f32; 4], Into::into;
    [glam::IVec2] => [i32; 2], Into::into;
    [glam::IVec3] => [i32; 3], Into::into;
    [glam::IVec4] => [i32; 4], Into::into;
    [glam::UVec2] => [u32; 2], Into::into;
    [glam::UVec3] => [u32; 3], Into::into;
    [glam::UVec4] => [u32; 4], Into::into;
    [glam::BVec2] => [bool; 2], Into::into;
    [glam::BVec3] => [bool; 3], Into::into;
    [glam::BVec4] => [bool; 4], Into::into;
    [glam::Mat2] => [[f32; 2]; 2], |matrix| matrix.to_cols_array_2d();
    [glam::Mat3] => [[f32; 3]; 3], |matrix| matrix.to_cols_array_2d();
    [glam::Mat3A] => [[f32; 3]; 3], |matrix| matrix.to_cols_array_2d();
    [glam::Mat4] => [[f32; 4]; 4], |matrix| matrix.to_cols_array_2d();
    [glam::Affine2] => [[f32; 2]; 3], |affine| affine.to_cols_array_2d();
    [glam::Affine3] => [[f32; 3]; 4], |affine| affine.to_cols_array_2d();
    [glam::Affine3A] => [[f32; 3]; 4], |affine| affine.to_cols_array_2d();
}

/// Each pair is a matrix stored by columns and the same matrix stored by rows.
#[cfg(feature = "mint")]
macro_rules! mint_matrices {
    ($($by_column:ident $by_row:ident => $plain:ty;)*) => {
        converted! {$(
            [mint::$by_column<f32>] => $plain, Into::into;
            [mint::$by_row<f32>] => mint::$by_column<f32>, Into::into;
        )*}
    };
}

#[cfg(feature = "mint")]
converted! {
    <T> [mint::Vector2<T>] => [T; 2], Into::into;
    <T> [mint::Vector3<T>] => [T; 3], Into::into;
    <T> [mint::Vector4<T>] => [T; 4], Into::into;
    <T> [mint::Point2<T>] => [T; 2], Into::into;
    <T> [mint::Point3<T>] => [T; 3], Into::into;
    <T> [mint::Quaternion<T>] => [T; 4], Into::into;
}

#[cfg(feature = "mint")]
mint_matrices! {
    ColumnMatrix2 RowMatrix2 => [[f32; 2]; 2];
    ColumnMatrix2x3 RowMatrix2x3 => [[f32; 2]; 3];
    ColumnMatrix2x4 RowMatrix2x4 => [[f32; 2]; 4];
    ColumnMatrix3x2 RowMatrix3x2 => [[f32; 3]; 2];
    ColumnMatrix3 RowMatrix3 => [[f32; 3]; 3];
    ColumnMatrix3x4 RowMatrix3x4 => [[f32; 3]; 4];
    ColumnMatrix4x2 RowMatrix4x2 => [[f32; 4]; 2];
    ColumnMatrix4x3 RowMatrix4x3 => [[f32; 4]; 3];
    ColumnMatrix4 RowMatrix4 => [[f32; 4]; 4];
}
