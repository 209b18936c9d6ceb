import type { Tree } from '../../../core/index.ts';
import { perTree } from '../files.ts';
import { ciFindings } from './ci.ts';
import { containerFindings } from './containers.ts';
import { taskFindings } from './tasks.ts';
import type { SetupEvidence } from './types.ts';

/** All that the app's CI, task and container files say, in that order of trust. */
export const evidenceOf = perTree((tree: Tree): SetupEvidence => {
  const all = [...ciFindings(tree), ...taskFindings(tree), ...containerFindings(tree)];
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
