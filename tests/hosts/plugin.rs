//! What the plugin tells a host about itself.

use std::collections::BTreeSet;
use std::fs;

use agent_rooms_tests::*;

/// The names of the functions in the plugin's WIT.
pub fn functions() -> BTreeSet<String> {
    let wit = fs::read_to_string(repository().join("wit/plugin/plugin.wit")).unwrap();
    let exports = wit.lines().filter_map(|line| line.trim().strip_prefix("export "));
    exports.map(|export| export.split_once(':').unwrap().0.to_owned()).collect()
}

#[test]
fn every_function_has_its_comment_where_wassette_looks_for_it() {
    // The last section has this name, a version byte, and then JSON.
    const HEADER: &[u8] = b"package-docs\x01";
    let component = fs::read(repository().join("dist/agent-rooms-plugin.wasm")).unwrap();
    let start = component.windows(HEADER.len()).rposition(|bytes| bytes == HEADER).expect("there is no section");
    let docs: Value = serde_json::from_slice(&component[start + HEADER.len()..]).unwrap();

    let described = docs["worlds"]["plugin"]["func_exports"].as_object().unwrap();
    assert_eq!(BTreeSet::from_iter(described.keys().cloned()), functions());
    assert_contains(described["read-mail"]["docs"].as_str().unwrap(), &["Gives your unread messages", "`ack`"]);
}

#[test]
fn the_manual_lists_every_function() {
    let page = fs::read_to_string(repository().join("docs/hosts.md")).unwrap();
    assert_contains(&page, &[&format!("{} everyday functions", functions().len())]);
    for function in functions() {
        assert_contains(&page, &[&format!("\n| `{function}` |")]);
    }
}
