//! Proves, before any reference exists, that borrows cannot alias.

use std::any::{TypeId, type_name};
use std::ops::Range;

/// What one query or other system parameter borrows.
#[derive(Default)]
pub struct Borrows {
    borrows: Vec<Borrow>,
    /// Components that every matched entity has.
    pub(super) required: Vec<TypeId>,
    /// Components that no matched entity has.
    pub(super) excluded: Vec<TypeId>,
}

struct Borrow {
    id: TypeId,
    name: &'static str,
    /// `None` for a resource.
    fields: Option<Range<usize>>,
    mutable: bool,
}

impl Borrow {
    fn conflicts_with(&self, other: &Self) -> bool {
        let overlap = match (&self.fields, &other.fields) {
            (Some(ours), Some(theirs)) => ours.start < theirs.end && theirs.start < ours.end,
            (ours, theirs) => ours == theirs,
        };
        self.id == other.id && overlap && (self.mutable || other.mutable)
    }
}

impl Borrows {
    pub(super) fn component<C: 'static>(&mut self, fields: Range<usize>, mutable: bool) {
        self.add::<C>(Some(fields), mutable);
        self.required.push(TypeId::of::<C>());
    }

    pub(crate) fn resource<R: 'static>(&mut self, mutable: bool) {
        self.add::<R>(None, mutable);
    }

    fn add<T: 'static>(&mut self, fields: Option<Range<usize>>, mutable: bool) {
        self.borrows.push(Borrow {
            id: TypeId::of::<T>(),
            name: type_name::<T>(),
            fields,
            mutable,
        });
    }

    /// Adds the borrows of a term that an entity need not match, and so none of its filters.
    pub(super) fn optional(&mut self, describe: fn(&mut Self)) {
        let (required, excluded) = (self.required.len(), self.excluded.len());
        describe(self);
        self.required.truncate(required);
        self.excluded.truncate(excluded);
    }

    /// # Panics
    /// If two borrows within one of `parts`, or of two parts that can meet, conflict.
    pub(crate) fn assert_disjoint(owner: &str, parts: &[Self]) {
        let all =
            || parts.iter().flat_map(|part| part.borrows.iter().map(move |borrow| (part, borrow)));
        for (index, (part, borrow)) in all().enumerate() {
            for (other_part, other) in all().take(index) {
                let apart = !std::ptr::eq(part, other_part)
                    && (part.avoids(other_part) || other_part.avoids(part));
                assert!(
                    apart || !borrow.conflicts_with(other),
                    "`{owner}` borrows `{}` mutably and again at the same time",
                    borrow.name,
                );
            }
        }
    }

    fn avoids(&self, other: &Self) -> bool {
        self.excluded.iter().any(|component| other.required.contains(component))
    }
}
