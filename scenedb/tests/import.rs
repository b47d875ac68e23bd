//! glTF import, on files made here.

use base64::Engine;
use scenedb::{ImportErrorKind, Instance, Name, Transform, World};
use serde_json::{Value, json};

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

fn binary() -> Vec<u8> {
    let mut bytes: Vec<u8> = SQUARE.as_flattened().iter().flat_map(|c| c.to_le_bytes()).collect();
    bytes.extend([0, 1, 2, 0]);
    bytes.extend(
        [[0i16, 0, 0, 0], [32767, 0, 0, 0], [0, -32768, 0, 0]]
            .as_flattened()
            .iter()
            .flat_map(|c| c.to_le_bytes()),
    );
    bytes
}

fn document() -> Value {
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(binary())
    );
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "hull", "translation": [5, 0, 0], "children": [1] }, { "name": "sail", "mesh": 0, "scale": [2, 2, 2] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR" },
            { "bufferView": 2, "componentType": 5122, "count": 3, "type": "VEC3", "normalized": true },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 48 },
            { "buffer": 0, "byteOffset": 48, "byteLength": 3 },
            { "buffer": 0, "byteOffset": 52, "byteLength": 24, "byteStride": 8 },
        ],
        "buffers": [{ "byteLength": 76, "uri": uri }],
    })
}

fn edited(pointer: &str, value: Value) -> Vec<u8> {
    let (mut document, (parent, key)) = (document(), pointer.rsplit_once('/').unwrap());
    document.pointer_mut(parent).unwrap()[key] = value;
    document.to_string().into_bytes()
}

fn glb() -> Vec<u8> {
    let mut json = edited("/buffers/0/uri", Value::Null);
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |n: usize| (n as u32).to_le_bytes();
    [
        &b"glTF"[..],
        &word(2),
        &word(28 + json.len() + 76),
        &word(json.len()),
        b"JSON",
        &json,
        &word(76),
        b"BIN\0",
        &binary(),
    ]
    .concat()
}

/// The corners of the first primitive's triangles.
fn corners(primitive: Value) -> Vec<[f32; 3]> {
    let mut world = World::new();
    let model = world
        .load_gltf_bytes("ship.gltf", &edited("/meshes/0/primitives", json!([primitive])))
        .unwrap();
    let mesh = world.mesh(model.primitives[0].mesh).unwrap();
    mesh.indices().iter().map(|&index| mesh.vertices()[index as usize].position.into()).collect()
}

#[test]
fn nodes_keep_their_hierarchy_names_and_colours() {
    let with_bom = [
        &b"\xEF\xBB\xBF"[..],
        serde_json::to_string_pretty(&document()).unwrap().replace('\n', "\r\n").as_bytes(),
    ]
    .concat();
    for bytes in [glb(), with_bom] {
        let mut world = World::new();
        let root =
            world.load_gltf_bytes("ship", &bytes).unwrap().spawn(&mut world, [0.0, 1.0, 0.0]);
        let nodes: Vec<_> = world.descendants(root).collect();
        assert_eq!(
            nodes.iter().map(|&node| &**world.get::<Name>(node).unwrap()).collect::<Vec<_>>(),
            ["hull", "sail"]
        );
        assert_eq!(world.parent(nodes[1]), Some(nodes[0]));
        assert_eq!(
            world.get::<Transform>(nodes[1]),
            Some(&Transform::new([5.0, 1.0, 0.0], Default::default(), [2.0; 3]))
        );
        let instance = world.get::<Instance>(nodes[1]).unwrap();
        assert_eq!(world.material(instance.material).unwrap().base_color, [1.0, 0.0, 0.0, 1.0]);
        assert!(
            world
                .mesh(instance.mesh)
                .unwrap()
                .vertices()
                .iter()
                .all(|vertex| vertex.normal.z == 1.0)
        );
    }
}

#[test]
fn strips_fans_and_quantised_positions_are_decoded() {
    let square = |corners: [usize; 6]| corners.map(|corner| SQUARE[corner]);
    assert_eq!(
        corners(json!({ "attributes": { "POSITION": 0 }, "mode": 5 })),
        square([0, 1, 2, 1, 3, 2])
    );
    assert_eq!(
        corners(json!({ "attributes": { "POSITION": 0 }, "mode": 6 })),
        square([0, 1, 2, 0, 2, 3])
    );
    assert_eq!(
        corners(json!({ "attributes": { "POSITION": 2 } })),
        [[0.0; 3], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]
    );
}

#[test]
fn lines_are_skipped_with_a_notice() {
    let model = World::new()
        .load_gltf_bytes("ship", &edited("/meshes/0/primitives/0/mode", json!(1)))
        .unwrap();
    assert_eq!(
        (model.primitives.len(), &model.left_out[..]),
        (0, &["primitives without triangles (1)".to_owned()][..])
    );
}

#[test]
fn a_broken_file_names_itself_and_the_cause_and_changes_nothing() {
    let cases = [
        (Vec::new(), "not glTF"),
        (b"{}".to_vec(), "no `asset`"),
        (glb()[..100].to_vec(), "truncated"),
        (edited("/asset/version", json!("1.0")), "only version 2"),
        (
            edited("/extensionsRequired", json!(["KHR_draco_mesh_compression"])),
            "KHR_draco_mesh_compression",
        ),
        (edited("/nodes/1/children", json!([0])), "its own ancestor"),
        (edited("/nodes/1/mesh", json!(7)), "no mesh 7"),
        (edited("/nodes/0/scale", json!([1e39, 1, 1])), "not finite"),
        (edited("/meshes/0/primitives/0/material", json!(1)), "no material 1"),
        (edited("/accessors/0/count", json!(2)), "index 2 is out of range"),
        (edited("/accessors/0/count", json!(u64::MAX)), "reach past"),
        (
            edited(
                "/accessors",
                json!([{ "componentType": 5126, "count": 1 << 27, "type": "VEC3" }]),
            ),
            "more than",
        ),
        (edited("/buffers/0/byteLength", json!(99)), "76 of 99 bytes"),
        (edited("/buffers/0/uri", json!("no%20such.bin")), "no%20such.bin"),
        (edited("/buffers/0/uri", json!("https://localhost/a.bin")), "only local files"),
    ];
    let mut world = World::new();
    let before = world.host_memory().total();
    for (bytes, cause) in cases {
        let message = world.load_gltf_bytes("ship.gltf", &bytes).unwrap_err().to_string();
        assert!(message.starts_with("ship.gltf: ") && message.contains(cause), "{message}");
        assert_eq!((world.len(), world.host_memory().total()), (0, before));
    }
    assert!(matches!(world.load_gltf("absent.glb").unwrap_err().kind, ImportErrorKind::Io(_)));
}

#[test]
fn damage_never_panics() {
    let (mut rng, whole, mut loaded) = (fastrand::Rng::with_seed(2), glb(), 0);
    for _ in 0..4000 {
        let mut bytes = whole.clone();
        bytes[rng.usize(..whole.len())] = if rng.bool() { rng.u8(b'0'..=b'9') } else { rng.u8(..) };
        let mut world = World::new();
        loaded += world
            .load_gltf_bytes("ship", &bytes)
            .map(|model| model.spawn(&mut world, [0.0; 3]))
            .iter()
            .count();
    }
    assert!((100..3900).contains(&loaded));
}
