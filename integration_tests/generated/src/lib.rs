//! Generated servers, and the existing code that their designs name.

pub mod library;
pub mod store;

macro_rules! generated {
    ($($module:ident: $design:literal,)*) => {$(
        #[doc = concat!("The server of `", $design, ".yaml`.")]
        pub mod $module {
            include!(concat!(env!("OUT_DIR"), "/", $design, "/mod.rs"));
        }
    )*};
}

generated! {
    awkward: "awkward-names",
    bench: "bench",
    calculator: "calculator",
    changed: "changed",
    existing: "existing",
    helpdesk: "helpdesk",
    keywords: "keywords",
    named_config: "named-config",
    operations: "operations",
    published: "published",
    settings: "settings",
    spellings: "spellings",
}

/// The servers of the random designs.
pub mod random {
    include!(concat!(env!("OUT_DIR"), "/random/mod.rs"));
}
