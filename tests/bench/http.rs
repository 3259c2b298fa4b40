//! `serve`, on loopback.

use std::process::Stdio;

use agent_rooms_tests::*;

use crate::measure::*;

const AGENTS: usize = 500;

pub fn crowd(subject: &Subject, figures: &mut Figures) {
    if !subject.is_ours {
        return;
    }
    let data = subject.data();
    let tokens: Vec<_> = (0..AGENTS).map(|n| data.cli(&["token", "add", &format!("a{n}")])).collect();
    for (revision, has_sessions) in [("2026-07-28", false), ("2025-11-25", true)] {
        let (http, mut sender) = (Http::start(&data, &[]), subject.start(&data));
        let sessions: Vec<_> = tokens.iter().map(|token| has_sessions.then(|| http.initialize(token))).collect();
        let ms = median(5, || {
            let wait = |(token, session): (&String, &Option<String>)| {
                http.begin(token, session.as_deref(), "wait_for_messages", json!({ "roomName": "r", "timeout": 120 }))
            };
            let waits: Vec<_> = tokens.iter().zip(&sessions).map(wait).collect();
            let mut waiting = || {
                sender
                    .call("list_room_users", json!({ "roomName": "r" }))
                    .to_string()
                    .matches(r#""waiting":true"#)
                    .count()
            };
            eventually("everyone waits", || waiting() == AGENTS);
            timed(|| {
                (
                    sender.send("lead", "@all go"),
                    waits.into_iter().for_each(|wait| assert_contains(wait.result(), &["@all go"])),
                )
            })
            .1
        });
        figures.add(format!("{AGENTS} waiting over HTTP ({revision}), all woken, ms"), ms);
        figures.add(format!("{AGENTS} waiting over HTTP ({revision}), MiB"), peak_mib(http.child.id()));
    }
}

pub fn page(subject: &Subject, figures: &mut Figures) {
    for size in [100, 1_000_000].into_iter().filter(|_| subject.is_ours) {
        let data = subject.data();
        crate::history::write_log(&data.log(), size);
        data.cli(&["status"]);
        let http = Http::start(&data, &[]);
        let scrolled = size.min(20_000);
        let mut measure = data.page_script("measure.js");
        let measured = stdout(measure.args([http.page.clone(), size.to_string(), scrolled.to_string()]), "");
        let [ms, most] = ["ms", "mostShown"].map(|name| measured.parse::<Value>().unwrap()[name].as_f64().unwrap());
        figures.add(format!("Opening the page on {size} messages, ms"), ms);
        figures.add(format!("Most messages in the document while scrolling through {scrolled}"), most);
    }
    if subject.is_ours {
        job_tab(figures);
    }
}

/// Each job is done by a real team. The two are opened in turns, each time on a server that has not read the room yet.
fn job_tab(figures: &mut Figures) {
    // One more server warms up the browser, and only the links of a store's last 8 servers are valid.
    const ROUNDS: usize = 7;
    let jobs = [5, 500].map(|tasks| {
        let data = Data::empty();
        let mut make = data.page_script("make_job.js");
        assert!(
            make.arg(tasks.to_string()).env("TMPDIR", data.dir()).stdout(Stdio::null()).status().unwrap().success()
        );
        data
    });
    let servers = Vec::from_iter(jobs.iter().cycle().skip(1).take(2 * ROUNDS + 1).map(|data| Http::start(data, &[])));
    let mut measure = jobs[0].page_script("measure_job.js");
    let measured = stdout(measure.args(servers.iter().map(|http| &http.page)), "");
    let times: Vec<[f64; 2]> = serde_json::from_str(&measured).unwrap();
    for (at, server) in ["fresh", "warm"].into_iter().enumerate() {
        let [few, many] = [0, 1].map(|job| middle(times.iter().skip(job).step_by(2).map(|pair| pair[at]).collect()));
        figures.add(format!("Opening a job of 5 tasks on a {server} server, ms"), few);
        figures.add(format!("Opening a job of 500 tasks on a {server} server, ms"), many);
        figures.add(format!("500 tasks against 5 on a {server} server, times"), many / few);
    }
}
