//! Every ordinary shape of struct.
#![deny(warnings, missing_docs)]

use scenedb::{Component, Field, GpuValue, SceneStore, With, World};

#[derive(SceneStore)]
struct Unit;

#[derive(SceneStore)]
struct Empty {}

#[derive(Clone, Debug, PartialEq, SceneStore)]
struct Tuple(#[gpu] u16, f32, f32);

#[derive(SceneStore)]
struct Generic<T: Copy, const N: usize = 2, U = String>
where
    U: Default,
    Self: Sized,
{
    #[gpu]
    items: [T; N],
    other: U,
}

#[derive(SceneStore)]
struct Tree {
    branches: Vec<Self>,
    #[gpu]
    weights: [f32; Self::WIDTH],
    r#fn: Box<dyn Fn() + Send + Sync>,
    get: u8,
}

impl Tree {
    const WIDTH: usize = 5;
}

#[derive(GpuValue)]
#[repr(C, packed)]
struct Packed(u8, u32);

#[derive(Component)]
enum State {
    Named(String),
}

/// Private types may hide in a public component.
pub mod hidden {
    struct Secret;

    /// It has a private field.
    #[derive(scenedb::SceneStore)]
    pub struct Open {
        /// Anyone can see this.
        pub seen: u8,
        pub(super) near: u8,
        pub(crate) wide: u8,
        secret: Secret,
    }

    /// Makes one.
    pub fn open() -> Open {
        Open { seen: 1, near: 2, wide: 3, secret: Secret }
    }
}

fn heavier(mut tuple: TupleMut<'_>) {
    *tuple.1 += *tuple.2;
}

fn main() {
    #[derive(SceneStore)]
    struct Local(#[gpu] Packed);

    let mut world = World::new();
    let tree = Tree { branches: Vec::new(), weights: [0.0; 5], r#fn: Box::new(|| {}), get: 1 };
    let generic = Generic { items: [1u32, 2], other: String::new() };
    let entity = world.spawn((Unit, Empty {}, Tuple(1, 2.0, 3.0), generic, tree, Local(Packed(1, 2))));
    world.insert(entity, (State::Named("a".into()), hidden::open())).unwrap();

    world.query_mut::<&mut Tuple>().for_each(heavier);
    assert_eq!(world.get::<Tuple>(entity).unwrap().get(), Tuple(1, 5.0, 3.0));
    let query = world.query::<(Field<&GenericFields::items<u32, 2, String>>, Field<&hidden::OpenFields::near>, With<Unit>)>();
    assert_eq!(query.get(entity), Some((&[1, 2], &2, ())));
    assert!(matches!(world.get::<State>(entity), Some(State::Named(name)) if name == "a"));
}
