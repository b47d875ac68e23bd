//! Values that the store holds once, by type.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;

use super::store::Store;

/// The cell lets a system borrow several resources at once.
struct Cell<R>(UnsafeCell<R>);

// SAFETY: a cell is written through `&self` only by a system that has the store to itself.
unsafe impl<R: Send + Sync> Sync for Cell<R> {}

#[derive(Default)]
pub(super) struct Resources(FxHashMap<TypeId, Box<dyn Any + Send + Sync>>);

impl Resources {
    /// The address of a resource. Writing through it takes exclusive use of that resource.
    #[inline]
    pub(super) fn address<R: 'static>(&self) -> Option<*mut R> {
        Some(self.0.get(&TypeId::of::<R>())?.downcast_ref::<Cell<R>>()?.0.get())
    }
}

/// A system parameter that reads the resource `R`.
pub struct Res<'a, R>(pub(super) &'a R);

/// A system parameter that writes the resource `R`.
pub struct ResMut<'a, R>(pub(super) &'a mut R);

impl<R> Deref for Res<'_, R> {
    type Target = R;

    fn deref(&self) -> &R {
        self.0
    }
}

impl<R> Deref for ResMut<'_, R> {
    type Target = R;

    fn deref(&self) -> &R {
        self.0
    }
}

impl<R> DerefMut for ResMut<'_, R> {
    fn deref_mut(&mut self) -> &mut R {
        self.0
    }
}

impl Store {
    /// Stores a value that belongs to no entity. Returns the one of that type that it replaces.
    pub fn insert_resource<R: Send + Sync + 'static>(&mut self, resource: R) -> Option<R> {
        if let Some(existing) = self.resource_mut() {
            return Some(std::mem::replace(existing, resource));
        }
        self.resources.0.insert(TypeId::of::<R>(), Box::new(Cell(UnsafeCell::new(resource))));
        None
    }

    /// Takes a resource out of the store.
    pub fn remove_resource<R: 'static>(&mut self) -> Option<R> {
        Some(
            self.resources.0.remove(&TypeId::of::<R>())?.downcast::<Cell<R>>().ok()?.0.into_inner(),
        )
    }

    /// The resource of type `R`, if there is one.
    #[inline]
    pub fn resource<R: 'static>(&self) -> Option<&R> {
        // SAFETY: the store is borrowed, so no system is running.
        self.resources.address().map(|resource| unsafe { &*resource })
    }

    /// Like [`Self::resource`], for writing.
    #[inline]
    pub fn resource_mut<R: 'static>(&mut self) -> Option<&mut R> {
        // SAFETY: the store is borrowed mutably.
        self.resources.address().map(|resource| unsafe { &mut *resource })
    }

    /// The resource of type `R`, inserted as its default if there is none.
    pub fn resource_or_default<R: Default + Send + Sync + 'static>(&mut self) -> &mut R {
        if self.resource::<R>().is_none() {
            self.insert_resource(R::default());
        }
        self.resource_mut().expect("the resource was just inserted")
    }
}
