//! The lines that are written for the shells of Windows. Only its build uses this code, so it is included from source.

#[path = "../../host/src/platform/windows/cmd_line.rs"]
mod cmd_line;
#[path = "../../host/src/clients/quoting.rs"]
mod hook_line;

use hook_line::for_bash_and_powershell;

#[test]
fn a_hook_begins_bare_so_that_powershell_runs_it() {
    for (program, spelling) in [
        (r"C:\bin\agent-rooms.exe", "C:/bin/agent-rooms.exe"),
        (r"C:\Program Files (x86)\$a&b.exe", "C:/Program' Files (x86)/$a&b.exe'"),
        (r"C:\O'Neil’s\a.exe", r#"C:/O"'"'Neil'"’"'s/a.exe'"#),
        (r"\\?\C:\a.exe", "C:/a.exe"),
        (r"\\?\UNC\server\share\a.exe", "//server/share/a.exe"),
    ] {
        assert_eq!(for_bash_and_powershell(&[program, "hook"]).unwrap(), format!("{spelling} hook"));
    }
    let line = for_bash_and_powershell(&["C:/a.exe", "--data-dir", r"D:\my rooms\", "--agent", r"@a\b"]).unwrap();
    assert_eq!(line, r"C:/a.exe --data-dir D:/my' rooms/' --agent '@a\b'");
}

#[test]
fn a_word_that_powershell_would_change_is_refused() {
    for word in [r#"a"b"#, r"a b\", "'$a"] {
        assert!(for_bash_and_powershell(&["C:/a.exe", word]).unwrap_err().contains("cannot be given"), "{word}");
    }
}

#[cfg(unix)]
#[test]
fn a_posix_shell_gives_back_every_word_of_a_hook() {
    let characters = Vec::from_iter(r"a1é -'’“$`\%&;|(){}[]*?~#@,=<>!^".chars());
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || format!("x{}x", String::from_iter((0..6).map(|_| random.choice(&characters).unwrap())));
    let words = Vec::from_iter((0..300).map(|_| word()));
    let all = Vec::from_iter(["printf", r"%s\n"].into_iter().chain(words.iter().map(String::as_str)));
    let line = for_bash_and_powershell(&all).unwrap();
    let printed = agent_rooms_tests::stdout(std::process::Command::new("sh").args(["-c", &line]), "");
    assert_eq!(Vec::from_iter(printed.lines()), words);
}

#[test]
fn several_lines_become_one_for_cmd_that_stops_at_a_failure() {
    for (script, line) in [
        ("echo \"a b\" (c) & d\n", r#"echo "a b" (c) & d"#),
        ("cd web\r\n\r\nREM why\r\n:: so\r\n  npm ^\r\ntest\r\n", "(cd web) && (npm test)"),
        ("a || b\necho (done) \":)\" ^)", r#"(a || b) && (echo ^(done^) ":)" ^))"#),
        ("if exist a (echo (b)) else (c)\n(d) & e", "(if exist a (echo ^(b^)) else (c)) && ((d) & e)"),
        ("for %f in (*.c) do (cc %f)\nb", "(for %f in (*.c) do (cc %f)) && (b)"),
    ] {
        assert_eq!(cmd_line::from_script(script).unwrap(), line);
    }
}

#[test]
fn a_line_that_would_swallow_the_next_is_refused() {
    for first in ["echo \"a", "if exist a (", "a & rem why"] {
        assert!(cmd_line::from_script(&format!("{first}\nb")).unwrap_err().ends_with(first));
    }
}
