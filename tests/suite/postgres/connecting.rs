//! URLs and passwords.

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::*;

#[test]
fn a_url_that_fails_names_the_cause_and_never_the_password() {
    let port = SHARED.port;
    let database = SHARED.database();
    let without_a_server = ReservedPort::new();
    let closed = without_a_server.number();
    SHARED.sql("postgres", "create database latin owner app encoding 'LATIN1' template template0");
    for (url, causes) in [
        (format!("postgres://app:hunter2@127.0.0.1:{closed}/x"), &[&*format!("127.0.0.1:{closed}"), "refused"][..]),
        (
            format!("postgres://app:hunter2@127.0.0.1:{port}/{database}"),
            &["127.0.0.1", "password authentication failed"],
        ),
        (format!("postgres://app@127.0.0.1:{port}/{database}?password=hunter2"), &["password authentication failed"]),
        (format!("postgres://app:x@hunter2@127.0.0.1:{port}/{database}"), &["%40"]),
        (format!("postgres://127.0.0.1:{port}/{database}?password=x@hunter2"), &["%40"]),
        (format!("postgres://127.0.0.1:{port}/{database}?password=x&hunter2&user=app"), &["%26"]),
        (format!("mysql://app:hunter2@127.0.0.1:{closed}/x"), &["postgres://USER@HOST"]),
        (format!("postgres://app:hunter2@127.0.0.1:{closed}/x?sslmode=on"), &["sslmode must be"]),
        (format!("postgres://app:hunter2@127.0.0.1:{closed}/x?colour=red"), &["colour"]),
        ("${DATABASE_URL}".into(), &["not expanded"]),
        (SHARED.url("missing"), &[r#""missing" does not exist"#]),
        (SHARED.url("latin"), &["LATIN1", "UTF8"]),
        (SHARED.url(&database) + "?sslmode=require", &["TLS"]),
    ] {
        let data = Data::at(url);
        let error = refusal(&mut data.command(&["rooms"]), "");
        assert_contains(&error, causes);
        let shown =
            error + &data.cli(&["--help"]) + &String::from_utf8_lossy(&run(&mut data.command(&["doctor"]), "").stdout);
        assert!(!shown.contains("hunter2") && !shown.contains("s3cr"), "{shown}");
    }
}

#[test]
fn setup_writes_no_password_and_what_it_writes_finds_one_in_pgpass() {
    let data = Data::on_postgres();
    data.cli(&["create", "r"]);
    for client in ["claude", "codex", "gemini", "cursor"] {
        let output = run(&mut data.command(&["setup", client]), "");
        assert_contains(String::from_utf8_lossy(&output.stderr), &[".pgpass"]);
    }
    assert_eq!(run(data.program("grep").args(["-r", "s3cr", "."]), "").status.code(), Some(1));
    assert_contains(data.cli(&["doctor"]), &["claude: the server and the hooks are set up"]);

    let written: Value = serde_json::from_str(&data.read(".mcp.json")).unwrap();
    let flags: Vec<String> = serde_json::from_value(written["mcpServers"]["agent-rooms"]["args"].clone()).unwrap();
    let bare = || {
        let mut command = data.program(binary());
        command.env_clear().env("HOME", data.dir()).args(&flags);
        command
    };
    assert_contains(refusal(bare().arg("rooms"), ""), &["password"]);
    let escaped = PASSWORD.replace(':', r"\:");
    data.write(".pgpass", format!("# mine\r\nelsewhere:*:*:*:no\r\n127.0.0.1:{}:*:app:{escaped}\r\n", SHARED.port));
    assert_eq!(Client::start(&mut bare()).send("a", "m")["seq"], 1);
    data.write(".pgpass", "");
    stdout(bare().arg("rooms").env("PGPASSWORD", PASSWORD), "");
    data.cli(&["setup", "claude", "--remove"]);
    assert!(!data.path(".claude/settings.json").exists() && !data.path(".claude/settings.local.json").exists());
}
