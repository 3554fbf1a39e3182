import { keepPreviousData, useQuery } from '@tanstack/preact-query';
import type { Timeline } from '@whospoke/pipeline';
import { clockTime, counted } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import { conversations, type ConversationDetails } from '../server/api.js';
import { Notice } from '../ui/feedback.js';
import { FileButton } from '../ui/files.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Icon, IconButton } from '../ui/icon.js';
import { Lanes, TalkTime } from './charts.js';
import { CountDialog, TurnDialog, type Analyzed } from './corrections.js';
import { Downloads } from './downloads.js';
import { usePlayer } from './player.js';
import { wordsByTurn } from './transcript.js';
import { TurnList } from './turn-list.js';
import { TRANSCRIPT_EXTENSIONS } from './uploads.js';
import { titled, VoiceDialog } from './voice-dialog.js';

/** Zooming ends at about this much across the screen. */
const MIN_SHOWN_SECONDS = 8;
/** Browsers cannot draw much wider. */
const MAX_ZOOM = 512;

interface Props {
  conversation: ConversationDetails & { timeline: Timeline };
  at?: number;
  onFiles(files: File[]): void;
}

/** A correction holds on to the conversation as it was when the user chose what to correct. */
type Correction = { seen: Analyzed } & ({ voice: string } | { turn: string } | { count: true });

export function Findings({ conversation, at, onFiles }: Props): VNode {
  const { id, version, audio } = conversation;
  const timeline = useMemo(
    () => titled(conversation),
    [conversation.timeline, conversation.voices],
  );
  const { duration, turns, speakers } = timeline;
  const player = usePlayer(audio && conversations.audioUrl(id));
  useEffect(() => player.seek(at ?? 0), [at]);
  const [zoom, setZoom] = useState(1);
  const [correction, setCorrection] = useState<Correction>();
  const seen = { ...conversation, timeline };

  const { data: waveform } = useQuery({
    queryKey: ['waveform', id, duration],
    queryFn: () => conversations.waveform(id),
  });
  const transcript = useQuery({
    queryKey: ['transcript', id, version, conversation.transcript?.name],
    queryFn: () => (conversation.transcript ? conversations.transcript(id) : null),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const words = useMemo(
    () => (transcript.data ? wordsByTurn(turns, transcript.data.segments) : undefined),
    [turns, transcript.data],
  );

  function dialog(): VNode | undefined {
    if (!correction) return undefined;
    const common = {
      isStale: correction.seen.version !== version,
      onClose: () => setCorrection((open) => (open === correction ? undefined : open)),
    };
    if ('voice' in correction) return <VoiceDialog {...correction} {...common} player={player} />;
    if ('turn' in correction) return <TurnDialog {...correction} {...common} player={player} />;
    return <CountDialog {...correction} {...common} />;
  }

  const talkTime = (
    <TalkTime
      timeline={timeline}
      unnamed={conversation.voices.flatMap(({ voice, speaker }) => (speaker ? [] : voice))}
      onVoice={(voice) => setCorrection({ seen, voice })}
    >
      <button class="small" onClick={() => setCorrection({ seen, count: true })}>
        Not {counted(speakers.length, 'voice')}?
      </button>
    </TalkTime>
  );

  return (
    <>
      {player.element}
      <section class="card stack" aria-label="Timeline">
        <div class="row wrap">
          <button
            class="primary round"
            aria-label={player.isPlaying ? 'Pause' : 'Play'}
            disabled={!player.canPlay}
            onClick={() => player.toggle()}
          >
            <Icon name={player.isPlaying ? 'pause' : 'play'} />
          </button>
          <span class="time grow">
            {clockTime(player.position, 0)} / {clockTime(duration, 0)}
          </span>
          <span class="actions">
            <IconButton
              icon="minus"
              label="Zoom out"
              repeats
              isDisabled={zoom === 1}
              onClick={() => setZoom(zoom / 2)}
            />
            <IconButton
              icon="plus"
              label="Zoom in"
              repeats
              isDisabled={zoom >= Math.min(MAX_ZOOM, duration / MIN_SHOWN_SECONDS / 2)}
              onClick={() => setZoom(zoom * 2)}
            />
          </span>
        </div>
        <Notice tone="warning">{player.trouble}</Notice>
        <Lanes {...{ timeline, waveform, zoom, player }} />
      </section>
      {/* Words need the whole width, and are read with the player in view. */}
      <div class={words ? 'stack' : 'columns'}>
        {!words && talkTime}
        <TurnList
          {...{ timeline, words, player }}
          onCorrect={(turn) => setCorrection({ seen, turn: turn.id })}
        />
        {words && talkTime}
      </div>
      <Notice>{transcript.error?.message}</Notice>
      <section class="card stack" aria-label="Files" tabIndex={-1}>
        <Downloads id={id} part="timeline" />
        {conversation.transcript && <Downloads id={id} part="transcript" />}
        <div class="actions">
          <FileButton accept={TRANSCRIPT_EXTENSIONS.join()} onFiles={onFiles}>
            {conversation.transcript ? 'Replace the transcript' : 'Add a transcript'}
          </FileButton>
          {conversation.transcript ? (
            <ConfirmButton
              label="Remove the transcript"
              question="Remove the transcript?"
              verb="Remove"
              onConfirm={() => conversations.removeTranscript(id)}
            >
              <span class="name">{conversation.transcript.name}</span>
            </ConfirmButton>
          ) : (
            <span class="muted fine">
              Whisper’s JSON, SRT or WebVTT. You can also drop it here.
            </span>
          )}
        </div>
      </section>
      {dialog()}
    </>
  );
}
