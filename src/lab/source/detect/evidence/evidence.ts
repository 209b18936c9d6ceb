import type { Tree } from '../../../core/index.ts';
import { cachedPerTree } from '../files.ts';
import { ciEvidence } from './ci.ts';
import { containerEvidence } from './containers.ts';
import { taskEvidence } from './tasks.ts';
import type { SetupEvidence } from './types.ts';

/** All that the app's CI, task and container files say, in that order of trust. */
export const readSetupEvidence = cachedPerTree((tree: Tree): SetupEvidence => {
  const all = [...ciEvidence(tree), ...taskEvidence(tree), ...containerEvidence(tree)];
  const images = all.flatMap((each) => each.images ?? []);
  const tagsOf = (name: RegExp) => images.flatMap((image) => name.exec(image)?.[1] ?? []);
  return {
    commands: all.flatMap((each) => each.commands ?? []),
    starts: all.flatMap((each) => each.starts ?? []),
    images,
    node: [...all.flatMap((each) => each.node ?? []), ...tagsOf(/(?:^|\/)node:(\d+)/)],
    python: [...all.flatMap((each) => each.python ?? []), ...tagsOf(/(?:^|\/)python:(3\.\d+)/)],
    env: all.flatMap((each) => each.env ?? []),
    healthPaths: all.flatMap((each) => each.healthPaths ?? []),
  };
});
