use std::ops::{Deref, DerefMut};

use scenedb::{SimulateWitness, Store, World};

struct Mine(World);

impl Deref for Mine {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.0
    }
}

impl DerefMut for Mine {
    fn deref_mut(&mut self) -> &mut Store {
        &mut self.0
    }
}

impl SimulateWitness for Mine {}

fn main() {}
