// What the server and the page must agree on. Both import this file.
import type { TrackEvent } from '@whospoke/pipeline';

export const LIVE_PROTOCOL = 'whospoke';

/** Browsers cannot set a WebSocket's headers, so they offer this plus the key in base64url. */
export const KEY_PROTOCOL_PREFIX = 'whospoke.key.';

export type LiveMessage =
  | TrackEvent
  | { readonly type: 'error'; readonly error: { readonly code: string; readonly message: string } };
