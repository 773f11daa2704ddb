//! Holds the modules to the order in which `lib.rs` declares them.

use std::fs;
use std::path::{Path, PathBuf};

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// The paths from the crate's root that start with none of the `allowed` modules. Comments and a
/// file's own tests, which come last, may name anything.
fn forbidden_paths<'a>(source: &'a str, allowed: &[&str]) -> Vec<&'a str> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths.filter(|path| !allowed.contains(&path.split([':', ';']).next().unwrap())).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let declarations = include_str!("../lib.rs").lines();
    let modules = Vec::from_iter(declarations.filter_map(|line| {
        line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')
    }));
    assert_eq!(modules.first(), Some(&"runtime"));
    for (position, module) in modules.iter().enumerate().filter(|&(_, &name)| name != "testing") {
        for file in rust_files(&root.join(module)).iter().filter(|f| !f.ends_with("tests.rs")) {
            let source = fs::read_to_string(file).unwrap();
            let found = forbidden_paths(&source, &modules[..=position]);
            assert!(found.is_empty(), "{} uses {found:?}", file.display());
        }
    }
}

#[test]
fn a_lower_module_and_the_roots_exports_are_forbidden() {
    let source = "use crate::data::Row;\nuse crate::grow::Learner;\nuse crate::{Job, Tree};";
    assert_eq!(forbidden_paths(source, &["data"]), ["grow::Learner;", "{Job, Tree};"]);
}
