//! A camera that the keys and the mouse steer.

use std::collections::HashSet;

use scenedb::glam::{EulerRot, Quat, Vec2, Vec3};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::scenes::Viewpoint;

const RADIANS_PER_PIXEL: f32 = 0.003;

#[derive(Default)]
pub struct Fly {
    /// `None` until the user first steers; the scene's own camera runs until then.
    steered: Option<Viewpoint>,
    keys: HashSet<KeyCode>,
    cursor: Vec2,
    /// Where the button that is held went down.
    pressed: Option<Vec2>,
    /// The drag since the last frame.
    drag: Vec2,
    /// The speed doubles with each.
    gear: f32,
}

impl Fly {
    /// Returns the cursor's position if the event ends a click that was no drag.
    pub fn handle(&mut self, event: &WindowEvent) -> Option<Vec2> {
        match event {
            WindowEvent::KeyboardInput { event, .. } => {
                if let PhysicalKey::Code(key) = event.physical_key {
                    _ = if event.state.is_pressed() {
                        self.keys.insert(key)
                    } else {
                        self.keys.remove(&key)
                    };
                }
            }
            WindowEvent::MouseInput {
                state,
                button: MouseButton::Left | MouseButton::Right,
                ..
            } => {
                let pressed =
                    std::mem::replace(&mut self.pressed, state.is_pressed().then_some(self.cursor));
                return pressed.filter(|pressed| pressed.distance(self.cursor) < 4.0);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let cursor = Vec2::new(position.x as f32, position.y as f32);
                if self.pressed.is_some() {
                    self.drag += cursor - self.cursor;
                }
                self.cursor = cursor;
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                self.gear += lines / 3.0
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                self.gear += pixels.y as f32 / 100.0
            }
            WindowEvent::Focused(false) => self.keys.clear(),
            _ => {}
        }
        None
    }

    /// Where to look from after `dt` seconds.
    pub fn advance(&mut self, scripted: Viewpoint, dt: f32) -> Viewpoint {
        let held = |key| f32::from(self.keys.contains(&key));
        let axis = |plus, minus| held(plus) - held(minus);
        let motion = Vec3::new(
            axis(KeyCode::KeyD, KeyCode::KeyA),
            axis(KeyCode::KeyE, KeyCode::KeyQ),
            axis(KeyCode::KeyS, KeyCode::KeyW),
        );
        let speed = scripted.speed * (self.gear + 2.0 * held(KeyCode::ShiftLeft)).exp2();
        let turn = std::mem::take(&mut self.drag) * -RADIANS_PER_PIXEL;
        if self.steered.is_none() && motion == Vec3::ZERO && turn == Vec2::ZERO {
            return scripted;
        }
        let Viewpoint { eye, rotation, .. } = self.steered.unwrap_or(scripted);
        let (yaw, pitch, _) = rotation.to_euler(EulerRot::YXZ);
        let rotation =
            Quat::from_euler(EulerRot::YXZ, yaw + turn.x, (pitch + turn.y).clamp(-1.55, 1.55), 0.0);
        *self.steered.insert(Viewpoint {
            eye: eye + rotation * motion * speed * dt,
            rotation,
            ..scripted
        })
    }
}
