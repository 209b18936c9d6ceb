import { lab } from '../lab/connection.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';

/** The export is verified again each time it is opened. */
export const showExport = (path: string): void => go({ screen: 'share', path, openedAt: Date.now() });

export const askToOpenExport = (): Promise<void> =>
  withPath({ title: "Choose the export's folder", kind: 'folder' }, showExport);

/**
 * Chooses Docker for code from another person or a model. With no engine, asks whether to run it locally, and returns
 * undefined if the user declines.
 */
export async function sandboxForUntrustedCode(): Promise<{ sandbox: 'local' | 'docker' } | undefined> {
  if (await lab.hasEngine()) return { sandbox: 'docker' };
  const isConfirmed = await ask({
    title: "Run someone else's code?",
    action: 'Run on this machine',
    text: 'No Docker engine answers to contain it. It will run as your user, able to read your files and reach the network. Go on only if you trust whoever made it.',
  });
  return isConfirmed ? { sandbox: 'local' } : undefined;
}
