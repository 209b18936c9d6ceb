import { create } from 'zustand';
import { lab } from '../lab/connection.ts';
import { withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';

/** By host, what the lab said as it worked out the host file. */
export const useHostNotes = create<Record<string, string[] | undefined>>(() => ({}));

export async function pinHost(dir: string, detect: boolean): Promise<void> {
  const { name, notes } = await lab.pinHost({ dir, detect });
  useHostNotes.setState({ [name]: notes });
  go({ screen: 'hosts', host: name });
}

export const addHost = (): Promise<void> =>
  withPath({ title: "Choose the app's folder", kind: 'folder' }, (dir) => pinHost(dir, false));
