import { lab } from '../lab/connection.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';

/** It is verified each time that it is opened. */
export const showExport = (path: string): void => go({ screen: 'share', path, openedAt: Date.now() });

export const askToOpenExport = (): Promise<void> =>
  withPath({ title: "Choose the export's folder", kind: 'folder' }, showExport);

/** Someone else's code, or a model's, runs in Docker. With no engine it runs here only after a yes; a no gives nothing. */
export async function sandboxForStranger(): Promise<{ sandbox: 'local' | 'docker' } | undefined> {
  if (await lab.hasEngine()) return { sandbox: 'docker' };
  const isYes = await ask({
    title: "Run someone else's code?",
    action: 'Run on this machine',
    text: 'No Docker engine answers to contain it. It will run as your user, able to read your files and reach the network. Go on only if you trust whoever made it.',
  });
  return isYes ? { sandbox: 'local' } : undefined;
}
