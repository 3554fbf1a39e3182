import { QueryClientProvider } from '@tanstack/preact-query';
import { render } from 'preact';
import { takeToken } from './address.js';
import { App } from './app.js';
import { queryClient } from './server/queries.js';
import { ignoreStrayDrops, ignoreStrayPresses, keepFocus } from './ui/guards.js';

ignoreStrayDrops();
ignoreStrayPresses();
keepFocus();

takeToken();
// Pasting the printed address into an open tab does not load the page again.
addEventListener('hashchange', () => takeToken() && void queryClient.invalidateQueries());

render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
  document.body,
);
