//! The official SDK clients, in the revisions of MCP with and without a handshake.

use std::process::Command;

use agent_rooms_tests::*;

/// Each client, and the protocol that it must end up speaking.
pub fn clients(data: &Data) -> Vec<(Command, &'static str)> {
    let typescript = [("v1", "handshake"), ("v2", "2026-07-28")].map(|(version, protocol)| {
        let mut command = data.script("sdk.js");
        command.arg(version);
        (command, protocol)
    });
    let python = [("legacy", "2025-11-25"), ("auto", "2026-07-28")].map(|(mode, protocol)| {
        let mut command = data.script("sdk.py");
        command.arg(mode);
        (command, protocol)
    });
    typescript.into_iter().chain(python).collect()
}

#[test]
fn official_clients_talk_to_each_other_through_their_own_servers() {
    let data = Data::with_room();
    data.server().send("host", "@client0 開始");
    for (n, (mut client, protocol)) in clients(&data).into_iter().enumerate() {
        let me = format!("client{n}");
        let calls = json!([
            ["get_messages", { "roomName": "r", "agentName": me, "mentionsOnly": true }],
            ["send_message", { "roomName": "r", "agentName": me, "message": format!("@client{} 開始", n + 1) }],
            ["get_messages", { "roomName": "missing" }],
        ]);
        let report: Value = serde_json::from_str(&stdout(client.arg(binary()), calls.to_string())).unwrap();
        assert_eq!(report["protocol"], protocol);
        assert_contains(report["tools"].to_string(), &["send_message"]);
        assert_eq!(texts(&report["results"][0]), [format!("@{me} 開始")]);
        assert_eq!(report["results"][1]["seq"], n + 2);
        assert_contains(report["results"][2].as_str().unwrap(), &["ROOM_NOT_FOUND"]);
    }
    assert_eq!(data.stored().len(), 5);
}
