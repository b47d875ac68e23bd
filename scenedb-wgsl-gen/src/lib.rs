//! Describes WGSL types as `const` data and writes the WGSL that declares them.
//!
//! A [`Type`] knows its size, alignment and member offsets in a storage buffer. [`Declarations`]
//! names a set of types and prints each of them once. With the `naga` feature, `check_layout`
//! holds any WGSL against a descriptor. Nothing here needs a device.
//!
//! ```
//! use scenedb_wgsl_gen::{Declarations, Member, Name, Scalar, Struct, Type};
//!
//! struct Lamp;
//! const LAMP: Struct = Struct {
//!     name: Name::of::<Lamp>(None, ""),
//!     members: &[
//!         Member { name: "color", docs: "", ty: Type::Vector(Scalar::F32, 3) },
//!         Member { name: "range", docs: "", ty: Type::Scalar(Scalar::F32) },
//!     ],
//! };
//!
//! assert_eq!(LAMP.offset(1), 12);
//! assert!(Declarations::new([Type::Struct(&LAMP)]).to_string().contains("struct Lamp {"));
//! ```

#[cfg(feature = "naga")]
mod check;
mod declarations;
mod identifier;
mod layout;
mod naming;

#[cfg(feature = "naga")]
pub use check::{LayoutError, Mismatch, ShaderError, check_layout, validate};
pub use declarations::Declarations;
pub use layout::{Enum, Member, Name, Scalar, Struct, Type, Variant};
