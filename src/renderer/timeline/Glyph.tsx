import type { Outcome } from '../../contract/events.ts';
import { Icon } from '../ui/Icon.tsx';
import type { BarTone } from './tones.ts';

const PATHS = {
  play: 'M5 3l8 5-8 5z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  back: 'M4 3.5v9M12 3.5L6.5 8l5.5 4.5z',
  forward: 'M12 3.5v9M4 3.5L9.5 8 4 12.5z',
  amiss: 'M6 4l4 4-4 4-4-4zM11.5 5l3 3-3 3',
  in: 'M8 3.5v9M3.5 8h9',
  out: 'M3.5 8h9',
  fit: 'M2.5 4v8M13.5 4v8M5 8h6',
};

interface Props {
  glyph: keyof typeof PATHS;
  label: string;
  keys: string;
  disabled?: boolean;
  onClick: () => void;
}

export function GlyphButton({ glyph, label, keys, disabled, onClick }: Props) {
  return (
    <button
      className="tl-glyph"
      aria-label={label}
      title={`${label} (${keys})`}
      aria-disabled={disabled}
      onClick={onClick}
    >
      <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
        <path d={PATHS[glyph]} />
      </svg>
    </button>
  );
}

/** An unexpected result gets a warning icon, so that colour is never the only cue. */
export function ToneIcon({ tone, outcome }: { tone: BarTone; outcome?: Outcome }) {
  const passed = outcome ? outcome === 'passed' : tone === 'good';
  return <Icon name={tone === 'bad' || tone === 'warn' ? 'warning' : passed ? 'check' : 'cross'} />;
}
