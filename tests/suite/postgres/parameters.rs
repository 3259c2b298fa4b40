//! libpq's parameters, from a URL, from a service file and from the environment.

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::*;

/// A new database with one room, which is named after it.
fn marked_database() -> String {
    let name = SHARED.database();
    Data::at(SHARED.url(&name)).cli(&["create", &name]);
    name
}

#[test]
fn a_url_reaches_the_database_that_psql_reaches() {
    let name = marked_database();
    let port = SHARED.port.to_string();
    let without_a_server = ReservedPort::new();
    let closed = without_a_server.number().to_string();
    let files = Data::on_files();
    files.write("passwords", format!("127.0.0.1:{port}:*:app:{}\n", PASSWORD.replace(':', r"\:")));
    stdout(files.program("chmod").args(["600", "passwords"]), "");
    let service =
        format!("[other]\nport={closed}\n\n[team]\n# ours\nhost=127.0.0.1\nport={port}\ndbname={name}\nuser=app\n");
    files.write("services", format!("{service}password={PASSWORD}\n"));
    let passwords = files.path("passwords").display().to_string();
    let services = files.path("services").display().to_string();
    let password = ("PGPASSWORD", PASSWORD);
    let all = vec![("PGHOST", "127.0.0.1"), ("PGPORT", &*port), ("PGUSER", "app"), ("PGDATABASE", &*name), password];
    for (url, variables) in [
        ("postgres://".to_owned(), all),
        (SHARED.url(&name), vec![("PGPORT", &*closed), ("PGUSER", "nobody"), ("PGDATABASE", "missing")]),
        (format!("postgres://app@127.0.0.1/{name}?port={port}"), vec![password]),
        (format!("postgres://app@127.0.0.1:{port}/missing?dbname={name}"), vec![password]),
        (format!("postgres://app@127.0.0.1:{closed},127.0.0.1:{port}/{name}?passfile={passwords}"), vec![]),
        (format!("postgres://app@:{port}/{name}"), vec![("PGHOSTADDR", "127.0.0.1"), ("PGPASSFILE", &*passwords)]),
        (SHARED.url(&name) + "?gssencmode=disable&client_encoding=LATIN1&keepalives_count=3&sslcompression=0", vec![]),
        (SHARED.url(&name) + "?sslmode=disable&target_session_attrs=primary", vec![("PGSSLMODE", "verify-full")]),
        ("postgres://?service=team".into(), vec![("PGSERVICEFILE", &*services), ("PGPORT", &*closed)]),
        ("postgres://".into(), vec![("PGSERVICEFILE", &*services), ("PGSERVICE", "team")]),
    ] {
        let data = Data::at(url.clone());
        let mut psql = data.program(program("psql"));
        psql.envs(variables.clone()).args(["--no-password", "--command", "select current_database()", &url]);
        assert_contains(stdout(&mut psql, ""), &[&name]);
        assert_contains(stdout(data.command(&["rooms"]).envs(variables), ""), &[&name]);
    }
}

#[test]
fn a_variable_that_cannot_be_met_is_refused_with_its_cause() {
    let data = Data::on_postgres();
    for (variable, value, cause) in [
        ("PGSSLMODE", "verify-full", "TLS"),
        ("PGREQUIRESSL", "1", "TLS"),
        ("PGSSLMODE", "yes", "PGSSLMODE"),
        ("PGCHANNELBINDING", "require", "channel binding"),
        ("PGGSSENCMODE", "require", "PGGSSENCMODE"),
        ("PGREQUIREAUTH", "scram-sha-256", "PGREQUIREAUTH"),
        ("PGTARGETSESSIONATTRS", "standby", "PGTARGETSESSIONATTRS"),
        ("PGCONNECT_TIMEOUT", "soon", "PGCONNECT_TIMEOUT"),
        ("PGSERVICE", "no-such-service", "no-such-service"),
        ("PGOPTIONS", "-c no_such_setting=1", "no_such_setting"),
    ] {
        assert_contains(refusal(data.command(&["rooms"]).env(variable, value), ""), &[cause]);
    }
}

#[test]
fn what_setup_writes_needs_no_variable_and_no_working_directory() {
    let name = marked_database();
    let data = Data::at("postgres://127.0.0.1?sslrootcert=ca.crt".into());
    data.write("my passwords", format!("*:*:*:app:{}\n", PASSWORD.replace(':', r"\:")));
    data.write("services", format!("[team]\nport={}\n", SHARED.port));
    let variables = [
        ("PGSERVICEFILE", "services"),
        ("PGSERVICE", "team"),
        ("PGUSER", "app"),
        ("PGDATABASE", &*name),
        ("PGPASSFILE", "my passwords"),
        ("PGSSLMODE", "disable"),
        ("PGAPPNAME", "a&b=c@d"),
    ];
    stdout(data.command(&["setup", "claude"]).envs(variables), "");
    assert_contains(data.read(".mcp.json"), &["sslmode=disable", "sslrootcert=/"]);

    let written: Value = serde_json::from_str(&data.read(".mcp.json")).unwrap();
    let flags: Vec<String> = serde_json::from_value(written["mcpServers"]["agent-rooms"]["args"].clone()).unwrap();
    let elsewhere = Data::on_files();
    let mut server = Client::start(elsewhere.program(binary()).env_clear().env("HOME", elsewhere.dir()).args(flags));
    assert_eq!(server.call("list_rooms", "{}")["rooms"][0]["name"], *name);
    let applications = "select distinct application_name from pg_stat_activity where datname = current_database()";
    assert_contains(SHARED.sql(&name, applications), &["a&b=c@d"]);
}
