// The user's own properties: Playwright files, of which each test should pass.
import { basename } from 'node:path';
import {
  filterTree,
  InputError,
  isFolder,
  LIMITS,
  readFolder,
  readLimited,
  treeOf,
  type Tree,
} from '../../core/index.ts';
import { CopyFailure, isAssertion, observe, specFiles } from '../../engine/index.ts';
import type { HuntCheckRunner } from './check-runner.ts';
import type { FindingConfirmer } from './confirmer.ts';
import { onHost } from './findings/rerun.ts';

/** Returns one tree for each file of tests, with the helpers in its folder. */
export async function readProperties(paths: string[]): Promise<Tree[]> {
  const trees: Tree[] = [];
  for (const path of paths) {
    const name = basename(path).replace(/(\.(spec|test))?(\.[jt]s)$/, '.spec$3');
    const all = (await isFolder(path))
      ? (await readFolder(path)).tree
      : treeOf({ [name]: await readLimited(path, LIMITS.yamlBytes) });
    const specs = specFiles(all);
    if (!specs.length)
      throw new InputError(
        `${path} has no Playwright tests. Give a .ts or .js file, or a folder with *.spec.ts files.`,
      );
    trees.push(...specs.map((spec) => filterTree(all, (each) => each === spec || !specs.includes(each))));
  }
  return trees;
}

/** Returns the number of tests that ran. */
export async function tryProperties(
  checkRunner: HuntCheckRunner,
  confirmer: FindingConfirmer,
  all: Tree[],
): Promise<number> {
  const { bench } = checkRunner;
  let count = 0;
  for (const checks of all) {
    const [file = ''] = specFiles(checks);
    const seen = await observe(bench, checks, [onHost(bench, checkRunner.copyName('properties'), 1)], {
      detects: () => true,
    }).catch((error: unknown) => {
      if (!(error instanceof CopyFailure)) throw error;
      bench.job.warn(`The properties in ${file} did not run. ${error.message}`);
      return [];
    });
    count += seen.length;
    for (const { title, outcome, errors, traffic } of seen) {
      if (outcome === 'passed' || outcome === 'skipped') continue;
      const failed = errors
        .find(isAssertion)
        ?.message.split('\n')[0]
        ?.replace(/^\w*Error( \[\w+\])?: /, '');
      if (!failed)
        bench.job.warn(
          `The property "${title}" ends in an error, and no failed assertion: ${errors[0]?.message.split('\n')[0]}`,
        );
      else
        await confirmer.takeCandidate({
          kind: 'own_property',
          errorSignature: `own_property ${file} ${title}`,
          title: `It does not hold that ${title}`,
          ...{ checks, check: { title, failsWith: failed } },
          signature: {
            inputs:
              traffic
                .slice(-10)
                .map(({ method, url }) => `${method} ${url}`)
                .join('\n') || `See ${file}`,
            precondition: `what ${file} does first`,
            assertion_that_fails: title,
            actual_output: '',
            env: 'any',
          },
        });
    }
  }
  return count;
}
