// What the server and the page must agree on. Both import this file.
import type { TrackEvent } from '@whospoke/pipeline';
import type { TimelineFormat } from '@whospoke/pipeline/formats';

export const LIVE_PROTOCOL = 'whospoke';

/** Browsers cannot set a WebSocket's headers, so they offer this plus the key in base64url. */
export const KEY_PROTOCOL_PREFIX = 'whospoke.key.';

export type LiveMessage =
  | TrackEvent
  | { readonly type: 'error'; readonly error: { readonly code: string; readonly message: string } };

export const DOWNLOADS: Record<TimelineFormat, { title: string; type: string; suffix: string }> = {
  html: { title: 'Web page', type: 'text/html', suffix: '.html' },
  csv: { title: 'CSV', type: 'text/csv', suffix: '.csv' },
  json: { title: 'JSON', type: 'application/json', suffix: '.json' },
  text: { title: 'Text', type: 'text/plain', suffix: '.txt' },
  rttm: { title: 'RTTM', type: 'text/plain', suffix: '.rttm' },
  vtt: { title: 'WebVTT', type: 'text/vtt', suffix: '.vtt' },
  audacity: { title: 'Audacity', type: 'text/plain', suffix: '.labels.txt' },
  events: { title: 'Events', type: 'application/x-ndjson', suffix: '.jsonl' },
};
