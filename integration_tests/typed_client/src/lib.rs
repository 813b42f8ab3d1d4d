//! Generated servers with their typed clients.

/// What `design.yaml` generates.
pub mod workshop {
    include!(concat!(env!("OUT_DIR"), "/workshop/mod.rs"));
}

/// What `newer.yaml` generates.
pub mod newer {
    include!(concat!(env!("OUT_DIR"), "/newer/mod.rs"));
}

include!(concat!(env!("OUT_DIR"), "/awkward.rs"));
