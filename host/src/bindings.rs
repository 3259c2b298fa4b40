//! What wasmtime generates from the WIT.

include!(concat!(env!("OUT_DIR"), "/bindgen.rs"));

bindgen! {
    exports: { default: async },
    additional_derives: [PartialEq, serde::Serialize],
}
