//! Reads typed arrays out of the buffers.

use super::container::Container;
use super::error::{ImportErrorKind, Result, invalid, item};
use super::schema::Accessor;

/// The most elements that one import decodes. A small file can refer to one large array, or to an
/// array of zeros, any number of times.
const MAX_ELEMENTS: usize = 1 << 28;
/// The most elements of an accessor that has no data to bound it.
const MAX_ZEROS: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
enum Number {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Number {
    fn new(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(invalid!("{code} is not a component type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let (value, greatest) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::I16 => (f32::from(bits as i16), 32767.0),
            Self::U8 => (bits as f32, 255.0),
            Self::U16 => (bits as f32, 65535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / greatest).max(-1.0) } else { value }
    }
}

pub(super) struct Reader<'a> {
    container: &'a Container<'a>,
    /// How many more elements may be decoded.
    budget: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(container: &'a Container<'a>) -> Self {
        Self { container, budget: MAX_ELEMENTS }
    }

    /// Vectors of `N` numbers. Where `N` is 4, vectors of 3 get a last component of 1.
    pub(super) fn vectors<const N: usize>(&mut self, index: usize) -> Result<Vec<[f32; N]>> {
        let accessor = item(&self.container.document.accessors, index, "accessor")?;
        let (number, normalized) = (Number::new(accessor.component_type)?, accessor.normalized);
        let len = match (accessor.shape.as_str(), N) {
            ("VEC2", 2) => 2,
            ("VEC3", 3 | 4) => 3,
            ("VEC4", 4) => 4,
            (shape, _) => {
                return Err(invalid!("accessor {index} holds {shape:?} where VEC{N} is needed"));
            }
        };
        let component = |bytes: &[u8], at: usize| {
            if at < len { number.float(&bytes[at * number.size()..], normalized) } else { 1.0 }
        };
        self.read(index, accessor, len * number.size(), |bytes| {
            std::array::from_fn(|at| component(bytes, at))
        })
    }

    pub(super) fn indices(&mut self, index: usize) -> Result<Vec<u32>> {
        let accessor = item(&self.container.document.accessors, index, "accessor")?;
        let number = Number::new(accessor.component_type)?;
        if accessor.shape != "SCALAR" || !matches!(number, Number::U8 | Number::U16 | Number::U32) {
            return Err(invalid!(
                "accessor {index} does not hold unsigned integers, as indices must"
            ));
        }
        self.read(index, accessor, number.size(), |bytes| number.bits(bytes))
    }

    /// Decodes each element, of `size` bytes.
    fn read<T: Clone>(
        &mut self,
        index: usize,
        accessor: &Accessor,
        size: usize,
        decode: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        let elements = |view, offset, count, size| self.elements(index, view, offset, count, size);
        let dense = accessor
            .buffer_view
            .map(|view| elements(view, accessor.byte_offset, accessor.count, size))
            .transpose()?;
        let too_large = |what, limit| ImportErrorKind::TooLarge { what, limit };
        let budget = self
            .budget
            .checked_sub(accessor.count)
            .ok_or(too_large("vertex attributes and indices", MAX_ELEMENTS))?;
        let mut values: Vec<T> = match dense {
            Some(dense) => dense.map(&decode).collect(),
            None if accessor.count <= MAX_ZEROS => vec![decode(&[0; 16]); accessor.count],
            None => return Err(too_large("elements in an accessor without data", MAX_ZEROS)),
        };
        if let Some(sparse) = &accessor.sparse {
            let (number, count) = (Number::new(sparse.indices.component_type)?, sparse.count);
            if count > accessor.count {
                return Err(invalid!("accessor {index} has more sparse elements than elements"));
            }
            let places = elements(
                sparse.indices.buffer_view,
                sparse.indices.byte_offset,
                count,
                number.size(),
            )?;
            for (place, value) in places.zip(elements(
                sparse.values.buffer_view,
                sparse.values.byte_offset,
                count,
                size,
            )?) {
                let place = values.get_mut(number.bits(place) as usize);
                *place.ok_or_else(|| {
                    invalid!("accessor {index} has a sparse index past its end")
                })? = decode(value);
            }
        }
        self.budget = budget;
        Ok(values)
    }

    /// The bytes from the start of each of `count` elements on, at least `size` of them.
    fn elements(
        &self,
        accessor: usize,
        index: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let view = item(&self.container.document.buffer_views, index, "buffer view")?;
        let buffer = item(&self.container.buffers, view.buffer, "buffer")?;
        let bytes = buffer.get(view.byte_offset..).and_then(|bytes| bytes.get(..view.byte_length));
        let bytes = bytes.ok_or_else(|| invalid!("buffer view {index} reaches past its buffer"))?;
        let stride = view.byte_stride.filter(|&stride| stride != 0).unwrap_or(size);
        if stride < size {
            return Err(invalid!(
                "the elements of accessor {accessor} are wider than the stride of buffer view {index}"
            ));
        }
        let needed =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..).and_then(|bytes| bytes.get(..needed));
        let bytes = bytes.ok_or_else(|| {
            invalid!("the {count} elements of accessor {accessor} reach past buffer view {index}")
        })?;
        Ok(bytes.chunks(stride))
    }
}
