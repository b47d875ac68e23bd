//! The examples in the docs, as doctests.
#![cfg(doctest)]

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/components.md")]
mod components {}

#[doc = include_str!("../../docs/ecs.md")]
mod ecs {}

#[doc = include_str!("../../docs/frames.md")]
mod frames {}

#[doc = include_str!("../../docs/shaders.md")]
mod shaders {}

#[doc = include_str!("../../docs/spatial.md")]
mod spatial {}
