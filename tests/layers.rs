//! The modules depend one way, as the table in `docs/development.md` says.

use std::fs;
use std::path::{Path, PathBuf};

/// Crates that only one folder may name.
const ROOMS: [(&str, &str); 6] = [
    ("tch::", "src/train/torch"),
    ("clap::", "src/cli"),
    ("indicatif::", "src/cli"),
    ("ctrlc::", "src/cli"),
    ("pyo3::", "src/python"),
    ("numpy::", "src/python"),
];

/// Rust puts it at the top of its crate, wherever it is defined.
const EXPORTED_MACRO: &str = "by_columns";

/// The modules in a crate's `folder`, from the lowest up.
fn documented(folder: &str) -> Vec<String> {
    let text = fs::read_to_string("docs/development.md").unwrap();
    let (_, table) = text.split_once(&format!("| in `{folder}/` |")).unwrap();
    let rows = table.lines().skip(2).map_while(|row| row.split('`').nth(1).map(str::to_owned));
    rows.collect::<Vec<_>>().into_iter().rev().collect()
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().is_some_and(|end| end == "rs").then(|| path.into()).into_iter().collect(),
    }
}

/// The top-level modules that `code` names after `crate::`, also inside braces.
fn imports(code: &str) -> Vec<String> {
    let word =
        |text: &str| text.trim().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned();
    // A link in a comment is no import.
    let lines: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = lines.join("\n");
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let Some(list) = rest.strip_prefix('{') else {
            found.push(word(rest));
            continue;
        };
        found.push(word(list));
        let mut depth = 0;
        for (at, letter) in list.char_indices() {
            match letter {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => found.push(word(&list[at + 1..])),
                _ => {}
            }
        }
    }
    found.retain(|name| !name.is_empty());
    found
}

#[test]
fn imports_are_found_in_every_form() {
    assert_eq!(imports("use crate::{a, b::{c, d}, e}; crate::f::g()"), ["a", "b", "e", "f"]);
}

#[test]
fn no_module_imports_one_above_it() {
    let engine = documented("tercet-engine/src");
    assert_layered("tercet-engine/src", &engine);
    // The other crate names the engine's modules as its own, but has a `support` that lies above them.
    let below = engine.into_iter().filter(|module| module != "support");
    assert_layered("src", &below.chain(documented("src")).collect::<Vec<_>>());
}

fn assert_layered(folder: &str, order: &[String]) {
    let floor = |name: &str| order.iter().position(|module| module == name);
    let files = sources(Path::new(folder));
    assert!(!files.is_empty(), "{folder} holds no code");
    for file in files {
        let module = Path::new(file.strip_prefix(folder).unwrap().iter().next().unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        if ["lib", "bin", "fuzz"].contains(&module) {
            continue;
        }
        let own = floor(module).unwrap_or_else(|| panic!("docs/development.md lacks `{module}`"));
        let code = fs::read_to_string(&file).unwrap();
        for import in imports(&code) {
            // A name that is no module's comes from `lib.rs`, which is above them all.
            let is_below = import == EXPORTED_MACRO || floor(&import).is_some_and(|other| other <= own);
            assert!(is_below, "{} imports `{import}`, which is above it", file.display());
        }
        for (name, room) in ROOMS {
            let names_it = code
                .match_indices(name)
                .any(|(at, _)| !code[..at].ends_with(|c: char| c.is_alphanumeric() || c == '#'));
            assert!(!names_it || file.starts_with(room), "{} names {name}", file.display());
        }
    }
}
