//! Random hand-ins, a person who works in the repository meanwhile, and kills at any step.
//!
//! `LANDING_HAND_INS` sets how many hand-ins are played, and `LANDING_SEED` the seed.

use std::collections::{BTreeMap, BTreeSet};

use agent_rooms_tests::*;
use fastrand::Rng;

use super::kit::Queue;
use crate::team::kit::Running;

/// A tree is red with a file `N.red`, or with both `N.left` and `N.right`. A file `N.flaky` fails its first check.
const CHECK: &str = r#"
for file in *.red *.left; do
  [ ! -e "$file" ] || [ "$file" = "${file%.left}.left" -a ! -e "${file%.left}.right" ] || exit 1
done
for file in *.flaky; do
  [ ! -e "$file" ] || [ -e "$T/flaky/$file" ] || { : >"$T/flaky/$file"; exit 1; }
done
git rev-parse HEAD^{tree} >>"$T/passed"
"#;

/// Kills the queue when it has run git as many times as `fuse` says, before or after that git has done its work.
const FUSE: &str = r#"
if read -r pid count when <"$T/fuse" && [ "$pid" = "$PPID" ]; then
  echo "$pid $((count - 1)) $when" >"$T/fuse"
  case "$count $when $*" in
    "0 before "* | *" before-move "*"agent-rooms: land"*) kill -9 "$pid"; exit 1 ;;
    "0 after "* | *" after-move "*"agent-rooms: land"*) git "$@"; kill -9 "$pid"; exit 1 ;;
  esac
fi"#;

const BELONGINGS: &str =
    "git status --short --branch; git rev-parse main; git stash list; git diff HEAD; git ls-files -s staged; cat loose";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Good,
    Red,
    Flaky,
    /// It conflicts with the others of its kind in its round.
    Conflicting,
    /// It is red together with a `Right` of its round.
    Left,
    Right,
}

struct Game<'a> {
    queue: &'a Queue,
    run: Running<'a>,
    planner: Client,
    earlier_tasks: usize,
    rng: Rng,
    /// For each task, the commits that it has handed in.
    hand_ins: BTreeMap<String, Vec<String>>,
    /// The commits that were rejected, sent back or cancelled.
    refused: BTreeSet<String>,
    /// How often each thing has happened.
    tally: BTreeMap<&'static str, usize>,
}

impl Game<'_> {
    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    /// The tasks of this round that have not ended, with their states.
    fn open_tasks(&mut self) -> Vec<(String, String)> {
        let listed = self.planner.call("list_tasks", json!({ "roomName": "r", "offset": self.earlier_tasks }));
        let text = |task: &Value, field: &str| task[field].as_str().unwrap().to_owned();
        let tasks = listed["tasks"].as_array().unwrap().iter().map(|task| (text(task, "id"), text(task, "state")));
        tasks.filter(|(_, state)| state != "done" && state != "cancelled").collect()
    }

    fn hand_in(&mut self, id: &str, round: usize, kind: Kind) {
        let file = match kind {
            Kind::Good => format!("{id}.good"),
            Kind::Red => format!("{id}.red"),
            Kind::Flaky => format!("{id}.flaky"),
            Kind::Conflicting => format!("{round}.shared"),
            Kind::Left => format!("{round}.left"),
            Kind::Right => format!("{round}.right"),
        };
        let number = self.hand_ins.values().flatten().count();
        let commit = self.queue.commit_on(&format!("round{round}"), &format!("echo {number} >{file}"));
        self.queue.hand_in(id, &commit);
        self.hand_ins.entry(id.into()).or_default().push(commit);
        self.count("hand-ins");
    }

    fn refuse(&mut self, id: &str, how: &'static str) {
        self.refused.insert(self.hand_ins[id].last().unwrap().clone());
        self.count(how);
    }

    /// A cancellation is refused once the queue has begun to move the branch.
    fn cancel(&mut self, id: &str) {
        if run(&mut self.queue.data.command(&["task", "cancel", "r", id]), "").status.success() {
            self.refuse(id, "cancellations");
        }
    }

    fn light_fuse(&mut self) {
        let when = self.rng.choice(["before", "after", "before", "after", "before-move", "after-move"]).unwrap();
        self.queue.data.write("fuse", format!("{} {} {when}\n", self.run.process.id(), self.rng.u32(..80)));
    }

    /// Starts the queue again whenever it has been killed, until no task is in it or `is_enough`.
    fn wait_for_queue(&mut self, mut is_enough: impl FnMut(&Running) -> bool) {
        eventually("the queue has nothing to do", || {
            if let Some(status) = self.run.process.try_wait().unwrap() {
                assert_eq!(status.code(), None, "the queue has ended by itself");
                self.run = self.queue.start();
                self.count("kills");
                if self.rng.u8(..4) == 0 {
                    self.light_fuse();
                }
            }
            std::thread::sleep(std::time::Duration::from_millis(50));
            is_enough(&self.run) || self.open_tasks().iter().all(|(_, state)| state != "checking" && state != "landing")
        });
    }

    /// Does something in the person's checkout while the queue is at work, and ends on `main` again.
    fn play_person(&mut self, round: usize) {
        let commit = format!("echo >{round}.person; git add {round}.person; git commit -qm Person {round}.person");
        let rebase = "git stash -q; git checkout -q team/r; GIT_SEQUENCE_EDITOR='echo break >' git rebase -i HEAD";
        let back = "git checkout -q main; git stash pop -q --index";
        let (what, begin, end) = match self.rng.u8(..6) {
            0 => ("commits on the base", commit, String::new()),
            1 => ("checkouts", "git checkout -q team/r".into(), "git checkout -q main".into()),
            2 => ("commits on the branch", "git checkout -q team/r".into(), format!("{commit}; git checkout -q main")),
            3 => ("rebases", rebase.into(), format!("git rebase --abort; {back}")),
            _ => return,
        };
        self.count(what);
        let waits = |run: &Running| (run.process.id(), run.output().matches("Landing waits").count());
        let before = waits(&self.run);
        self.queue.sh(&begin);
        self.wait_for_queue(|run| waits(run) != before && waits(run).1 > 0);
        assert_eq!(self.queue.sh("git diff --cached --name-only -- . ':!staged'"), "", "the branch moved under them");
        self.queue.sh(&end);
    }

    fn play_round(&mut self, round: usize) {
        use Kind::*;
        self.queue.sh(&format!("git tag round{round} team/r"));
        if self.rng.bool() {
            self.light_fuse();
        }
        let mut kinds = self.rng.choice([vec![], vec![Left, Right], vec![Conflicting; 2]]).unwrap();
        kinds.extend((0..self.rng.usize(1..5)).map(|_| self.rng.choice([Good, Good, Good, Red, Flaky]).unwrap()));
        self.rng.shuffle(&mut kinds);
        let ids = Vec::from_iter((0..kinds.len()).map(|n| format!("t{round}-{n}")));
        let task = |id| json!({ "id": id, "text": "Work", "reviewer": (self.rng.u8(..3) == 0).then_some("rev") });
        let tasks = Vec::from_iter(ids.iter().map(task));
        self.planner.call("add_tasks", json!({ "agentName": "lead", "roomName": "r", "tasks": tasks }));
        self.earlier_tasks = self.hand_ins.len();
        for id in &ids {
            self.queue.act(&format!("by-{id}"), &["take", "r", id]);
        }
        ids.iter().zip(kinds).for_each(|(id, kind)| self.hand_in(id, round, kind));
        if self.rng.u8(..3) == 0 {
            let id = self.rng.choice(&ids).unwrap();
            self.cancel(id);
        }
        self.play_person(round);
        let belongings = self.queue.sh(BELONGINGS);
        while self.move_tasks_on(round) {}
        assert_eq!(self.queue.sh(BELONGINGS), belongings);
    }

    /// Plays the reviewer, and the holders of what has come back. Gives whether any task was open.
    fn move_tasks_on(&mut self, round: usize) -> bool {
        self.wait_for_queue(|_| false);
        let open = self.open_tasks();
        for (id, state) in &open {
            if state == "review" {
                let verdict = if self.rng.u8(..4) == 0 { "reject" } else { "done" };
                self.queue.act("rev", &["take", "r", id]);
                self.queue.act("rev", &[verdict, "r", id, "--note", "Read"]);
                continue;
            }
            self.refuse(id, "returns");
            if state == "working" && self.rng.bool() {
                self.hand_in(id, round, Kind::Good);
            } else {
                self.cancel(id);
            }
        }
        !open.is_empty()
    }

    fn verify_moves(&self) {
        let passed = self.queue.data.read("passed");
        let moves = self.queue.sh("git log -g --grep-reflog='agent-rooms: land' --format=%T team/r");
        assert!(moves.lines().count() > 1);
        for tree in moves.lines() {
            assert!(passed.contains(tree), "{tree} has never passed");
            let files = self.queue.files(tree);
            let has_partner = |round: &str| files.split(' ').any(|file| file == format!("{round}.right"));
            let is_red = |file: &str| file.ends_with(".red") || file.strip_suffix(".left").is_some_and(has_partner);
            assert!(!files.split(' ').any(is_red), "{tree} is red");
        }
    }

    fn verify_tasks(&mut self) {
        let history = self.queue.sh("git rev-list team/r");
        let reachable = self.queue.sh("git rev-list --glob='refs/*'");
        let merges =
            self.queue.sh("git log --merges --format='%(trailers:key=Task,valueonly,separator=) %H %P' team/r");
        let listed: Value = serde_json::from_str(&self.queue.data.cli(&["task", "list", "r", "--json"])).unwrap();
        let tasks = listed["tasks"].as_array().unwrap();
        for (id, commits) in self.hand_ins.clone() {
            let task = tasks.iter().find(|task| task["id"] == id).unwrap();
            let landings = Vec::from_iter(merges.lines().filter_map(|line| line.strip_prefix(&format!("{id} "))));
            if task["state"] == "done" {
                let [landing] = landings[..] else { panic!("{id} is done, and has landed as {landings:?}") };
                assert!(landing.starts_with(task["landed"].as_str().unwrap()), "{id}");
                assert!(landing.ends_with(commits.last().unwrap()), "{id}");
                self.count("landings");
            } else {
                assert_eq!(landings, [""; 0], "{id} is not done");
            }
            for commit in commits {
                assert!(reachable.contains(&commit), "{commit} of {id} is unreachable");
                assert_ne!(history.contains(&commit), self.refused.contains(&commit), "{commit} of {id}");
            }
        }
        let dropped = self.queue.sh("git log --first-parent -m --diff-filter=D --name-only --format= team/r");
        assert_eq!(dropped, "", "a commit has undone a landing");
        let person = self.queue.sh("git log --oneline --grep=Person team/r main").lines().count();
        let made = ["commits on the base", "commits on the branch"].map(|what| self.tally.get(what).unwrap_or(&0));
        assert_eq!(person, made[0] + made[1], "a commit of the person's is lost");
    }
}

#[test]
fn whatever_happens_the_invariants_hold() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let (hand_ins, seed) = (setting("LANDING_HAND_INS", 36), setting("LANDING_SEED", 1));
    println!("LANDING_SEED={seed}");
    let queue = Queue::new();
    queue.data.write("check", CHECK);
    queue.sh(r#"mkdir "$T/flaky"; : >"$T/fuse"; echo stashed >a.txt; git stash -q
        echo edited >a.txt; echo staged >staged; git add staged; echo loose >loose"#);
    queue.intercept_git(FUSE);
    let mut game = Game {
        queue: &queue,
        run: queue.open(),
        planner: queue.data.server().without_watchdog(),
        earlier_tasks: 0,
        rng: Rng::with_seed(seed as u64),
        hand_ins: BTreeMap::new(),
        refused: BTreeSet::new(),
        tally: BTreeMap::new(),
    };
    for round in 0.. {
        game.play_round(round);
        println!("after round {round}: {:?}", game.tally);
        if game.tally["hand-ins"] >= hand_ins {
            break;
        }
    }
    game.verify_moves();
    game.verify_tasks();
    println!("in all: {:?}", game.tally);
}
