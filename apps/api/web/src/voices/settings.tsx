import type { MethodName } from '@whospoke/pipeline';
import type { VNode } from 'preact';
import type { Capabilities } from '../api.js';
import { OTHER_VOICES, type Choices } from '../choices.js';

const METHOD_TITLES: Record<string, string> = {
  ubm: 'Adapted GMM',
  gmm: 'Plain GMM',
  'hc-gmm': 'Hierarchical GMM',
  markov: 'Markov chain',
};

interface Props {
  capabilities: Capabilities;
  choices: Choices;
  onChange(change: Partial<Choices>): void;
}

export function Settings({
  capabilities: { methods, defaultMethod },
  choices,
  onChange,
}: Props): VNode {
  return (
    <section class="card stack" aria-label="Settings">
      <label class="field">
        Other voices
        <select
          value={choices.others}
          onChange={({ currentTarget }) =>
            onChange({ others: currentTarget.value as Choices['others'] })
          }
        >
          {Object.entries(OTHER_VOICES).map(([value, title]) => (
            <option value={value}>{title}</option>
          ))}
        </select>
      </label>
      <label class="field">
        Method
        <select
          value={choices.method}
          onChange={({ currentTarget }) => onChange({ method: currentTarget.value as MethodName })}
        >
          {methods.map((method) => (
            <option value={method}>
              {METHOD_TITLES[method] ?? method}
              {method === defaultMethod && ' (default)'}
            </option>
          ))}
        </select>
      </label>
    </section>
  );
}
