//! Two `serve` processes behind a real nginx.

use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::*;

struct Nginx {
    process: Child,
    endpoint: Endpoint,
    _dir: tempfile::TempDir,
    _port: ReservedPort,
}

impl Nginx {
    /// Starts nginx with the configuration that `docs/postgres.md` gives.
    fn in_front_of(replicas: &[Http; 2]) -> Self {
        let dir = unprivileged_dir();
        let port = ReservedPort::new();
        let address = format!("127.0.0.1:{}", port.number());
        let manual = std::fs::read_to_string(repository().join("docs/postgres.md")).unwrap();
        let given = manual.split("```nginx").nth(1).unwrap().split("```").next().unwrap();
        let given = given.replace("10.0.0.1:7878", &replicas[0].address).replace("10.0.0.2:7878", &replicas[1].address);
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let http =
            format!("access_log off; {temporary} {}", given.replace("listen 8080", &format!("listen {address}")));
        let config = format!("daemon off; master_process off; pid pid; events {{}} http {{ {http} }}");
        std::fs::write(dir.path().join("nginx.conf"), config).unwrap();
        let installed =
            ["/usr/sbin/nginx".into(), repository().join("target/tools/bin/nginx")].into_iter().find(|it| it.exists());
        let mut nginx = unprivileged(installed.unwrap_or("nginx".into()), dir.path());
        let process = nginx.args(["-e", "log", "-c", "nginx.conf", "-p"]).arg(dir.path()).stdin(Stdio::null()).spawn();
        let process = process.expect("nginx is not installed; `make test` installs it");
        eventually("nginx listens", || std::net::TcpStream::connect(&address).is_ok());
        Self { process, endpoint: Endpoint { address }, _dir: dir, _port: port }
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

#[test]
fn a_send_on_one_replica_wakes_a_waiter_on_another() {
    let data = Data::on_postgres();
    data.cli(&["create", "r"]);
    let ([one, other], [ann, bob]) =
        ([(); 2].map(|()| Http::start(&data, &[])), ["ann", "bob"].map(|name| data.cli(&["token", "add", name])));
    let wait = one.begin(&bob, None, "wait_for_messages", json!({ "roomName": "r", "timeout": 300 }));
    eventually("bob waits", || data.server().user("bob")["waiting"] == true);
    other.begin(&ann, None, "send_message", json!({ "roomName": "r", "message": "across" })).result();
    assert_contains(wait.result(), &["across"]);
}

#[test]
fn a_crowd_can_join_at_once_without_a_retry() {
    let data = Data::on_postgres();
    data.cli(&["create", "r"]);
    let http = Http::start(&data, &["--no-auth", "--lock-timeout", "0"]);
    let enter = |n| http.begin("", None, "enter_room", json!({ "agentName": format!("a{n}"), "roomName": "r" }));
    Vec::from_iter((0..200).map(enter))
        .into_iter()
        .for_each(|entering| assert_contains(entering.result(), &["success"]));
}

#[test]
fn the_page_works_behind_nginx() {
    let data = Data::on_postgres();
    let replicas = [(); 2].map(|()| Http::start(&data, &[]));
    let nginx = Nginx::in_front_of(&replicas);
    let link = replicas[0].page.replace(&replicas[0].address, &nginx.endpoint.address);
    stdout(data.page_script("talking.js").env("LINK", link), "");
}

#[test]
fn behind_nginx_nothing_is_lost_when_a_replica_is_killed_under_load() {
    const SENDERS: usize = 8;
    const EACH: usize = 40;
    let data = Data::on_postgres();
    data.cli(&["create", "r"]);
    let replicas = [(); 2].map(|()| Http::start(&data, &["--allow-host", "127.0.0.1"]));
    let (nginx, sent) = (Nginx::in_front_of(&replicas), AtomicUsize::new(0));
    let tokens = Vec::from_iter((0..SENDERS + 2).map(|n| data.cli(&["token", "add", &format!("a{n}")])));
    let call = |n: usize, tool, arguments: Value| loop {
        if let Some(result) = nginx.endpoint.begin(&tokens[n], None, tool, arguments.clone()).try_result() {
            break serde_json::from_str::<Value>(&result).expect(&result);
        }
    };
    for (n, token) in tokens.iter().enumerate() {
        // A session works only if all its requests reach one replica.
        let session = nginx.endpoint.initialize(token);
        assert_contains(
            nginx.endpoint.begin(token, Some(&session), "enter_room", json!({ "roomName": "r" })).result(),
            &["success"],
        );
        assert_eq!(call(n, "get_message_count", json!({ "roomName": "r" }))["count"], 0);
    }
    let admin = format!("Authorization: Bearer {}", data.cli(&["token", "add", "root", "--admin"]).trim());
    let calls_of =
        |replica: &Http| replica.request("GET /metrics", &[&admin], "").text().contains(r#"tool="send_message""#);
    let heard = race(SENDERS + 2, |n, _| {
        let mut heard = std::collections::BTreeSet::new();
        match n.checked_sub(SENDERS) {
            None => (0..EACH).map(|count| format!("{n}-{count}")).for_each(|text| {
                call(n, "send_message", json!({ "roomName": "r", "message": text, "idempotencyKey": text }));
                sent.fetch_add(1, SeqCst);
            }),
            Some(0) => {
                eventually("the load is on", || sent.load(SeqCst) > SENDERS * EACH / 4);
                signal(replicas.iter().find(|replica| calls_of(replica)).unwrap().child.id(), "KILL");
            }
            Some(_) => eventually("the reader has had everything", || {
                heard.extend(texts(&call(n, "wait_for_messages", json!({ "roomName": "r", "timeout": 1 }))));
                heard.len() == SENDERS * EACH
            }),
        }
        heard
    });
    let mut stored = Vec::from_iter(data.stored().iter().map(|line| line["message"].as_str().unwrap().to_owned()));
    stored.sort();
    assert!(stored.iter().eq(&heard[SENDERS + 1]));
}
