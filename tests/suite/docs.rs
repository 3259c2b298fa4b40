//! The examples in the documentation. Those in Rust are doc tests; `console` blocks install or build.

#![cfg(unix)]

use agent_rooms_tests::*;

/// Ends the commands that run until they are interrupted, which must still be running by then.
const PRELUDE: &str = r#"
set -e
agent-rooms() {
  case $1 in
    serve) "$BINARY" "$@" --listen 127.0.0.1:0 & sleep 1; kill $! ;;
    tail) "$BINARY" "$@" & sleep 1; kill $! ;;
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
