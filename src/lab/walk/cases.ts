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

export async function makeCases(making: Making): Promise<void> {
  const { bench, candidates, sites, explored, seed } = making;
  const admissions = new Admissions(making);
  const queue = pLimit(making.jobs ?? bench.backend.capacity);
  const missing = () => making.count - candidates.result().cases.length;
  /** Bugs that have witnesses, whatever became of them. */
  const found: Finding[] = [];
  let ready: Finding[] = [];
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

  async function make(group: [Finding, ...Finding[]]): Promise<void> {
    const own = group.map(({ site }) => site);
    const readsOnly = isUnsteady;
    const draft = await onRig('draft', (rig) =>
      draftCase(rig, group, { ...making, readsOnly, beside: nearest(found, group) }),
    );
    try {
      const dir = await admissions.admit(draft, own);
      candidates.update(own, () => ({ stage: 'qualified', dir }));
    } catch (error) {
      if (readsOnly || !(error instanceof Unsteady)) throw error;
      if (!isUnsteady) bench.job.note('A check was unsteady, so controls only read from here on.');
      isUnsteady = true;
      await make(group);
    }
  }

  const drop = (group: Finding[]) => (error: unknown) => {
    if (!(error instanceof Dropped)) throw error;
    candidates.update(
      group.map(({ site }) => site),
      () => ({ dropped: error.code, detail: error.message || undefined }),
    );
  };

  while (missing() > 0) {
    const groups = groupsOf(ready, making.bugs).slice(0, missing());
    if (!groups.length) {
      const wave = nextWave(candidates, sites, seed, putOff);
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
    await allEnded(groups.map((group) => make(group).catch(drop(group))));
  }
}
