//! The check's output, as a server on the same data directory gives it to the page.

#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;

use agent_rooms_tests::*;

use super::kit::Queue;

struct Server {
    http: Http,
    token: String,
}

impl Server {
    fn start(queue: &Queue) -> Self {
        let token = queue.data.cli(&["token", "add", "kim", "--person", "--room", "r"]);
        Self { http: Http::start(&queue.data, &[]), token }
    }

    fn get_as(&self, token: &str, path: &str) -> String {
        self.http.request(&format!("GET /api/{path}"), &[&format!("Authorization: Bearer {}", token.trim())], "").text()
    }

    fn get(&self, path: &str) -> Value {
        self.get_as(&self.token, path).split_once("\r\n\r\n").unwrap().1.parse().unwrap()
    }

    fn output(&self) -> String {
        self.get("check/r")["output"]["text"].as_str().unwrap_or_default().into()
    }
}

/// All that is in the room's files in `checks/`.
fn kept(queue: &Queue) -> String {
    queue.sh(r#"find "$T/checks/r" -type f -exec cat {} +"#)
}

#[test]
fn output_comes_as_plain_text_while_the_check_runs_and_stays_small() {
    let queue = Queue::new();
    let _run = queue.open();
    let server = Server::start(&queue);
    queue.also_check(
        r#"wait_for() { until [ -e "$T/$1" ]; do sleep 0.02; done; }
        printf '\033[1;31mred\033[0m \033]0;title\007\377 \033]never ends\nnext \342\202'; wait_for second
        printf '\254 \033[3'; wait_for third
        printf '2mgreen\n'; wait_for flood
        for round in 1 2 3 4 5 6 7 8; do yes 'a line of the flood' | head -c 4000000; touch "$T/$round"; wait_for "go$round"; done
        echo; echo the end"#,
    );
    queue.submit("T", "echo a >t");
    eventually("the first words are shown", || server.output() == "red \u{fffd} \nnext ");
    let check = server.get("queue/r")["check"].clone();
    assert_eq!((&check["tasks"], &check["stage"], &check["outcome"]), (&json!(["T"]), &json!("check"), &Value::Null));

    let offset = server.get("check/r")["output"]["to"].clone();
    let sequel =
        || server.get(&format!("check/r?began={}&offset={offset}", check["beganMs"]))["output"]["text"].clone();
    queue.data.write("second", "");
    eventually("a character that came in two parts is whole", || sequel() == "€ ");
    queue.data.write("third", "");
    eventually("an escape sequence that came in two parts is gone", || sequel() == "€ green\n");

    queue.data.write("flood", "");
    for round in 1..=8 {
        queue.awaits_file(&round.to_string());
        eventually("the flood is written", || server.get("check/r")["output"]["to"].as_u64() > Some(round * 60_000));
        queue.data.write(&format!("go{round}"), "");
    }
    queue.awaits("T", "done");
    let output = server.output();
    assert!(output.ends_with("the end\n") && output.contains("bytes are left out]\na line of the flood\n"));
    assert!(!output.contains("green") && kept(&queue).len() < 400_000);
    assert_eq!(server.get("queue/r")["check"]["outcome"], "passed");
    #[cfg(unix)]
    assert_eq!(std::fs::metadata(queue.data.path("checks/r")).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn output_is_for_people_of_its_room_and_is_erased_with_its_words() {
    let queue = Queue::new();
    queue.also_check("echo hunter2");
    let run = queue.open();
    let server = Server::start(&queue);
    assert_eq!(server.output(), "hunter2\n");
    let agent = queue.data.cli(&["token", "add", "bot"]);
    assert_contains(server.get_as(&agent, "check/r"), &["FORBIDDEN", "--person"]);
    let stranger = queue.data.cli(&["token", "add", "lee", "--person", "--room", "other"]);
    for route in ["check", "queue", "timeline"] {
        assert_contains(server.get_as(&stranger, &format!("{route}/r")), &["ROOM_NOT_FOUND"]);
        assert_contains(server.get_as(&server.token, &format!("{route}/..%2Fchecks%2Fr")), &["may contain only"]);
    }

    // The check goes on printing the words after they have been erased.
    queue.also_check(r#"echo hunter2 first; until [ -e "$T/erased" ]; do sleep 0.02; done; echo hunter2 again"#);
    queue.submit("T", "echo a >t");
    eventually("the words are shown", || server.output() == "hunter2 first\n");
    assert_contains(queue.data.cli(&["redact", "r", "--text", "hunter2"]), &["Would erase the output"]);
    assert_contains(kept(&queue), &["hunter2"]);
    queue.data.cli(&["redact", "r", "--text", "hunter2", "--confirm"]);
    queue.data.write("erased", "");
    queue.awaits("T", "done");
    assert_eq!(server.get("check/r")["output"], Value::Null);
    assert!(!kept(&queue).contains("hunter2"));

    // A redaction on another machine cannot reach the files, so they are only no longer shown.
    queue.lands("U", "echo a >u");
    assert_contains(server.output(), &["hunter2 again"]);
    queue.sh(r#"mv "$T/checks" "$T/out-of-reach""#);
    assert_eq!(server.get("queue/r")["isHere"], false);
    queue.data.cli(&["redact", "r", "--task", "U"]);
    queue.sh(r#"mv "$T/out-of-reach" "$T/checks""#);
    assert_eq!(server.get("check/r")["output"], Value::Null);

    run.kill();
    queue.data.cli(&["delete", "r", "--confirm"]);
    assert!(!queue.data.path("checks/r").exists());
}
