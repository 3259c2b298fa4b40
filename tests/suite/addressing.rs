//! Who is addressed, and how long a request stays open.

use agent_rooms_tests::*;

struct Team(Client, #[expect(dead_code, reason = "keeps the directory")] Data);

impl Team {
    fn of(names: &[&str]) -> Self {
        let data = Data::with_room();
        let mut team = Self(data.server(), data);
        names.iter().for_each(|name| team.does("enter_room", name));
        team
    }

    fn does(&mut self, tool: &str, agent: &str) {
        self.0.call(tool, json!({ "agentName": agent, "roomName": "r" }));
    }

    fn ask(&mut self, text: &str) -> Value {
        self.0.call(
            "send_message",
            json!({ "agentName": "lead", "roomName": "r", "message": text, "expectsReply": true }),
        )
    }

    fn reply(&mut self, agent: &str, request: &Value) {
        self.0.call(
            "send_message",
            json!({ "agentName": agent, "roomName": "r", "message": "ok", "replyTo": request["seq"] }),
        );
    }

    /// Returns `null` if the request is closed.
    fn awaited(&mut self, request: &Value) -> Value {
        let digest = self.0.call("catch_up", json!({ "agentName": "lead", "roomName": "r" }));
        let open = digest["rooms"][0]["requestsFromYou"].as_array().unwrap();
        open.iter()
            .find(|open| open["seq"] == request["seq"])
            .map(|open| open["waitingFor"].clone())
            .unwrap_or_default()
    }
}

#[test]
fn only_deliberate_mentions_and_members_make_a_request_wait() {
    let mut team = Team::of(&["bob", "ann", "田中", "田中太郎", "José"]);
    for (text, awaited, not_in_room) in [
        ("@bob bump @types/node", json!(["bob"]), json!(null)),
        ("@bob mail dev@example.com about `@Override` and ``a ` @x``", json!(["bob"]), json!(null)),
        ("@bob\n```java\n@Test @all\n```\n~~~\n@y\n~~~\n@carol", json!(["bob", "carol"]), json!(["carol"])),
        ("@bob\n  ```\n@never_closed", json!(["bob"]), json!(null)),
        ("a stray ` hides nobody: @carol", json!(["carol"]), json!(["carol"])),
        ("`@carol` means @carol", json!(["carol"]), json!(["carol"])),
        ("@bob/@ann", json!(["bob", "ann"]), json!(null)),
        ("@田中さん、お願い", json!(["田中"]), json!(null)),
        ("＠田中太郎さんと＠bobと＠ＡＮＮ", json!(["田中太郎", "bob", "ann"]), json!(null)),
        ("@JOSÉ?", json!(["José"]), json!(null)),
        ("who knows `@all`?", json!([]), json!(null)),
    ] {
        let receipt = team.ask(text);
        assert_eq!((team.awaited(&receipt), &receipt["notInRoom"]), (awaited, &not_in_room), "{text}");
    }
    let mut addressed = |agent| {
        let query = json!({ "agentName": agent, "roomName": "r", "mentionsOnly": true, "timeout": 0 });
        team.0.call("wait_for_messages", query)["messages"].take()
    };
    assert_eq!(pluck(&addressed("田中"), "seq"), json!([3, 8, 11]));
    assert_eq!(pluck(&addressed("田中太郎"), "mentions"), json!([["bob", "Test", "all", "y", "carol"], [], ["all"]]));
}

#[test]
fn all_means_the_members_of_then() {
    let mut team = Team::of(&["bob", "ann"]);
    for n in 0..50 {
        let (request, newcomer) = (team.ask("@all ready?"), format!("new{n}"));
        team.does("enter_room", &newcomer);
        assert_eq!(team.awaited(&request), json!(["ann", "bob"]));
        ["ann", "bob"].iter().for_each(|agent| team.reply(agent, &request));
        assert_eq!(team.awaited(&request), json!(null));
        team.does("leave_room", &newcomer);
    }
}

#[test]
fn leaving_ends_a_wait_for_good() {
    let mut team = Team::of(&["bob", "ann"]);
    let requests = [team.ask("@bob @ann @late ready?"), team.ask("@all ready?")];
    for step in ["leave_room", "enter_room"] {
        team.does(step, "bob");
        assert_eq!(requests.each_ref().map(|request| team.awaited(request)), [json!(["ann", "late"]), json!(["ann"])]);
        team.does("enter_room", "late");
    }
    for step in ["leave_room", "enter_room"] {
        team.does(step, "lead");
        assert_eq!(requests.each_ref().map(|request| team.awaited(request)), [json!(null), json!(null)]);
    }
}

#[test]
fn a_request_to_nobody_is_open_until_someone_else_replies() {
    let mut team = Team::of(&["bob"]);
    let request = team.ask("anyone?");
    team.reply("lead", &request);
    assert_eq!(team.awaited(&request), json!([]));
    team.reply("bob", &request);
    assert_eq!(team.awaited(&request), json!(null));
}

#[test]
fn a_receipt_and_a_conflict_say_who_is_offline() {
    let data = Data::with_room();
    let (mut gone, mut server) = (data.server(), data.server());
    let claim = |agent| json!({ "agentName": agent, "roomName": "r", "keys": ["T1"] });
    gone.call("claim", claim("bob"));
    assert_eq!(server.call("claim", claim("ann"))["conflicts"][0]["offline"], json!(null));
    gone.hang_up();
    assert_eq!(server.call("claim", claim("ann"))["conflicts"][0]["offline"], true);
    let offline = ["@BOB @ann", "@all", "@ann `@all`"].map(|text| server.send("lead", text)["offline"].take());
    assert_eq!(offline, [json!(["bob"]), json!(["bob"]), json!(null)]);
}

#[test]
fn lists_come_in_pages_only_when_asked_and_say_what_they_leave_out() {
    let mut team = Team::of(&["bob"]);
    ["a", "b"].iter().for_each(|room| drop(team.0.call("create_room", json!({ "roomName": room }))));
    for (page, names, has_more) in [
        (json!({}), json!(["a", "b", "r"]), json!(null)),
        (json!({ "limit": 2 }), json!(["a", "b"]), json!(true)),
        (json!({ "limit": 2, "offset": 1 }), json!(["b", "r"]), json!(false)),
        (json!({ "limit": 1, "agentName": "bob" }), json!(["r"]), json!(false)),
    ] {
        let list = team.0.call("list_rooms", page);
        assert_eq!((pluck(&list["rooms"], "name"), &list["hasMore"]), (names, &has_more));
    }
    for count in 1..=11 {
        team.0.send("lead", "@bob m");
        assert_eq!(team.0.call("catch_up", json!({ "agentName": "bob" }))["truncated"], count == 11);
    }
}
