//! The WGSL that particular structs get.
#![allow(dead_code, missing_docs)]

use half::f16;
use scenedb::glam::{Mat3, Quat, UVec3, Vec3, Vec3A, Vec4};
use scenedb::wgsl::{Declarations, LayoutError, Type, check_layout};
use scenedb::{Component, GpuValue, Instance, SceneStore, ShaderInterface, Transform};
use scenedb_test_support::{Gpu, harvest};

/// The offsets and the stride of a struct with these fields, once naga has confirmed them.
macro_rules! layout {
    ($($field:ident: $ty:ty),*) => {{
        #[derive(SceneStore)]
        struct Subject { $(#[gpu] $field: $ty),* }
        let Some(ty @ Type::Struct(layout)) = Subject::GPU_TYPE else { panic!() };
        Declarations::new([ty]).verify().unwrap();
        ((0..layout.members.len()).map(|index| layout.offset(index)).collect::<Vec<_>>(), ty.stride())
    }};
}

#[derive(GpuValue)]
struct Rgba {
    r: f32,
    g: f32,
    b: f32,
    a: f32,
}

fn spelled<T: GpuValue>() -> String {
    Declarations::new([T::TYPE]).spell(T::TYPE)
}

#[test]
fn offsets_follow_wgsl_and_not_the_host() {
    assert_eq!(layout!(a: Vec3, b: Vec3, c: Vec3A, d: u32), (vec![0, 16, 32, 44], 48));
    assert_eq!(layout!(v: UVec3, a: f32, b: u32), (vec![0, 12, 16], 32));
    assert_eq!(layout!(m: Mat3, f: f32), (vec![0, 48], 64));
    assert_eq!(layout!(p: [Vec3; 2], s: f32), (vec![0, 32], 48));
    assert_eq!(layout!(c: Rgba, id: u32), (vec![0, 16], 20));
    assert_eq!(layout!(c: Vec4, id: u32), (vec![0, 16], 32));
    assert_eq!(layout!(on: bool, uv: [u16; 2], k: u8), (vec![0, 8, 16], 24));
    assert_eq!(layout!(h: f16, id: u64), (vec![0, 8], 16));
    assert_eq!([Transform::TYPE.stride(), Instance::TYPE.stride()], [64, 8]);
}

#[test]
fn plain_arrays_become_vectors_and_matrices() {
    let names = [
        spelled::<[f32; 3]>(),
        spelled::<[[f32; 3]; 2]>(),
        spelled::<[f32; 16]>(),
        spelled::<[Vec3; 2]>(),
        spelled::<[u8; 5]>(),
    ];
    assert_eq!(
        names,
        ["vec3<f32>", "mat2x3<f32>", "mat4x4<f32>", "array<vec3<f32>, 2>", "array<u32, 5>"]
    );
    assert_eq!(
        [spelled::<Quat>(), spelled::<mint::RowMatrix2x3<f32>>()],
        ["vec4<f32>", "mat3x2<f32>"]
    );
    let mut words = [0; 4];
    mint::RowMatrix2::from([[1.0f32, 2.0], [3.0, 4.0]]).pack(&mut words);
    assert_eq!(words.map(f32::from_bits), [1.0, 3.0, 2.0, 4.0]);
}

#[test]
fn names_and_docs_carry_over() {
    /// A state.
    #[derive(GpuValue)]
    enum Mode {
        /// At rest.
        Idle,
        #[scenedb(rename = "Go")]
        Moving = 5,
    }
    #[doc = "Aims.\u{2028}fn injected() {}"]
    #[derive(SceneStore)]
    #[scenedb(rename = "Turret")]
    struct Gun {
        /// What to hit.
        #[gpu]
        target: u32,
        #[gpu]
        r#type: Mode,
        #[gpu]
        #[scenedb(rename = "reach")]
        range: f32,
        #[cfg(any())]
        #[gpu]
        absent: String,
        hidden: f32,
    }
    let expected = "// A state.\nalias Mode = u32;\n// At rest.\nconst Mode_Idle: Mode = 0;\nconst Mode_Go: Mode = 5;\n\n\
        // Aims.\n// fn injected() {}\nstruct Turret {\n    // What to hit.\n    target_: u32,\n    type_: Mode,\n    reach: f32,\n}\n\n";
    assert_eq!(Declarations::new(Gun::GPU_TYPE).to_string(), expected);
    assert_eq!(layout!(target: u32, filter: u32, active: u32, layout: u32, meta: u32, r#type: u32, __x: u32).1, 28);
}

macro_rules! twin {
    ($module:ident) => {
        mod $module {
            #[derive(scenedb::SceneStore)]
            pub struct Transform(#[gpu] pub f32, #[gpu] pub super::Tint);
        }
    };
}
twin!(a);
twin!(b);

#[derive(Default, GpuValue)]
pub struct Tint(u8, u32);

#[derive(SceneStore)]
struct Wrap<T> {
    #[gpu]
    x: T,
}

#[derive(SceneStore)]
#[allow(non_camel_case_types)]
struct array(#[gpu] u32);

#[test]
fn equal_names_get_separate_data_and_wgsl_with_no_set_up() {
    let gpu = Gpu::new();
    let mut scene = gpu.scene();
    let twins = (
        a::Transform(1.0, Tint(2, 0)),
        b::Transform(3.0, Tint::default()),
        Transform::from([4.0; 3]),
    );
    scene.simulate().spawn((twins, Wrap { x: 5.0f32 }, Wrap { x: 6u32 }, array(7)));
    let interface = ShaderInterface::new()
        .component::<a::Transform>()
        .component::<b::Transform>()
        .component::<Transform>();
    let interface =
        interface.component::<Wrap<f32>>().component::<Wrap<u32>>().component::<array>();
    assert_eq!(interface.to_string().matches("struct Tint ").count(), 1);
    let body = "put(u32(a_transform_at(0u)._0)); put(a_transform_at(0u)._1._0); put(u32(b_transform_at(0u)._0));
        put(u32(transform_at(0u).matrix[3].x)); put(u32(wrap_f32_at(0u).x)); put(wrap_u32_at(0u).x); put(array_at(0u)._0);";
    assert_eq!(gpu.probe(interface, body).run(&harvest(&mut scene)), [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn padding_is_uploaded_as_zero() {
    #[derive(GpuValue)]
    #[repr(C)]
    struct Padded {
        a: u8,
        b: Vec3,
    }
    let mut scene = Gpu::new().scene();
    let entity = scene.simulate().spawn(Wrap { x: Padded { a: 0xFF, b: Vec3::ONE } });
    let one = 1f32.to_bits();
    assert_eq!(
        harvest(&mut scene).read_back::<Wrap<Padded>>(entity).unwrap().unwrap(),
        [0xFF, 0, 0, 0, one, one, one, 0]
    );
}

#[test]
fn hand_written_wgsl_is_compared_member_by_member() {
    #[derive(GpuValue)]
    struct Lamp {
        range: f32,
        color: Rgba,
        steps: [Vec3; 2],
        id: u32,
    }
    let right = "struct C { r: f32, g: f32, b: f32, a: f32 } struct L { range: f32, color: C, steps: array<vec3f, 2>, number: u32 }";
    check_layout(right, "L", Lamp::TYPE).unwrap();
    assert!(matches!(check_layout(right, "Lamp", Lamp::TYPE), Err(LayoutError::Missing(_))));

    let wrong =
        "struct L { range: f32, color: vec4f, steps: array<vec2f, 2>, id: i32, extra: u32 }";
    let expected = "struct `L` differs from its Rust type
  member            Rust                       WGSL
  color             Rgba at 4                  vec4<f32> at 16
  steps[]           vec3<f32> at 0             vec2<f32> at 0
  steps[].(stride)  16                         8
  id                u32 at 64                  i32 at 48
  extra             absent                     u32 at 52
  (stride)          80                         64
";
    let words =
        |text: &str| text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    assert_eq!(
        words(&check_layout(wrong, "L", Lamp::TYPE).unwrap_err().to_string()),
        words(expected)
    );
}
