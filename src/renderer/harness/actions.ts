import { lab } from '../lab/connection.ts';
import { withPath } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';

export const askToScoreHarnesses = (): Promise<void> =>
  withPath({ title: 'Choose the project whose fuzz harnesses to run', kind: 'folder' }, async (project) =>
    go({ screen: 'jobs', job: await lab.startHarnessScore(project) }),
  );
