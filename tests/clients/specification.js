// What the specification's examples of MessagingAPI rely on, and two instances side by side.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { MessagingAPI, RoomNotFoundError, StorageError, ValidationError } from 'agent-rooms';

const [api, other] = [new MessagingAPI('./data'), new MessagingAPI('./other')];
await api.createRoom('general');
await other.createRoom({ roomName: 'general' });

const draft = { agentName: 'alice', roomName: 'general', message: 'Please review @bob and @charlie', metadata: { urgent: true } };
const { success, mentions, messageId } = await api.sendMessage(draft);
assert.deepEqual([success, mentions], [true, ['bob', 'charlie']]);
const page = await api.getMessages({ roomName: 'general', agentName: 'bob', mentionsOnly: true, limit: 10, offset: 0 });
assert.deepEqual([page.count, page.hasMore, page.messages[0].id, page.messages[0].metadata], [1, false, messageId, draft.metadata]);
assert.deepEqual([await api.getMessageCount('general'), await other.getMessageCount('general')], [1, 0]);

await assert.rejects(api.sendMessage({ ...draft, roomName: 'nonexistent' }), RoomNotFoundError);
for (const wrong of [{ agentName: '' }, { message: undefined }, { message: 7 }, { metadata: { n: 1n } }]) {
  await assert.rejects(api.sendMessage({ ...draft, ...wrong }), ValidationError);
}
writeFileSync('file', '');
await assert.rejects(new MessagingAPI('file').getMessages({ roomName: 'general' }), StorageError);

const bob = { agentName: 'bob', roomName: 'general' };
await assert.rejects(other.waitForMessages({ ...bob, signal: AbortSignal.timeout(50) }), { name: 'TimeoutError' });
const waiting = other.waitForMessages(bob);
setTimeout(() => other.sendMessage(draft), 50);
assert.equal((await waiting).messages[0].message, draft.message);

// Each instance has its own options.
const long = { ...draft, message: 'x'.repeat(1500) };
assert.ok((await new MessagingAPI('./data', { maxMessageChars: 2000 }).sendMessage(long)).success);
await assert.rejects(api.sendMessage(long), ValidationError);
