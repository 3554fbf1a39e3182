import type { Turn } from '@whospoke/pipeline';
import { counted, clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DrawnTimeline, Enrollment, SpeakerSummary } from '../api.js';
import { Notice } from '../ui/feedback.js';
import { Icon } from '../ui/icon.js';
import { EnrollmentNotices } from '../voices/enrollment-notices.js';
import { TalkTime, WaveformChart } from './charts.js';
import { Downloads } from './downloads.js';
import { NamingDialog } from './naming-dialog.js';
import { usePlayer } from './player.js';
import { spanText, TurnList } from './turn-list.js';

interface Props {
  file: File;
  timeline: DrawnTimeline;
  enrolled: readonly SpeakerSummary[];
  onEnrolled(): Promise<void>;
}

export function Findings({ file, timeline, enrolled, onEnrolled }: Props): VNode {
  const player = usePlayer(file);
  const [naming, setNaming] = useState<Turn>();
  const [enrollment, setEnrollment] = useState<Enrollment>();
  const { duration, turns, speakers } = timeline;
  const names = new Set<string | null>(enrolled.map(({ speaker }) => speaker));

  return (
    <>
      {player.element}
      {enrollment && (
        <>
          <Notice tone="good">Enrolled {enrollment.speaker}.</Notice>
          <EnrollmentNotices {...enrollment} />
        </>
      )}
      <section class="card stack" aria-label="Timeline">
        <div class="row">
          <button
            class="primary round"
            aria-label={player.isPlaying ? 'Pause' : 'Play'}
            disabled={player.isUnplayable}
            onClick={() => player.toggle()}
          >
            <Icon name={player.isPlaying ? 'pause' : 'play'} />
          </button>
          <span class="time grow">
            {player.isUnplayable
              ? 'This browser cannot play this format.'
              : `${clockTime(player.position, 0)} / ${clockTime(duration, 0)}`}
          </span>
          <span class="muted fine">
            {counted(speakers.length, 'voice')} · {counted(turns.length, 'turn')}
          </span>
        </div>
        <WaveformChart timeline={timeline}>
          <input
            type="range"
            aria-label="Position"
            aria-valuetext={clockTime(player.position, 0)}
            max={duration}
            step="any"
            value={player.position}
            onInput={({ currentTarget }) => player.seek(currentTarget.valueAsNumber)}
          />
        </WaveformChart>
      </section>
      <div class="columns">
        <TalkTime timeline={timeline} />
        <TurnList
          timeline={timeline}
          controls={(turn, voice) => (
            <>
              <button
                class="turn"
                title={`Play ${spanText(turn)}`}
                aria-current={player.isWithin(turn)}
                onClick={() => player.toggle(turn)}
              >
                <Icon name={player.isWithin(turn) ? 'pause' : 'play'} />
                {voice}
              </button>
              {!names.has(turn.speaker) && (
                <button class="small" onClick={() => setNaming(turn)}>
                  Name
                </button>
              )}
            </>
          )}
        />
      </div>
      <Downloads timeline={timeline} filename={file.name} />
      {naming && (
        <NamingDialog
          file={file}
          turns={turns.filter(({ speaker }) => speaker === naming.speaker)}
          picked={naming}
          player={player}
          onEnrolled={async (result) => {
            setNaming(undefined);
            setEnrollment(result);
            await onEnrolled();
          }}
          onClose={() => setNaming(undefined)}
        />
      )}
    </>
  );
}
