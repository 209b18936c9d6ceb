// Takes survivors through witnesses, a draft and admission, until there are enough cases.
import pLimit from 'p-limit';
import { sha256 } from '../base/hash.ts';
import type { Rig } from '../probe/rig.ts';
import type { Site } from '../shape/sites.ts';
import { keyOfScript } from '../traffic/script.ts';
import { Admissions, Unsteady, type Admitting } from './admissions.ts';
import { draftCase, Dropped, type DraftOptions } from './draft.ts';
import { groupsOf, nearest, nextWave } from './order.ts';
import type { Ground } from './survey.ts';
import { allEnded } from './survivors.ts';
import { findWitnesses, symptomOf, WITNESSES, type Finding, type Witness } from './witness.ts';

export interface Making extends Ground, Admitting, Omit<DraftOptions, 'beside' | 'readsOnly'> {
  count: number;
  /** Bugs in one case. */
  bugs: number;
}

/** Cases that are being drafted or admitted, or wait for that. */
const MOST_AHEAD = 3;

interface Ready extends Pick<DraftOptions, 'beside'> {
  group: [Finding, ...Finding[]];
}

export async function makeCases(making: Making): Promise<void> {
  const { bench, candidates, sites, explored, seed } = making;
  const admissions = new Admissions(making);
  const queue = pLimit(making.jobs ?? bench.backend.capacity);
  const missing = () => making.count - candidates.result().cases.length;
  /** Bugs that have witnesses, whatever became of them. */
  const found: Finding[] = [];
  /** Those that wait for another to be combined with. */
  let single: Finding[] = [];
  const ready: Ready[] = [];
  /** Most bugs that show at all show at once, so the long search waits until each has had a short one. */
  const putOff = new Set<Site>();
  /** Whether the app has been seen to answer the same requests in two ways. */
  let isUnsteady = false;
  let rigs = 0;
  const onRig = <T>(name: string, work: (rig: Rig) => Promise<T>) =>
    queue(() => making.withRig(`${name} ${++rigs}`, work));

  async function search(site: Site): Promise<Finding | undefined> {
    const isShort = !putOff.has(site);
    const finding = await onRig('search', (rig) =>
      findWitnesses(
        rig,
        site,
        sites.indexOf(site),
        explored,
        isShort ? seed : `${seed} again`,
        isShort ? 1 : undefined,
      ),
    );
    const [first] = finding.witnesses;
    if (!first && isShort) return void putOff.add(site);
    const isEnough = finding.witnesses.length >= WITNESSES.least;
    candidates.update([site], () =>
      isEnough ? { stage: 'witnessed' } : { dropped: first ? 'few_witnesses' : 'no_witness' },
    );
    return first ? finding : undefined;
  }

  async function make({ group, beside }: Ready): Promise<void> {
    const own = group.map(({ site }) => site);
    const readsOnly = isUnsteady;
    const draft = await onRig('draft', (rig) => draftCase(rig, group, { ...making, readsOnly, beside }));
    try {
      const dir = await admissions.admit(draft, own);
      candidates.update(own, () => ({ stage: 'qualified', dir }));
    } catch (error) {
      if (readsOnly || !(error instanceof Unsteady)) throw error;
      if (!isUnsteady) bench.job.note('A check was unsteady, so controls only read from here on.');
      isUnsteady = true;
      await make({ group, beside });
    }
  }

  const drop = (group: Finding[]) => (error: unknown) => {
    if (!(error instanceof Dropped)) throw error;
    candidates.update(
      group.map(({ site }) => site),
      () => ({ dropped: error.code, detail: error.message || undefined }),
    );
  };

  /** What becomes of a draft has no part in this, so the order of bugs does not depend on timing. */
  async function searchWave(): Promise<boolean> {
    const wave = nextWave(candidates, sites, seed, putOff);
    const findings = (await allEnded(wave.map(search))).filter((each) => each !== undefined);
    found.push(...findings);
    for (const finding of findings.filter(({ site }) => !candidates.of(site).dropped)) {
      const first = finding.witnesses[0] as Witness;
      const symptom = sha256(`${symptomOf(first)} ${keyOfScript(first.script)}`).slice(0, 16);
      const { file, line } = finding.site;
      const twin = candidates.all.find(
        (each) => each.symptom && (each.symptom === symptom || (each.file === file && each.line === line)),
      );
      candidates.update([finding.site], () =>
        twin ? { dropped: 'duplicate', detail: twin.id } : { symptom },
      );
      if (!twin) single.push(finding);
    }
    const groups = groupsOf(single, making.bugs);
    single = single.filter((finding) => !groups.flat().includes(finding));
    ready.push(...groups.map((group) => ({ group, beside: nearest(found, group) })));
    return wave.length > 0;
  }

  // The search goes on beside the admissions, and takes the cores that they leave idle.
  const running = new Set<Promise<void>>();
  const faults: unknown[] = [];
  try {
    for (let hasSites = true; missing() > 0 && !faults.length;) {
      const hasRoom = running.size < Math.min(missing(), MOST_AHEAD, making.jobs ?? Infinity);
      const next = hasRoom && ready.shift();
      if (next) {
        const work: Promise<void> = make(next)
          .catch(drop(next.group))
          .catch((error: unknown) => void faults.push(error))
          .finally(() => running.delete(work));
        running.add(work);
      } else if (hasRoom && hasSites) hasSites = await searchWave();
      else if (running.size) await Promise.race(running);
      else break;
    }
  } finally {
    await Promise.all(running);
  }
  if (faults.length) throw faults[0];
}
