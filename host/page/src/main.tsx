import { render } from 'preact';

import { guardPresses } from './state/presses';
import { startSession } from './state/session';
import { copyExactly } from './text/Markdown';
import { App } from './views/App';

guardPresses();
addEventListener('copy', copyExactly);
startSession();
render(<App />, document.body);
