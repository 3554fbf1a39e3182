import type { Span } from '@whospoke/pipeline';
import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { useObjectUrl } from '../ui/hooks.js';

export interface Player {
  /** To be rendered once. */
  readonly element: VNode;
  readonly position: number;
  readonly isPlaying: boolean;
  /** The server reads more formats than browsers play. */
  readonly isUnplayable: boolean;
  seek(seconds: number): void;
  /** Plays a span, or from where it is to the end. Pauses instead if that is playing already. */
  toggle(span?: Span): void;
  isWithin(span: Span): boolean;
}

export function usePlayer(file: File): Player {
  const audio = useRef<HTMLAudioElement>(null);
  const stopAt = useRef(Infinity);
  const [position, setPosition] = useState(0);
  const [isPlaying, setPlaying] = useState(false);
  const [isUnplayable, setUnplayable] = useState(false);

  function seek(seconds: number): void {
    stopAt.current = Infinity;
    if (audio.current) audio.current.currentTime = seconds;
    setPosition(seconds);
  }
  const isWithin = ({ start, end }: Span): boolean =>
    isPlaying && start <= position && position < end;
  const element = (
    <audio
      ref={audio}
      src={useObjectUrl(file)}
      onPlay={() => setPlaying(true)}
      onPause={() => setPlaying(false)}
      onError={() => setUnplayable(true)}
      onTimeUpdate={({ currentTarget }) => {
        setPosition(currentTarget.currentTime);
        if (currentTarget.currentTime >= stopAt.current) currentTarget.pause();
      }}
    />
  );
  return {
    element,
    position,
    isPlaying,
    isUnplayable,
    seek,
    toggle(span): void {
      if (span ? isWithin(span) : isPlaying) return audio.current?.pause();
      if (span) seek(span.start);
      stopAt.current = span?.end ?? Infinity;
      audio.current?.play().catch(() => setPlaying(false));
    },
    isWithin,
  };
}
