//! Links libtorch so that programs start with no environment variable, and picks the embedded net.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    embed_net();
    if let Ok(folder) = env::var("DEP_TCH_LIBTORCH_LIB") {
        link_libtorch(&folder);
    }
}

/// `TERCET_EVALFILE` replaces the shipped net, which is how OpenBench builds a candidate.
fn embed_net() {
    println!("cargo:rerun-if-env-changed=TERCET_EVALFILE");
    let net = match env::var_os("TERCET_EVALFILE").filter(|path| !path.is_empty()) {
        Some(path) => std::path::absolute(&path).unwrap_or_else(|_| path.into()),
        // Relative to the file in src/net that includes it, so that a built checkout can be moved.
        None => PathBuf::from("../../checkpoints/default.safetensors"),
    };
    println!("cargo:rustc-env=TERCET_EMBEDDED_NET={}", net.display());
}

fn link_libtorch(folder: &str) {
    println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // libtorch.so exports nothing that is called, yet it is what loads the CUDA kernels.
        println!("cargo:rustc-link-arg-bin=tercet=-Wl,--no-as-needed");
        println!("cargo:rustc-link-arg-bin=tercet=-ltorch");
    }
}
