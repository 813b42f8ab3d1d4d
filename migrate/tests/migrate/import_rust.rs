//! What `import rust` reads and refuses. That its designs compile and serve is tested in `integration_tests/imported`.

use std::fs;

use mcp_gen_migrate::{Error, Imported, import_rust};

fn import(files: &[(&str, &str)], name: &str) -> Result<Imported, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    import_rust(&[folder.path().join(files[0].0)], name)
}

#[test]
fn lists_what_it_cannot_expose_with_the_reason() {
    let source = "
        pub struct Shop;
        pub struct Secret(u8);
        #[derive(serde::Serialize)] pub struct Holder { ok: Fine, far: other::Far }
        #[derive(serde::Serialize)] pub struct Fine;
        impl Shop {
            pub fn count(&self) -> u8 { 0 }
            fn hidden(&self) {}
            pub fn new() -> Self { Shop }
            pub fn reset(&mut self) {}
            pub fn finish(self) {}
            pub unsafe fn peek(&self) {}
            pub fn secret(&self) -> Secret { Secret(0) }
            pub fn each(&self, visit: impl Fn(u8)) {}
            pub fn fill(&self, into: &mut Vec<u8>) {}
            pub fn holder(&self) -> Holder { loop {} }
        }";
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    let reasons = [
        ("new", "it has no `self`"),
        ("reset", "`&mut self`"),
        ("finish", "consumes `self`"),
        ("peek", "unsafe"),
        ("secret", "`Secret` does not implement `Serialize`"),
        (
            "each",
            "`visit` cannot be read from JSON: `impl Fn` has no JSON form",
        ),
        ("fill", "`&mut Vec<u8>` is a mutable borrow"),
        (
            "holder",
            "in `Holder`, `other::Far` is not defined in the given files",
        ),
    ];
    assert_eq!(
        imported.notes().len(),
        reasons.len(),
        "{:?}",
        imported.notes()
    );
    for (note, (method, reason)) in imported.notes().iter().zip(reasons) {
        assert!(
            note.starts_with(&format!("`{method}` is not exposed")) && note.contains(reason),
            "{note}"
        );
    }
    let tools =
        "tools:\n  count:\n    description: Count.\n    output: u8\n    call: shop.count()\n";
    assert!(
        imported
            .design()
            .ends_with(&format!("  shop: crate::shop::Shop\n\n{tools}")),
        "{}",
        imported.design()
    );
}

#[test]
fn follows_modules_and_names_a_type_by_its_export() {
    let files = [
        ("src/lib.rs", "mod model; pub mod db; pub use model::*;"),
        (
            "src/model.rs",
            "#[derive(serde::Serialize, schemars::JsonSchema)] pub struct Row;",
        ),
        ("src/db/mod.rs", "mod inner; pub use inner::Db;"),
        (
            "src/db/inner.rs",
            "use crate::Row as R; pub struct Db; impl Db { pub fn first(&self) -> R { R } }",
        ),
    ];
    let design = import(&files, "Db").unwrap().design().to_owned();
    assert!(
        design.contains("db: crate::db::Db\n") && design.contains("Row: {rust: 'crate::Row'}"),
        "{design}"
    );
}

#[test]
fn a_trait_becomes_a_dyn_service() {
    let imported = import(
        &[("clock.rs", "pub trait Clock { fn now(&self) -> u64; }")],
        "Clock",
    )
    .unwrap();
    assert!(
        imported
            .design()
            .contains("clock: dyn crate::clock::Clock + Send + Sync"),
        "{}",
        imported.design()
    );
}

#[test]
fn a_wrong_file_or_name_gets_a_message_that_names_the_cause() {
    let cases = [
        ("pub struct Store;\nfn (", "Store", "this is not Rust"),
        ("pub struct Store;", "Stor", "did you mean `Store`?"),
        ("pub struct Store;", "Store", "has no public `&self` method"),
        ("pub struct Store<T>(T);", "Store", "is generic"),
        (
            "mod a { pub struct S; } mod b { pub struct S; }",
            "S",
            "`crate::a::a::S` or `crate::a::b::S`",
        ),
        (
            "use a::*; use b as a; use a as b; type T = T; pub struct S; impl S { pub fn f(&self, t: T) {} }",
            "S",
            "`T` is not defined",
        ),
    ];
    for (source, name, cause) in cases {
        let error = import(&[("a.rs", source)], name).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
