//! The time that deriving adds to building a crate of 100 structs.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::race::{OURS, Report, Stopwatch};

const STRUCTS: usize = 100;

pub fn run(report: &mut Report) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let project = root.join("target/derive-cost");
    std::fs::create_dir_all(project.join("src")).unwrap();
    let manifest = "[package]\nname = 'derive-cost'\nedition = '2024'\n[workspace]\n[dependencies]\n\
        scenedb = { path = '../../scenedb' }\nencase = '0.13'\n\
        glam = { version = '0.34', default-features = false, features = ['encase-013'] }\n";
    std::fs::write(project.join("Cargo.toml"), manifest).unwrap();
    std::fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();

    for command in ["check", "build"] {
        let least = |derive: &str, gpu: &str| {
            let once = |_| {
                std::fs::write(project.join("src/lib.rs"), source(derive, gpu)).unwrap();
                let mut cargo = Command::new(env!("CARGO"));
                cargo
                    .args([command, "--quiet"])
                    .current_dir(&project)
                    .env("CARGO_INCREMENTAL", "0");
                let mut watch = Stopwatch::default();
                assert!(watch.time(|| cargo.status()).unwrap().success());
                watch.elapsed()
            };
            (0..4).map(once).min().unwrap_or_default().as_secs_f64() * 1e3
        };
        let bare = least("", "");
        let times = [
            (OURS, least("scenedb::SceneStore", "#[gpu]") - bare),
            ("encase", least("encase::ShaderType", "") - bare),
        ];
        report.row(&format!("cargo {command}, added"), STRUCTS, "ms", &times, "");
    }
}

fn source(derive: &str, gpu: &str) -> String {
    let mut text = String::new();
    for index in 0..STRUCTS {
        let fields = format!(
            "{gpu} pub a: glam::Vec3, {gpu} pub b: f32, {gpu} pub c: glam::Mat4, {gpu} pub d: u32"
        );
        writeln!(text, "#[derive({derive})] pub struct S{index} {{ {fields} }}").unwrap();
    }
    text
}
