import { render } from 'preact';

import { startSession } from './state/session';
import { App } from './views/App';

startSession();
render(<App />, document.body);
