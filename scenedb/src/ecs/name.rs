//! A label for people.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use scenedb_derive::Component;

/// What an entity is called. Names need not be unique, and cloning one is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Component)]
pub struct Name(Arc<str>);

impl Name {
    /// Makes a name of `text`.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        Self(text.into())
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
