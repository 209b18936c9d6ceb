// What `kills` kills. To add a kind, add an entry to KINDS, and any model that it calls to MODELS.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import type { Evaluation, EvaluationRow } from '../../src/contract/evaluation.ts';
import { hostFile, search, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { saveProbes, SUBMIT, TINY, TINY_PROBES, TINY_SPEC, write } from '../../test/support/scripts.ts';
import type { Answer, Ground } from './ground.ts';
import type { Admitted } from './soak.ts';

export interface Kind {
  /** The command. It is given again with the same `dir`, a folder of its own, until it has run to its end. */
  args(dir: string, admitted: Admitted): string[];
  /** Whether a run that exited with 0 did its work. */
  isDone(json: Answer, dir: string, ground: Ground): boolean | Promise<boolean>;
  needsEngine?: boolean;
  /**
   * What is over in a few milliseconds would never be hit by chance. So every other kill comes at one of about
   * this many changes in `dir`, or calls to a model.
   */
  aim?: { at: 'change' | 'call'; among: number };
}

const fixingTo = (wanted: string) => ({
  *solver() {
    yield write({ 'app/src/search.js': search(wanted) });
    yield SUBMIT;
  },
});

/** By their names in settings.yaml. Every reply has the scripted provider's usual usage. */
export const MODELS = {
  author: {
    *author() {
      yield write(TINY);
      yield SUBMIT;
    },
    probes: () => saveProbes(TINY_PROBES),
  },
  right: fixingTo(TINY_PROBES.alternative),
  wrong: fixingTo(TINY_PROBES.partial),
};

/** A host that the workspace has not seen, so that its install, build and baseline can be hit too. */
const newHost = (dir: string, changes = {}) =>
  writeTinyCase(dir, { host: { 'bugwalk.yaml': hostFile({ env: { SERIES: basename(dir) }, ...changes }) } });

export const KINDS: Record<string, Kind> = {
  qualify: {
    args: (dir) => ['qualify', newHost(dir, { build: 'cp -r src out', start: 'node out/server.js' }).case],
    isDone: ({ verdict }) => verdict === 'qualified',
  },
  walk: {
    args: (dir) => [
      'walk',
      newHost(dir).app,
      '--only',
      'src/search.js',
      '--count',
      '1',
      '--out',
      join(dir, 'walked'),
    ],
    // A second case would mean that it had forgotten the first.
    isDone: ({ outcome }, dir) => outcome === 'complete' && readdirSync(join(dir, 'walked')).length === 1,
  },
  race: {
    aim: { at: 'call', among: 11 },
    needsEngine: true,
    args(dir, { app }) {
      writeFiles(dir, { 'spec.yaml': stringify({ version: 1, host: app, ...TINY_SPEC }) });
      // A race does not resume, and wants a new folder.
      const out = join(dir, `case-${readdirSync(dir).length}`);
      return ['race', join(dir, 'spec.yaml'), '--model', 'author', '--budget', '1', '--out', out];
    },
    isDone: ({ outcome }) => outcome === 'delivered',
  },
  evaluation: {
    aim: { at: 'call', among: 4 },
    needsEngine: true,
    args: (_, admitted) => ['evaluate', admitted.case, '--model', 'right', 'wrong', '--budget', '5'],
    async isDone(json, _, ground) {
      const graded = (json.results as Evaluation['results'])
        .filter(({ ending }) => ending !== 'interrupted')
        .map(({ solver, outcome }) => `${solver} ${outcome}`);
      // An unfinished one would mean that it had started anew.
      const all = (await ground.must(['evaluation'])).json.evaluations as EvaluationRow[];
      return (
        graded.sort().join() === 'right resolved,wrong unresolved' &&
        all.every(({ outcome }) => outcome === 'complete')
      );
    },
  },
  export: {
    aim: { at: 'change', among: 10 },
    args: (dir, admitted) => ['export', admitted.case, '--out', dir],
    isDone: ({ files }, dir) => Array.isArray(files) && files.length === readdirSync(dir).length,
  },
  grade: {
    args: (_, admitted) => ['grade', admitted.export, admitted.fix, '--sandbox', 'local'],
    isDone: ({ outcome }) => outcome === 'resolved',
  },
};
