import { useEffect, useSyncExternalStore } from 'react';
import type { Editable } from '../../contract/calls.ts';
import type { Text } from '../../contract/views.ts';
import { lab, failureText } from './connection.ts';
import { poll } from './polled.ts';

const POLL_MS = 1500;

interface State {
  /** What the editor shows. Absent until the file has been read. */
  text?: string;
  /** The file as last read or written. */
  saved?: Text;
  /** The version on disk, if it has changed while there are unsaved edits. */
  theirs?: Text;
  error?: string;
}

/**
 * An open file that is saved after every keystroke, so that a crash loses nothing. It outlives its editor, so edits
 * that could not be saved (for example while the lab is down) are saved later.
 */
class OpenText {
  state: State = {};
  private readonly listeners = new Set<() => void>();
  private queue = Promise.resolve();

  constructor(readonly what: Editable) {}

  get isSaved(): boolean {
    return this.state.text === this.state.saved?.text;
  }

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  readonly edit = (text: string): void => {
    this.set({ text });
    void this.sync();
  };

  readonly resolve = (keep: 'mine' | 'theirs'): void => {
    const { text, theirs } = this.state;
    this.set({ text: keep === 'mine' ? text : theirs?.text, saved: theirs, theirs: undefined });
    void this.sync();
  };

  /** Saves unsaved edits, or else loads any change on disk. */
  readonly sync = (): Promise<void> =>
    (this.queue = this.queue
      .then(() => (this.isSaved ? this.read() : this.write()))
      .then(
        () => void (this.state.error && this.set({ error: undefined })),
        (error: unknown) => this.set({ error: failureText(error) }),
      ));

  private async read(): Promise<void> {
    const saved = await lab.readText(this.what);
    if (this.isSaved && saved.hash !== this.state.saved?.hash) this.set({ saved, text: saved.text });
  }

  private async write(): Promise<void> {
    const { text = '', saved, theirs } = this.state;
    if (theirs) return;
    const hash = await lab.writeText(this.what, text, saved?.hash ?? null);
    this.set(hash ? { saved: { text, hash } } : { theirs: await lab.readText(this.what) });
  }

  private set(update: State): void {
    this.state = { ...this.state, ...update };
    this.listeners.forEach((listener) => listener());
  }
}

const texts = new Map<string, OpenText>();

const unsaved = () => [...texts.values()].filter(({ isSaved }) => !isSaved);

addEventListener('beforeunload', (event) => unsaved().length && event.preventDefault());

/** Throws unless all edits are on disk. */
export async function saveAll(): Promise<void> {
  await Promise.all(unsaved().map(({ sync }) => sync()));
  const stuck = unsaved().find(({ state }) => state.error ?? state.theirs);
  if (stuck)
    throw new Error(
      `Your edits of ${Object.values(stuck.what).join(': ')} are not on disk yet. Open it to see why.`,
    );
}

export function useText(what: Editable): State & Pick<OpenText, 'edit' | 'resolve'> {
  const key = JSON.stringify(what);
  const open = texts.get(key) ?? new OpenText(what);
  texts.set(key, open);
  useEffect(() => {
    const stop = poll(open.sync, POLL_MS);
    return () => stop();
  }, [open]);
  return {
    ...useSyncExternalStore(open.subscribe, () => open.state),
    edit: open.edit,
    resolve: open.resolve,
  };
}
