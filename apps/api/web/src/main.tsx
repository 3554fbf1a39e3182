import { render } from 'preact';
import { App } from './app.js';

// A file dropped beside a drop zone would replace the page.
for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());

render(<App />, document.body);
