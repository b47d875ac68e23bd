//! `scenedb-view`, from the command line.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

fn run(arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenedb-view"));
    command.args(["--size", "192x108", "--frames", "2"]).args(arguments).current_dir(SCRATCH);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap()
}

fn json(arguments: &[&str]) -> Value {
    let output = run(&[arguments, &["--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_same_scene_gives_the_same_picture_however_it_is_culled() {
    for scene in ["city", "cubes"] {
        let ways = [&["--cull", "none"][..], &["--cull", "frustum"], &["--portable"]];
        let pictures = ways.map(|way| {
            let report = json(
                &[&["--scene", scene, "--instances", "3000", "--png", "culled.png"], way].concat(),
            );
            assert_eq!(
                (&report["mesh_instances"], &report["entities"]),
                (&3000.into(), &3000.into())
            );
            assert_eq!(report["drawn_instances"] == 3000, way.contains(&"none"));
            std::fs::read(Path::new(SCRATCH).join("culled.png")).unwrap()
        });
        assert!(pictures[0] == pictures[1] && pictures[0] == pictures[2], "{scene}");
    }
}

#[test]
fn a_still_scene_uploads_nothing() {
    assert_eq!(json(&["--instances", "500", "--moving", "0"])["upload_bytes"], 0);
    assert_ne!(json(&["--instances", "500"])["upload_bytes"], 0);
    assert_eq!(json(&["--scene", "cubes", "--instances", "0"])["aabb"], Value::Null);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_writes_a_picture_and_says_where() {
    let message = String::from_utf8(run(&["--instances", "100"]).stderr).unwrap();
    let path = message.lines().find_map(|line| line.strip_prefix("Wrote ")).unwrap();
    assert!(std::fs::read(path).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_broken_file_is_named() {
    std::fs::write(Path::new(SCRATCH).join("broken.glb"), b"glTF\x02\0\0\0\xff\0\0\0").unwrap();
    let output = run(&["broken.glb", "--json"]);
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr)
                .contains("broken.glb: the file is truncated")
    );
}

#[test]
fn the_public_models_have_their_expected_counts() {
    let Some(data) =
        std::env::var_os("SCENEDB_TEST_DATA").map(|data| PathBuf::from(data).join("gltf"))
    else {
        // Written past the test harness, which would hide it.
        return drop(std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped: SCENEDB_TEST_DATA is not set\n",
        ));
    };
    let models: Value =
        serde_json::from_slice(&std::fs::read(data.join("expected.json")).unwrap()).unwrap();
    for (name, expected) in models.as_object().unwrap() {
        let path = data.join(name).canonicalize().unwrap().into_os_string().into_string().unwrap();
        if expected["extensions_required"].to_string().contains("meshopt") {
            assert!(
                String::from_utf8_lossy(&run(&[&path, "--json"]).stderr)
                    .contains("meshopt_compression\" is not supported")
            );
            continue;
        }
        let report = json(&[&path]);
        assert_eq!(
            (&report["mesh_instances"], &report["triangles"]),
            (&expected["mesh_instances"], &expected["triangles"]),
            "{name}"
        );
        assert_eq!(report["drawn_instances"], expected["triangle_primitive_instances"], "{name}");
        for (corner, axis) in
            ["min", "max"].into_iter().flat_map(|corner| (0..3).map(move |axis| (corner, axis)))
        {
            let Some(bound) = expected["aabb"][corner][axis].as_f64() else { continue };
            let error = (report["aabb"][corner][axis].as_f64().unwrap() - bound).abs();
            assert!(
                error <= expected["aabb_tolerance"].as_f64().unwrap_or(1e-4),
                "{name}: {}",
                report["aabb"]
            );
        }
    }
}
