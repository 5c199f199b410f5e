//! The pages, without a browser. The browser's side is in `tests/browser`.

mod board;
mod report;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

const TERCET: &str = env!("CARGO_BIN_EXE_tercet");

/// A run that has recorded two lines and is writing a third.
fn unfinished_run(folder: PathBuf) -> PathBuf {
    fs::create_dir_all(&folder).unwrap();
    let source = json!({ "name": "<i>.pgn", "hash": "ab", "games": 1200, "plies": 90_000 });
    let manifest = json!({ "format": 1, "steps": 300, "games": 1200, "plies": 90_000, "sources": [source] });
    let line = |step: u64| {
        json!({ "step": step, "samples": step * 1024, "seconds": 1.0, "samples_per_second": 5e4,
                "learning_rate": 0.002, "loss": 100.0 / step as f64, "loss_ranking": 0.5, "loss_score": 0.1 })
    };
    fs::write(folder.join("run.json"), manifest.to_string()).unwrap();
    fs::write(folder.join("config.toml"), "# <script>\n[train]\nsteps = 300\n").unwrap();
    fs::write(folder.join("metrics.jsonl"), format!("{}\n{}\n{{\"step\": 3", line(100), line(200))).unwrap();
    folder
}

fn finish(run: &Path, checkpoint: &str) {
    let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("checkpoints").join(checkpoint);
    fs::copy(shipped, run.join("final.safetensors")).unwrap();
}
