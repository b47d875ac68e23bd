//! Functions that borrow several parts of the store at once.
#![allow(unsafe_code)]

use std::any::type_name;

use super::changes::{ChangeReader, Changes};
use super::commands::{CommandQueue, Commands};
use super::query::{Borrows, Query, QueryCache, QueryData};
use super::resources::{Res, ResMut, Resources};
use super::store::Store;
use super::time::Time;
use crate::storage::{Component, TablesRef, for_each_tuple};

/// What a [`System`] can take: [`Query`], [`Commands`], [`Changes`], [`Res`] and [`ResMut`] or an
/// `Option` of those two, [`Time`], and [`Spatial`](crate::Spatial).
#[diagnostic::on_unimplemented(message = "a system cannot take `{Self}`")]
pub trait SystemParam: Param {}

impl<P: Param> SystemParam for P {}

/// The store, taken apart for one run of a system.
pub struct Parts<'a> {
    tables: TablesRef<'a>,
    queries: &'a QueryCache,
    resources: &'a Resources,
    commands: Option<Commands<'a>>,
}

/// The workings of [`SystemParam`], which cannot be named outside the crate.
pub trait Param {
    /// What is kept from one run to the next.
    type State: Default + Send + 'static;
    type Item<'a>;

    fn describe(_borrows: &mut Borrows) {}

    /// Runs before any parameter borrows the store.
    fn prepare(_state: &mut Self::State, _store: &mut Store) {}

    /// # Safety
    /// What `describe` lists is free for `'a`.
    unsafe fn get<'a>(state: &'a Self::State, parts: &mut Parts<'a>) -> Self::Item<'a>;
}

impl<Q: QueryData + 'static> Param for Query<'_, Q> {
    type State = ();
    type Item<'a> = Query<'a, Q>;

    fn describe(borrows: &mut Borrows) {
        Q::describe(borrows);
    }

    fn prepare((): &mut (), store: &mut Store) {
        // This closes the holes that would slow the query down.
        store.query_mut::<Q>();
    }

    unsafe fn get<'a>((): &'a (), parts: &mut Parts<'a>) -> Query<'a, Q> {
        // SAFETY: the caller's promise; the parts are of one store.
        unsafe { Query::from_cache(parts.queries, parts.tables) }
    }
}

impl Param for Commands<'_> {
    type State = ();
    type Item<'a> = Commands<'a>;

    fn describe(borrows: &mut Borrows) {
        borrows.resource::<CommandQueue>(true);
    }

    unsafe fn get<'a>((): &'a (), parts: &mut Parts<'a>) -> Commands<'a> {
        parts.commands.take().expect("only one parameter borrows the queue")
    }
}

impl<C: Component> Param for Changes<'_, C> {
    type State = ChangeReader<C>;
    type Item<'a> = Changes<'a, C>;

    fn prepare(reader: &mut ChangeReader<C>, store: &mut Store) {
        store.changes(reader);
    }

    unsafe fn get<'a>(reader: &'a ChangeReader<C>, _: &mut Parts<'a>) -> Changes<'a, C> {
        reader.latest()
    }
}

macro_rules! resource_param {
    ($param:ident, $mutable:literal, $borrow:ident) => {
        impl<R: 'static> Param for Option<$param<'_, R>> {
            type State = ();
            type Item<'a> = Option<$param<'a, R>>;

            fn describe(borrows: &mut Borrows) {
                borrows.resource::<R>($mutable);
            }

            unsafe fn get<'a>((): &'a (), parts: &mut Parts<'a>) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                Some($param(unsafe { parts.resources.address::<R>()?.$borrow() }?))
            }
        }

        impl<R: 'static> Param for $param<'_, R> {
            type State = ();
            type Item<'a> = $param<'a, R>;

            fn describe(borrows: &mut Borrows) {
                Option::<Self>::describe(borrows);
            }

            unsafe fn get<'a>(state: &'a (), parts: &mut Parts<'a>) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                let resource = unsafe { Option::<Self>::get(state, parts) };
                resource.unwrap_or_else(|| {
                    panic!("a system needs the resource `{}`; insert it first", type_name::<R>())
                })
            }
        }
    };
}

resource_param!(Res, false, as_ref);
resource_param!(ResMut, true, as_mut);

/// A parameter that is a view of a private resource, which is brought up to date first.
pub trait Derived {
    type Resource: 'static;
    type Item<'a>;

    /// Leaves the resource in the store.
    fn refresh(store: &mut Store);
    fn borrow(resource: &Self::Resource) -> Self::Item<'_>;
}

impl<D: Derived> Param for D {
    type State = ();
    type Item<'a> = D::Item<'a>;

    fn describe(borrows: &mut Borrows) {
        Res::<D::Resource>::describe(borrows);
    }

    fn prepare((): &mut (), store: &mut Store) {
        D::refresh(store);
    }

    unsafe fn get<'a>(state: &'a (), parts: &mut Parts<'a>) -> D::Item<'a> {
        // SAFETY: the caller's promise.
        D::borrow(unsafe { Res::<D::Resource>::get(state, parts) }.0)
    }
}

/// A function of up to 12 [`SystemParam`]s, or of `&mut Store` and optionally the
/// [`Time`]. `Marker` only tells these shapes apart.
///
/// Parameters must not overlap where one of them writes. Two queries may write one component if
/// [`Without`](crate::Without) keeps their entities apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system",
    note = "a system takes `Query`, `Res`, `ResMut`, `Commands`, `Changes`, `Spatial` and `Time`, \
            or else `&mut Store`; a closure must spell out the types of its parameters"
)]
pub trait System<Marker> {
    /// What the function returns.
    type Output;

    #[doc(hidden)]
    type State: Default + Send + 'static;

    #[doc(hidden)]
    fn run(&mut self, state: &mut Self::State, store: &mut Store) -> Self::Output;
}

impl<F: FnMut(&mut Store) -> O, O> System<(Parts<'static>, O)> for F {
    type Output = O;
    type State = ();

    fn run(&mut self, (): &mut (), store: &mut Store) -> O {
        self(store)
    }
}

impl<F: FnMut(&mut Store, Time) -> O, O> System<(Parts<'static>, Time, O)> for F {
    type Output = O;
    type State = ();

    fn run(&mut self, (): &mut (), store: &mut Store) -> O {
        let time = *store.resource_or_default::<Time>();
        self(store, time)
    }
}

impl Derived for Time {
    type Resource = Self;
    type Item<'a> = Self;

    fn refresh(store: &mut Store) {
        store.resource_or_default::<Self>();
    }

    fn borrow(time: &Self) -> Self {
        *time
    }
}

macro_rules! function_system {
    ($($name:ident $index:tt)*) => {
        // The first bound lets the compiler infer the parameters; the second is the one called.
        impl<Function, Output, $($name: SystemParam),*> System<fn($($name),*) -> Output> for Function
        where
            Function: FnMut($($name),*) -> Output + for<'a> FnMut($($name::Item<'a>),*) -> Output,
            fn($($name),*): 'static,
        {
            type Output = Output;
            type State = ($($name::State,)*);

            fn run(&mut self, state: &mut Self::State, store: &mut Store) -> Output {
                #[allow(non_snake_case, clippy::too_many_arguments)]
                fn call<O, $($name),*>(mut function: impl FnMut($($name),*) -> O, $($name: $name),*) -> O {
                    function($($name),*)
                }
                store.check_once::<fn($($name),*)>(type_name::<Function>(), &[$($name::describe),*]);
                $($name::prepare(&mut state.$index, store);)*
                let mut parts = store.parts();
                // SAFETY: the store is borrowed mutably, and the parameters do not overlap.
                let output = unsafe { call(&mut *self, $($name::get(&state.$index, &mut parts)),*) };
                store.apply_commands();
                output
            }
        }
    };
}

for_each_tuple!(function_system);

/// As a resource, records that the parameters `P` do not overlap.
struct Checked<P>(std::marker::PhantomData<fn(P)>);

impl Store {
    /// Runs a system once, and applies its commands. This is how to hold several queries at once.
    ///
    /// ```
    /// use scenedb::{Commands, Component, Handle, Query, World};
    ///
    /// #[derive(Component)]
    /// struct Health(i32);
    /// #[derive(Component)]
    /// struct Attack { target: Handle }
    ///
    /// let mut world = World::new();
    /// let target = world.spawn(Health(1));
    /// world.spawn(Attack { target });
    ///
    /// world.run(|attacks: Query<&Attack>, mut health: Query<&mut Health>, mut commands: Commands| {
    ///     for attack in attacks {
    ///         let Some(mut health) = health.get_mut(attack.target) else { continue };
    ///         health.0 -= 1;
    ///         if health.0 <= 0 {
    ///             commands.despawn(attack.target);
    ///         }
    ///     }
    /// });
    /// assert!(!world.contains(target));
    /// ```
    ///
    /// # Panics
    /// If the parameters overlap, or a resource that is not optional is missing.
    pub fn run<Marker, S: System<Marker>>(&mut self, mut system: S) -> S::Output {
        system.run(&mut S::State::default(), self)
    }

    fn check_once<P: 'static>(&mut self, system: &str, parameters: &[fn(&mut Borrows)]) {
        if self.resource::<Checked<P>>().is_none() {
            let mut parts: Vec<Borrows> = parameters.iter().map(|_| Borrows::default()).collect();
            parameters.iter().zip(&mut parts).for_each(|(describe, borrows)| describe(borrows));
            Borrows::assert_disjoint(system, &parts);
            self.insert_resource(Checked::<P>(std::marker::PhantomData));
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let (tables, allocator) = self.tables.split();
        let commands = Some(Commands { allocator, queue: &mut self.commands });
        Parts { tables, queries: &self.queries, resources: &self.resources, commands }
    }
}
