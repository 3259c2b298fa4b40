//! The memory that `run` takes, and the log that it keeps, whatever its client prints; and how soon it stops one.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use agent_rooms_tests::*;

use crate::measure::*;

/// Each prints 300 MB, or for lines that each make an event, 200,000 of them.
const FLOODS: [(&str, &str); 8] = [
    ("nothing", "true"),
    ("one endless line", "head -c 300000000 /dev/zero | tr '\\0' x"),
    ("one endless string", r#"printf '{"text":"'; head -c 300000000 /dev/zero | tr '\0' x"#),
    ("long lines", r#"yes "$(printf '%060000d' 0)" | head -c 300000000"#),
    ("lines on stderr", r#"yes "$(printf '%01000d' 0)" | head -c 300000000 >&2"#),
    ("random bytes on both", "head -c 150000000 /dev/urandom >&2 & head -c 150000000 /dev/urandom; wait"),
    (
        "lines of many small values",
        r#"for n in 5900 11900 100000; do yes '{"":0},' | head -n $n | tr -d '\n' | sed 's/.*/{"a":[&0]}\n/'; done >lines
        for _ in $(seq 360); do cat lines; done"#,
    ),
    (
        "calls of tools",
        r#"seq 200000 | sed 's/.*/{"type":"assistant","message":{"content":[{"type":"tool_use","id":"&","name":"Bash","input":{"command":"ls &"}}]}}/'"#,
    ),
];

pub fn all(subject: &Subject, figures: &mut Figures) {
    if subject.is_ours {
        floods(subject, figures);
        figures.add("Stop a client that ignores SIGTERM, ms", median(3, || stop(subject)));
    }
}

/// Starts a turn in which the stand-in client runs `script`.
fn start(data: &Data, script: &str) -> Child {
    data.write("bin/script", script);
    fs::copy(repository().join("tests/clients/stand_in_claude.sh"), data.path("bin/claude")).unwrap();
    stdout(data.program("chmod").args(["+x", "bin/claude"]), "");
    let mut command = data.command(&["run", "claude", "--agent", "ann", "--room", "r", "Go."]);
    command.env("PATH", format!("{}:/usr/bin:/bin", data.path("bin").display()));
    command.stdout(Stdio::piped()).spawn().unwrap()
}

fn end_of_turn(run: &mut Child) -> String {
    let mut lines = BufReader::new(run.stdout.as_mut().unwrap()).lines();
    lines.find_map(|line| line.ok().filter(|line| line.contains("ends turn"))).unwrap()
}

fn floods(subject: &Subject, figures: &mut Figures) {
    for (name, flood) in FLOODS {
        let data = subject.data();
        let mut run = start(&data, &format!("{flood}\necho"));
        let ending = end_of_turn(&mut run);
        assert!(ending.ends_with("12 tokens in, 3 out"), "the result after {name} was missed: {ending}");
        figures.add(format!("`run` whose client prints {name}, peak MiB"), peak_mib(run.id()));
        let log_bytes = data.path("runs/ann/log").metadata().unwrap().len();
        figures.add(format!("`run` whose client prints {name}, MiB of log"), log_bytes as f64 / f64::from(1 << 20));
        run.kill().unwrap();
        run.wait().unwrap();
    }
}

fn stop(subject: &Subject) -> f64 {
    let data = subject.data();
    let mut run = start(&data, "trap '' TERM; touch begun; sleep 300");
    eventually("the client has started", || data.path("begun").exists());
    let (ending, milliseconds) = timed(|| {
        signal(run.id(), "TERM");
        end_of_turn(&mut run)
    });
    assert_contains(ending, &["interrupted"]);
    run.wait().unwrap();
    milliseconds
}
