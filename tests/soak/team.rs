//! A team at work, while it and all that it starts are killed and paused.
//!
//! In the first half it gets one job after another, and `team run` itself is killed too. In the second half one
//! `team run` stays and gets single tasks. That one is only paused, so that a leak has time to show.

use std::fs::File;
use std::process::{Child, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use agent_rooms_tests::*;
use fastrand::Rng;

use crate::processes::{footprint, try_signal, working_in};
use crate::project::{MOST_WORKTREES, Project, ROOM};

const OUTPUT: &str = "team-output";
const SHOWN_LINES: usize = 60;
/// How long a job may take once the kills have stopped.
const TIME_TO_FINISH: Duration = Duration::from_secs(180);
/// The team that stays gets another task whenever it has fewer than this.
const OPEN_TASKS: usize = 4;

struct Soak<'a> {
    project: Project<'a>,
    /// The person's view of the room.
    server: Client,
    rng: Rng,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    jobs: usize,
    pauses: usize,
    killed_teams: usize,
    killed_children: usize,
    reopened: usize,
}

/// A `team run`, which is killed when this is dropped.
struct Run(Child);

impl Run {
    fn status(&mut self) -> Option<ExitStatus> {
        self.0.try_wait().unwrap()
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The resident KiB and the descriptors of `team run`, and the number of the team's processes.
type Sample = [u64; 3];

pub fn soak(data: &Data, length: Duration) {
    let server = data.server().without_watchdog();
    let mut soak = Soak { project: Project::create(data), server, rng: Rng::with_seed(0), counts: Counts::default() };
    soak.run_jobs(length / 2);
    let samples = soak.keep_a_team(length / 2);

    let project = &soak.project;
    eventually("no process of the team is left", || working_in(&project.dir()).is_empty());
    stdout(project.command("agent-rooms").args(["team", "clean"]), "");
    assert_eq!(project.worktrees(), 1);
    let done = soak.tasks_in("done");
    soak.project.assert_has_landed(done.clone());

    // Turns come and go, so the least that is used in a stretch of time shows what is never given back.
    let least = |samples: &[Sample]| [0, 1, 2].map(|at| samples.iter().map(|sample| sample[at]).min().unwrap());
    let quarter = samples.len() / 4;
    let (early, late) = (least(&samples[quarter..2 * quarter]), least(&samples[3 * quarter..]));
    let Counts { jobs, pauses, killed_teams, killed_children, reopened } = soak.counts;
    println!(
        "{} tasks landed once each, in {jobs} jobs and a team that stayed; {pauses} pauses, {killed_teams} kills of \
         the team and {killed_children} of its processes; {reopened} tasks had to be reopened",
        done.len()
    );
    println!("(resident KiB, descriptors, processes) of the team that stayed: {early:?} early, {late:?} late");
    assert!(late[0] < early[0] + 4096 && late[1] <= early[1] + 8 && late[2] <= early[2] + 4);
}

impl Soak<'_> {
    fn start(&self, arguments: &[&str]) -> Run {
        let output = File::options().create(true).append(true).open(self.project.data.path(OUTPUT)).unwrap();
        let mut command = self.project.command("agent-rooms");
        command.args(["team", "run"]).args(arguments).stdin(std::process::Stdio::null());
        Run(command.stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap())
    }

    fn tasks_in(&mut self, state: &str) -> Vec<String> {
        let mut ids = Vec::new();
        loop {
            let page = self.server.call("list_tasks", json!({ "roomName": ROOM, "state": state, "offset": ids.len() }));
            ids.extend(page["tasks"].as_array().unwrap().iter().map(|task| task["id"].as_str().unwrap().to_owned()));
            if page["hasMore"] != true {
                return ids;
            }
        }
    }

    /// A check that is killed counts against its task, so five setbacks can come of nothing but bad luck.
    fn reopen_stuck_tasks(&mut self) {
        for id in self.tasks_in("stuck") {
            self.project.data.cli(&["task", "reopen", ROOM, &id]);
            self.counts.reopened += 1;
        }
    }

    /// Pauses one of the team's processes, and then lets it go on or kills it.
    fn disturb(&mut self, run: &Run, may_kill_the_team: bool) {
        sleep(Duration::from_millis(self.rng.u64(..400)));
        assert!(self.project.worktrees() <= MOST_WORKTREES);
        let Some(victim) = self.rng.choice(working_in(&self.project.dir())) else { return };
        if !try_signal(victim, "STOP") {
            return;
        }
        self.counts.pauses += 1;
        sleep(Duration::from_millis(self.rng.u64(..300)));
        // The team itself is the usual victim, since most of its processes live only for a moment.
        let (is_killed, kills) = if victim == run.0.id() {
            (may_kill_the_team && self.rng.u8(..5) == 0, &mut self.counts.killed_teams)
        } else {
            (self.rng.u8(..2) == 0, &mut self.counts.killed_children)
        };
        if try_signal(victim, if is_killed { "KILL" } else { "CONT" }) && is_killed {
            *kills += 1;
        }
    }

    fn run_jobs(&mut self, length: Duration) {
        let started = Instant::now();
        let words = |counts: &Counts| format!("Job number {}", counts.jobs);
        let mut run = self.start(&[&words(&self.counts)]);
        while started.elapsed() < length {
            self.disturb(&run, true);
            if let Some(status) = run.status() {
                self.counts.jobs += usize::from(status.success());
                self.reopen_stuck_tasks();
                // The same words go on with a job that is unfinished.
                run = self.start(&[&words(&self.counts)]);
            }
        }
        drop(run);
        self.finish(&[&words(&self.counts)]);
        self.counts.jobs += 1;
        assert_eq!(self.tasks_in("done").len(), 4 * self.counts.jobs, "each job has four tasks");
    }

    fn keep_a_team(&mut self, length: Duration) -> Vec<Sample> {
        let started = Instant::now();
        let mut added = self.tasks_in("done").len();
        let mut samples = Vec::new();
        let mut run = None;
        while started.elapsed() < length {
            self.reopen_stuck_tasks();
            while added < self.tasks_in("done").len() + OPEN_TASKS {
                let id = format!("t{added}-{}", ["plain", "sloppy", "shares"][added % 3]);
                self.project.data.cli(&["task", "add", ROOM, &id, "Work"]);
                added += 1;
            }
            let team = run.get_or_insert_with(|| self.start(&["--stay"]));
            self.disturb(team, false);
            match footprint(team.0.id()).filter(|_| team.status().is_none()) {
                Some((kib, files)) => samples.push([kib, files as u64, working_in(&self.project.dir()).len() as u64]),
                // A kill of git or of the check while it starts makes it stop.
                None => (run, samples) = (None, Vec::new()),
            }
        }
        assert!(samples.len() >= 8, "the team did not stay");
        drop(run);
        self.finish(&[]);
        assert_eq!(self.tasks_in("done").len(), added);
        samples
    }

    /// Runs the team undisturbed. A task may still get stuck once, since it brings its setbacks with it.
    fn finish(&mut self, arguments: &[&str]) {
        let started = Instant::now();
        loop {
            self.reopen_stuck_tasks();
            let mut run = self.start(arguments);
            while run.status().is_none() {
                assert!(started.elapsed() < TIME_TO_FINISH, "the job does not finish");
                sleep(Duration::from_millis(100));
            }
            if run.status().is_some_and(|status| status.success()) {
                return;
            }
            assert!(!self.tasks_in("stuck").is_empty(), "the job has failed although nothing was killed");
        }
    }
}

impl Drop for Soak<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let output = std::fs::read_to_string(self.project.data.path(OUTPUT)).unwrap_or_default();
            let lines = Vec::from_iter(output.lines());
            eprintln!("team run has last printed:\n{}", lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n"));
        }
    }
}
