import type { VNode } from 'preact';

const PATHS = {
  microphone: 'M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21',
  upload: 'M12 16V4M7 9l5-5 5 5M4 16v4h16v-4',
  play: 'M8 5.5v13l10.5-6.5z',
  pause: 'M9 6v12M15 6v12',
  stop: 'M7 7h10v10H7z',
  plus: 'M12 5v14M5 12h14',
  minus: 'M5 12h14',
  pencil: 'M4 20l1-4L16 5l3 3L8 19zM14 7l3 3',
  close: 'M6 6l12 12M18 6L6 18',
  bin: 'M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13',
  next: 'M10 7l5 5-5 5',
};

export function Icon({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: keyof typeof PATHS;
  label: string;
  /** It stays focusable, so that the keyboard keeps its place. */
  isDisabled?: boolean;
  /** Every press counts, however quickly it follows the last. */
  repeats?: boolean;
  tabIndex?: number;
  onClick(): void;
}): VNode {
  const { icon, label, isDisabled, repeats, tabIndex, onClick } = props;
  return (
    <button
      type="button"
      class="quiet round"
      aria-label={label}
      title={label}
      aria-disabled={isDisabled}
      data-repeats={repeats}
      tabIndex={tabIndex}
      onClick={() => isDisabled || onClick()}
    >
      <Icon name={icon} />
    </button>
  );
}
