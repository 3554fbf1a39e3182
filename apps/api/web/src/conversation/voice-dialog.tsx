import { useQuery } from '@tanstack/preact-query';
import type { Timeline } from '@whospoke/pipeline';
import { clockTime } from '@whospoke/pipeline/formats';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { hrefOf } from '../address.js';
import { voices } from '../server/api.js';
import { useAction } from '../server/queries.js';
import { isDoubt, remarkOn, Remarks, remarksOn, type Remark } from '../speakers/enrollment.js';
import { NameForm } from '../speakers/name-form.js';
import { announce } from '../ui/announcements.js';
import { ConfirmButton } from '../ui/dialog.js';
import { Busy, Notice } from '../ui/feedback.js';
import { useIsShown } from '../ui/guards.js';
import { CorrectionDialog, OwnerForm, type Analyzed, type CorrectionProps } from './corrections.js';
import { PlayButton, spanText, type Player } from './player.js';

/** Enough to be sure who it is. */
const SAMPLE_TURNS = 3;

/** The timeline with `Voice 12` for the id `voice-12` of a voice that has no name. */
export function titled({ timeline, voices }: Analyzed): Timeline {
  const names = new Map(voices.map(({ voice, speaker }) => [voice, speaker]));
  const withTitle = <Owner extends { voice: string }>(owner: Owner): Owner => ({
    ...owner,
    speaker: names.get(owner.voice) ?? owner.voice.replace('voice-', 'Voice '),
  });
  const { turns, speakers } = timeline;
  return { ...timeline, turns: turns.map(withTitle), speakers: speakers.map(withTitle) };
}

type Props = CorrectionProps & { voice: string };

/** One voice of a conversation: who it is, and where else it speaks. */
export function VoiceDialog({ player, ...props }: Props & { player: Player }): VNode {
  const { seen, voice, onClose } = props;
  const { turns, speakers } = seen.timeline;
  const name = seen.voices.find((each) => each.voice === voice)?.speaker;
  const title = speakers.find((each) => each.voice === voice)!.speaker!;
  const samples = turns
    .filter((turn) => turn.voice === voice)
    .sort((a, b) => b.end - b.start - (a.end - a.start))
    .slice(0, SAMPLE_TURNS);
  const others = speakers.filter((other) => other.voice !== voice);
  const join = useAction('Joining the voices', (into: string) =>
    voices.join(seen, voice, into).then(onClose),
  );

  return (
    <CorrectionDialog title={title} {...props}>
      <ul class="samples" aria-label="Longest turns">
        {samples.map((turn) => (
          <li key={turn.id} class="row start">
            <PlayButton player={player} span={turn} />
            <span class="time">{spanText(turn)}</span>
          </li>
        ))}
      </ul>
      {!name && <Naming {...props} />}
      {others.length > 0 && (
        <OwnerForm
          label="The same person as"
          submit="Join"
          owners={others.map((other) => [other.speaker!, other.voice] as const)}
          action={join}
        />
      )}
      <footer class="stack">
        <Elsewhere {...props} isNamed={Boolean(name)} />
      </footer>
    </CorrectionDialog>
  );
}

function Naming({ seen, voice, onClose }: Props): VNode {
  const [doubt, setDoubt] = useState<{ name: string; remarks: Remark[] }>();
  const [isEnrolling, setEnrolling] = useState(false);
  const isShown = useIsShown();

  async function enroll(name: string, force?: boolean): Promise<void> {
    setDoubt(undefined);
    setEnrolling(true);
    try {
      const enrollment = await voices.name(seen, voice, name, force);
      announce('good', `This voice is now ${enrollment.speaker}, in every conversation.`);
      for (const { tone, text } of remarksOn(enrollment)) announce(tone, text);
      onClose();
    } catch (error) {
      if (!isDoubt(error) || !isShown.current) throw error;
      setDoubt({ name, remarks: [remarkOn(error)] });
    } finally {
      setEnrolling(false);
    }
  }
  const overrule = useAction('Naming the voice', (name: string) => enroll(name, true));

  return (
    <>
      <NameForm submit="Enrol" onName={(name) => enroll(name)} />
      {isEnrolling && <Busy>Learning this voice…</Busy>}
      {doubt && (
        <Remarks
          remarks={doubt.remarks}
          overrule={`It is ${doubt.name} all the same`}
          onOverrule={() => overrule.run(doubt.name)}
        />
      )}
      <Notice>{overrule.error?.message}</Notice>
    </>
  );
}

function Elsewhere({ seen, voice, isNamed, onClose }: Props & { isNamed: boolean }): VNode {
  const { data, error } = useQuery({
    queryKey: ['voices', voice],
    queryFn: () => voices.show(voice),
    gcTime: 0,
  });
  const places = data?.appearances.filter(({ conversation }) => conversation !== seen.id) ?? [];
  return (
    <>
      <h3>Where else does this voice speak?</h3>
      <Notice>{error?.message}</Notice>
      {!data && !error && <Busy>Looking…</Busy>}
      {data && places.length === 0 && <p class="muted">In no other saved conversation.</p>}
      <ul class="scrolling">
        {places.map(({ conversation, title, seconds, listen }) => (
          <li key={conversation} class="row">
            <a class="name" href={hrefOf({ conversation, at: listen.start })}>
              {title}
            </a>
            <span class="time">{clockTime(seconds, 0)}</span>
          </li>
        ))}
      </ul>
      {(isNamed || places.length > 0) && (
        <div class="actions">
          <ConfirmButton
            label="This is someone else"
            question="Make this a voice of its own?"
            verb="Separate"
            onConfirm={() => voices.split(seen, voice).then(onClose)}
          >
            <p>
              In this conversation it loses its name and its links to others. Any speech that was
              enrolled from it here is removed.
            </p>
          </ConfirmButton>
        </div>
      )}
    </>
  );
}
