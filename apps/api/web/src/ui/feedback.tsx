import type { ComponentChildren, VNode } from 'preact';

export function Notice(props: {
  tone?: 'error' | 'warning' | 'good';
  children: ComponentChildren;
}): VNode | null {
  const { tone = 'error', children } = props;
  if (!children) return null;
  return (
    <p class={`notice ${tone}`} role={tone === 'error' ? 'alert' : 'status'}>
      {children}
    </p>
  );
}

export function Busy({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="busy" role="status">
      {children}
    </p>
  );
}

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
