//! TLS, with the certificates that people really have. Whether a connection should succeed is asked of `psql`.

use std::fs;

use agent_rooms_tests::postgres::*;
use agent_rooms_tests::*;

const NEW_KEY: &str = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";

struct Server {
    cluster: Cluster,
    database: String,
}

impl Server {
    /// There are two authorities, `ours` and `other`, and no TLS yet.
    fn start() -> Self {
        let cluster = Cluster::start("fsync = off");
        let server = Self { database: cluster.database(), cluster };
        server.self_signed("ours", "ours");
        server.self_signed("other", "ours");
        server
    }

    fn openssl(&self, arguments: &str) {
        stdout(unprivileged("openssl", &self.cluster.dir).args(arguments.split_whitespace()), "");
    }

    fn self_signed(&self, file: &str, name: &str) {
        self.openssl(&format!("req -x509 {NEW_KEY} -subj /CN={name} -keyout {file}.key -out {file}.crt"));
    }

    /// Without extensions, OpenSSL before 3.2 makes a certificate of version 1.
    fn issue(&self, file: &str, name: &str, issuer: &str, extensions: &str, days: i32) {
        self.openssl(&format!("req -new {NEW_KEY} -subj /CN={name} -keyout {file}.key -out {file}.csr"));
        fs::write(self.cluster.dir.join("extensions"), extensions).unwrap();
        let extensions = if extensions.is_empty() { "" } else { "-extfile extensions" };
        let signer = format!("-CA {issuer}.crt -CAkey {issuer}.key");
        self.openssl(&format!("x509 -req -in {file}.csr {signer} {extensions} -days {days} -out {file}.crt"));
    }

    /// Restarts the server with these certificates, of which the first is its own.
    fn present(&self, files: &[&str]) {
        let dir = &self.cluster.dir;
        let chain = files.iter().map(|file| fs::read_to_string(dir.join(format!("{file}.crt"))).unwrap());
        fs::write(dir.join("chain.crt"), String::from_iter(chain)).unwrap();
        let key = format!("{}.key", files[0]);
        #[cfg(unix)]
        fs::set_permissions(dir.join(&key), std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
        self.cluster.configure(&format!("ssl = on\nssl_cert_file = '../chain.crt'\nssl_key_file = '../{key}'"));
        self.cluster.stop_server();
        self.cluster.start_server();
    }

    /// `expected` is "over TLS", "without TLS", or a part of the error. In `query`, `./` is where the certificates are.
    #[track_caller]
    fn assert_outcome(&self, host: &str, query: &str, expected: &str) {
        let query = query.replace("./", &format!("{}/", self.cluster.dir.display()));
        let url = format!("{}?{query}", self.cluster.url(&self.database).replace("127.0.0.1", host));
        let data = Data::at(url.clone());
        let doctor = run(data.command(&["doctor"]).env("HOME", data.dir()), "");
        assert_contains(String::from_utf8_lossy(&doctor.stdout), &[expected]);
        let mut psql = unprivileged(program("psql"), &self.cluster.dir);
        let psql = run(psql.env("HOME", &self.cluster.dir).args(["--no-password", "--command", "select 1", &url]), "");
        assert_eq!(psql.status.success(), expected.ends_with(" TLS"), "{url}: {psql:?}");
    }
}

const FULL: &str = "sslmode=verify-full&sslrootcert=./ours.crt";

#[test]
fn tls_checks_as_much_as_sslmode_asks() {
    let server = Server::start();
    server.self_signed("stranger", "stranger");
    server.issue("db", "db", "ours", "subjectAltName=DNS:localhost", 1);
    server.present(&["db"]);
    for (host, query, expected) in [
        ("127.0.0.1", "sslmode=disable", "without TLS"),
        ("127.0.0.1", "", "over TLS"),
        ("127.0.0.1", "sslmode=require", "over TLS"),
        ("127.0.0.1", "ssl=true&channel_binding=require", "over TLS"),
        ("127.0.0.1", "sslmode=require&sslrootcert=./stranger.crt", "set sslrootcert"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=./ours.crt", "over TLS"),
        ("127.0.0.1", FULL, "not valid for name"),
        ("localhost", FULL, "over TLS"),
        ("localhost", "sslmode=verify-full", "UnknownIssuer"),
        ("localhost", "sslmode=verify-full&sslrootcert=./ours.key", "no certificate"),
    ] {
        server.assert_outcome(host, query, expected);
    }
}

#[test]
fn old_and_self_made_certificates_are_accepted() {
    let server = Server::start();
    server.issue("old", "localhost", "ours", "", 1);
    server.present(&["old"]);
    server.assert_outcome("127.0.0.1", "", "over TLS");
    server.assert_outcome("127.0.0.1", "sslmode=require&ssl_max_protocol_version=TLSv1.2", "over TLS");
    server.assert_outcome("localhost", FULL, "over TLS");
    server.assert_outcome("127.0.0.1", FULL, "not valid for name");
    // The other authority has the same name as ours, so only the signature tells them apart.
    server.assert_outcome("localhost", "sslmode=verify-ca&sslrootcert=./other.crt", "UnknownIssuer");

    server.self_signed("own", "localhost");
    server.present(&["own"]);
    server.assert_outcome("localhost", "sslmode=verify-full&sslrootcert=./own.crt", "over TLS");
    server.assert_outcome("localhost", FULL, "UnknownIssuer");

    server.issue("middle", "middle", "ours", "basicConstraints=critical,CA:TRUE", 1);
    server.issue("leaf", "localhost", "middle", "", 1);
    server.present(&["leaf", "middle"]);
    server.assert_outcome("localhost", FULL, "over TLS");
}

#[test]
fn an_old_certificate_gets_no_more_trust_than_psql_gives_it() {
    let server = Server::start();
    server.issue("expired", "localhost", "ours", "", -1);
    server.present(&["expired"]);
    server.assert_outcome("localhost", FULL, "renew");

    server.issue("no-authority", "elsewhere", "ours", "", 1);
    server.issue("forged", "localhost", "no-authority", "", 1);
    server.present(&["forged", "no-authority"]);
    server.assert_outcome("localhost", FULL, "UnknownIssuer");

    server.issue("renamed", "localhost", "ours", "subjectAltName=DNS:db.example", 1);
    server.present(&["renamed"]);
    server.assert_outcome("localhost", FULL, "not valid for name");
}

#[test]
fn the_way_in_is_the_one_that_the_server_allows() {
    let server = Server::start();
    let allow = |rule: &str| {
        fs::write(server.cluster.dir.join("data/pg_hba.conf"), rule).unwrap();
        server.present(&["ours"]);
    };
    server.issue("client", "app", "ours", "", 1);
    server.cluster.configure("ssl_ca_file = '../ours.crt'");
    allow("hostssl all app 127.0.0.1/32 cert\n");
    server.assert_outcome("127.0.0.1", "sslcert=./client.crt&sslkey=./client.key", "over TLS");
    server.assert_outcome("127.0.0.1", "", "client certificate");

    allow("hostnossl all app 127.0.0.1/32 scram-sha-256\n");
    server.assert_outcome("127.0.0.1", "", "without TLS");
    server.assert_outcome("127.0.0.1", "sslmode=require", "pg_hba.conf");
}
