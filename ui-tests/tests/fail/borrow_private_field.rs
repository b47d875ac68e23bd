mod safe {
    #[derive(scenedb::SceneStore)]
    pub struct Vault {
        gold: u32,
    }
}

fn main() {
    let mut world = scenedb::World::new();
    for mut vault in world.query_mut::<&mut safe::Vault>() {
        *vault.gold = 0;
    }
}
