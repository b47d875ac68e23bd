//! Why a file could not be imported.

use std::path::PathBuf;

use crate::assets::AssetError;

/// A file that could not be imported. The store is as it was.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
#[non_exhaustive]
pub struct ImportError {
    /// The glTF file.
    pub path: PathBuf,
    /// The cause.
    pub kind: ImportErrorKind,
}

/// The cause of an [`ImportError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportErrorKind {
    /// The file cannot be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A file that it refers to cannot be read.
    #[error("cannot read {uri:?}: {cause}")]
    Resource {
        /// The reference, as written.
        uri: String,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// It is not well-formed glTF.
    #[error("{0}")]
    Invalid(String),
    /// It needs an extension that SceneDB lacks.
    #[error("the required extension {0:?} is not supported")]
    Unsupported(String),
    /// It is past a limit of size.
    #[error("the file has more than {limit} {what}")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The most that is accepted.
        limit: usize,
    },
    /// The store has no room for its assets.
    #[error(transparent)]
    Asset(#[from] AssetError),
}

pub(super) type Result<T> = std::result::Result<T, ImportErrorKind>;

macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::import::error::ImportErrorKind::Invalid(format!($($message)*))
    };
}
pub(super) use invalid;

/// The item that a file refers to by `index`.
pub(super) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).ok_or_else(|| invalid!("there is no {what} {index}"))
}
