//! Holds WGSL against descriptors, with naga as the judge of what the WGSL means.

use std::fmt::{self, Debug, Display, Formatter};

use naga::proc::TypeResolution;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{ArraySize, Handle, Module, TypeInner};

use crate::declarations::{Declarations, member_names};
use crate::layout::{Scalar, Struct, Type};

/// WGSL that does not compile. It prints as naga's report, with file, line and source.
#[derive(Clone, thiserror::Error)]
#[error("{report}")]
pub struct ShaderError {
    /// The line of the mistake, counted from 1, if it has one.
    pub line: Option<u32>,
    report: String,
}

/// Why a WGSL struct cannot stand for a Rust type.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum LayoutError {
    /// The shader does not parse.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// The shader has no struct of this name.
    #[error("the shader declares no struct named `{0}`")]
    Missing(String),
    /// The two differ.
    #[error("struct `{name}` differs from its Rust type\n{}", SideBySide(mismatches))]
    Differs {
        /// The WGSL struct.
        name: String,
        /// Every difference, nested ones included.
        mismatches: Vec<Mismatch>,
    },
}

/// One member whose offset, type or stride differs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The member's path, such as `lights[].color`, or `(stride)` for the struct as a whole.
    pub member: String,
    /// What the Rust type uploads.
    pub rust: String,
    /// What the shader reads.
    pub wgsl: String,
}

/// Parses and validates `source`. Errors call it `path`.
pub fn validate(path: &str, source: &str) -> Result<(), ShaderError> {
    let module = parse(path, source)?;
    match Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
        Ok(_) => Ok(()),
        Err(error) => Err(ShaderError {
            line: error.location(source).map(|at| at.line_number),
            report: error.emit_to_string_with_path(source, path),
        }),
    }
}

/// Checks that the struct called `name` in `source` reads what `ty` describes.
///
/// Members pair up by name, and those left over pair up in order.
pub fn check_layout(source: &str, name: &str, ty: Type) -> Result<(), LayoutError> {
    compare(&parse("shader", source)?, &Declarations::new([ty]), name, ty)
}

impl Declarations {
    /// Has naga lay out the printed WGSL, and checks every size, stride and offset against it.
    pub fn verify(&self) -> Result<(), LayoutError> {
        let module = parse("generated", &self.to_string())?;
        self.structs().try_for_each(|(name, ty)| compare(&module, self, name, ty))
    }
}

fn parse(path: &str, source: &str) -> Result<Module, ShaderError> {
    naga::front::wgsl::parse_str(source).map_err(|error| ShaderError {
        line: error.location(source).map(|at| at.line_number),
        report: error.emit_to_string_with_path(source, path),
    })
}

fn compare(module: &Module, names: &Declarations, name: &str, ty: Type) -> Result<(), LayoutError> {
    let (found, _) = (module.types.iter())
        .find(|(_, found)| found.name.as_deref() == Some(name))
        .ok_or_else(|| LayoutError::Missing(name.to_owned()))?;
    let mut comparison = Comparison { module, names, mismatches: Vec::new() };
    comparison.value("", Some((0, ty)), Some((0, found)));
    match comparison.mismatches {
        mismatches if mismatches.is_empty() => Ok(()),
        mismatches => Err(LayoutError::Differs { name: name.to_owned(), mismatches }),
    }
}

/// A type at an offset, or nothing where one side lacks a member.
type Placed<T> = Option<(usize, T)>;

struct Comparison<'a> {
    module: &'a Module,
    names: &'a Declarations,
    mismatches: Vec<Mismatch>,
}

impl Comparison<'_> {
    fn value(&mut self, path: &str, rust: Placed<Type>, wgsl: Placed<Handle<naga::Type>>) {
        let side = |placed: Placed<String>| match placed {
            Some((offset, ty)) => format!("{ty} at {offset}"),
            None => "absent".to_owned(),
        };
        let rust_text = side(rust.map(|(offset, ty)| (offset, self.names.spell(ty))));
        let wgsl_text = side(wgsl.map(|(offset, ty)| (offset, self.spell(ty))));
        let (Some((rust_offset, rust)), Some((wgsl_offset, wgsl))) = (rust, wgsl) else {
            return self.report(path, rust_text, wgsl_text);
        };
        let inner = &self.module.types[wgsl].inner;
        let same_shape = match (rust, inner) {
            (Type::Struct(_), TypeInner::Struct { .. }) => true,
            (Type::Array(_, len), TypeInner::Array { size: ArraySize::Constant(size), .. }) => {
                len == size.get() as usize
            }
            (Type::Enum(layout), _) => {
                layout.scalar().unwrap_or(Scalar::U32).to_string() == self.spell(wgsl)
            }
            _ => self.names.spell(rust) == self.spell(wgsl),
        };
        if !same_shape || rust_offset != wgsl_offset {
            self.report(path, rust_text, wgsl_text);
        }
        match (rust, inner) {
            (Type::Struct(layout), TypeInner::Struct { members, span }) => {
                self.members(path, layout, members);
                self.stride(path, rust.stride(), *span);
            }
            (Type::Array(element, _), &TypeInner::Array { base, stride, .. }) => {
                let path = format!("{path}[]");
                self.value(&path, Some((0, *element)), Some((0, base)));
                self.stride(&path, element.stride(), stride);
            }
            _ => {}
        }
    }

    fn members(&mut self, path: &str, layout: &Struct, found: &[naga::StructMember]) {
        let names = member_names(layout);
        let name_of = |member: &naga::StructMember| member.name.clone().unwrap_or_default();
        let placed = |member: &naga::StructMember| (member.offset as usize, member.ty);
        let mut unpaired = found.iter().filter(|member| !names.contains(&name_of(member)));
        for (index, name) in names.iter().enumerate() {
            let partner = found.iter().find(|m| name_of(m) == *name).or_else(|| unpaired.next());
            let rust = (layout.offset(index), layout.members[index].ty);
            self.value(&join(path, name), Some(rust), partner.map(placed));
        }
        for member in unpaired {
            self.value(&join(path, &name_of(member)), None, Some(placed(member)));
        }
    }

    fn stride(&mut self, path: &str, rust: usize, wgsl: u32) {
        let path = join(path, "(stride)");
        if rust != wgsl as usize && self.mismatches.last().is_none_or(|last| last.member != path) {
            self.report(&path, rust.to_string(), wgsl.to_string());
        }
    }

    fn report(&mut self, path: &str, rust: String, wgsl: String) {
        self.mismatches.push(Mismatch { member: path.to_owned(), rust, wgsl });
    }

    fn spell(&self, ty: Handle<naga::Type>) -> String {
        use naga::common::wgsl::TypeContext;
        // The name that naga keeps for anything but a struct is that of an alias.
        match &self.module.types[ty].inner {
            TypeInner::Struct { .. } => self.module.to_ctx().type_to_string(ty),
            inner => self
                .module
                .to_ctx()
                .type_resolution_to_string(&TypeResolution::Value(inner.clone())),
        }
    }
}

fn join(path: &str, member: &str) -> String {
    if path.is_empty() { member.to_owned() } else { format!("{path}.{member}") }
}

struct SideBySide<'a>(&'a [Mismatch]);

impl Display for SideBySide<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let body = self.0.iter().map(|row| [&*row.member, &*row.rust, &*row.wgsl]);
        let rows: Vec<[&str; 3]> = [["member", "Rust", "WGSL"]].into_iter().chain(body).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        let (first, second) = (width(0), width(1));
        rows.iter().try_for_each(|[a, b, c]| writeln!(f, "  {a:first$}  {b:second$}  {c}"))
    }
}

// These errors are mostly met through `unwrap` and `?` in `main`, which print `Debug`.

impl Debug for ShaderError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Debug for LayoutError {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
