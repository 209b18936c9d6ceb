import { stringify } from 'yaml';
import type { CaseFile } from '../../../contract/case.ts';
import type { Drop } from '../../../contract/funnel.ts';
import { makePatch, treeOf, type Tree } from '../../core/index.ts';
import {
  findGuards,
  guarded,
  withAbsent,
  writeChecks,
  type Bench,
  type Explored,
  type MadeCheck,
  type MutantCopy,
} from '../../engine/index.ts';
import {
  alternatives,
  jsonText,
  look,
  plant,
  sourcesOf,
  type Script,
  type Shape,
} from '../../source/index.ts';
import { fakedReplies } from './faked-replies.ts';
import { describeIntent } from './intent.ts';
import { limitText, looserLimits } from './limits.ts';
import { readsItsWrite, stabiliseChecks, WRITE_PAUSE_MS, type ReadBackPolicy } from './stabilise-checks.ts';
import { WITNESS_COUNT, type WitnessedBug } from './witness.ts';
import { walkedReport } from './write-report.ts';

const READ_BACK_COMMENTS: Record<ReadBackPolicy, string> = {
  none: '',
  pauses:
    '// This app goes on working after it has answered a write, so each write waits for the one before.\n',
  no_read_back:
    '// This app does not always read back what it wrote, so no control does. A fix that breaks an update or a delete can pass.\n',
};

/** Thrown when a bug cannot become a case. The walk records `code`, and continues with other bugs. */
export class Dropped extends Error {
  constructor(
    readonly code: Drop,
    detail = '',
    /** Only controls that read their own writes failed, which means that the app's answers are not repeatable. */
    readonly isReadBackFlaky = false,
  ) {
    super(detail);
  }
}

export interface DraftedCase {
  files: Tree;
  buggy: Tree;
  title: string;
  /** The titles of the controls that read their own writes. */
  readBackControls: string[];
  /** The requests of each check, those that detect a bug first, and of the checks that the report gives. */
  scripts: Script[];
  reportedScripts: Script[];
  /** Set for an app that goes on working after it has answered a write. */
  writePauseMs?: number;
  /** The probes' trees, by file name without the extension. */
  probes: Record<string, Tree | undefined>;
}

export interface DraftOptions {
  bench: Bench;
  explored: Explored;
  shapes: Shape[];
  /** How case.yaml names the host. */
  host: string;
  /**
   * Another bug that the suite misses. The overreach probe is a fix that introduces it, and its witnesses become
   * controls.
   */
  otherBug?: WitnessedBug;
  readBackPolicy?: ReadBackPolicy;
}

const isWitnessOf = ({ bug }: MadeCheck, site: number) =>
  bug?.role.kind === 'witness' && bug.role.site === site;

/**
 * Drafts a complete case for one or more bugs. The stub and the partial fix get the first bug wrong and fix the others.
 */
export async function draftCase(
  mutantCopy: MutantCopy,
  bugs: [WitnessedBug, ...WitnessedBug[]],
  { bench, explored, shapes, host, otherBug, readBackPolicy = 'none' }: DraftOptions,
): Promise<DraftedCase> {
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
    readBackPolicy,
  );
  const witnessesOf = (each: WitnessedBug) => checks.filter((check) => isWitnessOf(check, each.number));
  if (bugs.some((each) => witnessesOf(each).length < WITNESS_COUNT.min)) throw new Dropped('few_witnesses');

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
    'alternative-lab': alternatives(clean, site)[0],
    'overreach-lab': overreaches ? planted(otherBug) : undefined,
    ...Object.fromEntries(bugs.slice(1).map((each, index) => [`partial-lab-${index + 2}`, planted(each)])),
  };

  const { files: written, detects, titles } = writeChecks(checks, READ_BACK_COMMENTS[readBackPolicy]);
  const facts = bugs.flatMap((each) => (each.limit ? limitText(each.limit) : []));
  const reported = await checksForReport(mutantCopy, bugs, checks);
  const { report, title, signature } = walkedReport(reported, facts);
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
    expected_because: bugs
      .map((each) => describeIntent(witnessesOf(each), shapeOf(each)?.about ?? [], clean))
      .join('\n'),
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
    scripts,
    reportedScripts: reported.map(({ script }) => script),
    writePauseMs: readBackPolicy === 'none' ? undefined : WRITE_PAUSE_MS,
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
