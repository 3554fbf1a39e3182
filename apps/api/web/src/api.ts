import type { MethodName, Span, Timeline } from '@whospoke/pipeline';
import type { Envelope } from '@whospoke/pipeline/charts';
import { KEY_PROTOCOL_PREFIX, LIVE_PROTOCOL } from '../../src/protocol.js';
import type {
  Capabilities,
  Enrollment,
  Problem,
  Speaker,
  SpeakerSummary,
} from '../../src/schemas/results.js';

export type { Capabilities, Enrollment, Speaker, SpeakerSummary };

export type DrawnTimeline = Timeline & { readonly waveform: Envelope };

export type TrackChoices = {
  readonly method: MethodName;
  /** Everyone, if left out. */
  readonly speakers?: readonly string[];
  readonly closedSet?: boolean;
};

type Query = Record<string, string | number | boolean | readonly string[] | undefined>;

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

// The key lasts as long as the tab, and travels only in headers.
const KEY_ITEM = 'whospoke-key';

function urlOf(path: string, query: Query = {}): URL {
  const url = new URL(`v1/${path}`, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) continue;
    const items = [value].flat();
    for (const item of items.length > 0 ? items : ['']) url.searchParams.append(name, String(item));
  }
  return url;
}

async function call(method: string, url: URL, init: RequestInit = {}): Promise<Response> {
  const key = sessionStorage.getItem(KEY_ITEM);
  const headers: HeadersInit = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(url, { ...init, method, headers }).catch(() => {
    throw new ApiError('unreachable', 'The server does not answer. Check that it is running.');
  });
  if (response.ok) return response;
  if (!response.headers.get('Content-Type')?.startsWith('application/problem+json')) {
    throw new ApiError('proxy', `A proxy in front of the server answered ${response.status}.`);
  }
  const { code, detail }: Problem = await response.json();
  throw new ApiError(code, detail);
}

async function json<Result>(...request: Parameters<typeof call>): Promise<Result> {
  return (await call(...request)).json();
}

const speakerPath = (name: string): string => `speakers/${encodeURIComponent(name)}`;

const recordingUrl = (name: string, id: string): URL =>
  urlOf(`${speakerPath(name)}/recordings/${id}`);

export const api = {
  setKey: (key: string): void => sessionStorage.setItem(KEY_ITEM, key),

  capabilities: (): Promise<Capabilities> => json('GET', urlOf('capabilities')),

  speakers: (): Promise<SpeakerSummary[]> => json('GET', urlOf('speakers')),

  speaker: (name: string): Promise<Speaker> => json('GET', urlOf(speakerPath(name))),

  rename: (name: string, speaker: string): Promise<Speaker> =>
    json('PATCH', urlOf(speakerPath(name)), { body: JSON.stringify({ speaker }) }),

  remove: (name: string): Promise<unknown> => call('DELETE', urlOf(speakerPath(name))),

  recording: async (name: string, id: string): Promise<Blob> =>
    (await call('GET', recordingUrl(name, id))).blob(),

  removeRecording: (name: string, id: string): Promise<unknown> =>
    call('DELETE', recordingUrl(name, id)),

  enroll(name: string, files: readonly File[], spans?: readonly Span[]): Promise<Enrollment> {
    const body = new FormData();
    for (const file of files) body.append('audio', file);
    // Spans come from a timeline, so their audio has been read once, whatever follows it.
    const query = spans && {
      range: spans.map(({ start, end }) => `${start}-${end}`),
      allowDamaged: true,
    };
    return json('POST', urlOf(`${speakerPath(name)}/recordings`, query), { body });
  },

  timeline: (
    kind: 'track' | 'diarize',
    body: File,
    choices: TrackChoices & { allowDamaged: boolean },
    signal: AbortSignal,
  ): Promise<DrawnTimeline> =>
    json('POST', urlOf(kind, { ...choices, waveform: true }), { body, signal }),

  live(choices: TrackChoices): WebSocket {
    const url = urlOf('live', { ...choices, encoding: 'f32le' });
    url.protocol = url.protocol.replace('http', 'ws');
    const key = sessionStorage.getItem(KEY_ITEM);
    const offer = key ? [KEY_PROTOCOL_PREFIX + base64Url(key)] : [];
    return new WebSocket(url, [LIVE_PROTOCOL, ...offer]);
  },
};

function base64Url(text: string): string {
  return btoa(text).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}
