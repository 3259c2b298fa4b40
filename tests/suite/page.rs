//! The web page in real browsers, and the routes behind it. The browser tests themselves are in `tests/page`.

use agent_rooms_tests::*;

#[test]
fn talking() {
    stdout(&mut Data::empty().page_script("talking.js"), "");
}

#[test]
fn on_files_talking_in_firefox() {
    stdout(Data::empty().page_script("talking.js").env("BROWSER_NAME", "firefox"), "");
}

#[test]
fn on_files_writing() {
    stdout(&mut Data::empty().page_script("writing.js"), "");
}

#[test]
fn on_files_drafts() {
    stdout(&mut Data::empty().page_script("drafts.js"), "");
}

#[test]
fn on_files_formatting() {
    stdout(&mut Data::empty().page_script("formatting.js"), "");
}

#[test]
fn on_files_formatting_in_firefox() {
    stdout(Data::empty().page_script("formatting.js").env("BROWSER_NAME", "firefox"), "");
}

#[test]
fn on_files_connection() {
    stdout(&mut Data::empty().page_script("connection.js"), "");
}

#[test]
fn on_files_live() {
    stdout(&mut Data::empty().page_script("live.js"), "");
}

#[test]
fn on_files_pressing() {
    stdout(&mut Data::empty().page_script("pressing.js"), "");
}

#[test]
fn history() {
    stdout(&mut Data::empty().page_script("history.js"), "");
}

#[test]
fn running_a_team() {
    stdout(&mut Data::empty().page_script("running.js"), "");
}

#[test]
fn on_files_queue_and_timeline() {
    stdout(&mut Data::empty().page_script("queue.js"), "");
}

#[test]
fn on_files_job() {
    stdout(&mut Data::empty().page_script("job.js"), "");
}

#[test]
fn on_files_stopping_an_agent_in_firefox() {
    let data = Data::empty();
    let mut node = data.program("node");
    node.arg("--test-name-pattern=on a phone").arg(repository().join("tests/page/job.js"));
    assert_contains(stdout(node.env("BINARY", binary()).env("BROWSER_NAME", "firefox"), ""), &["pass 1"]);
}

#[test]
fn marks() {
    stdout(&mut Data::empty().page_script("marks.js"), "");
}

#[test]
fn on_files_needs() {
    stdout(&mut Data::empty().page_script("needs.js"), "");
}

#[test]
fn tasks_and_their_versions() {
    stdout(&mut Data::empty().page_script("tasks.js"), "");
}

#[test]
fn on_files_diffs_in_firefox() {
    stdout(Data::empty().page_script("diffs.js").env("BROWSER_NAME", "firefox"), "");
}

#[test]
fn on_files_access() {
    stdout(&mut Data::empty().page_script("access.js"), "");
}

#[test]
fn controls_need_a_person_and_what_destroys_needs_an_admin() {
    let data = Data::with_room();
    data.server().send("bot", "kept");
    let (http, exposed) = (Http::start(&data, &[]), Http::start_on(&data, "0.0.0.0:0", &[]));
    let [agent, person, elsewhere] = [&["bot"][..], &["kim", "--person"], &["lee", "--admin", "--room", "other"]]
        .map(|grant| data.cli(&[&["token", "add"], grant].concat()));
    let [link, exposed_link] = [&http, &exposed].map(|server| server.page.split('=').next_back().unwrap().to_owned());
    let request = |token: &str, request: &str, body: Value| {
        let headers = [&*format!("Authorization: Bearer {}", token.trim()), "Content-Type: application/json"];
        http.request(request, &headers, &body.to_string()).text()
    };
    let act =
        |token, action| request(token, "POST /api/actions/r", json!({ "action": action, "seq": 1, "name": "bot" }));
    for action in ["pause", "resume", "pin", "unpin"] {
        assert_contains(act(&agent, action), &["FORBIDDEN", "--person"]);
        assert_contains(act(&person, action), &["200 OK"]);
    }
    for path in ["state/r", "plan/r", "task/r?id=a", "judged/r/1", "attachments/r/1", "requests/r"] {
        assert_contains(request(&elsewhere, &format!("GET /api/{path}"), json!({})), &["ROOM_NOT_FOUND"]);
    }
    data.cli(&["--agent", "lead", "task", "add", "r", "a", "Work"]);
    let cancel = |token| request(token, "POST /api/task/r", json!({ "id": "a", "move": "cancel" }));
    assert_contains(cancel(&elsewhere), &["ROOM_NOT_FOUND"]);
    assert_contains(cancel(&agent), &["you cannot do that"]);
    assert_contains(cancel(&person), &["200 OK"]);
    for action in ["kick", "redact", "delete"] {
        [&agent, &person, &exposed_link].iter().for_each(|token| assert_contains(act(token, action), &["--admin"]));
        assert_contains(act(&elsewhere, action), &["ROOM_NOT_FOUND"]);
        assert_contains(act(&link, action), &["200 OK"]);
    }
}
