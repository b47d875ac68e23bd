//! Walks the default scene into a flat list of entities to be.

use glam::{Quat, Vec4};

use super::accessor::Reader;
use super::container::{Container, SUPPORTED_EXTENSIONS};
use super::error::{ImportErrorKind, Result, invalid, item};
use super::primitive;
use super::schema::{Document, Instancing, Node};
use crate::assets::Mesh;
use crate::ecs::{Name, Transform};

const MAX_ENTITIES: usize = 1 << 24;

/// One entity. Each comes after its parent.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) parent: Option<usize>,
    pub(super) name: Option<Name>,
    pub(super) local: Transform,
    /// An index into [`Decoded::primitives`].
    pub(super) primitive: Option<usize>,
}

#[derive(Default)]
pub(super) struct Decoded {
    pub(super) parts: Vec<Part>,
    /// Each mesh with its glTF material.
    pub(super) primitives: Vec<(Mesh, Option<usize>)>,
    pub(super) nodes: usize,
    pub(super) mesh_instances: usize,
    pub(super) left_out: Vec<String>,
}

struct Walk<'a> {
    document: &'a Document,
    reader: Reader<'a>,
    /// The primitives of each glTF mesh that has been decoded.
    meshes: Vec<Option<std::ops::Range<usize>>>,
    skipped_primitives: usize,
    decoded: Decoded,
}

pub(super) fn decode<'a>(container: &'a Container<'a>) -> Result<Decoded> {
    let document = &container.document;
    let (reader, meshes) = (Reader::new(container), vec![None; document.meshes.len()]);
    let mut walk =
        Walk { document, reader, meshes, skipped_primitives: 0, decoded: Decoded::default() };
    let mut seen = vec![false; document.nodes.len()];
    let mut pending: Vec<_> = roots(document)?.into_iter().rev().map(|node| (node, None)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        if std::mem::replace(&mut seen[index], true) {
            return Err(invalid!("node {index} has two parents, or is its own ancestor"));
        }
        let part = walk.add_node(index, node, parent)?;
        pending.extend(node.children.iter().rev().map(|&child| (child, Some(part))));
    }
    walk.decoded.left_out = left_out(document, walk.skipped_primitives);
    Ok(walk.decoded)
}

/// The roots of the default scene, of the first one, or else all nodes without a parent.
fn roots(document: &Document) -> Result<Vec<usize>> {
    if document.scene.is_some() || !document.scenes.is_empty() {
        return Ok(item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone());
    }
    let children: std::collections::HashSet<_> =
        document.nodes.iter().flat_map(|node| &node.children).collect();
    Ok((0..document.nodes.len()).filter(|node| !children.contains(node)).collect())
}

impl Walk<'_> {
    /// A node with one primitive draws it itself. Otherwise each gets an entity below the node.
    fn add_node(&mut self, index: usize, node: &Node, parent: Option<usize>) -> Result<usize> {
        let local = node
            .matrix
            .map_or_else(|| trs(node.translation, node.rotation, node.scale), Transform::from);
        if !local.matrix.is_finite() {
            return Err(invalid!("the transform of node {index} is not finite"));
        }
        let own = self.decoded.parts.len();
        self.decoded.parts.push(Part {
            parent,
            name: node.name.as_deref().map(Name::new),
            local,
            primitive: None,
        });
        self.decoded.nodes += 1;
        let Some(mesh) = node.mesh else { return Ok(own) };

        let primitives = self.primitives(mesh)?;
        let copies = node
            .extensions
            .instancing
            .as_ref()
            .map(|instancing| self.copies(index, instancing))
            .transpose()?;
        self.decoded.mesh_instances += copies.as_ref().map_or(1, Vec::len);
        if copies.is_none() && primitives.len() == 1 {
            self.decoded.parts[own].primitive = Some(primitives.start);
            return Ok(own);
        }
        let copies = copies.unwrap_or_else(|| vec![Transform::IDENTITY]);
        if own.saturating_add(copies.len().saturating_mul(primitives.len())) > MAX_ENTITIES {
            return Err(ImportErrorKind::TooLarge { what: "instances", limit: MAX_ENTITIES });
        }
        for local in copies {
            let part = |primitive| Part {
                parent: Some(own),
                name: None,
                local,
                primitive: Some(primitive),
            };
            self.decoded.parts.extend(primitives.clone().map(part));
        }
        Ok(own)
    }

    fn primitives(&mut self, mesh: usize) -> Result<std::ops::Range<usize>> {
        if let Some(known) = item(&self.meshes, mesh, "mesh")? {
            return Ok(known.clone());
        }
        let first = self.decoded.primitives.len();
        for source in &self.document.meshes[mesh].primitives {
            source
                .material
                .map(|material| item(&self.document.materials, material, "material"))
                .transpose()?;
            match primitive::mesh(&mut self.reader, mesh, source)? {
                Some(triangles) => self.decoded.primitives.push((triangles, source.material)),
                None => self.skipped_primitives += 1,
            }
        }
        Ok(self.meshes[mesh].insert(first..self.decoded.primitives.len()).clone())
    }

    fn copies(&mut self, node: usize, instancing: &Instancing) -> Result<Vec<Transform>> {
        let attribute = |name: &str| instancing.attributes.get(name).copied();
        let translations = primitive::optional(&mut self.reader, attribute("TRANSLATION"))?;
        let rotations = primitive::optional(&mut self.reader, attribute("ROTATION"))?;
        let scales = primitive::optional(&mut self.reader, attribute("SCALE"))?;
        let lens = [translations.len(), rotations.len(), scales.len()];
        let count = lens.into_iter().max().unwrap_or(0);
        if lens.iter().any(|&len| len != 0 && len != count) {
            return Err(invalid!("the instance attributes of node {node} differ in length"));
        }
        let copy = |n: usize| {
            trs(translations.get(n).copied(), rotations.get(n).copied(), scales.get(n).copied())
        };
        Ok((0..count).map(copy).collect())
    }
}

fn trs(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> Transform {
    let rotation = rotation
        .and_then(|rotation| Vec4::from(rotation).try_normalize())
        .map_or(Quat::IDENTITY, Quat::from_vec4);
    Transform::new(translation.unwrap_or_default(), rotation, scale.unwrap_or([1.0; 3]))
}

fn left_out(document: &Document, skipped_primitives: usize) -> Vec<String> {
    let primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let transparent = document
        .materials
        .iter()
        .filter(|material| material.alpha_mode.as_ref().is_some_and(|mode| mode != "OPAQUE"));
    let counts = [
        ("primitives without triangles", skipped_primitives),
        ("textures", document.textures.len()),
        ("alpha modes", transparent.count()),
        ("skins", document.skins.len()),
        ("morph targets", primitives.map(|primitive| primitive.targets.len()).sum()),
        ("animations", document.animations.len()),
        ("cameras", document.cameras.len()),
    ];
    let counted = counts
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(what, count)| format!("{what} ({count})"));
    let extensions = document
        .extensions_used
        .iter()
        .filter(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()));
    counted.chain(extensions.map(|name| format!("the extension {name:?}"))).collect()
}
