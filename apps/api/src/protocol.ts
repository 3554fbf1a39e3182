// What the server and the page must agree on. Both import this file.
import type { TrackEvent } from '@whospoke/pipeline';

export const LIVE_PROTOCOL = 'whospoke';

/** Browsers cannot set a WebSocket's headers, so they offer this plus the key in base64url. */
export const KEY_PROTOCOL_PREFIX = 'whospoke.key.';

/** How far a stream has come, in seconds of its audio. */
export interface LiveProgress {
  readonly receivedSeconds: number;
  readonly processedSeconds: number;
  /** With `save=true`: this much is in the store, whatever happens next. */
  readonly savedSeconds?: number;
}

export type LiveMessage =
  | TrackEvent
  /** With `save=true`, the first message. */
  | { readonly type: 'saving'; readonly conversation: string }
  /** With `progress=true`, every second. */
  | ({ readonly type: 'progress' } & LiveProgress)
  /** The server is shutting down and takes no more audio. The summary follows. */
  | { readonly type: 'closing' }
  | { readonly type: 'error'; readonly error: { readonly code: string; readonly message: string } };
