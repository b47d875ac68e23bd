mod safe {
    #[derive(scenedb::SceneStore)]
    pub struct Vault {
        gold: u32,
    }
}

fn main() {
    let mut world = scenedb::World::new();
    world.query_mut::<scenedb::Field<&mut safe::VaultFields::gold>>();
}
