import type { VNode } from 'preact';

import { useStore } from '../state/store';

const USUAL_PORT = '7878';

/** Says why the page is no longer kept up to date, once the server of `team run --page` has gone. */
export function Ended(): VNode | null {
  if (!useStore().hasTeamEnded.value) return null;
  const listen = location.port === USUAL_PORT ? '' : ` --listen ${location.host}`;
  return (
    <p id="ended" role="status">
      The team has ended, and its server has stopped. This is the last state. To go on in this tab, run{' '}
      <code>agent-rooms serve{listen}</code>
    </p>
  );
}
