//! Measures the real binary over MCP and prints a table. Every timed call is checked for the right answer.
//!
//! Arguments: the names of the groups to run (default: all), sizes of history (default: 50000 1000000),
//! and `--against COMMAND` for a second server, which gets only the work that the original can do.

mod calls;
mod floor;
mod growth;
mod history;
mod hook;
mod http;
mod landing;
mod measure;
mod plans;
mod postgres;
mod running;
mod search;
mod tasks;
mod team;
mod worktrees;

use measure::{Figures, Subject};

type Group = fn(&Subject, &mut Figures);

const GROUPS: [(&str, Group); 27] = [
    ("start", calls::start),
    ("send", calls::send),
    ("floor", floor::send),
    ("writers", calls::writers),
    ("wake", calls::wake),
    ("idle", calls::idle),
    ("batches", calls::batches),
    ("hook", hook::quiet),
    ("history", history::reads),
    ("search", search::beside_ripgrep),
    ("crowd", http::crowd),
    ("page", http::page),
    ("rooms", history::many_rooms),
    ("tasks", tasks::costs),
    ("plans", plans::on_files),
    ("postgres-plans", plans::on_postgres),
    ("running", running::all),
    ("worktrees", worktrees::moves),
    ("team", team::idle),
    ("landing", landing::costs),
    ("growth", growth::all),
    ("waits", growth::waits),
    ("busy", growth::busy_server),
    ("postgres-send", postgres::one_sender),
    ("postgres", postgres::sends),
    ("postgres-history", postgres::history),
    ("postgres-crowd", postgres::crowd),
];

fn main() {
    let mut arguments: Vec<_> = std::env::args().skip(1).collect();
    let against =
        arguments.iter().position(|argument| argument == "--against").map(|at| arguments.split_off(at).split_off(1));
    let (sizes, names): (Vec<_>, Vec<_>) = arguments.iter().partition(|argument| argument.parse::<u64>().is_ok());
    let sizes: Vec<u64> =
        if sizes.is_empty() { vec![50_000, 1_000_000] } else { sizes.iter().flat_map(|size| size.parse()).collect() };
    assert!(
        names.iter().all(|name| GROUPS.iter().any(|(group, _)| group == name)),
        "the groups are {:?}",
        GROUPS.map(|group| group.0)
    );

    let ours = Subject {
        command: vec![agent_rooms_tests::binary().display().to_string()],
        is_ours: true,
        sizes: sizes.clone(),
    };
    let other = against.map(|command| Subject { command, is_ours: false, sizes });
    println!("| Work | agent-rooms | other |\n|---|---:|---:|");
    for (_, group) in GROUPS.iter().filter(|(group, _)| names.is_empty() || names.iter().any(|name| name == group)) {
        let (mut our_figures, mut other_figures) = (Figures::default(), Figures::default());
        group(&ours, &mut our_figures);
        other.iter().for_each(|other| group(other, &mut other_figures));
        our_figures.print_beside(&other_figures);
    }
}
