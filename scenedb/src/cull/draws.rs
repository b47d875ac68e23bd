//! The output of a cull, and the commands that draw it.

use crate::assets::DrawClass;

/// The distance between uniforms in a view's buffer; no device needs more.
pub(super) const UNIFORM_STRIDE: u32 = 256;
/// The words of one indexed indirect draw.
pub(super) const DRAW_WORDS: u32 = 5;
/// The most lists of instanced draws: one for each class and winding.
pub(super) const LISTS: u32 = 2 * DrawClass::ALL.len() as u32;
/// The commands start with the count of each list. Then come a draw of single triangles for each
/// class, the lists, and the indices of the single triangles.
pub(super) const FIRST_THINNED_DRAW: u32 = LISTS;
pub(super) const FIRST_DRAW: u32 = FIRST_THINNED_DRAW + DRAW_WORDS * DrawClass::ALL.len() as u32;

/// The draws of one cull. It owns what it needs, so a clone can go to a render thread; it is good
/// until its view culls again or the scene's next frame is uploaded.
#[derive(Clone, Default)]
pub struct DrawList(pub(super) Option<Draws>);

#[derive(Clone)]
pub(super) struct Draws {
    pub(super) group_index: u32,
    pub(super) group: wgpu::BindGroup,
    pub(super) indices: wgpu::Buffer,
    pub(super) commands: wgpu::Buffer,
    pub(super) mesh_slots: u32,
    /// A bit for each class in use.
    pub(super) classes: u32,
    /// Whether the device can take the number of draws from a buffer.
    pub(super) counted: bool,
    /// Whether there may be single triangles.
    pub(super) thinned: bool,
}

impl DrawList {
    /// The classes that the scene has materials of, in the order to draw them in.
    pub fn classes(&self) -> impl Iterator<Item = DrawClass> + use<> {
        let classes = self.0.as_ref().map_or(0, |draws| draws.classes);
        DrawClass::ALL.iter().copied().filter(move |class| classes >> class.index() & 1 == 1)
    }

    /// Draws everything with the pipeline that is set. It sets the scene's bind group and the
    /// index buffer itself. Front faces are counter-clockwise, for mirrored instances too.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.classes().for_each(|class| self.draw_class(pass, class));
    }

    /// Like [`Self::draw`], for the instances of one class.
    pub fn draw_class(&self, pass: &mut wgpu::RenderPass<'_>, class: DrawClass) {
        let (Some(draws), Some(position)) =
            (&self.0, self.classes().position(|used| used == class))
        else {
            return;
        };
        if draws.thinned {
            pass.set_index_buffer(draws.commands.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_bind_group(draws.group_index, &draws.group, &[(1 + LISTS) * UNIFORM_STRIDE]);
            pass.draw_indexed_indirect(
                &draws.commands,
                4 * u64::from(FIRST_THINNED_DRAW + DRAW_WORDS * position as u32),
            );
        }
        pass.set_index_buffer(draws.indices.slice(..), wgpu::IndexFormat::Uint32);
        for list in [0, 1].map(|winding| 2 * position as u32 + winding) {
            pass.set_bind_group(draws.group_index, &draws.group, &[(1 + list) * UNIFORM_STRIDE]);
            let offset = 4 * u64::from(FIRST_DRAW + list * draws.mesh_slots * DRAW_WORDS);
            if draws.counted {
                pass.multi_draw_indexed_indirect_count(
                    &draws.commands,
                    offset,
                    &draws.commands,
                    4 * u64::from(list),
                    draws.mesh_slots,
                );
            } else {
                pass.multi_draw_indexed_indirect(&draws.commands, offset, draws.mesh_slots);
            }
        }
    }
}
