import type { Span } from '@whospoke/pipeline';
import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { IconButton } from '../ui/icon.js';

export interface Player {
  /** To be rendered once. */
  readonly element: VNode | null;
  readonly position: number;
  readonly isPlaying: boolean;
  readonly canPlay: boolean;
  /** Why there is no sound. */
  readonly trouble?: string;
  seek(seconds: number): void;
  /** Plays a span, or from where it is. Pauses instead if that is playing already. */
  toggle(span?: Span, playsOn?: boolean): void;
  isWithin(span: Span): boolean;
}

const TROUBLES = {
  // The server reads more formats than browsers play.
  format: 'This browser cannot play this format. Everything else works.',
  network: 'The audio did not load. Press Play to try again.',
};

/** `url` is null for audio that is not kept. */
export function usePlayer(url: string | null): Player {
  const audio = useRef<HTMLAudioElement>(null);
  const stopAt = useRef(Infinity);
  const [position, setPosition] = useState(0);
  const [isPlaying, setPlaying] = useState(false);
  const [trouble, setTrouble] = useState<keyof typeof TROUBLES>();

  function seek(seconds: number): void {
    stopAt.current = Infinity;
    if (audio.current) audio.current.currentTime = seconds;
    setPosition(seconds);
  }
  const isWithin = ({ start, end }: Span): boolean =>
    isPlaying && start <= position && position < end;

  function toggle(span?: Span, playsOn?: boolean): void {
    const element = audio.current;
    if (!element) return;
    if (span ? isWithin(span) : isPlaying) return element.pause();
    if (element.error) {
      setTrouble(undefined);
      element.load();
      seek(position);
    }
    if (span) seek(span.start);
    stopAt.current = span && !playsOn ? span.end : Infinity;
    element.play().catch(() => setPlaying(false));
  }

  /** A browser reports a server that is away just as it does a format that it does not know. */
  async function diagnose({ src, error }: HTMLAudioElement): Promise<void> {
    setPlaying(false);
    const probe = await fetch(src, { headers: { Range: 'bytes=0-0' } }).catch(() => undefined);
    setTrouble(probe?.ok && error?.code !== MediaError.MEDIA_ERR_NETWORK ? 'format' : 'network');
  }

  const element =
    url === null ? null : (
      <audio
        ref={audio}
        src={url}
        preload="metadata"
        onPlay={() => setPlaying(true)}
        onPause={() => setPlaying(false)}
        onError={({ currentTarget }) => diagnose(currentTarget)}
        onTimeUpdate={({ currentTarget }) => {
          setPosition(currentTarget.currentTime);
          if (currentTarget.currentTime >= stopAt.current) currentTarget.pause();
        }}
      />
    );
  const canPlay = url !== null && trouble !== 'format';
  return {
    element,
    position,
    isPlaying,
    canPlay,
    trouble: trouble && TROUBLES[trouble],
    seek,
    toggle,
    isWithin,
  };
}

export const spanText = ({ start, end }: Span): string => `${clockTime(start)} – ${clockTime(end)}`;

export function PlayButton(props: {
  player: Player;
  span: Span;
  /** It plays on past the end of the span. */
  playsOn?: boolean;
  tabIndex?: number;
}): VNode {
  const { player, span, playsOn, tabIndex } = props;
  const isPlaying = player.isWithin(span);
  return (
    <IconButton
      icon={isPlaying ? 'pause' : 'play'}
      label={`${isPlaying ? 'Pause' : 'Play'} ${spanText(span)}`}
      isDisabled={!player.canPlay}
      tabIndex={tabIndex}
      onClick={() => player.toggle(span, playsOn)}
    />
  );
}
