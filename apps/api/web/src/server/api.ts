// The server's routes, as the page uses them.
import type { TurnOwner } from '@whospoke/pipeline';
import type {
  Capabilities,
  Conversation,
  ConversationDetails,
  Enrollment,
  Speaker,
  SpeakerSummary,
  Transcript,
  Voice,
  Waveform,
} from '../../../src/schemas/results.js';
import { openSocket, request, urlOf, type Transfer } from './http.js';

export type {
  Capabilities,
  Conversation,
  ConversationDetails,
  Enrollment,
  Speaker,
  SpeakerSummary,
};

/** A conversation as the user saw it. The server refuses a correction to any other version. */
export type Seen = Pick<Conversation, 'id' | 'version'>;

export type LiveOptions = {
  readonly method?: string;
  /** Everyone, if left out. */
  readonly speakers?: readonly string[];
  readonly closedSet?: boolean;
};

const get = <Result>(...url: Parameters<typeof urlOf>): Promise<Result> =>
  request('GET', urlOf(...url));

/** Also gets the cookie with which players and links, which send no header, are let in. */
export async function connect(): Promise<Capabilities> {
  const capabilities = await get<Capabilities>(['capabilities']);
  if (capabilities.access === 'full') await request('POST', urlOf(['session']));
  return capabilities;
}

export const speakers = {
  list: (): Promise<SpeakerSummary[]> => get(['speakers']),

  show: (name: string): Promise<Speaker> => get(['speakers', name]),

  enroll(name: string, files: readonly File[], force?: boolean): Promise<Enrollment> {
    const form = new FormData();
    for (const file of files) form.append('audio', file);
    return request('POST', urlOf(['speakers', name, 'recordings'], { force }), form);
  },

  rename: (name: string, speaker: string): Promise<Speaker> =>
    request('PATCH', urlOf(['speakers', name]), { speaker }),

  merge: (name: string, into: string): Promise<Speaker> =>
    request('POST', urlOf(['speakers', name, 'merge']), { into }),

  remove: (name: string): Promise<unknown> => request('DELETE', urlOf(['speakers', name])),

  recordingUrl: (name: string, id: string): string =>
    urlOf(['speakers', name, 'recordings', id]).href,

  /** Never erases the person: the server refuses if it has become their last. */
  removeRecording: (name: string, id: string): Promise<unknown> =>
    request('DELETE', urlOf(['speakers', name, 'recordings', id], { keepSpeaker: true })),
};

export const conversations = {
  list: (filter?: { speaker: string; hasAudio: boolean }): Promise<Conversation[]> =>
    get(['conversations'], filter),

  show: (id: string): Promise<ConversationDetails> => get(['conversations', id]),

  add: (file: File, transfer?: Transfer): Promise<Conversation> =>
    request('POST', urlOf(['conversations'], { title: file.name }), file, transfer),

  retitle: (id: string, title: string): Promise<unknown> =>
    request('PATCH', urlOf(['conversations', id]), { title }),

  remove: (id: string): Promise<unknown> => request('DELETE', urlOf(['conversations', id])),

  analyze: (
    { id, version }: Seen,
    options: { count?: number; allowDamaged?: boolean },
  ): Promise<unknown> =>
    request('POST', urlOf(['conversations', id, 'analysis']), { version, ...options }),

  cancel: (id: string): Promise<unknown> => request('DELETE', urlOf(['jobs', id])),

  assignTurn: ({ id, version }: Seen, turn: string, to: TurnOwner): Promise<unknown> =>
    request('PATCH', urlOf(['conversations', id, 'turns', turn]), { version, to }),

  waveform: (id: string): Promise<Waveform> => get(['conversations', id, 'waveform']),

  transcript: (id: string): Promise<Transcript> =>
    get(['conversations', id, 'transcript'], { format: 'json' }),

  setTranscript: (id: string, file: File): Promise<unknown> =>
    request('PUT', urlOf(['conversations', id, 'transcript'], { name: file.name }), file),

  removeTranscript: (id: string): Promise<unknown> =>
    request('DELETE', urlOf(['conversations', id, 'transcript'])),

  audioUrl: (id: string): string => urlOf(['conversations', id, 'audio']).href,

  downloadUrl: (id: string, part: 'timeline' | 'transcript', format: string): string =>
    urlOf(['conversations', id, part], { format }).href,

  live: (title: string, options: LiveOptions): WebSocket =>
    openSocket(urlOf(['live'], { ...options, title, save: true, progress: true })),
};

export const voices = {
  show: (voice: string): Promise<Voice> => get(['voices', voice]),

  name: ({ id, version }: Seen, voice: string, speaker: string, force?: boolean) =>
    request<Enrollment>('PUT', urlOf(['voices', voice, 'speaker']), {
      speaker,
      conversation: id,
      version,
      force,
    }),

  join: ({ id, version }: Seen, voice: string, into: string): Promise<unknown> =>
    request('POST', urlOf(['conversations', id, 'voices', voice, 'join']), { version, into }),

  split: ({ id, version }: Seen, voice: string): Promise<unknown> =>
    request('POST', urlOf(['conversations', id, 'voices', voice, 'split']), { version }),
};
