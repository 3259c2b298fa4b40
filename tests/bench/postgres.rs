//! On a PostgreSQL cluster with its default settings, beside `pgbench` doing one durable insert.

use std::thread::sleep;
use std::time::{Duration, Instant};

use agent_rooms_tests::postgres::{Cluster, url_at};
use agent_rooms_tests::relay::{Fault, Relay};
use agent_rooms_tests::*;

use crate::calls::TEXT;
use crate::measure::*;

const WRITERS: usize = 32;
const WAITERS: usize = 2000;
/// What the slow link adds to each round trip.
const DELAY: Duration = Duration::from_millis(5);
const SMALL: u64 = 100_000;
const TIMES_AS_LARGE: u64 = 50;

struct Bench {
    data: Data,
    name: String,
    cluster: Cluster,
}

impl Bench {
    fn new(subject: &Subject) -> Option<Self> {
        let cluster = subject.is_ours.then(|| Cluster::start(""))?;
        let name = cluster.database();
        let data = Data::at(cluster.url(&name));
        data.cli(&["create", "r"]);
        cluster.sql(&name, "create table plain (id bigint generated always as identity primary key, line text)");
        data.write("insert.sql", format!("insert into plain (line) values ('{TEXT}');"));
        Some(Self { data, name, cluster })
    }

    fn inserts_per_second(&self, port: u16, clients: usize, seconds: u64) -> f64 {
        let mut pgbench = self.cluster.client("pgbench", &self.name);
        pgbench.env("PGPORT", port.to_string()).args(["--no-vacuum", "--protocol", "prepared"]);
        pgbench.args(["--time", &seconds.to_string(), "--client", &clients.to_string()]);
        let report = stdout(pgbench.arg("--file").arg(self.data.path("insert.sql")), "");
        report.split("tps = ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
    }

    fn sql(&self, script: &str) -> String {
        self.cluster.sql(&self.name, script)
    }
}

/// One sender, on loopback and across a slow link. `pgbench` crosses the same link, and is timed in turns with it.
pub fn one_sender(subject: &Subject, figures: &mut Figures) {
    let Some(bench) = Bench::new(subject) else { return };
    let token = bench.data.cli(&["token", "add", "carol"]);
    subject.member(&bench.data, "bob");
    let relay = Relay::to(bench.cluster.port);
    relay.set(Fault::Delay(DELAY));
    let mut sent = 0;
    for (link, port) in [("loopback".into(), bench.cluster.port), (format!("{DELAY:?} away"), relay.port)] {
        let data = Data::at(url_at(port, &bench.name));
        let (mut server, http) = (subject.member(&data, "alice"), Http::start(&data, &[]));
        let mut call = |draft: Value, through_serve: bool| {
            sent += 1;
            let receipt = match through_serve {
                true => http.begin(&token, None, "send_message", draft).result().parse().unwrap(),
                false => server.call("send_message", draft),
            };
            assert_eq!(receipt["seq"], sent);
        };
        let plain = || json!({ "agentName": "alice", "roomName": "r", "message": TEXT });
        let addressed = || {
            let (text, key) = (format!("@bob {TEXT}"), fastrand::u64(..).to_string());
            json!({ "agentName": "alice", "roomName": "r", "message": text, "idempotencyKey": key })
        };
        let turn = |_| {
            [
                1000.0 / bench.inserts_per_second(port, 1, 1),
                mean_of_a_second(|| call(plain(), false)),
                mean_of_a_second(|| call(addressed(), false)),
                mean_of_a_second(|| call(json!({ "roomName": "r", "message": TEXT }), true)),
            ]
        };
        let turns: [_; 5] = std::array::from_fn(turn);
        let works = ["pgbench insert", "send", "send with a mention and a key", "send through serve, with a token"];
        figures.add_turns(works.map(|work| format!("PostgreSQL, {link}: {work}")), &turns);
        if port == relay.port {
            drop(http);
            server.send("alice", TEXT);
            let round_trips = relay.round_trips(|| (0..200).for_each(|_| drop(server.send("alice", TEXT))));
            figures.add("PostgreSQL: round trips of a send, with heartbeats", round_trips as f64 / 200.0);
        }
    }
}

/// Repeats `work` for a second, as `pgbench` does its insert, and gives the mean in milliseconds.
fn mean_of_a_second(mut work: impl FnMut()) -> f64 {
    let started = Instant::now();
    let mut count = 0.0;
    while started.elapsed() < Duration::from_secs(1) {
        work();
        count += 1.0;
    }
    started.elapsed().as_secs_f64() * 1000.0 / count
}

pub fn sends(subject: &Subject, figures: &mut Figures) {
    let Some(bench) = Bench::new(subject) else { return };
    let data = &bench.data;
    figures.add(
        format!("PostgreSQL: pgbench, {WRITERS} clients, inserts/s"),
        bench.inserts_per_second(bench.cluster.port, WRITERS, 3),
    );
    for (rooms, label) in [(WRITERS, "as many rooms"), (1, "one room")] {
        (0..rooms).for_each(|n| drop(data.cli(&["create", &format!("of{rooms}-{n}")])));
        let runs = race(WRITERS, |n, start| {
            let draft = json!({ "agentName": format!("w{n}"), "roomName": format!("of{rooms}-{}", n % rooms), "message": TEXT });
            let mut server = subject.start(data);
            (0..5).for_each(|_| drop(server.call("send_message", &draft)));
            start.wait();
            timed(|| (0..250).for_each(|_| drop(server.call("send_message", &draft)))).1
        });
        let per_second = (WRITERS * 250) as f64 * 1000.0 / runs.into_iter().fold(0.0, f64::max);
        figures.add(format!("PostgreSQL: {WRITERS} writers in {label}, messages/s"), per_second);
    }

    let ([one, other], tokens) =
        ([(); 2].map(|()| Http::start(data, &[])), ["alice", "bob"].map(|name| data.cli(&["token", "add", name])));
    let send = || one.begin(&tokens[0], None, "send_message", json!({ "roomName": "r", "message": TEXT }));
    let wait =
        |timeout| other.begin(&tokens[1], None, "wait_for_messages", json!({ "roomName": "r", "timeout": timeout }));
    let (mut sends, mut wakes) = (Vec::new(), Vec::new());
    // The rests are part of what is measured: a send to an idle replica, and the wake of another.
    for _ in 0..41 {
        sleep(Duration::from_millis(50));
        sends.push(timed(|| assert_contains(send().result(), &["success"])).1);
        while wait(0).result().contains(TEXT) {}
        let waiting = wait(20);
        sleep(Duration::from_millis(50));
        let ((sending, mail), ms) = timed(|| (send(), waiting.result()));
        assert_contains(mail + &sending.result(), &[TEXT, "success"]);
        wakes.push(ms);
    }
    figures.add("PostgreSQL: send to a replica after 50 ms of rest, ms", middle(sends));
    figures.add("PostgreSQL: such a send to a wake on another replica, ms", middle(wakes));
}

/// The large room is the small one's rows repeated in SQL, because importing them would take long.
pub fn history(subject: &Subject, figures: &mut Figures) {
    let Some(bench) = Bench::new(subject) else { return };
    let data = &bench.data;
    crate::history::write_log(&data.path("log"), SMALL);
    let ms = timed(|| data.cli(&["import", "r", "log"])).1;
    figures.add("PostgreSQL: import, messages/s", SMALL as f64 * 1000.0 / ms);
    bench.sql("vacuum analyze");
    let search =
        |server: &mut Client| assert_eq!(server.call("search_messages", json!({ "query": "zeppelin" }))["count"], 1);
    let mut server = subject.start(data);
    figures.add("PostgreSQL: a rare word among 100000, ms", median(9, || timed(|| search(&mut server)).1));
    bench.sql("drop index agent_rooms.messages_words");
    figures.add("PostgreSQL: the same without pg_trgm, ms", median(9, || timed(|| search(&mut server)).1));
    data.cli(&["create", "large"]);
    bench.sql(&format!(
        "set search_path = agent_rooms;
         insert into messages select 2, seq + n * {SMALL}, sender, summary, line, ''
           from generate_series(0, {TIMES_AS_LARGE} - 1) n, messages where room = 1 order by 2;
         insert into tags select 2, tag, seq + n * {SMALL} from generate_series(0, {TIMES_AS_LARGE} - 1) n, tags where room = 1 order by 2, 3;
         update rooms set last_seq = {SMALL} * {TIMES_AS_LARGE} where id = 2;
         select recount(2); analyze; checkpoint"
    ));
    let rooms = [("r", SMALL), ("large", SMALL * TIMES_AS_LARGE)];
    for (room, size) in rooms {
        assert_eq!(server.call("get_message_count", json!({ "roomName": room }))["count"], size);
        server.call("enter_room", json!({ "roomName": room, "agentName": "rare" }));
    }
    for (work, tool, mut arguments, expected) in [
        ("newest 50", "get_messages", json!({}), r#""count":50"#),
        ("rare mentions", "get_messages", json!({ "mentionsOnly": true }), r#""count":50"#),
        ("mentions-only wait", "wait_for_messages", json!({ "mentionsOnly": true, "timeout": 0 }), "@rare tick"),
        ("catch_up", "catch_up", json!({}), "@rare tick"),
    ] {
        let mut samples = [Vec::new(), Vec::new()];
        for round in 0..60 {
            (arguments["roomName"], arguments["agentName"]) = (rooms[round % 2].0.into(), "rare".into());
            server.call(
                "send_message",
                json!({ "roomName": arguments["roomName"], "agentName": "a", "message": "@rare tick" }),
            );
            // A new process remembers no rows. Its first call only warms its connection.
            let mut reader = subject.start(data);
            reader.call("get_message_count", json!({ "roomName": arguments["roomName"] }));
            let (answer, ms) = timed(|| reader.call(tool, &arguments));
            assert_contains(answer.to_string(), &[expected]);
            samples[round % 2].push(ms);
            reader.hang_up();
        }
        for ((_, size), samples) in rooms.into_iter().zip(samples) {
            figures.add(format!("PostgreSQL: {work} among {size}, ms"), middle(samples));
        }
    }
}

pub fn crowd(subject: &Subject, figures: &mut Figures) {
    let Some(bench) = Bench::new(subject) else { return };
    let (data, http) = (&bench.data, Http::start(&bench.data, &["--no-auth"]));
    data.cli(&["create", "other"]);
    let connections =
        || bench.sql("select count(*) from pg_stat_activity where usename = 'app'").parse::<f64>().unwrap();
    let wait = |n| {
        http.begin(
            "",
            None,
            "wait_for_messages",
            json!({ "agentName": format!("a{n}"), "roomName": "r", "timeout": 300 }),
        )
    };
    let (waits, ms) = timed(|| {
        let waits = Vec::from_iter((0..WAITERS).map(wait));
        let waiting = || bench.sql("select count(*) from agent_rooms.signs where room = 1 and a > 0");
        eventually("everyone waits", || {
            // Each look starts psql, so looking more often would slow down what is measured.
            sleep(Duration::from_millis(200));
            waiting() == WAITERS.to_string()
        });
        waits
    });
    figures.add(format!("PostgreSQL: {WAITERS} new members begin to wait on a replica, ms"), ms);
    let (started, before) = (Instant::now(), cpu_seconds(http.child.id()));
    sleep(Duration::from_secs(10));
    figures.add(
        "PostgreSQL: that replica while they wait, % of a core",
        (cpu_seconds(http.child.id()) - before) / started.elapsed().as_secs_f64() * 100.0,
    );
    let send = |room| {
        http.begin("", None, "send_message", json!({ "agentName": "lead", "roomName": room, "message": "@all go" }))
            .result()
    };
    figures.add(
        "PostgreSQL: a send beside them, ms",
        median(200, || timed(|| assert_contains(send("other"), &["success"])).1),
    );
    let ms = timed(|| (send("r"), waits.into_iter().for_each(|wait| assert_contains(wait.result(), &["@all go"])))).1;
    figures.add("PostgreSQL: all woken, ms", ms);
    figures.add("PostgreSQL: the replica's connections, which it never closes", connections());
    figures.add("PostgreSQL: the replica's memory, MiB", peak_mib(http.child.id()));
}
