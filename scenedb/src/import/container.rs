//! Finds a file's JSON and its buffers.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::error::{ImportErrorKind, Result, invalid};
use super::schema::{Buffer, Document};

pub(super) const SUPPORTED_EXTENSIONS: [&str; 2] =
    ["KHR_mesh_quantization", "EXT_mesh_gpu_instancing"];

/// The most that a file and its buffers may hold together; a GLB can hold no more.
const MAX_BYTES: usize = u32::MAX as usize;

pub(super) struct Container<'a> {
    pub(super) document: Document,
    pub(super) buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Container<'a> {
    /// External buffers are looked for in `folder`.
    pub(super) fn open(bytes: &'a [u8], folder: &Path) -> Result<Self> {
        let (json, mut binary) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let document: Document = serde_json::from_slice(json)
            .map_err(|error| invalid!("not glTF, or damaged: {error}"))?;
        match &document.asset {
            Some(asset) if asset.version.starts_with("2.") => {}
            Some(asset) => {
                return Err(invalid!(
                    "this is glTF {:?}; only version 2 can be read",
                    asset.version
                ));
            }
            None => return Err(invalid!("this is JSON but not glTF: it has no `asset`")),
        }
        if let Some(name) = document
            .extensions_required
            .iter()
            .find(|name| !SUPPORTED_EXTENSIONS.contains(&name.as_str()))
        {
            return Err(ImportErrorKind::Unsupported(name.clone()));
        }
        if document
            .buffers
            .iter()
            .try_fold(MAX_BYTES, |left, buffer| left.checked_sub(buffer.byte_length))
            .is_none()
        {
            return Err(ImportErrorKind::TooLarge { what: "bytes of buffers", limit: MAX_BYTES });
        }

        let mut buffers = Vec::new();
        for (index, Buffer { uri, byte_length }) in document.buffers.iter().enumerate() {
            let data = match uri {
                Some(uri) => Cow::Owned(load(uri, *byte_length, folder)?),
                None => Cow::Borrowed(
                    binary.take().ok_or_else(|| invalid!("buffer {index} has no data"))?,
                ),
            };
            if data.len() < *byte_length {
                return Err(invalid!(
                    "buffer {index} is truncated: it has {} of {byte_length} bytes",
                    data.len()
                ));
            }
            buffers.push(data);
        }
        Ok(Self { document, buffers })
    }
}

/// The JSON chunk, and the binary chunk if there is one.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let truncated = || invalid!("the file is truncated");
    let word = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    match word(bytes, 4).ok_or_else(truncated)? {
        2 => {}
        version => {
            return Err(invalid!("this is GLB version {version}; only version 2 can be read"));
        }
    }
    let mut rest = word(bytes, 8).and_then(|len| bytes.get(12..len)).ok_or_else(truncated)?;
    let (mut json, mut binary) = (None, None);
    while !rest.is_empty() {
        let (data, after) = word(rest, 0)
            .and_then(|len| rest.get(8..)?.split_at_checked(len))
            .ok_or_else(truncated)?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| invalid!("the file has no JSON chunk"))?, binary))
}

/// The bytes of a data URI, or up to `len` bytes of a local file.
fn load(uri: &str, len: usize, folder: &Path) -> Result<Vec<u8>> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) =
            data.split_once(";base64,").ok_or_else(|| invalid!("a data URI is not base64"))?;
        return STANDARD_NO_PAD
            .decode(text.trim_end_matches('='))
            .map_err(|error| invalid!("a data URI is damaged: {error}"));
    }
    let read = || {
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        if name.contains("://") || name.starts_with("//") {
            return Err(io::Error::other("only local files are read"));
        }
        read_file(&folder.join(name), len)
    };
    read().map_err(|cause| ImportErrorKind::Resource { uri: uri.to_owned(), cause })
}

pub(super) fn read_document(path: &Path) -> Result<Vec<u8>> {
    if path.metadata()?.len() > MAX_BYTES as u64 {
        return Err(ImportErrorKind::TooLarge { what: "bytes", limit: MAX_BYTES });
    }
    Ok(read_file(path, MAX_BYTES)?)
}

fn read_file(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(most as u64) as usize);
    std::fs::File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
