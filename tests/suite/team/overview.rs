//! What `board` and the page's routes say of a job and its agents, and whom they show an agent's turns.

use agent_rooms_tests::*;

use super::kit::{Team, WORKS};
use super::running::PASSES;
use crate::running::agent::{Agent, gate};
use crate::running::board::row_of;

pub struct Viewer<'a> {
    http: &'a Http,
    token: String,
}

impl<'a> Viewer<'a> {
    pub fn new(data: &Data, http: &'a Http, grant: &[&str]) -> Self {
        Self { http, token: data.cli(&[&["token", "add"], grant].concat()).trim().into() }
    }

    fn request(&self, request: &str, body: &Value) -> String {
        let headers = [&*format!("Authorization: Bearer {}", self.token), "Content-Type: application/json"];
        self.http.request(request, &headers, &body.to_string()).text()
    }

    fn text(&self, path: &str) -> String {
        self.request(&format!("GET /api/{path}"), &json!({}))
    }

    pub fn json(&self, path: &str) -> Value {
        body_of(&self.text(path))
    }

    fn marks(&self) -> Value {
        body_of(&self.request("POST /api/marks", &json!({ "seen": {} })))
    }
}

fn body_of(response: &str) -> Value {
    serde_json::from_str(response.lines().last().unwrap()).expect(response)
}

fn acts(command: &str) -> String {
    let call = json!({ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": command } });
    format!("echo '{}'", json!({ "type": "assistant", "message": { "content": [call] } }))
}

#[test]
fn only_a_person_with_all_rooms_reads_turns_and_only_a_person_stops_an_agent() {
    let team = Team::new(PASSES);
    team.data.cli(&["create", "other"]);
    team.data.cli(&["call", "enter_room", r#"{"roomName":"other","agentName":"ann"}"#]);
    team.data.cli(&["send", "other", "@ann the word is hunter2"]);
    team.worker("ann", &format!("{}; sleep 300", acts("echo hunter2")));
    let running = team.start_run(&["One thing"]);
    eventually("it has acted", || row_of(&team.data, "ann")["lastAction"] == "Bash: echo hunter2");

    let http = Http::start(&team.data, &[]);
    let grants = [&["kim", "--person"][..], &["lee", "--person", "--room", "r"], &["bot"], &["max", "--admin"]];
    let [person, limited, agent, admin] = grants.map(|grant| Viewer::new(&team.data, &http, grant));
    assert_contains(person.text("journal?agent=ann"), &["the word is hunter2", "Bash: echo hunter2"]);
    assert_eq!(person.json("overview/r")["agents"][0]["lastAction"], "Bash: echo hunter2");
    for viewer in [&limited, &agent, &admin] {
        assert_contains(viewer.text("journal?agent=ann"), &["FORBIDDEN"]);
        assert_eq!(viewer.json("overview/r")["agents"][0]["task"], "job-1");
        for path in ["journal?agent=ann", "overview/r", "overview/other"] {
            assert!(!viewer.text(path).contains("hunter2"), "{path}");
        }
    }
    assert_contains(limited.text("overview/other"), &["ROOM_NOT_FOUND"]);

    let planted = json!({ "time": "2030-01-01T00:00:00Z", "kind": "said", "text": "planted" }).to_string() + "\n";
    for dir in [".", "runs", "outside"] {
        team.data.write(&format!("{dir}/journal.1.jsonl"), &planted);
    }
    let absolute = team.data.path("outside").display().to_string();
    for name in ["", ".", "..", "../outside", "ann/../../outside", "%2E%2E", "..%5Coutside", "ann%00", &absolute] {
        assert_eq!(person.json(&format!("journal?agent={name}")), json!({}), "{name}");
    }

    let stop = |viewer: &Viewer| viewer.request("POST /api/actions/r", &json!({ "action": "stop", "name": "ann" }));
    assert_contains(stop(&agent), &["FORBIDDEN", "--person"]);
    assert_eq!(row_of(&team.data, "ann")["stoppedBy"], Value::Null);
    assert_contains(stop(&limited), &["200 OK"]);
    assert_contains(running.ends_with(1), &["lee told it to stop"]);
}

#[test]
fn a_token_that_is_limited_to_rooms_learns_of_a_refusal_but_not_its_words() {
    let data = Data::with_room();
    let denial = json!({ "tool_name": "Bash", "tool_input": { "command": "hunter2 --login" } });
    let result = json!({ "type": "result", "permission_denials": [denial] });
    let script = format!(r#"echo '{{"type":"assistant"}}'; echo '{result}'; exit"#);
    assert_eq!(Agent::start(&data, "ann", &script, &["--max-turns", "1", "Go."]).status(), Some(0));

    let http = Http::start(&data, &[]);
    assert_contains(Viewer::new(&data, &http, &["kim", "--person"]).marks().to_string(), &["refused: hunter2"]);
    let limited = Viewer::new(&data, &http, &["lee", "--person", "--room", "r"]);
    assert_eq!(limited.marks()["items"][0]["item"]["kind"], "refusal");
    for shown in [limited.marks(), limited.json("overview/r")] {
        assert!(!shown.to_string().contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_room_without_messages_keeps_its_edition_until_something_is_erased() {
    let data = Data::with_room();
    let http = Http::start(&data, &[]);
    let person = Viewer::new(&data, &http, &["kim", "--person"]);
    let edition = || person.json("state/r")["edition"].as_str().unwrap().to_owned();
    assert_eq!(edition(), edition());

    data.cli(&["task", "add", "r", "A", "Use hunter2"]);
    data.server().call("clear_room_messages", json!({ "roomName": "r", "confirm": true }));
    let cleared = edition();
    assert_eq!(edition(), cleared);
    data.cli(&["redact", "r", "--text", "hunter2", "--confirm"]);
    assert_ne!(edition(), cleared);
}

#[test]
fn the_marks_list_a_few_stuck_tasks_and_count_the_rest() {
    let data = Data::with_room();
    let tasks = Vec::from_iter((0..200).map(|n| json!({ "id": format!("T{n}"), "text": "Work", "for": "absent" })));
    let mut server = data.server();
    server.call("add_tasks", json!({ "roomName": "r", "agentName": "lead", "tasks": tasks }));
    let http = Http::start(&data, &[]);
    let marks = Viewer::new(&data, &http, &["kim", "--person"]).marks();
    assert_eq!(pluck(&marks["items"], "mark"), json!(vec!["stuck"; 20]));
    assert_eq!(marks["rooms"][0]["moreStuck"], 180);
}

#[test]
fn on_files_pages_of_a_journal_join_up_across_its_files() {
    let data = Data::with_room();
    let line = |n: usize| {
        let text = format!("{n} {}", "é".repeat(if n > 600 { 2000 } else { 1 }));
        json!({ "time": "2030-01-01T00:00:00Z", "kind": "said", "text": text }).to_string() + "\n"
    };
    data.write("runs/ann/journal.3.jsonl", String::from_iter((0..300).map(line)) + "damage\n");
    let newest = String::from_iter((300..700).map(line));
    data.write("runs/ann/journal.4.jsonl", format!("{newest}{}", &line(700)[..20]));
    let http = Http::start(&data, &[]);
    let person = Viewer::new(&data, &http, &["kim", "--person"]);
    let page = |at: &Value, is_earlier: bool| {
        let query = format!("file={}&offset={}&earlier={is_earlier}", at["file"], at["offset"]);
        person.json(&format!("journal?agent=ann&{query}"))["page"].take()
    };
    let numbers = |page: &Value| {
        let number = |line: &Value| line["text"].as_str().unwrap().split(' ').next().unwrap().parse::<usize>().unwrap();
        Vec::from_iter(page["lines"].as_array().unwrap().iter().map(number))
    };

    let last = person.json("journal?agent=ann")["page"].take();
    let (mut earliest, mut all) = (last.clone(), numbers(&last));
    while earliest["hasEarlier"] == true {
        earliest = page(&earliest["start"], true);
        assert!(numbers(&earliest).len() <= 200 && earliest.to_string().len() < 150_000);
        all.splice(..0, numbers(&earliest));
    }
    assert_eq!(all, Vec::from_iter(0..700));

    data.write("runs/ann/journal.4.jsonl", newest + &line(700));
    let next = page(&last["end"], false);
    assert_eq!((numbers(&next), &next["start"]), (vec![700], &last["end"]));
}

#[test]
fn the_board_says_what_each_agent_waits_for_and_follows_the_budgets() {
    let team = Team::new(&format!("{PASSES}\nmax-tokens = 1000"));
    team.lead(
        r#"if is_planning; then add A --for ann --path x.txt; add B --for bob
        until [ -e "$T/ann/prompt0" ]; do sleep 0.02; done; add C --for cy --path x.txt; fi"#,
    );
    let asks = r#"agent-rooms call send_message '{"message":"@kim which?","expectsReply":true}' >"$here/sent"
        agent-rooms wait r --reply-to "$(sed 's/.*"seq":\([0-9]*\).*/\1/' "$here/sent")" --timeout 300 >&2"#;
    team.agent("ann", "max-tokens = 50", asks).worker("cy", ":");
    let claims = r#"agent-rooms call claim '{"keys":["x.txt"],"timeout":300}' >&2"#;
    team.worker("bob", &format!("{}; {claims}", gate("go")));
    team.data.cli(&["call", "enter_room", r#"{"roomName":"r","agentName":"kim"}"#]);
    let _running = team.start_run(&["Three things"]);

    let waits = |name: &str, words: &str| {
        eventually(words, || row_of(&team.data, name)["waitsFor"].as_str().is_some_and(|text| text.ends_with(words)));
    };
    waits("ann", " from kim");
    waits("cy", "waits to take C: x.txt is claimed by ann");
    team.data.write("bob/go", "");
    waits("bob", "waits for x.txt, which ann holds");
    assert_contains(team.data.cli(&["board"]), &["own: 0 of 50 tokens; job: 0 of 1000 tokens", "job: 15 of 1000"]);

    team.set(&format!("{PASSES}\nmax-tokens = 2000"));
    team.sh("sed 's/max-tokens = 50/max-tokens = 70/' agent-rooms.toml >../edited; mv ../edited agent-rooms.toml");
    eventually("the budgets change within a turn", || {
        team.data.cli(&["board"]).contains("own: 0 of 70 tokens; job: 0 of 2000 tokens")
    });
}

#[test]
fn work_that_the_branch_has_lost_is_not_shown_as_landed() {
    let team = Team::new(PASSES);
    team.worker("ann", WORKS);
    team.run(&["One thing"], 0);
    let http = Http::start(&team.data, &[]);
    let person = Viewer::new(&team.data, &http, &["kim", "--person"]);
    let report = || stdout(&mut team.team_command(&["report"]), "");
    let merge = team.sh("git rev-parse team/r");

    team.sh("git branch -f team/r main");
    team.run(&["One thing"], 1);
    let job = person.json("overview/r")["job"].take();
    assert_eq!((&job["summary"]["landed"], &job["done"]["count"]), (&json!(0), &json!(0)));
    assert_eq!(pluck(&job["stuck"]["tasks"], "lost"), json!([merge]));
    assert_contains(report(), &["0 of 1 landed", "| lost from the branch |", &format!("has landed as {merge}")]);
    assert_contains(team.data.cli(&["board"]), &["Lost from the team's branch: One thing", "Done: nothing"]);
    let listed = team.data.server().call("list_tasks", json!({ "roomName": "r" }))["tasks"][0].take();
    for task in
        [listed, person.json("task/r?id=job-1")["task"].take(), person.json("plan/r")["tasks"][0]["task"].take()]
    {
        assert_eq!((&task["landed"], &task["lost"]), (&Value::Null, &json!(merge)));
    }
    assert_contains(
        team.data.cli(&["task", "show", "r", "job-1"]),
        &[&format!("Lost from the team's branch: {merge}")],
    );

    // The report looks at the branch itself, and the page then agrees with it.
    team.sh(&format!("git branch -f team/r {merge}"));
    assert_contains(report(), &["1 of 1 landed"]);
    assert_eq!(person.json("overview/r")["job"]["summary"]["isSuccess"], true);
    team.sh("git merge -q team/r; git branch -d team/r");
    assert_contains(report(), &["1 of 1 landed"]);

    // An agent's share is of this job alone.
    team.run(&["Another thing"], 0);
    let ann = person.json("overview/r")["agents"][0].take();
    assert_eq!((&ann["tokens"], &ann["jobBudget"]["tokens"]), (&json!(30), &json!(15)));
}
