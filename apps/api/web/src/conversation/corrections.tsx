// Dialogs that change a conversation. Each works on the version that the user saw.
import type { Timeline, TurnOwner } from '@whospoke/pipeline';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { conversations, type Conversation } from '../server/api.js';
import { useAction, useSpeakers, type Action } from '../server/queries.js';
import { Dialog } from '../ui/dialog.js';
import { Notice } from '../ui/feedback.js';
import { TextForm } from '../ui/text-form.js';
import { PlayButton, spanText, type Player } from './player.js';

/** In its timeline, `speaker` is what the page calls each voice. */
export type Analyzed = Conversation & { readonly timeline: Timeline };

export interface CorrectionProps {
  seen: Analyzed;
  /** The conversation has changed since. */
  isStale: boolean;
  onClose(): void;
}

const MAX_COUNT = 100;

export function CorrectionDialog(
  props: Omit<CorrectionProps, 'seen'> & { title: string; children: ComponentChildren },
): VNode {
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      {props.isStale ? (
        <Notice tone="warning">
          The conversation has changed meanwhile, so this may now be someone else. Close this, and
          look again.
        </Notice>
      ) : (
        props.children
      )}
    </Dialog>
  );
}

/** Has the user pick one of several people. */
export function OwnerForm<Owner>(props: {
  label: string;
  submit: string;
  owners: readonly (readonly [title: string, owner: Owner])[];
  action: Action<[Owner]>;
}): VNode {
  const { label, submit, action } = props;
  // The list holds still, so a choice cannot come to mean someone else.
  const [owners] = useState(props.owners);
  const [chosen, choose] = useState('');
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        action.run(owners[Number(chosen)][1]);
      }}
    >
      <div class="row end wrap">
        <label class="field">
          {label}
          <select
            required
            value={chosen}
            onChange={({ currentTarget }) => choose(currentTarget.value)}
          >
            <option value="" />
            {owners.map(([title], index) => (
              <option key={index} value={index}>
                {title}
              </option>
            ))}
          </select>
        </label>
        <button aria-disabled={action.isBusy}>{submit}</button>
      </div>
      <Notice>{action.error?.message}</Notice>
    </form>
  );
}

export function TurnDialog(props: CorrectionProps & { turn: string; player: Player }): VNode {
  const { seen, player, onClose } = props;
  const turn = seen.timeline.turns.find(({ id }) => id === props.turn)!;
  const action = useAction('Correcting the turn', (to: TurnOwner) =>
    conversations.assignTurn(seen, turn.id, to).then(onClose),
  );
  const owners: [string, TurnOwner][] = [
    ...seen.timeline.speakers
      .filter(({ voice }) => voice !== turn.voice)
      .map(({ voice, speaker }): [string, TurnOwner] => [speaker!, { voice }]),
    ...useSpeakers()
      .filter(({ speaker }) => !seen.voices.some((voice) => voice.speaker === speaker))
      .map(({ speaker }): [string, TurnOwner] => [speaker, { speaker }]),
    ['Someone new', null],
  ];
  return (
    <CorrectionDialog title="Give this turn to someone else" {...props}>
      <p class="row start">
        <PlayButton player={player} span={turn} />
        <span>
          {spanText(turn)}, now given to <bdi>{turn.speaker}</bdi>
        </span>
      </p>
      <OwnerForm label="Who speaks" submit="Give" {...{ owners, action }} />
    </CorrectionDialog>
  );
}

export function CountDialog(props: CorrectionProps): VNode {
  const { seen, onClose } = props;
  const action = useAction('The analysis', (typed: string) =>
    conversations.analyze(seen, { count: Number(typed) || undefined }).then(onClose),
  );
  const defaultValue = String(seen.voices.length || '');
  return (
    <CorrectionDialog title="Set the number of speakers" {...props}>
      <p class="muted">
        The recording is analysed again, which replaces the turns that you have corrected and the
        voices that you have joined. Leave the number empty to have it found.
      </p>
      <TextForm
        label="How many speak"
        submit="Analyse again"
        input={{ type: 'number', min: 1, max: MAX_COUNT, required: false, defaultValue }}
        action={action}
        onCancel={onClose}
      />
    </CorrectionDialog>
  );
}
