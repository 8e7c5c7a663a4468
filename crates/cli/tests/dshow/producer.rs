//! A running `panecam`, and what it says about each app's route.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use panecam_testkit::{Process, has_shared_textures, wait_until};
use serde_json::Value;

const NO_SHARING: &str = "sharing a texture";

/// Dropping it kills it.
pub struct Producer {
    process: Process,
    engine: &'static str,
    stats: PathBuf,
    /// What it has printed, less the lines that have been waited for.
    messages: Arc<Mutex<Vec<String>>>,
}

impl Producer {
    pub fn spawn(mut command: Command, engine: &'static str, stats: PathBuf) -> Self {
        command.args(["--engine", engine, "--stats"]).arg(&stats).stderr(Stdio::piped());
        let mut process = Process::spawn_interruptible(&mut command);
        let lines = BufReader::new(process.0.stderr.take().unwrap()).lines();
        let messages = Arc::new(Mutex::new(Vec::new()));
        let collected = Arc::clone(&messages);
        thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                eprintln!("{line}");
                collected.lock().unwrap().push(line);
            }
        });
        Self { process, engine, stats, messages }
    }

    /// An app's first pictures come through memory and SIMD. This waits until one more app of this
    /// name has moved on to the route that the engine calls for.
    #[track_caller]
    pub fn wait_for_route(&self, app: &str) {
        let transport = if uses_textures(self.engine) { "textures" } else { "memory" };
        let news =
            format!("{app} reads the camera through shared {transport}, with {}:", self.engine);
        // The app's GPU may be ready before the producer has tried textures.
        let is_it = |message: &String| {
            message.contains(&news) && message.contains(NO_SHARING) == falls_back(self.engine)
        };
        wait_until(&news, || {
            let mut messages = self.messages.lock().unwrap();
            let place = messages.iter().position(is_it);
            place.map(|place| messages.remove(place)).is_some()
        });
    }

    /// Ends it as a user would. Under Wine that ends the test's apps too.
    pub fn finish(mut self) -> Stats {
        assert!(self.process.terminate().success());
        let json = serde_json::from_slice(&fs::read(&self.stats).unwrap()).unwrap();
        Stats { engine: self.engine, json }
    }
}

fn uses_textures(engine: &str) -> bool {
    engine == "gpu" && has_shared_textures()
}

fn falls_back(engine: &str) -> bool {
    engine == "gpu" && !has_shared_textures()
}

/// What `--stats` wrote.
pub struct Stats {
    engine: &'static str,
    json: Value,
}

impl Stats {
    /// Asserts that the app read at this size by the engine's route, and that nothing was copied.
    #[track_caller]
    pub fn assert_lent(&self, app: &str, size: (usize, usize)) {
        let client = self.client_on_route(app, size);
        assert_eq!(client["frames_copied"], 0, "{client}");
        assert_eq!(client["copy_cause"], Value::Null, "{client}");
    }

    /// Asserts that the app read at this size by the engine's route, and why it got copies.
    #[track_caller]
    pub fn assert_copied(&self, app: &str, size: (usize, usize), cause: &str) {
        let client = self.client_on_route(app, size);
        assert!(client["frames_copied"].as_u64().unwrap() > 0, "{client}");
        assert!(client["copy_cause"].as_str().unwrap().contains(cause), "{client}");
    }

    /// The one with the most frames, since some apps open the camera briefly before they use it.
    #[track_caller]
    fn client_on_route(&self, app: &str, (width, height): (usize, usize)) -> &Value {
        let Self { engine, json } = self;
        let clients = json["clients"].as_array().unwrap().iter();
        let client = clients
            .filter(|it| it["app"] == app && it["width"] == width && it["height"] == height)
            .max_by_key(|it| it["frames_sent"].as_u64());
        let client = client.unwrap_or_else(|| panic!("no {app} at {width}x{height} in {json}"));

        let transport = if uses_textures(engine) { "texture" } else { "memory" };
        assert_eq!(client["transport"], transport, "{client}");
        assert!(client["engine"].as_str().unwrap().starts_with(engine), "{client}");
        assert!(json["engine"].as_str().unwrap().starts_with(engine), "{json}");
        assert_eq!(client["frames_refused"], 0, "{client}");
        let fallback = client["fallback"].as_str();
        assert_eq!(fallback.is_some(), falls_back(engine), "{client}");
        assert!(fallback.is_none_or(|cause| cause.contains(NO_SHARING)), "{client}");
        client
    }
}
