//! The commands that play games or ask players, run as a user runs them.

mod annotate;
#[cfg(target_os = "linux")]
mod engines;
mod eval;
mod label;
mod matches;
mod outputs;
mod selfplay;
mod spsa;
mod tournaments;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder to run commands in. Their arguments are written as for a shell.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.fetch("engines/mock.sh", "mock.sh");
        lab
    }

    /// Copies a file or a folder of `tests/data`.
    fn fetch(&self, source: &str, name: &str) {
        let from = Path::new(ROOT).join("tests/data").join(source);
        if from.is_file() {
            fs::copy(from, self.path(name)).unwrap();
            return;
        }
        fs::create_dir_all(self.path(name)).unwrap();
        for entry in fs::read_dir(from).unwrap() {
            let file = entry.unwrap().file_name().into_string().unwrap();
            self.fetch(&format!("{source}/{file}"), &format!("{name}/{file}"));
        }
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The PGN of a store, on one line.
    fn exported(&self, name: &str) -> String {
        self.json(&format!("export {name} -o {name}.pgn"));
        self.read(&format!("{name}.pgn")).replace('\n', " ")
    }

    /// The values of one tag in a PGN.
    fn tags(&self, name: &str, tag: &str) -> Vec<String> {
        let value =
            |line: &str| Some(line.strip_prefix(&format!("[{tag} \""))?.strip_suffix("\"]")?.to_owned());
        self.read(name).lines().filter_map(value).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// For a file that a running command may not have made yet.
    #[cfg(target_os = "linux")]
    fn written_so_far(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// A PGN without its dates, which change at midnight.
    fn games(&self, name: &str) -> Vec<String> {
        let text = self.read(name);
        assert!(text.starts_with("[Event "), "{name} holds no game");
        text.lines().filter(|line| !line.starts_with("[Date ")).map(String::from).collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tercet"));
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command
    }

    fn text(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        let text = String::from_utf8(stdout).unwrap();
        let all = String::from_utf8(stderr).unwrap() + if line.contains("--json") { "" } else { &text };
        assert!(all.lines().all(|line| line.chars().count() <= 80), "{line} prints past 80 columns:\n{all}");
        text
    }

    fn json(&self, line: &str) -> Value {
        let text = self.text(&format!("{line} --json"));
        assert!(!text.contains("null"), "{text}");
        serde_json::from_str(&text).unwrap()
    }

    fn assert_fails(&self, line: &str, expected: &str) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        // Errors are wrapped, so a break may come between any two words.
        let message = String::from_utf8_lossy(&stderr).split_whitespace().collect::<Vec<_>>().join(" ");
        // A panic has another status, and is no refusal.
        let is_refused = matches!(status.code(), Some(1 | 2));
        assert!(is_refused && stdout.is_empty() && message.contains(expected), "{line}: {message}");
    }
}

fn warns(result: &Value, of: &str) -> bool {
    result["warnings"].as_array().unwrap().iter().any(|warning| warning.as_str().unwrap().contains(of))
}

#[cfg(unix)]
fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

#[cfg(unix)]
fn signal(child: &std::process::Child, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}
