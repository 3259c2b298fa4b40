//! Backups, restores and removals beside running servers, and a process that runs out of resources.

use std::fs;
use std::path::Path;

use agent_rooms_tests::*;

fn shell(data: &Data, script: &str) -> std::process::Command {
    let mut command = data.program("bash");
    command.args(["-ec", script]).env("BINARY", binary());
    command
}

fn copy_dir(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let copy = to.join(entry.file_name());
        if entry.file_type().unwrap().is_dir() {
            copy_dir(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

#[test]
fn a_copy_of_many_small_rooms_and_a_large_one_opens() {
    let (data, elsewhere) = (Data::with_room(), Data::empty());
    (0..300).for_each(|n| data.write(&format!("rooms/n{n}/messages.jsonl"), line(n, "m")));
    data.append(String::from_iter((0..200_000).map(|n| line(n, "m"))));
    data.cli(&["status"]);
    copy_dir(&data.path("rooms"), &elsewhere.path("rooms"));
    assert_eq!(elsewhere.server().call("get_status", "{}")["totalMessages"], 200_300);
}

#[test]
fn the_backup_recipe_keeps_what_was_acknowledged_while_agents_write() {
    let manual = fs::read_to_string(repository().join("docs/storage.md")).unwrap();
    let blocks = Vec::from_iter(manual.split("```bash\n").skip(1).flat_map(|rest| rest.split("```").next()));
    let [back_up, restore] = blocks[..] else { panic!("the recipe has two steps") };
    let (data, home) = (Data::with_room(), Data::empty());
    let follow = |step: &str| {
        let step = format!(r#"agent-rooms() {{ "$BINARY" "$@"; }}; {step}"#);
        stdout(shell(&data, &step).env("DATA", data.dir()).current_dir(home.dir()), "")
    };
    let mut server = data.server();
    let with_attachment = json!({ "agentName": "a", "roomName": "r", "message": "read", "attachment": "+ a line" });
    server.call("send_message", with_attachment);
    assert_eq!((server.unread("b"), server.unread("b")).0, ["read"]);
    server.send("a", "unread");
    std::thread::scope(|scope| {
        let backup = scope.spawn(|| follow(back_up));
        while !backup.is_finished() {
            server.send("a", "meanwhile");
        }
    });
    drop(server);
    fs::remove_dir_all(data.path("rooms/r")).unwrap();
    follow(restore);
    assert_eq!(data.server().unread("b")[0], "unread");
    assert_contains(data.cli(&["read", "r", "--attachment", "1"]), &["+ a line"]);
}

#[test]
fn a_restore_under_a_running_server_neither_rewinds_nor_deafens_it() {
    for is_whole_store in [false, true] {
        let data = Data::with_room();
        let mut server = data.server();
        server.send("a", "old");
        assert_eq!((server.unread("b"), server.unread("b")).0, ["old"]);
        copy_dir(&data.path("rooms"), &data.path("backup"));
        let wait = server.begin_waiting("b");
        data.cli(&["--agent", "a", "send", "r", "lost with the restore"]);
        server.finish(wait);
        assert!(server.unread("b").is_empty());
        if is_whole_store {
            fs::rename(data.path("rooms"), data.path("lost")).unwrap();
            copy_dir(&data.path("backup"), &data.path("rooms"));
        } else {
            fs::remove_dir_all(data.path("rooms/r")).unwrap();
            copy_dir(&data.path("backup/r"), &data.path("rooms/r"));
        }

        let wait = server.begin_waiting("b");
        #[cfg(target_os = "linux")]
        eventually("the restored room is watched", || watches(server.pid(), &data.path("rooms/r")));
        data.cli(&["--agent", "a", "send", "r", "new"]);
        assert_eq!(texts(&server.finish(wait)), ["new"], "the whole store: {is_whole_store}");
    }
}

#[cfg(target_os = "linux")]
fn watches(pid: u32, dir: &Path) -> bool {
    let inode = format!(" ino:{:x} ", std::os::unix::fs::MetadataExt::ino(&dir.metadata().unwrap()));
    let descriptors = fs::read_dir(format!("/proc/{pid}/fdinfo")).unwrap();
    descriptors.flat_map(|file| fs::read_to_string(file.unwrap().path())).any(|about| about.contains(&inode))
}

#[test]
fn what_is_removed_during_a_wait_stays_removed() {
    for (removed, cause) in [("rooms/r", "ROOM_NOT_FOUND"), ("", "No such file or directory")] {
        let (data, gone) = (Data::with_room(), Data::empty());
        let mut server = data.server();
        let wait = server.begin_waiting("b");
        fs::rename(data.path(removed), gone.path("gone")).unwrap();
        eventually("it is removed", || fs::remove_dir_all(gone.path("gone")).is_ok());
        assert_contains(server.try_finish(wait).unwrap().unwrap_err(), &[cause]);
        server.refusal("send_message", json!({ "agentName": "a", "roomName": "r", "message": "m" }));
        server.hang_up();
        assert!(!data.path(removed).exists(), "{removed:?} came back");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_short_of_descriptors_or_addresses_says_so() {
    let data = Data::with_room();
    let send =
        |limit: &str| run(&mut shell(&data, &format!(r#"ulimit {limit}; exec "$BINARY" --agent a send r m"#)), "");
    let failures =
        Vec::from_iter((6..40).map(|most| send(&format!("-n {most}"))).filter(|sent| !sent.status.success()));
    assert!(!failures.is_empty());
    for failure in failures {
        let cause = String::from_utf8_lossy(&failure.stderr);
        assert!(cause.contains("open files") || cause.contains("ulimit -n"), "{cause}");
    }
    let sent = send("-v 4194304");
    assert!(sent.status.success() || String::from_utf8_lossy(&sent.stderr).contains("ulimit -v"), "{sent:?}");
}
