use scenedb::{GpuMode, Plain, ReflectError, World};

use crate::boid;

mod other {
    #[derive(scenedb::SceneStore)]
    pub struct Boid {
        #[gpu(Once)]
        pub seed: u32,
        secret: Opaque,
    }

    struct Opaque;

    pub fn boid() -> Boid {
        Boid { seed: 4, secret: Opaque }
    }
}

#[test]
fn fields_are_listed_with_their_values() {
    let mut world = World::new();
    let bird = world.spawn((boid(3), Plain(7u8)));
    let lines: Vec<_> = world
        .fields(bird)
        .map(|field| format!("{}.{} = {field:?}", field.component.name(), field.info.name()))
        .collect();
    assert_eq!(lines[..3], ["Boid.tint = 3.0", "Boid.speed = 1.0", "Boid.name = \"3\""]);
    let tint = world.field(bird, "Boid", "tint").unwrap();
    assert_eq!(
        (tint.info.docs(), tint.info.gpu_mode()),
        ("Its colour.", Some(GpuMode::DirtyTracked))
    );
    assert_eq!(
        world.field(bird, "Plain<u8>", "value").unwrap().value.downcast_ref(),
        Some(&Plain(7u8))
    );
}

#[test]
fn each_refusal_names_its_cause() {
    let mut world = World::new();
    let bird = world.spawn((boid(3), other::boid()));
    let mut refusal = |component: &str, field: &str| {
        world.set_field(bird, component, field, 1u32).unwrap_err().to_string()
    };
    assert!(refusal("Bird", "tint").contains("no component `Bird`"));
    assert!(refusal("Boid", "tint").contains("give the full path"));
    assert!(refusal("ecs::Boid", "tnit").contains("it has [tint: f32, speed: f32"));
    assert!(refusal("ecs::Boid", "tint").contains("is a `f32`, not a `u32`"));
    assert!(refusal("ecs::reflection::other::Boid", "seed").contains("Once"));
    let private = world.field_mut(bird, "ecs::reflection::other::Boid", "secret");
    assert!(matches!(private, Err(ReflectError::ReadOnly { field: "secret", .. })));
}
