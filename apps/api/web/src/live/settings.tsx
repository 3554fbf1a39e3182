import type { VNode } from 'preact';
import type { Capabilities } from '../server/api.js';
import { methodOf, type Choices } from './choices.js';

interface Props {
  capabilities: Capabilities;
  choices: Choices;
  onChange(change: Partial<Choices>): void;
}

export function LiveSettings({ capabilities, choices, onChange }: Props): VNode {
  const { methods, methodTitles, defaultMethod } = capabilities;
  return (
    <section class="card stack" aria-label="Live sessions">
      <h2>Live sessions</h2>
      <label class="tick">
        <input
          type="checkbox"
          checked={choices.closedSet}
          onChange={({ currentTarget }) => onChange({ closedSet: currentTarget.checked })}
        />
        Only the ticked speak
      </label>
      <label class="field">
        Method
        <select
          value={methodOf(choices, capabilities)}
          onChange={({ currentTarget: { value } }) =>
            onChange({ method: value === defaultMethod ? undefined : value })
          }
        >
          {methods.map((method) => (
            <option key={method} value={method}>
              {methodTitles[method]}
              {method === defaultMethod && ' (default)'}
            </option>
          ))}
        </select>
      </label>
    </section>
  );
}
