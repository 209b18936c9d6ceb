// Takes survivors through witnesses, a draft and admission, until there are enough cases.
import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Baseline } from '../../contract/host.ts';
import { randomId } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { compare } from '../base/text.ts';
import { caseOf } from '../case/case.ts';
import { rememberCase } from '../case/library.ts';
import { CopyFailure, type Bench } from '../copy/bench.ts';
import { runJob, Stopped, type Lab } from '../job/job.ts';
import { giveaways } from '../qualify/giveaways.ts';
import { prove } from '../qualify/prove.ts';
import { bindJob, keepProof } from '../qualify/record.ts';
import type { SandboxChoice } from '../sandbox/backends.ts';
import type { Site } from '../shape/sites.ts';
import { lint, newLintErrors, type LintRun } from '../suite/lint.ts';
import { keyOfScript } from '../traffic/script.ts';
import { writeFolder } from '../tree/folder.ts';
import type { Candidates } from './candidates.ts';
import { draftCase, Dropped, type Drafted, type DraftOptions } from './draft.ts';
import type { Rig, WithRig } from '../probe/rig.ts';
import { allEnded } from './survivors.ts';
import { findWitnesses, symptomOf, WITNESSES, type Finding, type Witness } from './witness.ts';

/** Survivors are taken so many at a time on any machine, so that a seed gives the same cases on all. */
const WAVE = 4;

export interface Making extends Omit<DraftOptions, 'beside'> {
  lab: Lab;
  bench: Bench & { baseline: Baseline };
  sandbox: SandboxChoice;
  jobs?: number;
  withRig: WithRig;
  sites: Site[];
  candidates: Candidates;
  count: number;
  seed: string;
  out: string;
  /** Bugs in one case. */
  bugs: number;
}

export async function makeCases(making: Making): Promise<void> {
  const { bench, candidates, sites, explored, seed } = making;
  const { job, host } = bench;
  const queue = pLimit(making.jobs ?? bench.backend.capacity);
  const missing = () => making.count - candidates.result().cases.length;
  /** Bugs that have witnesses, whatever became of them. */
  const found: Finding[] = [];
  let ready: Finding[] = [];
  let cleanLint: Promise<LintRun[]> | undefined;
  let rigs = 0;
  const onRig = <T>(name: string, work: (rig: Rig) => Promise<T>) =>
    queue(() => making.withRig(`${name} ${++rigs}`, work));

  async function search(site: Site): Promise<Finding | undefined> {
    const finding = await onRig('search', (rig) =>
      findWitnesses(rig, site, sites.indexOf(site), explored, seed),
    ).catch((error: unknown) => {
      // The bug may keep the app from starting.
      if (!(error instanceof CopyFailure)) throw error;
    });
    const [first] = finding?.witnesses ?? [];
    const isEnough = (finding?.witnesses.length ?? 0) >= WITNESSES.least;
    candidates.update([site], () =>
      isEnough ? { stage: 'witnessed' } : { dropped: first ? 'few_witnesses' : 'no_witness' },
    );
    return finding && first ? finding : undefined;
  }

  async function admit({ files, buggy, title }: Drafted, group: Finding[]): Promise<string> {
    const dir = folderFor(making.out, title, group);
    const kase = caseOf(files, dir);
    const [tell] = giveaways(host, kase, buggy);
    if (tell) throw new Dropped('gives_away', tell);
    const clean = { tree: host.tree, seeds: 'clean' as const };
    const before = await (cleanLint ??= lint(bench, 'lint clean', clean));
    const [error] = newLintErrors(
      before,
      await lint(bench, 'lint buggy', { tree: buggy, seeds: 'buggy', after: clean }),
    );
    if (error) throw new Dropped('gives_away', `\`${error.command}\` has a new error: ${error.lines[0]}`);

    job.note(`Admitting: ${title}`);
    const { lab, sandbox, jobs } = making;
    const result = await runJob(
      lab,
      { kind: 'qualify', subject: dir },
      { signal: job.signal },
      async (own) => {
        await bindJob(lab, own.id, kase, host, 'admission');
        const proved = await prove(own, host, kase, {
          profile: 'admission',
          sandbox,
          jobs,
          baseline: bench.baseline,
        });
        if (proved.proof) await keepProof(lab, own.id, proved.proof);
        return proved.result;
      },
    );
    job.assertUnbroken();
    const [reason] = result.reasons;
    if (reason?.code === 'cancelled' || reason?.code === 'interrupted') throw new Stopped(reason.code);
    if (result.verdict !== 'qualified') throw new Dropped('refused', `${reason?.code}: ${reason?.message}`);

    const draft = join(making.out, `.bugwalk-case-${randomId()}`);
    try {
      await writeFolder(draft, files);
      await rename(draft, dir);
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
    await rememberCase(lab, dir);
    return dir;
  }

  const drop = (group: Finding[]) => (error: unknown) => {
    if (!(error instanceof Dropped)) throw error;
    candidates.update(
      group.map(({ site }) => site),
      () => ({ dropped: error.code, detail: error.message || undefined }),
    );
    return undefined;
  };

  const reachable = new Set(explored.leads.flatMap(({ reach }) => [...reach.keys()]));
  candidates.update(
    candidates.at('survived', sites).filter((site) => !reachable.has(sites.indexOf(site))),
    () => ({ dropped: 'unreached' }),
  );

  while (missing() > 0) {
    const groups = groupsOf(ready, making.bugs).slice(0, missing());
    if (!groups.length) {
      const wave = nextWave(candidates, sites, seed);
      if (!wave.length) return;
      found.push(...(await allEnded(wave.map(search))).filter((each) => each !== undefined));
      for (const finding of found.filter(({ site }) => wave.includes(site) && !candidates.of(site).dropped)) {
        const first = finding.witnesses[0] as Witness;
        const symptom = sha256(`${symptomOf(first)} ${keyOfScript(first.script)}`).slice(0, 16);
        const { file, line } = finding.site;
        const twin = candidates.all.find(
          (each) =>
            each.symptom &&
            !each.dropped &&
            (each.symptom === symptom || (each.file === file && each.line === line)),
        );
        candidates.update([finding.site], () =>
          twin ? { dropped: 'duplicate', detail: twin.id } : { symptom },
        );
        if (!twin) ready.push(finding);
      }
      continue;
    }
    ready = ready.filter((finding) => !groups.flat().includes(finding));
    const drafts = await allEnded(
      groups.map((group) =>
        onRig('draft', (rig) => draftCase(rig, group, { ...making, beside: nearest(found, group) })).catch(
          drop(group),
        ),
      ),
    );
    for (const [index, group] of groups.entries()) {
      const draft = drafts[index];
      const dir = draft && (await admit(draft, group).catch(drop(group)));
      if (dir)
        candidates.update(
          group.map(({ site }) => site),
          () => ({ stage: 'qualified', dir }),
        );
    }
  }
}

/** The survivors whose shapes and files have had the fewest turns. */
function nextWave(candidates: Candidates, sites: Site[], seed: string): Site[] {
  const turns = new Map<string, number>();
  const count = ({ shape, file }: { shape: string; file: string }, weight: number) => {
    turns.set(shape, (turns.get(shape) ?? 0) + 2 * weight);
    turns.set(file, (turns.get(file) ?? 0) + weight);
  };
  for (const each of candidates.all) {
    if (each.symptom && !each.dropped) count(each, 3);
    else if (each.dropped && !['untidy', 'never_run', 'caught', 'unreached'].includes(each.dropped))
      count(each, 1);
  }
  const order = new Map(candidates.at('survived', sites).map((site) => [site, sha256(`${seed} ${site.id}`)]));
  const cost = ({ shape, file }: Site) => (turns.get(shape) ?? 0) + (turns.get(file) ?? 0);
  const wave: Site[] = [];
  for (
    let next;
    wave.length < WAVE &&
    ([next] = [...order].sort(([a, x], [b, y]) => cost(a) - cost(b) || compare(x, y))) &&
    next;
  ) {
    wave.push(next[0]);
    order.delete(next[0]);
    count(next[0], 3);
  }
  return wave;
}

/** Groups of bugs in different files. */
function groupsOf(findings: Finding[], size: number): [Finding, ...Finding[]][] {
  const groups: [Finding, ...Finding[]][] = [];
  for (const finding of findings) {
    const open = groups.find(
      (group) => group.length < size && group.every(({ site }) => site.file !== finding.site.file),
    );
    if (open) open.push(finding);
    else groups.push([finding]);
  }
  return groups.filter((group) => group.length === size);
}

function nearest(found: Finding[], group: [Finding, ...Finding[]]): Finding | undefined {
  const { file, line } = group[0].site;
  const distance = ({ site }: Finding) => (site.file === file ? Math.abs(site.line - line) : 1e6);
  const isApart = ({ site }: Finding) =>
    group.every(
      (each) => each.site.file !== site.file || each.site.end <= site.start || site.end <= each.site.start,
    );
  return found.filter(isApart).sort((a, b) => distance(a) - distance(b))[0];
}

/** Named after the symptom, since the name must not give the cause away. */
function folderFor(out: string, title: string, group: Finding[]): string {
  const words =
    title
      .toLowerCase()
      .split(', and ')[0]
      ?.match(/[a-z\d]+/g) ?? [];
  const name = words
    .filter((word) => !/^(api|id|v\d|gives|the|a|that|it|with|answers|should|request)$/.test(word))
    .join('-');
  const stem = join(
    out,
    `${name.slice(0, 50)}-${sha256(group.map(({ site }) => site.id).join()).slice(0, 4)}`,
  );
  let dir = stem;
  for (let count = 2; existsSync(dir); count++) dir = `${stem}-${count}`;
  return dir;
}
