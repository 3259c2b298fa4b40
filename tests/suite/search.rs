//! Searching messages.

use agent_rooms_tests::*;

#[test]
fn search_matches_decoded_text_in_any_case_and_nothing_else() {
    let data = Data::with_room();
    let plain = [r#"say "Hi" to C:\dir"#, "ÉCOLE Привет", "字句解析器が完成", "300 \u{212a}elvin", "tab\there"];
    data.append(plain.iter().enumerate().map(|(n, text)| line(n, text)).collect::<String>());
    data.append(r#"{"id":"e","agentName":"x","message":"\u0065scaped \u89e3\u6790 a\/b","timestamp":"","metadata":{"k":"hidden"}}"#);
    let mut server = data.server();
    for (query, seqs) in [
        (r#""hi" c:\DIR"#, json!([1])),
        ("école", json!([2])),
        ("ПРИВЕТ", json!([2])),
        ("解析", json!([6, 3])),
        ("kelvin", json!([4])),
        ("ESCAPED a/b", json!([6])),
        ("hi kelvin", json!([])),
        ("agentName", json!([])),
        ("hidden", json!([])),
        ("there", json!([])),
        ("u0065", json!([])),
    ] {
        assert_eq!(
            pluck(&server.call("search_messages", json!({ "query": query }))["messages"], "seq"),
            seqs,
            "{query}"
        );
    }
    assert_eq!(texts(&server.call("search_messages", json!({ "query": r"^TAB\s\w+$", "regex": true }))), ["tab\there"]);
    assert_contains(data.cli(&["search", "école", "привет"]), &["r#2 old: ÉCOLE"]);
}

#[test]
fn quotes_around_whole_words_make_a_phrase() {
    let data = Data::with_room();
    let mut server = data.server();
    for text in ["the Disk is\n full", "full is the disk", r#"{"disk":"full"}"#, r#"it said "disk is full""#] {
        server.send("bot", text);
    }
    for (query, seqs) in [
        (r#""disk is full""#, json!([4, 1])),
        ("“disk is full”", json!([4, 1])),
        (r#"said "disk is" "full""#, json!([4])),
        (r#""is the" full"#, json!([2])),
        (r#""disk full""#, json!([])),
        (r#""disk":"full""#, json!([3])),
        (r#""disk said"#, json!([4])),
        (r#"""#, json!([4, 3])),
        (r#""""#, json!([])),
    ] {
        let found = server.call("search_messages", json!({ "query": query }));
        assert_eq!(pluck(&found["messages"], "seq"), seqs, "{query}");
    }
}

#[test]
fn the_page_is_told_which_line_of_an_attachment_matches() {
    let data = Data::with_room();
    let attachment = format!("red\r\ngreen\r\nred and green\r\n{}blue{}", "語".repeat(500), "語".repeat(500));
    let message = json!({ "agentName": "bot", "roomName": "r", "message": "colours", "attachment": attachment });
    data.server().call("send_message", message);
    let http = Http::start(&data, &["--no-auth"]);
    let line = |query: &str| -> Value {
        let response = http.request(&format!("GET /api/line/r/1?query={query}"), &[], "").text();
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    };
    assert_eq!(line("colours"), Value::Null);
    assert_eq!(line("colours+GREEN"), json!({ "number": 2, "text": "green" }));
    assert_eq!(line("green+red"), json!({ "number": 3, "text": "red and green" }));
    assert_eq!(line("%22green+red%22"), json!({ "number": 2, "text": "green" }));
    assert_eq!(line("blue"), json!({ "number": 4, "text": format!("…{}blue{}…", "語".repeat(60), "語".repeat(136)) }));
}

#[test]
fn search_filters_and_pages_across_rooms() {
    let data = Data::empty();
    for (room, first_day) in [("odd", 1), ("even", 2)] {
        let on = |day: u32| {
            let (timestamp, sender) = (format!("2024-01-{day:02}T12:00:00Z"), format!("a{}", day % 3));
            format!(
                "{}\n",
                json!({ "id": day.to_string(), "agentName": sender, "message": "語".repeat(1000), "timestamp": timestamp })
            )
        };
        data.cli(&["create", room]);
        stdout(&mut data.command(&["import", room, "-"]), (first_day..=30).step_by(2).map(on).collect::<String>());
    }
    let mut server = data.server();
    let mut days = |mut query: Value| {
        let mut days = Vec::new();
        loop {
            let mut page = server.call("search_messages", &query);
            assert!(page.to_string().len() <= 24_000);
            days.extend(
                page["messages"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|message| message["id"].as_str().unwrap().parse::<u32>().unwrap()),
            );
            if page["hasMore"] == false {
                return days;
            }
            query["cursor"] = page["cursor"].take();
        }
    };
    assert_eq!(days(json!({ "query": "語" })), (1..=30).rev().collect::<Vec<_>>());
    assert_eq!(
        days(json!({ "query": "語", "since": "2024-01-03T21:00+09:00", "until": "2024-01-05", "limit": 1 })),
        [5, 4, 3]
    );
    assert_eq!(days(json!({ "query": "", "from": "a0", "roomName": "even" })), [30, 24, 18, 12, 6]);
}

#[test]
fn unusable_searches_are_refused_by_name() {
    let data = Data::with_room();
    let mut server = data.server();
    for (query, cause) in [
        (json!({ "query": " " }), "query"),
        (json!({ "query": "x".repeat(1001) }), "1000"),
        (json!({ "query": "x ".repeat(33) }), "32"),
        (json!({ "query": "(", "regex": true }), "unclosed"),
        (json!({ "query": r"(\w{100}){100}", "regex": true }), "size limit"),
        (json!({ "query": "x", "since": "yesterday" }), "since"),
        (json!({ "query": "x", "cursor": "?" }), "cursor"),
    ] {
        assert_contains(server.refusal("search_messages", query), &["VALIDATION_ERROR", cause]);
    }
    assert!(
        server.refusal("search_messages", json!({ "query": "x", "roomName": "nope" })).starts_with("ROOM_NOT_FOUND")
    );
}

#[test]
fn search_looks_in_attachments_only_when_asked() {
    let data = Data::with_room();
    let mut server = data.server();
    for (message, attachment) in [("the lexer", Some("+fn Borrow()\n")), ("borrow it", None), ("other", Some("語"))] {
        let draft = json!({ "agentName": "a", "roomName": "r", "message": message, "attachment": attachment });
        server.call("send_message", draft);
    }
    for (query, attachments, seqs) in [
        ("borrow", false, json!([2])),
        ("borrow", true, json!([2, 1])),
        ("LEXER borrow", true, json!([1])),
        ("語 borrow", true, json!([])),
    ] {
        let found = server.call("search_messages", json!({ "query": query, "attachments": attachments }));
        assert_eq!(pluck(&found["messages"], "seq"), seqs, "{query}");
    }
    assert_contains(data.cli(&["search", "語", "--attachments"]), &["r#3"]);
    data.cli(&["redact", "r", "3"]);
    assert_eq!(data.cli(&["search", "語", "--attachments"]).trim(), "");
}

#[test]
fn a_word_is_found_wherever_it_lies_in_its_line() {
    let data = Data::with_room();
    let words = ["Q", "zQ", "Zeppelin@[X]"];
    let padded = |n: usize| format!("{}{}{}", "-".repeat(n), words[n % 3], "-".repeat(n * 7 % 70));
    let spelt = |n: usize| line(n, &padded(n)).replace('Q', if n.is_multiple_of(2) { "Q" } else { r"\u0051" });
    data.append(String::from_iter((0..210).map(spelt)));
    let mut server = data.server();
    for (query, count) in [("q", 140), ("Zq", 70), ("zEPPELIN@[x]", 70), ("zeppelin`{x}", 0)] {
        let (mut found, mut cursor) = (0, Value::Null);
        loop {
            let mut page = server.call("search_messages", json!({ "query": query, "cursor": cursor }));
            (found, cursor) = (found + page["count"].as_u64().unwrap(), page["cursor"].take());
            if cursor.is_null() {
                break;
            }
        }
        assert_eq!(found, count, "{query}");
    }
}
