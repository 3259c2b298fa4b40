//! What a key covers.

use agent_rooms_guest::model::keys::{Key, KeySet};
use fastrand::Rng;

use crate::seeds;

fn parse(key: &str) -> Key {
    Key::parse_all("keys", &[key.into()]).unwrap().remove(0)
}

fn overlap(a: &str, b: &str) -> bool {
    let verdict = parse(a).overlaps(&parse(b));
    assert_eq!(verdict, parse(b).overlaps(&parse(a)), "{a} and {b}");
    verdict
}

#[test]
fn a_key_conflicts_with_what_it_covers_and_nothing_else() {
    let cases: &[(&str, &[&str], &[&str])] = &[
        (
            "**/*.md",
            &["README.md", "docs/a/b.md", "docs", "docs/*", "a.b/", "conf.d", "Shop.Web", "**/a.*", "."],
            &["src/lib.rs", "**/*.rs", "src/*/x.rs", "src/*.{ts,tsx}", "Makefile", "*.[ch]"],
        ),
        ("packages/*/README.md", &["packages/a/README.md", "packages/a", "*/a/*.md"], &["packages/a/src/x.ts"]),
        ("src/**.rs", &["src/a.rs", "src/a/b.rs"], &["src/a.py", "a.rs"]),
        ("src/**/*", &["src", "src/a.rs", "src/a/b"], &["src2", "a.rs"]),
        ("src/*/", &["src/a/b.rs"], &["src/lib.rs"]),
        ("**/tests/**", &["tests/a.rs", "a/tests/b/c.rs"], &["src/lib.rs"]),
        ("web/*.{ts, tsx}", &["web/a.ts", "web/a.tsx", "web/a.*"], &["web/a.js", "web/a/b.ts", "web/*.{js,jsx}"]),
        ("{src/{a,b},lib}/x.rs", &["src/b/x.rs", "lib"], &["src/x.rs", "src/c"]),
        ("a{,.test}.ts", &["a.ts", "a.test.ts"], &["a.spec.ts"]),
        ("src/[a-c].rs", &["src/b.rs", "src/[c-e].rs", "src/[!a].rs"], &["src/d.rs", "src/[d-f].rs", "src/[^a-c].rs"]),
        (
            "app/[id]/page.tsx",
            &["app/[id]", "app/*/page.tsx", "app/[id]/*.tsx"],
            &["app/[slug]/page.tsx", "app/id/page.tsx"],
        ),
        ("next.js", &["next.js/app/a.ts", "next.js/", "next.js/**/*.ts"], &["next.jsx"]),
        ("caf\u{e9}.md", &["cafe\u{301}.md", "CAF\u{c9}.MD", "caf?.md", "ca\u{200d}f\u{e9}.md"], &["cafe.md"]),
        ("ΟΔΟΣ/straße", &["οδος/STRASSE", "οδοσ"], &["οδο"]),
        ("src/a.rs", &["src./a.rs", "src /a.rs. ."], &["src/a.rs2", "src/.a.rs"]),
    ];
    for (key, covered, free) in cases {
        for other in *covered {
            assert!(overlap(key, other), "{key} misses {other}");
        }
        for other in *free {
            assert!(!overlap(key, other), "{key} blocks {other}");
        }
    }
}

#[test]
fn the_name_of_a_real_file_covers_that_file() {
    let files = [
        "app/[id]/page.tsx",
        "app/(shop)/[[...slug]]/@modal/+page.svelte",
        "{{cookiecutter.name}}/a.py",
        "a{1,2}.txt",
        "a[.txt",
        "My Documents/read me.md",
        "docs/Release notes 1.2.md",
    ];
    for file in files {
        assert!(parse(file).overlaps(&Key::of_file(file)), "{file}");
    }
    assert!(parse("a[,]b.csv").overlaps(&Key::of_file("a,b.csv")));
    assert!(!parse("a.rs").overlaps(&Key::of_file("*.rs")));
}

#[test]
fn a_key_that_would_cover_nothing_is_refused_with_the_cure() {
    let cases = [
        ("a.py, b.py", "key of its own"),
        ("a.py;b.py", "key of its own"),
        ("a.py and lib/b.py", "key of its own"),
        ("src/a src/b", "key of its own"),
        ("*.@(ts|tsx)", "key of its own"),
        ("!src/a.rs", "excludes"),
        ("*.{ts", "never closed"),
        ("a{1..3}.rs", "{1,2,3}"),
        (r"app/\[id\]/page.tsx", "backslash"),
        ("`a.rs`", "quotes"),
        ("{a,}", "empty alternative"),
        ("{a,/b}", "relative"),
        (&"{a,b}".repeat(40), "alternatives"),
    ];
    for (key, cure) in cases {
        let refusal = Key::parse_all("keys", &[key.into()]).err().unwrap_or_else(|| panic!("{key} is accepted"));
        assert!(refusal.message.contains(cure), "{}", refusal.message);
    }
    // One that is stored already can still be compared and released.
    let reference = Key::parse_references("keys", &["a.py, b.py".into()]).unwrap().remove(0);
    assert!(Key::of("a.py, b.py").is_within(&reference));
}

#[test]
fn two_patterns_conflict_exactly_if_a_name_matches_both() {
    let mut names = vec![String::new()];
    for at in 0..(1 + 3 + 9 + 27 + 81 + 243) {
        names.extend(["a", "b", "c"].map(|letter| format!("{}{letter}", names[at])));
    }
    let files = Vec::from_iter(names[1..].iter().map(|name| Key::of_file(name)));
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let parts = ["a", "b", "*", "?", "[ab]", "[!a]", "[b-c]"];
        let mut pattern = || String::from_iter((0..rng.usize(1..=3)).map(|_| parts[rng.usize(..parts.len())]));
        let texts = [pattern(), pattern()];
        let [a, b] = texts.each_ref().map(|text| Key::of(text));
        // Brackets can also be read as part of a name.
        let spelled_out = texts.each_ref().map(|text| Key::of_file(&text.replace('*', "")));
        let has_witness = files.iter().chain(&spelled_out).any(|file| a.overlaps(file) && b.overlaps(file));
        let has_brackets = texts.iter().any(|text| text.contains('['));
        let conflict = a.overlaps(&b);
        assert!(conflict == has_witness || (conflict && has_brackets), "seed {seed}: {texts:?}");
    }
}

#[test]
fn a_set_of_keys_finds_what_comparing_with_each_of_them_finds() {
    let steps = ["a", "A", "a-b", "a.rs", "b", "b.", "*", "*.rs", "**", "[ab]", "{a,b/a}", "..", ""];
    let mut found = 0;
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut text = || Vec::from_iter((0..rng.usize(1..=4)).map(|_| steps[rng.usize(..steps.len())])).join("/");
        let held = [(); 4].map(|()| text());
        let set = KeySet::of(held.iter().map(String::as_str));
        for wanted in [(); 20].map(|()| text()) {
            let key = Key::of(&wanted);
            assert!(key.overlaps(&key), "{wanted} misses itself");
            let first = held.iter().position(|held| Key::of(held).overlaps(&key));
            assert_eq!(set.first_overlapping(&key), first, "seed {seed}: {wanted} among {held:?}");
            found += u64::from(first.is_some());
        }
    }
    assert!((seeds().end..19 * seeds().end).contains(&found), "both answers must be common");
}
