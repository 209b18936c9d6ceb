import { useCallback, useMemo, useState } from 'react';

/** The window of time that the ruler shows. */
export interface TimeWindow {
  from: number;
  to: number;
}

const MIN_WINDOW_MS = 50;

export const percentAlong = ({ from, to }: TimeWindow, time: number): number =>
  (100 * (time - from)) / (to - from);

/** The time under the pointer, in an element as wide as the view. */
export function timeAt({ from, to }: TimeWindow, element: Element, clientX: number): number {
  const { left, width } = element.getBoundingClientRect();
  return from + (to - from) * Math.min(1, Math.max(0, (clientX - left) / width));
}

export function useView(end: number, live: boolean) {
  // A running job's ruler grows in steps, so that its bars do not move constantly.
  const whole = live ? 5000 * 1.5 ** Math.ceil(Math.log(Math.max(1, end / 5000)) / Math.log(1.5)) : end;
  const [zoomed, setZoomed] = useState<TimeWindow | null>(null);
  const view = useMemo(() => zoomed ?? { from: 0, to: whole }, [zoomed, whole]);

  const change = useCallback(
    (next: (view: TimeWindow) => { from: number; width: number }) =>
      setZoomed((last) => {
        const { from, width } = next(last ?? { from: 0, to: whole });
        const start = Math.max(0, Math.min(from, whole - width));
        return width >= whole ? null : { from: start, to: start + width };
      }),
    [whole],
  );
  const moves = useMemo(
    () => ({
      /** Keeps `around` where it is on the screen. */
      zoom: (factor: number, around: number) =>
        change(({ from, to }) => {
          const width = Math.max(MIN_WINDOW_MS, (to - from) / factor);
          const part = around >= from && around <= to ? (around - from) / (to - from) : 0.5;
          return { from: around - part * width, width };
        }),
      /** Pans by a fraction of the view's width. */
      pan: (part: number) =>
        change(({ from, to }) => ({ from: from + part * (to - from), width: to - from })),
      reveal: (time: number) =>
        change(({ from, to }) => ({ from: time - (to - from) / 5, width: to - from })),
      fit: () => setZoomed(null),
    }),
    [change],
  );
  return { view, isZoomed: !!zoomed, moves };
}
export type Moves = ReturnType<typeof useView>['moves'];
