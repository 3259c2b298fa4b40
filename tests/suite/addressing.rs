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

    /// The texts of the unread messages that are addressed to an agent.
    fn mail(&mut self, agent: &str) -> Vec<String> {
        texts(&self.0.call("wait_for_messages", json!({ "agentName": agent, "mentionsOnly": true, "timeout": 0 })))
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
fn any_member_can_be_addressed_and_mentions_stay_those_of_the_pattern() {
    let names =
        ["john.doe", "claude.1", "claude.10", "Ann Lee", "c++", "team/a", "ann@corp.io", "(x)", "../太郎", "Élodie B."];
    let mut team = Team::of(&names);
    let bystanders = ["john", "claude", "ann", "corp", "c", "team"];
    bystanders.iter().for_each(|name| team.does("enter_room", name));
    for name in names {
        for text in [format!("@{name} ready?"), format!("Over to @{}.", name.to_uppercase())] {
            let request = team.ask(&text);
            assert_eq!((team.awaited(&request), &request["notInRoom"]), (json!([name]), &json!(null)), "{text}");
            assert_eq!(team.mail(name), [text]);
            team.reply(name, &request);
            assert_eq!(team.awaited(&request), json!(null));
        }
    }
    bystanders.iter().for_each(|name| assert!(team.mail(name).is_empty(), "{name} has mail"));
    assert_eq!(team.ask("@john.doe @(x) @ann@corp.io @john")["mentions"], json!(["john", "ann", "corp"]));
    assert_eq!(team.0.call("enter_room", json!({ "agentName": "a.b c", "roomName": "r" }))["warning"], json!(null));
}

#[test]
fn punctuation_after_a_name_is_no_part_of_it() {
    let mut team = Team::of(&["bob", "ann"]);
    for text in ["Over to @bob.", "@bob...well?", "@bob.Please look", "@bob: go", "@bob's turn", "(@bob)", "@bobさん"]
    {
        let request = team.ask(text);
        assert_eq!((team.awaited(&request), &request["notInRoom"]), (json!(["bob"]), &json!(null)), "{text}");
    }
    let request = team.ask("@carol. And @bob+@ann");
    assert_eq!(team.awaited(&request), json!(["carol", "bob", "ann"]));
}

#[test]
fn a_request_reaches_and_awaits_whoever_joins_later_under_its_name() {
    let mut team = Team::of(&["john"]);
    let request = team.ask("@john.doe @claude.1 ready?");
    assert_eq!(request["notInRoom"], json!(["john.doe", "claude.1"]));
    team.does("enter_room", "claude");
    assert_eq!(team.awaited(&request), json!(["john.doe", "claude.1"]));

    for (text, name) in [
        ("@jane.doe.", "jane.doe"),
        ("@a+b?", "a+b"),
        ("@team/review go", "team/review"),
        ("@ann lee go", "Ann Lee"),
        ("@JOSÉ go", "José"),
        ("@анна go", "Анна"),
        ("@田中 お願い", "田中"),
    ] {
        let request = team.ask(text);
        team.does("enter_room", name);
        assert_eq!(team.awaited(&request), json!([name]));
        assert_eq!(team.mail(name), [text]);
        assert!(team.mail(name).is_empty() && !team.0.unread(name).contains(&text.into()), "{text} came twice");
        team.reply(name, &request);
        assert_eq!(team.awaited(&request), json!(null));
    }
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
