// The commands that the part `kills` kills. To add one, add an entry to KILL_TARGETS, and any model that it calls to MODELS.
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import type { Evaluation, EvaluationRow } from '../../src/contract/evaluation.ts';
import { hostFile, search, writeFiles, writeTinyCase } from '../../test/support/fixtures.ts';
import { saveProbes, SUBMIT, TINY, TINY_PROBES, TINY_SPEC, write } from '../../test/support/scripts.ts';
import type { AdmittedCase } from './soak.ts';
import type { CommandJson, SoakWorkspace } from './workspace.ts';

export interface KillTarget {
  /** The command. It is given again with the same `dir`, a folder of its own, until it has run to its end. */
  args(dir: string, admitted: AdmittedCase): string[];
  /** Whether a run that exited with 0 did its work. */
  isDone(json: CommandJson, dir: string, workspace: SoakWorkspace): boolean | Promise<boolean>;
  needsEngine?: boolean;
  /**
   * A step of a few milliseconds would never be hit by chance. So every other kill is triggered by an event: a
   * change in `dir`, or a call to a model. `among` is about how many such events one run has.
   */
  trigger?: { at: 'change' | 'call'; among: number };
}

const fixingTo = (wanted: string) => ({
  *solver() {
    yield write({ 'app/src/search.js': search(wanted) });
    yield SUBMIT;
  },
});

/** The scripted models, by their names in settings.yaml. Every reply has the scripted provider's usual usage. */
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

export const KILL_TARGETS: Record<string, KillTarget> = {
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
    // A second case would mean that the walk had forgotten the first.
    isDone: ({ outcome }, dir) => outcome === 'complete' && readdirSync(join(dir, 'walked')).length === 1,
  },
  race: {
    trigger: { at: 'call', among: 11 },
    needsEngine: true,
    args(dir, { app }) {
      writeFiles(dir, { 'spec.yaml': stringify({ version: 1, host: app, ...TINY_SPEC }) });
      // A race that was killed after it had delivered its case wants a new folder.
      const out = join(dir, `case-${readdirSync(dir).length}`);
      return ['race', join(dir, 'spec.yaml'), '--model', 'author', '--budget', '1', '--out', out];
    },
    isDone: ({ outcome }) => outcome === 'delivered',
  },
  evaluation: {
    trigger: { at: 'call', among: 4 },
    needsEngine: true,
    args: (_, admitted) => ['evaluate', admitted.case, '--model', 'right', 'wrong', '--budget', '5'],
    async isDone(json, _, workspace) {
      const graded = (json.results as Evaluation['results'])
        .filter(({ ending }) => ending !== 'interrupted')
        .map(({ solver, outcome }) => `${solver} ${outcome}`);
      // An unfinished evaluation would mean that the command had started anew instead of resuming.
      const all = (await workspace.runOrThrow(['evaluation'])).json.evaluations as EvaluationRow[];
      return (
        graded.sort().join() === 'right resolved,wrong unresolved' &&
        all.every(({ outcome }) => outcome === 'complete')
      );
    },
  },
  export: {
    trigger: { at: 'change', among: 10 },
    args: (dir, admitted) => ['export', admitted.case, '--out', dir],
    isDone: ({ files }, dir) => Array.isArray(files) && files.length === readdirSync(dir).length,
  },
  grade: {
    args: (_, admitted) => ['grade', admitted.export, admitted.fix, '--sandbox', 'local'],
    isDone: ({ outcome }) => outcome === 'resolved',
  },
};
