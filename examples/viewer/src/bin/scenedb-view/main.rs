//! Shows a glTF file or a generated scene, in a window or headless.

mod app;
mod census;
mod fly;
mod headless;
mod options;
mod pick;
mod scenes;
mod window;

use std::process::ExitCode;

use clap::Parser;
use winit::event_loop::EventLoop;

use options::Options;

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("scenedb-view: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut options: Options) -> anyhow::Result<()> {
    if options.png.is_none() && !options.json {
        match EventLoop::new() {
            Ok(events) => return window::run(events, options),
            Err(_) => {
                eprintln!("There is no display, so the scene is drawn to a file.");
                options.png = Some(std::path::absolute("scenedb-view.png")?);
            }
        }
    }
    headless::run(&options)
}
