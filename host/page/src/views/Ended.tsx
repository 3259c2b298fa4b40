import type { VNode } from 'preact';

import { useStore } from '../state/store';

const USUAL_PORT = '7878';

/** Says why the page is no longer kept up to date, once the server of `team run --page` has gone. */
export function Ended(): VNode | null {
  const store = useStore();
  if (!store.hasTeamEnded.value) return null;
  const listen = location.port === USUAL_PORT ? '' : ` --listen ${location.host}`;
  const [advice, command] = store.isCutOff.value
    ? ['Another server now has this address. For a new link, run', 'agent-rooms serve --listen 127.0.0.1:0']
    : ['To go on in this tab, run', `agent-rooms serve${listen}`];
  return (
    <p id="ended" role="status">
      The team has ended, and its server has stopped. This is the last state. {advice} <code>{command}</code>
    </p>
  );
}
