import { stringify } from 'yaml';
import type { CaseFile } from '../../../contract/case.ts';
import { makePatch, treeOf, type Tree } from '../../core/index.ts';
import {
  findGuards,
  guarded,
  withAbsent,
  writeChecks,
  type MadeCheck,
  type MutantCopy,
} from '../../engine/index.ts';
import {
  alternatives,
  fixInCallers,
  jsonText,
  look,
  plant,
  sourcesOf,
  type Script,
} from '../../source/index.ts';
import { describeCase, type DescribeOptions } from './describe.ts';
import { Dropped } from './dropped.ts';
import { fakedReplies } from './faked-replies.ts';
import { looserLimits } from './limits.ts';
import { rewordedReplies } from './reworded-replies.ts';
import { readsItsWrite, stabiliseChecks } from './stabilise-checks.ts';
import type { Surveyed } from './survey.ts';
import { WITNESS_COUNT, type WitnessedBug } from './witness.ts';

const SETTLING_COMMENT =
  '// This app goes on working after it has answered a write, so the next request waits.\n';

export interface DraftedCase {
  files: Tree;
  buggy: Tree;
  title: string;
  /** The titles of the controls that read their own writes. */
  readBackControls: string[];
  /** The requests of the checks that detect a bug, and of the controls. */
  witnesses: Script[];
  controls: Script[];
  /** The probes' trees, by file name without the extension. */
  probes: Record<string, Tree | undefined>;
}

export interface DraftOptions extends DescribeOptions {
  explored: Surveyed;
  /** How case.yaml names the host. */
  host: string;
  /**
   * Another bug that the suite misses. The overreach probe is a fix that introduces it, and its witnesses become
   * controls.
   */
  otherBug?: WitnessedBug;
  /** How long the app needs to settle after it has answered a write. */
  settleMs?: number;
}

const isWitnessOf = ({ bug }: MadeCheck, site: number) =>
  bug?.role.kind === 'witness' && bug.role.site === site;

/**
 * Drafts a complete case for one or more bugs. The stub and the partial fix get the first bug wrong and fix the others.
 */
export async function draftCase(
  mutantCopy: MutantCopy,
  bugs: [WitnessedBug, ...WitnessedBug[]],
  options: DraftOptions,
): Promise<DraftedCase> {
  const { bench, explored, shapes, host, otherBug, settleMs } = options;
  const { tree: clean, scope } = bench.host;
  const planted = (...chosen: WitnessedBug[]) =>
    plant(
      clean,
      chosen.map((each) => each.site),
      (path) => scope.isSource(path),
    );
  const [{ site, number, limit, inputs }] = bugs;
  const buggy = planted(...bugs);
  if (!buggy) throw new Dropped('untidy');

  const checks = await stabiliseChecks(
    mutantCopy,
    bugs,
    otherBug?.witnesses.slice(0, 2) ?? [],
    explored,
    settleMs,
  );
  const witnessesOf = (each: WitnessedBug) => checks.filter((check) => isWitnessOf(check, each.number));
  if (bugs.some((each) => witnessesOf(each).length < WITNESS_COUNT.min)) throw new Dropped('few_witnesses');

  const reported = await checksForReport(mutantCopy, bugs, checks);
  const shown = bugs.map((bug, at) => ({
    bug,
    witnesses: witnessesOf(bug),
    reported: reported[at] as MadeCheck,
    isAtLoad: explored.ties.has(bug.number),
  }));
  const { report, title, signature, expected_because } = await describeCase(shown, buggy, options);

  const scripts = checks.map(({ script }) => script);
  const passes = async (switches: Parameters<MutantCopy['run']>[1], upTo = checks.length) => {
    const answers = await mutantCopy.run(scripts.slice(0, upTo), switches);
    return answers.map(
      (each, at) =>
        checks[at]?.expected.every(
          ({ view, right }) => jsonText(look(each.at(-1), view)) === jsonText(right),
        ) ?? false,
    );
  };
  const firstBugWitnesses = witnessesOf(bugs[0]);
  const guardsAmong = (isUsable: (code: string) => boolean) =>
    findGuards(
      withAbsent(
        firstBugWitnesses.map(
          ({ bug }) => new Map([...(bug?.seen ?? [])].filter(([code]) => isUsable(code))),
        ),
      ),
      (mend) => passes({ on: [number], watch: number, mend }, firstBugWitnesses.length),
    );
  async function wrongFixes() {
    if (limit) return looserLimits(clean, site, limit);
    if (inputs.seesNoInput)
      return fakedReplies(planted(bugs[0]) as Tree, site.file, firstBugWitnesses, checks);
    // If a bug shows for any input, only incidental values such as ids are left to hard-code.
    const guards =
      (await guardsAmong((code) => !inputs.incidental.has(code))) ??
      (await guardsAmong((code) => inputs.incidental.has(code)));
    return (
      guards && { stub: guarded(clean, site, guards.stub), partial: guarded(clean, site, guards.partial) }
    );
  }
  const wrong = await wrongFixes();
  if (!wrong) throw new Dropped('no_probes');
  const passesWithOtherBug = otherBug ? await passes({ on: [otherBug.number] }) : [];
  const overreaches =
    otherBug &&
    passesWithOtherBug.includes(false) &&
    checks.every(({ bug }, at) => !bug || passesWithOtherBug[at]);

  const probes: Record<string, Tree | undefined> = {
    'stub-lab': wrong.stub,
    'partial-lab': wrong.partial,
    'alternative-lab':
      (bugs.length === 1 && fixInCallers(clean, buggy, site, (path) => scope.isSource(path))) ||
      alternatives(clean, site)[0],
    'alternative-lab-2': rewordedReplies(
      clean,
      site.file,
      bugs.flatMap(witnessesOf),
      explored.screens.flatMap(({ watched }) => watched.served),
    ),
    'overreach-lab': overreaches ? planted(otherBug) : undefined,
    ...Object.fromEntries(bugs.slice(1).map((each, index) => [`partial-lab-${index + 2}`, planted(each)])),
  };

  const { files: written, detects, titles } = writeChecks(checks, settleMs ? SETTLING_COMMENT : '');
  const shapeOf = (bug: WitnessedBug) => shapes.find(({ id }) => id === bug.site.shape);
  const origins = await Promise.all(
    bugs.flatMap((each) => shapeOf(each) ?? []).map((shape) => sourcesOf(bench.job.store, shape)),
  );
  const patternFrom = origins.flatMap((sources) => sources.slice(0, 1));
  const file: CaseFile = {
    version: 1,
    title,
    kind: bugs.length > 1 ? 'combined' : site.family,
    host,
    signature,
    detects,
    expected_because,
    ...(patternFrom.length > 0 && { pattern_from: patternFrom }),
  };
  const files: Record<string, Buffer | string> = {
    'case.yaml': stringify(file, { lineWidth: 0 }),
    'bug.patch': await makePatch(clean, buggy),
    'report.md': report,
    ...Object.fromEntries(Object.entries(written).map(([name, text]) => [`checks/${name}`, text])),
  };
  for (const [name, tree] of Object.entries(probes))
    if (tree) files[`probes/${name}.patch`] = await makePatch(buggy, tree);
  const readBackControls = titles.filter(
    (_, at) => checks[at]?.bug?.role.kind !== 'witness' && readsItsWrite(scripts[at] ?? []),
  );
  return {
    files: treeOf(files),
    buggy,
    title,
    readBackControls,
    probes,
    witnesses: scripts.filter((_, at) => checks[at]?.bug),
    controls: scripts.filter((_, at) => !checks[at]?.bug),
  };
}

/**
 * Returns one check per bug for the report. A report starts from a fresh install, but only the first check ran on one,
 * so the others are run again alone.
 */
async function checksForReport(
  mutantCopy: MutantCopy,
  bugs: WitnessedBug[],
  checks: MadeCheck[],
): Promise<MadeCheck[]> {
  const found: MadeCheck[] = [];
  for (const { number } of bugs) {
    const check = checks.find((each) => isWitnessOf(each, number)) as MadeCheck;
    const { view } = check.expected[0] as MadeCheck['expected'][number];
    const alone = async (on: number[]) =>
      look((await mutantCopy.run([check.script], { on }))[0]?.at(-1), view);
    if (check.run === 1) found.push(check);
    else {
      const [right, wrong] = [await alone([]), await alone(bugs.map((each) => each.number))];
      if (jsonText(right) === jsonText(wrong)) throw new Dropped('few_witnesses');
      found.push({
        ...check,
        run: 1,
        expected: [{ view, right }],
        bug: { role: { kind: 'witness', site: number }, wrong, seen: new Map() },
      });
    }
  }
  return found;
}
