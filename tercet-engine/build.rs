//! Picks the nets that are built into the engine.

use std::env;
use std::path::{Path, PathBuf};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rerun-if-env-changed=TERCET_EVALFILE");
    // `checkpoints` here is a link, which puts the nets in the package. Git on Windows may not make links.
    // Both are relative to the files in src/net that include them, so that a built checkout can be moved.
    let shipped =
        if Path::new("checkpoints").is_dir() { "../../checkpoints" } else { "../../../checkpoints" };
    // `TERCET_EVALFILE` replaces the shipped net, which is how OpenBench builds a candidate.
    let net = match env::var_os("TERCET_EVALFILE").filter(|path| !path.is_empty()) {
        Some(path) => workspace().join(path),
        None => Path::new(shipped).join("default.safetensors"),
    };
    println!("cargo:rustc-env=TERCET_EMBEDDED_NET={}", net.display());
    println!("cargo:rustc-env=TERCET_EMBEDDED_POLICY={shipped}/policy.safetensors");
}

/// The folder of the Makefile, from which a relative path is meant.
fn workspace() -> PathBuf {
    Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it")).join("..")
}
