//! The examples in the documentation. Those in Rust are doc tests; `console` blocks install or build.

use agent_rooms_tests::*;

/// Goes before each shell example. `serve` and `tail` run until they are interrupted, so each is ended once it has
/// printed a line. It must still be running by then.
const PRELUDE: &str = r#"
set -e
until_first_line() {
  exec 3< <(exec "$BINARY" "$@")
  read -r -t 90 -u 3 || { echo "agent-rooms $* printed nothing" >&2; kill $!; exit 1; }
  kill $!
}
agent-rooms() {
  case $1 in
    serve) until_first_line "$@" --listen 127.0.0.1:0 ;;
    tail) until_first_line "$@" ;;
    *) "$BINARY" "$@" ;;
  esac
}
git init -q
"#;

#[test]
fn on_files_every_example_runs() {
    let (packages, mut ran) = (Installed::new(), 0);
    let pages = std::fs::read_dir(repository().join("docs")).unwrap().map(|page| page.unwrap().path());
    for page in
        pages.filter(|page| page.extension().is_some_and(|kind| kind == "md")).chain([repository().join("README.md")])
    {
        let (text, home) = (std::fs::read_to_string(&page).unwrap(), Data::empty());
        for (language, code) in text.split("```").skip(1).step_by(2).flat_map(|block| block.split_once('\n')) {
            let mut command = match language {
                "sh" => home.program("bash"),
                "js" => packages.0.program("node"),
                "python" => packages.0.program(python()),
                "json" => {
                    serde_json::from_str::<Value>(code).expect(code);
                    continue;
                }
                _ => continue,
            };
            command.args((language == "js").then_some("--input-type=module")).env("BINARY", binary());
            stdout(&mut command, if language == "sh" { format!("{PRELUDE}{code}") } else { code.into() });
            ran += 1;
        }
        for link in
            text.split("](").skip(1).flat_map(|rest| rest.split([')', '#']).next()).filter(|link| !link.contains("://"))
        {
            assert!(page.with_file_name(link).exists(), "{page:?} links to {link}");
        }
    }
    assert!(ran >= 6);
}

#[test]
fn on_files_the_demo_lands_its_job_through_a_conflict_and_a_red_merge() {
    let output = stdout(Data::empty().program("sh").arg(repository().join("tests/demo/run.sh")).arg(binary()), "");
    assert_contains(&output, &["4 of 4 landed on team/greeter", "approved by rev", "\npasses\n"]);
    let sent_back = Vec::from_iter(output.lines().filter(|line| line.contains("sent back:")));
    assert!(
        matches!(sent_back[..], [red, conflict] if red.contains("shout") && conflict.contains("README.md")),
        "{output}"
    );
}
