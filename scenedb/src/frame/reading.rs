//! What the Harvest phase offers to readers.

use super::phases::HarvestPhase;
use crate::assets::Aabb;
use crate::harvest::HarvestStaging;
use crate::spatial::{Frustum, Spatial};
use crate::storage::{Handle, Lease, NoFreeLease};

impl HarvestPhase<'_> {
    /// Spatial queries over this frame.
    pub fn spatial(&self) -> Spatial<'_> {
        self.current_index()
    }

    /// Short for `self.spatial().query(area, hits)`.
    pub fn query_aabb(&self, area: &Aabb, hits: &mut Vec<Handle>) {
        self.spatial().query(area, hits);
    }

    /// Fills `staging` with the instances whose boxes touch `frustum`.
    pub fn harvest_view(&self, frustum: &Frustum, staging: &mut HarvestStaging) {
        staging.fill(self.spatial(), frustum, self.frame());
    }

    /// Like [`Self::harvest_view`] for each view, on threads if the `rayon` feature is on.
    pub fn harvest_views(&self, views: &mut [(Frustum, HarvestStaging)]) {
        let (spatial, frame) = (self.spatial(), self.frame());
        let fill = |(frustum, staging): &mut (Frustum, HarvestStaging)| {
            staging.fill(spatial, frustum, frame)
        };
        #[cfg(feature = "rayon")]
        rayon::iter::ParallelIterator::for_each(
            rayon::iter::IntoParallelIterator::into_par_iter(views),
            fill,
        );
        #[cfg(not(feature = "rayon"))]
        views.iter_mut().for_each(fill);
    }

    /// Defers compaction, so that entities keep their [rows](crate::Store::row), until the lease is
    /// dropped or outlasts the [budget](crate::Store::set_lease_policy). It never waits.
    pub fn lease(&self) -> Result<Lease, NoFreeLease> {
        self.tables.leases().acquire(self.tables.all())
    }
}
