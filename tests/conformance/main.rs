//! Runs the official MCP conformance suite against `serve`, for the revisions with and without a handshake.

use agent_rooms_tests::*;

fn main() {
    let data = Data::with_room();
    let here = repository().join("tests/conformance");
    let http = Http::start(&data, &["--no-auth"]);
    for revision in ["2025-11-25", "2026-07-28"] {
        let mut suite = data.program(here.join("node_modules/.bin/conformance"));
        suite.args(["server", "--url", &http.url(), "--requirements", revision, "--expected-failures"]);
        let status = suite.arg(here.join(format!("expected-failures-{revision}.yml"))).status().unwrap();
        assert!(status.success(), "the suite failed for {revision}; it needs Node 22 or later");
    }
}
