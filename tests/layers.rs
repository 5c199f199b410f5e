//! The modules depend one way, as the table in `docs/development.md` says.

use std::collections::{BTreeMap, BTreeSet};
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

/// A file's code, as the paths that it names. Its comments and its tests are left out.
#[derive(Default)]
struct Module {
    file: PathBuf,
    /// What each name that a `use` brings in stands for.
    names: BTreeMap<String, String>,
    /// Every path and word in the code. To re-export a name is not to use it.
    used: BTreeSet<String>,
}

impl Module {
    fn read(file: &Path) -> Self {
        let text = fs::read_to_string(file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let mut lines = code.lines().map(|line| line.split("//").next().unwrap().trim());
        let mut module = Self { file: file.into(), ..Self::default() };
        while let Some(line) = lines.next() {
            let is_reexport = line.starts_with("pub") && line.split(' ').nth(1) == Some("use");
            if !is_reexport && !line.starts_with("use ") {
                let words = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':');
                module.used.extend(words.map(|word| word.trim_matches(':').to_owned()));
                continue;
            }
            let mut tree = line.split_once("use ").unwrap().1.to_owned();
            while !tree.ends_with(';') {
                tree += lines.next().unwrap();
            }
            for path in use_paths(&tree) {
                let name = path.rsplit([':', ' ']).next().unwrap().to_owned();
                module.names.insert(name.clone(), path.split(' ').next().unwrap().to_owned());
                if !is_reexport {
                    module.used.insert(name);
                }
            }
        }
        module
    }
}

/// `a::{self, b::c};` gives `a` and `a::b::c`.
fn use_paths(tree: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut prefixes = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let (text, mark) = piece.split_at(piece.len() - 1);
        let text = text.trim();
        if mark == "{" {
            prefixes.push(text);
        } else if !text.is_empty() {
            paths.push((prefixes.concat() + text).trim_end_matches("::self").to_owned());
        }
        if mark == "}" {
            prefixes.pop();
        }
    }
    paths
}

/// A crate's modules by their paths, such as `crate::lab::player`.
type Modules = BTreeMap<String, Module>;

fn modules(folder: &str) -> Modules {
    let mut modules = Modules::new();
    for file in sources(Path::new(folder)) {
        let within = file.strip_prefix(folder).unwrap().with_extension("");
        let parts = within.iter().map(|part| part.to_str().unwrap());
        let parts: Vec<_> = ["crate"].into_iter().chain(parts).filter(|&part| part != "mod").collect();
        modules.insert(parts.join("::"), Module::read(&file));
    }
    modules
}

/// The module that defines the item which the code of `user` calls `path`, if it is one of these.
fn definer(modules: &Modules, user: &str, path: &str) -> Option<String> {
    let mut module = user.to_owned();
    let mut parts = path.split("::");
    while let Some(part) = parts.next() {
        let child = format!("{module}::{part}");
        if part == "crate" {
            module = part.to_owned();
        } else if part == "super" {
            module = module.rsplit_once("::")?.0.to_owned();
        } else if modules.contains_key(&child) {
            module = child;
        } else if let Some(origin) = modules.get(&module)?.names.get(part) {
            // The likes of `use anyhow::anyhow` would lead back here.
            if origin.split("::").next() == Some(part) {
                return None;
            }
            let whole: Vec<_> = [origin.as_str()].into_iter().chain(parts).collect();
            return definer(modules, &module, &whole.join("::"));
        } else {
            return (module != user).then_some(module);
        }
    }
    None
}

/// Follows imports from the last module of `trail`, and panics on coming back to one of the trail.
fn assert_no_circle(modules: &Modules, trail: &mut Vec<String>, cleared: &mut BTreeSet<String>) {
    let user = trail.last().unwrap().clone();
    for path in &modules[&user].used {
        let Some(next) = definer(modules, &user, path) else { continue };
        if let Some(start) = trail.iter().position(|module| *module == next) {
            let files: Vec<_> = trail[start..].iter().map(|module| &modules[module].file).collect();
            panic!("{files:?} import each other in a circle, which `{path}` closes");
        }
        if !cleared.contains(&next) {
            trail.push(next);
            assert_no_circle(modules, trail, cleared);
            trail.pop();
        }
    }
    cleared.insert(user);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["src", "tercet-engine/src"] {
        let modules = modules(folder);
        let mut cleared = BTreeSet::new();
        for module in modules.keys() {
            assert_no_circle(&modules, &mut vec![module.clone()], &mut cleared);
        }
    }
}

#[test]
#[should_panic(expected = "in a circle")]
fn a_circle_is_found_through_a_reexport() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    for (file, code) in [
        ("a/mod.rs", "mod b;\npub use b::{\n    B,\n};"),
        ("a/b.rs", "use crate::c::{self};\npub struct B(c::C);"),
        ("c.rs", "pub struct C(Box<super::a::B>);"),
    ] {
        fs::write(folder.path().join(file), code).unwrap();
    }
    let modules = modules(folder.path().to_str().unwrap());
    assert_no_circle(&modules, &mut vec!["crate::c".into()], &mut BTreeSet::new());
}
