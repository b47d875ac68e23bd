//! Prints descriptors as WGSL.

use std::fmt::{self, Display, Formatter};

use crate::identifier::{distinct, snake_case};
use crate::layout::{Enum, Name, Scalar, Struct, Type};
use crate::naming;

/// The structs and enums that some types need, each under a name of its own.
///
/// [`Display`] prints their WGSL.
#[derive(Clone, Debug)]
pub struct Declarations {
    /// Each type comes after those that it contains.
    types: Vec<(&'static Name, Type)>,
    names: Vec<String>,
}

impl Declarations {
    /// Collects `roots` and everything nested in them.
    pub fn new(roots: impl IntoIterator<Item = Type>) -> Self {
        let mut types = Vec::new();
        roots.into_iter().for_each(|root| collect(root, &mut types));
        let names = naming::resolve(&types.iter().map(|(name, _)| *name).collect::<Vec<_>>());
        Self { types, names }
    }

    /// How WGSL spells `ty`.
    ///
    /// # Panics
    /// If `ty` holds a struct or an enum that is not among these declarations.
    pub fn spell(&self, ty: Type) -> String {
        match ty {
            Type::Scalar(scalar) => scalar.to_string(),
            Type::Vector(scalar, len) => format!("vec{len}<{scalar}>"),
            Type::Matrix { columns, rows } => format!("mat{columns}x{rows}<f32>"),
            Type::Array(element, len) => format!("array<{}, {len}>", self.spell(*element)),
            Type::Struct(Struct { name, .. }) | Type::Enum(Enum { name, .. }) => {
                let index = self.types.iter().position(|(known, _)| known.id == name.id);
                self.names[index.expect("the type is not among these declarations")].clone()
            }
        }
    }

    /// The name of a declared struct or enum in snake case, to start function names with. No two
    /// declarations share one.
    pub fn stem(&self, ty: Type) -> String {
        snake_case(&self.spell(ty))
    }

    #[cfg(feature = "naga")]
    pub(crate) fn structs(&self) -> impl Iterator<Item = (&str, Type)> {
        let all = self.names.iter().zip(&self.types).map(|(name, &(_, ty))| (name.as_str(), ty));
        all.filter(|(_, ty)| matches!(ty, Type::Struct(_)))
    }

    fn write_struct(&self, f: &mut Formatter<'_>, name: &str, layout: &Struct) -> fmt::Result {
        writeln!(f, "struct {name} {{")?;
        for (member, name) in layout.members.iter().zip(member_names(layout)) {
            write_comment(f, "    ", member.docs)?;
            writeln!(f, "    {name}: {},", self.spell(member.ty))?;
        }
        writeln!(f, "}}")
    }
}

impl Display for Declarations {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for ((rust, ty), name) in self.types.iter().zip(&self.names) {
            write_comment(f, "", rust.docs)?;
            match ty {
                Type::Struct(layout) => self.write_struct(f, name, layout)?,
                Type::Enum(layout) => write_enum(f, name, layout)?,
                _ => unreachable!("only structs and enums have names"),
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::F32 => "f32",
            Self::I32 => "i32",
            Self::U32 => "u32",
        })
    }
}

pub(crate) fn member_names(layout: &Struct) -> Vec<String> {
    distinct(&layout.members.iter().map(|member| member.name).collect::<Vec<_>>())
}

fn collect(ty: Type, found: &mut Vec<(&'static Name, Type)>) {
    if let Type::Array(element, _) = ty {
        return collect(*element, found);
    }
    let Some(name) = ty.name() else { return };
    if found.iter().any(|(known, _)| known.id == name.id) {
        return;
    }
    if let Type::Struct(layout) = ty {
        layout.members.iter().for_each(|member| collect(member.ty, found));
    }
    found.push((name, ty));
}

fn write_enum(f: &mut Formatter<'_>, name: &str, layout: &Enum) -> fmt::Result {
    writeln!(f, "alias {name} = {};", layout.scalar().unwrap_or(Scalar::U32))?;
    let constants: Vec<_> = layout.variants.iter().map(|v| format!("{name}_{}", v.name)).collect();
    let constants = distinct(&constants.iter().map(String::as_str).collect::<Vec<_>>());
    for (variant, constant) in layout.variants.iter().zip(constants) {
        write_comment(f, "", variant.docs)?;
        writeln!(f, "const {constant}: {name} = {};", variant.value)?;
    }
    Ok(())
}

/// Splits at everything that ends a line in WGSL, so that no part of `docs` becomes code.
fn write_comment(f: &mut Formatter<'_>, indent: &str, docs: &str) -> fmt::Result {
    let breaks = |c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}');
    for line in docs.trim().split_terminator(breaks) {
        let line = format!("{indent}// {}", line.strip_prefix(' ').unwrap_or(line));
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}
