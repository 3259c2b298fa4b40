import { render } from 'preact';

import { guardPresses } from './state/presses';
import { startSession } from './state/session';
import { App } from './views/App';

guardPresses();
startSession();
render(<App />, document.body);
