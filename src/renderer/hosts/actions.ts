import { create } from 'zustand';
import { removalLines } from '../../contract/host-removal.ts';
import { lab } from '../lab/connection.ts';
import { saveAll } from '../lab/useText.ts';
import { ask, withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { showToast } from '../shell/toasts.tsx';

/** For each host, the lab's notes from detecting its host file. */
export const useHostNotes = create<Record<string, string[] | undefined>>(() => ({}));

export async function pinAndShowHost(dir: string, detect: boolean): Promise<void> {
  const { name, notes } = await lab.pinHost({ dir, detect });
  useHostNotes.setState({ [name]: notes });
  go({ screen: 'hosts', host: name });
}

export const askToAddHost = (): Promise<void> =>
  withPath({ title: "Choose the app's folder", kind: 'folder' }, (dir) => pinAndShowHost(dir, false));

export const askToRemoveHost = (name: string): Promise<boolean> =>
  ask({
    title: `Remove ${name}?`,
    action: 'Remove',
    text: "The app's folder, your cases and a host file that you have edited all stay. Cases on this host cannot run until you add it again.",
    async submit() {
      await saveAll();
      const removed = await lab.removeHost(name);
      useHostNotes.setState({ [name]: undefined });
      showToast(
        removed.kept.length || removed.cases.length ? 'warn' : 'good',
        removalLines(removed).join('\n'),
      );
    },
  });
