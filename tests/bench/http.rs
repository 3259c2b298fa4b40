//! `serve`, on loopback.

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
}
