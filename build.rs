//! Links libtorch so that programs start with no environment variable.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if let Ok(folder) = env::var("DEP_TCH_LIBTORCH_LIB") {
        link_libtorch(&folder);
    }
}

/// Tells the programs that need libtorch where it is.
fn link_libtorch(folder: &str) {
    let is = |variable, value: &str| env::var(variable).is_ok_and(|found| found == value);
    // Windows looks on PATH.
    if !is("CARGO_CFG_TARGET_FAMILY", "unix") {
        return;
    }
    // A released `tercet-uci` must not find other libraries in libtorch's folder.
    if !is("PROFILE", "release") {
        return println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
    println!("cargo:rustc-link-arg-bin=tercet=-Wl,-rpath,{folder}");
    println!("cargo:rustc-link-arg-examples=-Wl,-rpath,{folder}");
    // Unit tests take no flags of their own, but cargo runs them with the folders in its target.
    #[cfg(unix)]
    if let Some(link) = env::var_os("OUT_DIR").map(|out| PathBuf::from(out).join("libtorch")) {
        let _ = std::fs::remove_file(&link);
        if std::os::unix::fs::symlink(folder, &link).is_ok() {
            println!("cargo:rustc-link-search=native={}", link.display());
        }
    }
}
