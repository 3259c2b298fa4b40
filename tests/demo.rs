//! A team finishes a job. Each agent has its own server process, in a scratch directory.

use agent_rooms_tests::*;

const DIFF: &str = "-fn lex(text: String)\n+fn lex(text: &str)\n";

struct Agent {
    name: &'static str,
    client: Client,
}

impl Agent {
    /// Calls a tool in the room `dev`, and prints the call and its result.
    fn call(&mut self, tool: &str, mut arguments: Value) {
        println!("{} → {tool} {arguments}", self.name);
        arguments["roomName"] = "dev".into();
        println!("{} ← {}\n", self.name, self.client.call(tool, arguments));
    }
}

fn main() {
    let data = Data::empty();
    let person = |arguments: &[&str], input| {
        println!("$ agent-rooms {}\n{}", arguments.join(" "), stdout(&mut data.command(arguments), input))
    };
    let [mut lead, mut first, mut second, mut reviewer] = ["lead", "worker1", "worker2", "reviewer"]
        .map(|name| Agent { name, client: data.server_with(&["--agent", name]) });
    person(&["create", "dev"], "");
    let tasks = json!([
        { "id": "lexer", "text": "Borrow the input", "paths": ["src/lexer.rs"], "reviewer": "reviewer" },
        { "id": "tests", "text": "Cover empty input", "paths": ["tests/"] },
        { "id": "docs", "text": "Describe the new signature", "needs": ["lexer"] },
    ]);
    lead.call("add_tasks", json!({ "tasks": tasks }));
    first.call("take_task", json!({}));
    second.call("take_task", json!({}));
    first.call("update_task", json!({ "id": "lexer", "note": "The signature is changed; its callers are not" }));
    drop(first);
    println!("worker1 is killed. Its task would be free in a minute; a person need not wait for that.\n");
    person(&["kick", "dev", "worker1"], "");
    second.call("update_task", json!({ "id": "tests", "state": "done", "next": true }));
    second.call("update_task", json!({ "id": "lexer", "state": "done", "note": "lex takes &str", "attachment": DIFF }));
    reviewer.call("take_task", json!({}));
    reviewer.call("update_task", json!({ "id": "lexer", "state": "done" }));
    second.call("take_task", json!({}));
    second.call("update_task", json!({ "id": "docs", "state": "done", "next": true }));
    lead.call("wait_for_messages", json!({}));
    person(&["approved", "dev", "--by", "reviewer"], DIFF);
    person(&["board", "dev"], "");
}
