import type { ReactNode } from 'react';
import { GlyphButton } from './Glyph.tsx';
import { type Playback, SPEEDS } from './playback.ts';
import { clock } from './words.ts';

interface Props {
  time: number;
  end: number;
  playback: Playback;
  isZoomed: boolean;
  step: (by: number) => void;
  toUnexpected: () => void;
  zoom: (factor: number) => void;
  fit: () => void;
  children: ReactNode;
}

export function Toolbar({ time, end, playback, isZoomed, step, toUnexpected, zoom, fit, children }: Props) {
  const { playing, toggle, speed, setSpeed } = playback;
  return (
    <div className="tl-toolbar">
      <GlyphButton glyph="back" label="Previous step" keys="←" onClick={() => step(-1)} />
      <GlyphButton
        glyph={playing ? 'pause' : 'play'}
        label={playing ? 'Pause' : 'Play'}
        keys="Space"
        onClick={toggle}
      />
      <GlyphButton glyph="forward" label="Next step" keys="→" onClick={() => step(1)} />
      <GlyphButton glyph="amiss" label="Next unexpected result" keys="N" onClick={toUnexpected} />
      <select aria-label="Speed" value={speed} onChange={({ target }) => setSpeed(Number(target.value))}>
        {SPEEDS.map((each) => (
          <option key={each} value={each}>
            {each}×
          </option>
        ))}
      </select>
      <span className="tl-clock">
        <b>{clock(time)}</b> / {clock(end)}
      </span>
      <GlyphButton glyph="out" label="Zoom out" keys="−" disabled={!isZoomed} onClick={() => zoom(1 / 2)} />
      <GlyphButton glyph="in" label="Zoom in" keys="+" onClick={() => zoom(2)} />
      <GlyphButton glyph="fit" label="Show the whole job" keys="0" disabled={!isZoomed} onClick={fit} />
      <div className="tl-actions">{children}</div>
    </div>
  );
}
