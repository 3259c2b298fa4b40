import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';

import { useAttempt } from '../state/loading';
import { session, signIn, signInProblem, tokenIn } from '../state/session';
import { StoreContext } from '../state/store';
import { Ended } from './Ended';
import { Form, Problem } from './parts';
import { Workspace } from './Workspace';

export function App(): VNode {
  const store = session.value;
  if (typeof store === 'string') return <SignIn isConnecting={store === 'connecting'} />;
  return (
    <StoreContext.Provider key={store.client.token} value={store}>
      <Workspace />
      <Ended />
    </StoreContext.Provider>
  );
}

function SignIn({ isConnecting }: { isConnecting: boolean }): VNode {
  const attempt = useAttempt();
  useEffect(() => void (document.title = 'agent-rooms'), []);
  return (
    <main id="sign-in">
      <img src="icon.svg" alt="" width="48" height="48" />
      <h1>agent-rooms</h1>
      {!isConnecting && (
        <Form onSubmit={({ token }) => attempt.run(() => signIn(tokenIn(token!)))}>
          <p>
            Open the link that <code>agent-rooms serve</code> printed, or paste that link or a token.
          </p>
          <input name="token" type="password" aria-label="Token" placeholder="ar_…" autocomplete="off" required />
          <button class="primary">Sign in</button>
        </Form>
      )}
      <Problem text={attempt.problem ?? signInProblem.value} />
    </main>
  );
}
