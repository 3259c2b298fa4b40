//! Timing, and what Linux reports about a process.

use std::time::Instant;

use agent_rooms_tests::*;

pub struct Subject {
    pub command: Vec<String>,
    pub is_ours: bool,
    pub sizes: Vec<u64>,
}

impl Subject {
    pub fn start(&self, data: &Data) -> Client {
        let mut server =
            Client::start(data.program(&self.command[0]).args(&self.command[1..]).stderr(std::process::Stdio::null()));
        if server.ask("tools/list", "{}")["result"]["tools"][0]["name"]
            .as_str()
            .unwrap()
            .starts_with("agent_communication_")
        {
            server.prefix = "agent_communication_";
        }
        server.without_watchdog()
    }

    /// Makes a store with one room, `r`.
    pub fn data(&self) -> Data {
        let data = Data::empty();
        self.start(&data).call("create_room", json!({ "roomName": "r" }));
        data
    }

    pub fn member(&self, data: &Data, agent: &str) -> Client {
        let mut server = self.start(data);
        server.call("enter_room", json!({ "agentName": agent, "roomName": "r" }));
        server
    }
}

#[derive(Default)]
pub struct Figures(Vec<(String, f64)>);

impl Figures {
    pub fn add(&mut self, name: impl Into<String>, value: f64) {
        self.0.push((name.into(), value));
    }

    /// Adds the median of each column of `turns`. The operations were timed in turns, so that a change in the
    /// machine's speed affects them all alike.
    pub fn add_turns<const N: usize>(&mut self, names: [impl std::fmt::Display; N], turns: &[[f64; N]]) {
        for (at, name) in names.iter().enumerate() {
            self.add(format!("{name}, ms"), middle(turns.iter().map(|turn| turn[at]).collect()));
        }
    }

    pub fn print_beside(&self, other: &Self) {
        let show = |value: f64| format!("{value:.*}", if value < 10.0 { 3 } else { usize::from(value < 100.0) });
        for (name, ours) in &self.0 {
            let theirs = other.0.iter().find(|(other, _)| other == name).map(|(_, value)| show(*value));
            println!("| {name} | {} | {} |", show(*ours), theirs.unwrap_or_default());
        }
    }
}

/// Returns the result of `work`, and how many milliseconds it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64() * 1000.0)
}

/// The median of up to `most` samples. After the third, it stops once they add up to two seconds.
pub fn median(most: usize, mut sample: impl FnMut() -> f64) -> f64 {
    let mut samples = Vec::new();
    while samples.len() < 3 || (samples.len() < most && samples.iter().sum::<f64>() < 2000.0) {
        samples.push(sample());
    }
    middle(samples)
}

pub fn middle(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn peak_mib(pid: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

/// The processor time that all threads of a process have used.
pub fn cpu_seconds(pid: u32) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    let stats = threads.flat_map(|thread| std::fs::read_to_string(thread.unwrap().path().join("schedstat")));
    stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>() / 1e9
}
