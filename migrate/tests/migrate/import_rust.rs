//! What `import rust` reads and refuses. That its designs compile and serve is tested in `integration_tests/imported`.

use std::fs;

use mcp_gen_migrate::{Error, Imported, RustImport, import_rust};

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
            pub(crate) fn reset(&mut self) {}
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
        ("reset", "it is `pub(crate)`"),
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

#[test]
fn what_a_build_may_lack_is_not_relied_on() {
    let source = r#"
        pub struct Shop;
        #[derive(serde::Serialize)] pub struct Row {
            #[cfg(all(test, unix))] probe: u8,
            #[cfg(feature = "x")] extra: u8,
            #[cfg(not(test))] real: u8,
        }
        impl Shop {
            #[cfg(not(test))] pub fn row(&self) -> Row { loop {} }
            #[cfg(feature = "x")] pub fn a(&self) {}
            #[cfg(all(test, unix))] pub fn b(&self) {}
            #[deprecated(note = "no")] pub fn c(&self) {}
        }
        #[cfg(unix)] impl Shop { pub fn d(&self) {} }
        #[cfg(windows)] mod more { impl super::Shop { pub fn e(&self) {} } }"#;
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    assert_eq!(
        imported.notes(),
        [
            "`a` is not exposed: it exists only under `cfg(feature = \"x\")`",
            "`b` is not exposed: it exists only under `cfg(all(test, unix))`",
            "`c` is not exposed: it is deprecated",
            "`d` is not exposed: it exists only under `cfg(unix)`",
            "`e` is not exposed: it exists only under `cfg(windows)`",
        ]
    );
    let design = imported.design();
    assert!(
        design.contains("fields:\n      extra?: u8\n      real: u8\n"),
        "{design}"
    );
}

#[test]
fn a_field_that_serde_may_not_write_is_still_required_in_an_input() {
    let source = r#"
        pub struct Shop;
        #[derive(Deserialize)] pub struct Outer { inner: Vec<Read> }
        #[derive(Serialize, Deserialize)] pub struct Read {
            #[serde(skip_serializing)] secret: u8,
            #[serde(skip_serializing, default)] filled: u8,
            #[serde(skip_serializing_if = "f")] maybe: Option<u8>,
        }
        #[derive(Serialize)] pub struct Written { #[serde(skip_serializing_if = "f")] rare: u8 }
        #[derive(Serialize, Deserialize)] pub struct Both { #[serde(skip_serializing_if = "f")] shared: u8 }
        impl Shop {
            pub fn put(&self, outer: Outer) -> Written { loop {} }
            pub fn echo(&self, both: Both) -> Both { both }
        }"#;
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    for field in [
        "secret: u8",
        "filled?: u8",
        "maybe?: u8",
        "rare?: u8",
        "shared?: u8",
    ] {
        assert!(imported.design().contains(field), "{}", imported.design());
    }
    assert!(
        matches!(imported.notes(), [note] if note.starts_with("`Both.shared` is optional")),
        "{:?}",
        imported.notes()
    );
}

#[test]
fn a_method_that_cannot_be_described_costs_only_itself() {
    let source = "
        use chrono::DateTime;
        pub struct Shop;
        impl Shop {
            pub fn at<Z: chrono::TimeZone>(&self, time: DateTime<Z>) {}
            pub fn zoned(&self, time: DateTime<other::Zone>) {}
            pub fn guess<T: Default>(&self) {}
            pub fn clash(&self, aB: u8, A_b: u8) {}
        }";
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    assert!(imported.design().contains("chrono::DateTime<chrono::Utc>"));
    let left_out: Vec<_> = imported
        .notes()
        .iter()
        .filter_map(|note| note.split('`').nth(1))
        .collect();
    assert_eq!(left_out, ["zoned", "guess", "clash"]);
}

#[test]
fn only_serdes_traits_count_as_serdes() {
    let source = "
        pub trait Serialize {}
        pub struct Own; impl Serialize for Own {}
        #[derive(rkyv::Serialize)] pub struct Archived;
        pub struct Real; impl serde::Serialize for Real {}
        pub struct Shop;
        impl Shop {
            pub fn own(&self) -> Own { Own }
            pub fn archived(&self) -> Archived { Archived }
            pub fn put<T: Serialize>(&self, value: T) {}
            pub fn real(&self) -> Real { Real }
        }";
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    let left_out: Vec<_> = imported
        .notes()
        .iter()
        .filter_map(|note| note.split('`').nth(1))
        .collect();
    assert_eq!(left_out, ["own", "archived", "put"]);
}

#[test]
fn flattened_keys_are_published_or_noted() {
    let source = "
        #[derive(Deserialize)] pub enum Amount { Whole(i32), Part(f32) }
        #[derive(Deserialize)] pub struct Line { #[serde(flatten)] amount: Amount, position: i32 }
        pub struct Custom; impl<'a> serde::Deserialize<'a> for Custom {}
        #[derive(Deserialize)] pub struct Vague { #[serde(flatten)] rest: Custom }
        pub struct Shop;
        impl Shop { pub fn add(&self, line: Line, vague: Vague) {} }";
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    let words = imported
        .design()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let choices = "oneOf: - fields: Whole: i32 position: i32 - fields: Part: f32 position: i32";
    assert!(words.contains(choices), "{}", imported.design());
    assert!(matches!(imported.notes(), [note] if note.contains("flattened `Custom`")));
}

#[test]
fn an_impl_for_another_instance_gives_no_tool() {
    let source = "
        pub struct Cache<V>(V);
        impl Cache<u8> { pub fn small(&self) {} }
        impl Cache<String> { pub fn text(&mut self) {} }";
    let imported = import(&[("cache.rs", source)], "Cache<String>").unwrap();
    assert_eq!(
        imported.notes(),
        ["`small` is not exposed: it belongs to `Cache<u8>`"]
    );
    assert!(
        imported
            .design()
            .contains("std::sync::Mutex<crate::cache::Cache<String>>")
    );
}

#[test]
fn a_call_that_would_not_compile_is_a_note() {
    let source = "
        #[derive(Serialize)] pub struct Row;
        #[derive(Serialize)] pub struct Maybe(Option<u8>);
        pub struct Shop<V>(V);
        impl<V: Copy> Shop<V> { pub fn copied(&self) {} }
        impl<V: Clone> Shop<V> {
            pub fn count(&self) {}
            pub fn bounded(&self) where V: Copy {}
            pub fn sum(&self) where V: Add<Output = V> {}
            pub fn rows(&self) -> &[Row] { &[] }
            pub fn label(&self, text: &'static str) {}
            pub fn maybe(&self) -> Maybe { Maybe(None) }
        }";
    let imported = import(&[("shop.rs", source)], "Shop<String>").unwrap();
    assert_eq!(
        imported.notes(),
        [
            "`copied` is not exposed: it needs `String` to be `Copy`",
            "`bounded` is not exposed: it needs `String` to be `Copy`",
            "`sum` is not exposed: it needs `String` to be `Add`",
            "`rows` is not exposed: its result cannot be sent: it borrows a `[Row]`, which is not `Clone`",
            "`label` is not exposed: its parameter `text` cannot be read from JSON: it is borrowed for `'static`",
            "`maybe` is not exposed: its result cannot be sent: `Maybe` may be `null`, but is no `Option`",
        ]
    );
}

#[test]
fn a_service_that_threads_cannot_share_is_locked() {
    for (field, is_locked) in [
        ("Box<dyn Fn() + Send>", true),
        ("Box<dyn Sent>", true),
        ("std::sync::mpsc::Receiver<u8>", true),
        ("Box<dyn Fn() + Send + Sync>", false),
        ("Box<dyn Shared>", false),
    ] {
        let source = format!(
            "pub trait Sent: Send {{}}
            pub trait Shared: Sent + Sync {{}}
            pub struct Shop({field});
            impl Shop {{ pub fn count(&self) {{}} }}"
        );
        let imported = import(&[("shop.rs", &source)], "Shop").unwrap();
        assert_eq!(imported.design().contains("Mutex"), is_locked, "{field}");
        assert!(imported.notes().is_empty(), "{field}");
    }
}

#[test]
fn a_key_that_is_equivalent_is_the_key() {
    let source = "
        pub struct Cache<K>(K);
        impl<K> Cache<K> { pub fn has<Q: ?Sized + Hash + Equivalent<K>>(&self, key: &Q) {} }";
    let imported = import(&[("cache.rs", source)], "Cache<u64>").unwrap();
    let tool = "      key: u64\n    call: cache.has(&key)\n";
    assert!(imported.design().ends_with(tool), "{}", imported.design());
}

#[test]
fn bytes_in_a_tuple_are_base64_or_noted() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("shop.rs");
    let source = "
        pub struct Shop;
        impl Shop {
            pub fn pair(&self) -> (Vec<u8>, Vec<u8>) { loop {} }
            pub fn mixed(&self) -> (u8, Vec<u8>) { loop {} }
        }";
    fs::write(&file, source).unwrap();
    let binary = RustImport {
        name: "Shop",
        binary: true,
        ..RustImport::default()
    };
    let imported = binary.of_files(&[file]).unwrap();
    assert!(imported.design().contains("output: array<bytes>"));
    assert!(matches!(imported.notes(), [note] if note.ends_with("cannot be base64")));
}

#[test]
fn names_that_are_alike_stay_apart() {
    let source = "
        pub struct Shop;
        impl Shop {
            pub fn getA(&self, aB: u8, a_b: u8) {}
            pub fn get_a(&self, shop: u8, the_shop: u8) {}
        }";
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    for call in [
        "shop.getA(the_a_b, a_b)",
        "shop.get_a(the_shop, the_the_shop)",
    ] {
        assert!(imported.design().contains(call), "{}", imported.design());
    }
}

#[test]
fn a_bound_on_a_trait_of_the_source_must_hold() {
    let source = "
        pub trait Key {}
        impl Key for String {}
        impl<T: Key> Key for Vec<T> {}
        impl<A: Key, B: Key> Key for (A, B) {}
        macro_rules! keys { ($($ty:ty),*) => { $(impl Key for $ty {})* } }
        keys!(u8, u16);
        #[derive(Key)] pub struct Derived;
        pub struct Plain;
        pub trait Sorted {}
        impl<T: Key> Sorted for T {}
        pub struct Shop<K>(K);
        impl<K: Key> Shop<K> { pub fn keyed(&self) {} }
        impl<K> Shop<K> {
            pub fn count(&self) {}
            pub fn sorted(&self) where K: Sorted {}
        }";
    let notes = |key: &str| {
        let imported = import(&[("shop.rs", source)], &format!("Shop<{key}>")).unwrap();
        imported.notes().to_vec()
    };
    for key in ["String", "u16", "Vec<String>", "(u8, String)", "Derived"] {
        assert!(notes(key).is_empty(), "{key}");
    }
    for key in ["u64", "Vec<bool>", "(u8, bool)", "Plain"] {
        assert_eq!(
            notes(key),
            [
                format!("`keyed` is not exposed: it needs `{key}` to be `Key`"),
                format!("`sorted` is not exposed: it needs `{key}` to be `Sorted`"),
            ]
        );
    }
}

#[test]
fn a_description_has_the_text_of_rustdocs_links() {
    let source = "
        pub struct Shop;
        impl Shop {
            /// Like [`a`], [`b`](Self::b), [`c`][Self::c], [d()](#method.d) and [é][far].
            /// Not `map[i]`, [DEFAULT] or [this](https://example.com).
            ///
            /// [far]: struct.Far.html
            ///
            /// ## Example
            pub fn count(&self) {}
        }";
    let imported = import(&[("shop.rs", source)], "Shop").unwrap();
    let design = imported.design();
    let text =
        "Like `a`, `b`, `c`, d() and é. Not `map[i]`, [DEFAULT] or [this](https://example.com).";
    assert!(design.contains(text), "{design}");
    assert!(
        !design.contains("Far") && !design.contains("Example"),
        "{design}"
    );
}

#[test]
fn a_key_that_an_arc_lends_is_the_key() {
    let source = "
        use std::sync::Arc;
        pub struct Cache<K>(K);
        impl<K> Cache<K> { pub fn has<Q: ?Sized>(&self, key: &Q) where Arc<K>: Borrow<Q> {} }";
    let imported = import(&[("cache.rs", source)], "Cache<u64>").unwrap();
    let tool = "      key: u64\n    call: cache.has(&key)\n";
    assert!(imported.design().ends_with(tool), "{}", imported.design());
}
