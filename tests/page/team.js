// Fills the room with a team at work, so that every view has something to show.
import { call, cli, send } from './stage.js';

export const DIFF = `diff --git a/src/lexer.rs b/src/lexer.rs
index 3b18e51..a7c02f4 100644
--- a/src/lexer.rs
+++ b/src/lexer.rs
@@ -10,9 +10,9 @@ use crate::span::Span;
 /// Splits source text into tokens.
-pub fn lex(source: String) -> Vec<Token> {
-    let mut cursor = Cursor::new(source.clone());
+pub fn lex(source: &str) -> Vec<Token<'_>> {
+    let mut cursor = Cursor::new(source);
     let mut tokens = Vec::with_capacity(source.len() / 4);
     while let Some(token) = cursor.next_token() {
         tokens.push(token);
     }
     tokens
 }
diff --git a/tests/lexer.rs b/tests/lexer.rs
new file mode 100644
--- /dev/null
+++ b/tests/lexer.rs
@@ -0,0 +1,4 @@
+#[test]
+fn borrows_its_input() {
+    assert_eq!(lex("let x = 1").len(), 4);
+}
`;

export const update = (agentName, id, change) => call('update_task', { agentName, id, ...change });
export const take = (agentName, id) => call('take_task', { agentName, id, timeout: 0 });
export const task = async (id) => (await call('list_tasks', { id })).tasks[0];
export const approved = (bytes) => cli(['approved', 'r'], bytes).catch(({ stderr }) => stderr);

/** Returns the `seq` of the diff that waits for pat's review. */
export async function atWork() {
  for (const [agentName, role] of [['lead', 'plans the work'], ['worker1', 'Rust'], ['worker2', 'docs'], ['pat']]) {
    await call('enter_room', { agentName, profile: { role } });
  }
  await send('lead', 'The job: make the parser **borrow its input**. @worker1 @worker2 take a task each.');
  const tasks = [
    { id: 'lexer', text: 'Borrow the input in the lexer', paths: ['src/lexer.rs'], reviewer: 'pat' },
    { id: 'bench', text: 'Measure before and after' },
    { id: 'parser', text: 'Carry the lifetime through the parser', needs: ['lexer'] },
    { id: 'docs', text: 'Describe the new signature', needs: ['lexer', 'parser'] },
    { id: 'errors', text: 'Keep spans in error messages', paths: ['src/error.rs'] },
  ];
  await call('add_tasks', { agentName: 'lead', tasks });
  await take('worker2', 'bench');
  await update('worker2', 'bench', { state: 'failed', note: 'The corpus is missing' });
  await take('worker2', 'errors');
  await take('worker1', 'lexer');
  await update('worker1', 'lexer', { state: 'done', note: '`lex` takes `&str`', attachment: DIFF });
  const diffSeq = (await task('lexer')).notes[0].attachmentSeq;
  await send('worker2', "@pat may `Error` gain a lifetime too?\n```rust\npub struct Error<'a> { near: &'a str }\n```", {
    expectsReply: true,
  });
  return diffSeq;
}
