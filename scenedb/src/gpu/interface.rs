//! What a shader reads of a scene, and the WGSL that lets it.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use scenedb_wgsl_gen::{Declarations, Type};

use super::buffer::BufferId;
use super::records::{MaterialRow, MeshMetadata};
use crate::storage::{Component, GpuValue, Handle, TypeToken};

/// Some bindings, with the types and functions that go with them.
pub(crate) struct Section {
    pub(crate) types: &'static [Type],
    pub(crate) slots: &'static [Slot],
    pub(crate) code: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) name: &'static str,
    pub(crate) element: Type,
    pub(crate) kind: SlotKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SlotKind {
    /// An array in one of the scene's buffers.
    Scene(BufferId),
    /// The rows of a component.
    Component(TypeToken),
    /// The directory address of each bound component's record, four to an element.
    Records,
    /// An array in the caller's next buffer.
    Storage { writable: bool },
    /// One value in the caller's next buffer, at a dynamic offset.
    Uniform,
}

static CORE: Section = Section {
    types: &[Handle::TYPE],
    slots: &[
        Slot {
            name: "scene_directory",
            element: u32::TYPE,
            kind: SlotKind::Scene(BufferId::DIRECTORY),
        },
        Slot { name: "scene_records", element: <[u32; 4]>::TYPE, kind: SlotKind::Records },
    ],
    code: include_str!("scene.wgsl"),
};

static MATERIALS: Section = Section {
    types: &[],
    slots: &[Slot {
        name: "scene_materials",
        element: MaterialRow::TYPE,
        kind: SlotKind::Scene(BufferId::MATERIALS),
    }],
    code: "\
// A material, or the default one if it was removed.
fn scene_material(material: MaterialHandle) -> MaterialRow {
    let slot = min(scene_asset_slot(material.bits), arrayLength(&scene_materials) - 1u);
    return scene_materials[select(0u, slot, scene_materials[slot].handle.bits == material.bits)];
}
",
};

pub(crate) static MESHES: Section = Section {
    types: &[],
    slots: &[Slot {
        name: "scene_meshes",
        element: MeshMetadata::TYPE,
        kind: SlotKind::Scene(BufferId::MESHES),
    }],
    code: "",
};

/// The parts of a scene that a shader reads. `Display` prints the WGSL for them.
///
/// The text depends only on the calls made here, so it needs no device and can be checked in.
/// [`SceneBindings`](crate::SceneBindings) makes the matching bind group.
///
/// ```
/// use scenedb::{SceneStore, ShaderInterface, glam::Vec3};
///
/// #[derive(SceneStore)]
/// struct Boid { #[gpu] tint: Vec3 }
///
/// let wgsl = ShaderInterface::new().component::<Boid>().group(1).to_string();
/// assert!(wgsl.contains("fn boid_at(row: u32) -> Boid"));
/// ```
#[derive(Clone)]
pub struct ShaderInterface {
    pub(crate) group: u32,
    pub(super) components: Vec<TypeToken>,
    sections: Vec<&'static Section>,
    types: Vec<Type>,
}

impl ShaderInterface {
    /// Handles and liveness only, in bind group 0.
    pub fn new() -> Self {
        Self { group: 0, components: Vec::new(), sections: vec![&CORE], types: Vec::new() }
    }

    /// Puts the bindings in another bind group.
    pub fn group(self, group: u32) -> Self {
        Self { group, ..self }
    }

    /// Adds the `#[gpu]` fields of `C`. This takes one storage buffer.
    pub fn component<C: Component>(mut self) -> Self {
        const {
            assert!(
                C::GPU_TYPE.is_some(),
                "shaders cannot read a component that has no `#[gpu]` field"
            )
        };
        if !self.components.contains(&TypeToken::of::<C>()) {
            self.components.push(TypeToken::of::<C>());
        }
        self
    }

    /// Adds `scene_material`. This takes one storage buffer.
    pub fn materials(self) -> Self {
        self.section(&MATERIALS)
    }

    /// Also declares `T`, for a buffer of your own.
    pub fn declare<T: GpuValue>(mut self) -> Self {
        self.types.push(T::TYPE);
        self
    }

    /// `source` followed by the generated WGSL. WGSL does not mind the order, and this one keeps
    /// the line numbers of `source` and lets it start with directives.
    pub fn compose(&self, source: &str) -> String {
        format!("{source}\n{self}")
    }

    /// For a test that keeps a checked-in copy of the WGSL current.
    ///
    /// # Panics
    /// If the file was missing or out of date. It is written anew first, so the next run passes.
    #[track_caller]
    pub fn assert_file_is_current(&self, path: impl AsRef<Path>) {
        let (path, text) = (path.as_ref(), self.to_string());
        if !std::fs::read_to_string(path).is_ok_and(|old| old.lines().eq(text.lines())) {
            match std::fs::write(path, text) {
                Ok(()) => {
                    panic!("{} was out of date and has been rewritten; commit it", path.display())
                }
                Err(error) => {
                    panic!("{} is out of date and cannot be written: {error}", path.display())
                }
            }
        }
    }

    pub(crate) fn section(mut self, section: &'static Section) -> Self {
        if !self.sections.iter().any(|known| std::ptr::eq(*known, section)) {
            self.sections.push(section);
        }
        self
    }

    /// The bindings, in order of their numbers.
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        let rows = |&token: &TypeToken| {
            Some(Slot {
                name: token.path(),
                element: token.gpu_type()?,
                kind: SlotKind::Component(token),
            })
        };
        self.sections
            .iter()
            .flat_map(|section| section.slots)
            .copied()
            .chain(self.components.iter().filter_map(rows))
    }

    /// The number of elements of `scene_records`.
    pub(super) fn record_vectors(&self) -> usize {
        self.components.len().div_ceil(4).max(1)
    }

    pub(super) fn declarations(&self) -> Declarations {
        let of_sections = self.sections.iter().flat_map(|section| section.types).copied();
        Declarations::new(
            of_sections
                .chain(self.slots().map(|slot| slot.element))
                .chain(self.types.iter().copied()),
        )
    }
}

impl Default for ShaderInterface {
    fn default() -> Self {
        Self::new()
    }
}

impl Display for ShaderInterface {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = self.declarations();
        write!(f, "// Generated by SceneDB from Rust types.\n\n{names}")?;
        for (binding, Slot { name, element, kind }) in self.slots().enumerate() {
            let ty = names.spell(element);
            write!(f, "@group({}) @binding({binding}) ", self.group)?;
            match kind {
                SlotKind::Component(_) => {
                    writeln!(f, "var<storage, read> {}_data: array<{ty}>;", names.stem(element))
                }
                SlotKind::Records => {
                    writeln!(f, "var<uniform> {name}: array<{ty}, {}>;", self.record_vectors())
                }
                SlotKind::Uniform => writeln!(f, "var<uniform> {name}: {ty};"),
                SlotKind::Storage { writable: true } => {
                    writeln!(f, "var<storage, read_write> {name}: array<atomic<{ty}>>;")
                }
                SlotKind::Storage { .. } | SlotKind::Scene(_) => {
                    writeln!(f, "var<storage, read> {name}: array<{ty}>;")
                }
            }?;
        }
        for section in self.sections.iter().filter(|section| !section.code.is_empty()) {
            write!(f, "\n{}", section.code)?;
        }
        for (index, ty) in self.components.iter().filter_map(|token| token.gpu_type()).enumerate() {
            let accessors = include_str!("component.wgsl")
                .replace("$record", &format!("scene_records[{}][{}]", index / 4, index % 4))
                .replace("$Type", &names.spell(ty))
                .replace("$name", &names.stem(ty));
            write!(f, "\n{accessors}")?;
        }
        Ok(())
    }
}
