import { stringify } from 'yaml';
import type { CaseFile } from '../../../contract/case.ts';
import type { Drop } from '../../../contract/funnel.ts';
import { makePatch, treeOf, type Tree } from '../../core/index.ts';
import {
  findGuards,
  guarded,
  withAbsent,
  writeChecks,
  type Explored,
  type MadeCheck,
  type MutantCopy,
} from '../../engine/index.ts';
import { alternatives, jsonText, look, plant, sourcesOf, type Shape } from '../../source/index.ts';
import { fakedReplies } from './faked-replies.ts';
import { intentOf } from './intent.ts';
import { limitText, looserLimits } from './limits.ts';
import { AFTERMATH, readsItsWrite, stabiliseChecks, type ReadBackPolicy } from './settle.ts';
import { WITNESSES, type WitnessedBug } from './witness.ts';
import { walkedReport } from './write-report.ts';

const REMARKS: Record<ReadBackPolicy, string> = {
  none: '',
  pauses:
    '// This app goes on working after it has answered a write, so each write waits for the one before.\n',
  no_read_back:
    '// This app does not always read back what it wrote, so no control does. A fix that breaks an update or a delete can pass.\n',
};

export class Dropped extends Error {
  constructor(
    readonly code: Drop,
    detail = '',
    /** Nothing failed but controls that read what they wrote, so the app does not always answer the same. */
    readonly isUnsteady = false,
  ) {
    super(detail);
  }
}

export interface DraftedCase {
  files: Tree;
  buggy: Tree;
  title: string;
  /** The titles of the controls that read what they wrote. */
  delicate: string[];
  /** By their files' names. */
  probes: Record<string, Tree | undefined>;
}

export interface DraftOptions {
  explored: Explored;
  shapes: Shape[];
  /** How case.yaml names the host. */
  host: string;
  /** Another bug that the suite misses. A fix that brings it along overreaches, and its witness is a control. */
  beside?: WitnessedBug;
  care?: ReadBackPolicy;
}

/** A whole case for one bug, or for several at once. Its stub and partial fix are of the first bug, with the others mended. */
export async function draftCase(
  rig: MutantCopy,
  findings: [WitnessedBug, ...WitnessedBug[]],
  { explored, shapes, host, beside, care = 'none' }: DraftOptions,
): Promise<DraftedCase> {
  const { tree: clean, scope } = rig.copy.bench.host;
  const planted = (...bugs: WitnessedBug[]) =>
    plant(
      clean,
      bugs.map((each) => each.site),
      (path) => scope.isSource(path),
    );
  const [{ site, number, limit, inputs }] = findings;
  const buggy = planted(...findings);
  if (!buggy) throw new Dropped('untidy');

  const checks = await stabiliseChecks(rig, findings, beside?.witnesses.slice(0, 2) ?? [], explored, care);
  const witnessesOf = (finding: WitnessedBug) => checks.filter(({ bug }) => bug?.site === finding.number);
  if (findings.some((each) => witnessesOf(each).length < WITNESSES.least)) throw new Dropped('few_witnesses');

  const scripts = checks.map(({ script }) => script);
  const passes = async (switches: Parameters<MutantCopy['run']>[1], upTo = checks.length) => {
    const answers = await rig.run(scripts.slice(0, upTo), switches);
    return answers.map(
      (each, at) =>
        checks[at]?.expected.every(
          ({ view, right }) => jsonText(look(each.at(-1), view)) === jsonText(right),
        ) ?? false,
    );
  };
  const own = witnessesOf(findings[0]);
  const guardsAmong = (isUsable: (code: string) => boolean) =>
    findGuards(
      withAbsent(own.map(({ bug }) => new Map([...(bug?.seen ?? [])].filter(([code]) => isUsable(code))))),
      (mend) => passes({ on: [number], watch: number, mend }, own.length),
    );
  async function wrongFixes() {
    if (limit) return looserLimits(clean, site, limit);
    if (inputs.isBlind) return fakedReplies(planted(findings[0]) as Tree, site.file, own, checks);
    // A bug that shows for any input has only ids and the like to hard-code.
    const guards =
      (await guardsAmong((code) => !inputs.incidental.has(code))) ??
      (await guardsAmong((code) => inputs.incidental.has(code)));
    return (
      guards && { stub: guarded(clean, site, guards.stub), partial: guarded(clean, site, guards.partial) }
    );
  }
  const wrong = await wrongFixes();
  if (!wrong) throw new Dropped('no_probes');
  const withBeside = beside ? await passes({ on: [beside.number] }) : [];
  const overreaches =
    beside && withBeside.includes(false) && checks.every(({ bug }, at) => !bug || withBeside[at]);

  const probes: Record<string, Tree | undefined> = {
    'stub-lab': wrong.stub,
    'partial-lab': wrong.partial,
    'alternative-lab': alternatives(clean, site)[0],
    'overreach-lab': overreaches ? planted(beside) : undefined,
    ...Object.fromEntries(
      findings.slice(1).map((each, index) => [`partial-lab-${index + 2}`, planted(each)]),
    ),
  };

  const { files: written, detects, titles } = writeChecks(checks, REMARKS[care]);
  const facts = findings.flatMap((each) => (each.limit ? limitText(each.limit) : []));
  const { report, title, signature } = walkedReport(await reported(rig, findings, checks), facts);
  const shapeOf = (finding: WitnessedBug) => shapes.find(({ id }) => id === finding.site.shape);
  const origins = await Promise.all(
    findings
      .flatMap((each) => shapeOf(each) ?? [])
      .map((shape) => sourcesOf(rig.copy.bench.job.store, shape)),
  );
  const patternFrom = origins.flatMap((sources) => sources.slice(0, 1));
  const file: CaseFile = {
    version: 1,
    title,
    kind: findings.length > 1 ? 'combined' : site.family,
    host,
    signature,
    detects,
    expected_because: findings
      .map((each) => intentOf(witnessesOf(each), shapeOf(each)?.about ?? [], clean))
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
  const delicate = titles.filter(
    (_, at) => (checks[at]?.bug?.site ?? AFTERMATH) === AFTERMATH && readsItsWrite(scripts[at] ?? []),
  );
  return { files: treeOf(files), buggy, title, delicate, probes };
}

/** A report starts from a fresh install, as only the very first check does. */
async function reported(
  rig: MutantCopy,
  findings: WitnessedBug[],
  checks: MadeCheck[],
): Promise<MadeCheck[]> {
  const found: MadeCheck[] = [];
  for (const { number } of findings) {
    const check = checks.find(({ bug }) => bug?.site === number) as MadeCheck;
    const { view } = check.expected[0] as MadeCheck['expected'][number];
    const alone = async (on: number[]) => look((await rig.run([check.script], { on }))[0]?.at(-1), view);
    if (check.run === 1) found.push(check);
    else {
      const [right, wrong] = [await alone([]), await alone(findings.map((each) => each.number))];
      if (jsonText(right) === jsonText(wrong)) throw new Dropped('few_witnesses');
      found.push({
        ...check,
        run: 1,
        expected: [{ view, right }],
        bug: { site: number, wrong, seen: new Map() },
      });
    }
  }
  return found;
}
