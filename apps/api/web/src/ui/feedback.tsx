import type { ComponentChildren, VNode } from 'preact';

export type Tone = 'error' | 'warning' | 'good';

export function Notice(props: { tone?: Tone; children: ComponentChildren }): VNode | null {
  const { tone = 'error', children } = props;
  if (!children) return null;
  return (
    <div class={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Busy({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="busy" role="status">
      {children}
    </p>
  );
}

/** Long work that can be cancelled. With no `share`, it is not known how far it has come. */
export function Progress(props: { label: string; share?: number; onCancel?(): void }): VNode {
  const { label, share, onCancel } = props;
  return (
    <div class="card row">
      <label class="meter grow">
        <span class="row">
          <span class="name">{label}</span>
          {share !== undefined && <span class="time">{Math.floor(100 * share)}%</span>}
        </span>
        <progress value={share ?? 0} />
      </label>
      {onCancel && <button onClick={onCancel}>Cancel</button>}
    </div>
  );
}

/** Such as `4 Jan 2027, 16:20`, in the user's language. */
export const dateAndTime = (time: string | number): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function LevelMeter({ level }: { level: number }): VNode {
  return (
    <div
      class="level"
      role="meter"
      aria-label="Microphone level"
      aria-valuenow={Math.round(100 * level)}
    >
      <div style={{ width: `${100 * level}%` }} />
    </div>
  );
}
