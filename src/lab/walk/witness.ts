// Varies requests until clean and buggy code answer them differently.
import { CopyFailure } from '../copy/bench.ts';
import type { Site } from '../shape/sites.ts';
import { Random } from '../traffic/random.ts';
import { isWrite, keyOfScript, renumbered, routeOf, type Answer, type Script, type Step } from '../traffic/script.ts';
import { shrink } from '../traffic/shrink.ts';
import { Varier } from '../traffic/vary.ts';
import { isIdName, look, shown, subjectOf, type View } from '../traffic/views.ts';
import { wordsIn } from '../traffic/words.ts';
import { leadingTo, leadOf, type Explored, type Lead } from './explore.ts';
import { reachedBy, seenIn, type Rig } from './rig.ts';

const BATCHES = 5;
const BATCH = 50;
const MOST_SHRUNK = 4;
export const WITNESSES = { least: 3, most: 4 };
const CONTEXT_LINES = 12;

/** A script, and the part of its last reply to look at. */
export interface Witness {
  script: Script;
  view: View;
}

export interface Finding {
  site: Site;
  /** The site's number among the switches. */
  number: number;
  /** The first is the smallest, and goes into the report. */
  witnesses: Witness[];
  /** Close to a witness, and the same on clean and buggy code. */
  neighbours: Witness[];
}

export const symptomOf = ({ script, view }: Witness): string =>
  `${routeOf(script.at(-1) as Step)} ${view.kind === 'status' ? 'status' : subjectOf(view)}`;

export async function findWitnesses(rig: Rig, site: Site, number: number, explored: Explored, seed: string): Promise<Finding> {
  const { noise, knowledge } = explored;
  const random = new Random(`${seed} ${site.id}`);
  const lines = String(rig.copy.bench.host.tree.get(site.file)?.bytes).split('\n');
  const around = [...lines.slice(site.line - 1, site.endLine), ...lines.slice(Math.max(0, site.line - CONTEXT_LINES), site.endLine + CONTEXT_LINES)];
  const varier = new Varier(knowledge, wordsIn([...around, ...lines.filter((line) => /^(export )?const [A-Z_]+ =/.test(line))].join('\n')), random);
  const finding: Finding = { site, number, witnesses: [], neighbours: [] };
  const taken = new Set<string>();

  async function compare(scripts: Script[]) {
    const clean = await rig.run(scripts);
    const buggy = await rig.run(scripts, { on: [number], watch: number });
    return scripts.map((script, at) => {
      const [right = [], wrong = []] = [clean[at], buggy[at]];
      const found = noise.between(script, right, wrong);
      const view = found.find(({ index }) => index === script.length - 1)?.view;
      // After a refusal on one side only, all that follows differs too, and tells nothing more.
      const isSound = !found.some(({ index, view }) => index < script.length - 1 && view.kind === 'status');
      return { script, right, wrong, found, view: isSound ? view : undefined };
    });
  }

  /** Witnesses count as different if the site sees different values. */
  function add(witness: Witness, wrong: Answer[]): void {
    const seen = [...seenIn(wrong)].filter(([code]) => !isIdName(code.split('.').at(-1) ?? ''));
    const keys = [keyOfScript(witness.script), ...(seen.length ? [JSON.stringify(seen)] : [])];
    if (keys.some((key) => taken.has(key))) return;
    for (const key of keys) taken.add(key);
    finding.witnesses.push({ ...witness, script: renumbered(witness.script) });
  }

  async function confirm(script: Script, status: number): Promise<void> {
    const shows = async (scripts: Script[]) =>
      (await compare(scripts)).map(({ view, right }) => !!view && right.at(-1)?.status === status);
    const small = await shrink(script, shows);
    const [alone] = small ? await compare([small]) : [];
    if (alone?.view) add({ script: alone.script, view: alone.view }, alone.wrong);
  }

  /** One or two changes to a witness give more of them, and controls on the other side of its edge. */
  async function widen(): Promise<void> {
    const origins = Array.from({ length: BATCH + 30 }, () => random.pick(finding.witnesses) as Witness);
    const scripts = origins.map(({ script }) => {
      const change = (steps: Script) => {
        const target = random.pickAmong(steps.slice(-1), steps.slice(-3), steps);
        return steps.map((step) => (step === target ? varier.changed(step, steps) : step));
      };
      return random.chance(0.6) ? change(script) : change(change(script));
    });
    const results = (await compare(scripts)).map((result, at) => ({ ...result, origin: origins[at] as Witness }));
    const values = new Set<string>();
    const smallFirst = results.toSorted((a, b) => Number(keyOfScript(a.script).length > 1.3 * keyOfScript(a.origin.script).length) - Number(keyOfScript(b.script).length > 1.3 * keyOfScript(b.origin.script).length));
    for (const isPicky of [true, false]) {
      for (const { script, right, wrong, found, view, origin } of smallFirst) {
        const isWhole = right.length === script.length && right.slice(0, -1).every(({ status }) => status < 400);
        if (!isWhole) continue;
        const value = view && shown([look(right.at(-1), view) ?? null, look(wrong.at(-1), view) ?? null]);
        if (view && value && finding.witnesses.length < WITNESSES.most && !(isPicky && values.has(value))) {
          values.add(value);
          add({ script, view }, wrong);
        }
        const key = `${shown(look(right.at(-1), origin.view))} ${right.at(-1)?.status}`;
        const reaches = wrong.some((answer) => reachedBy(answer).includes(number));
        if (!found.length && reaches && finding.neighbours.length < 3 && !taken.has(key)) {
          taken.add(key);
          finding.neighbours.push({ script: renumbered(script), view: origin.view });
        }
      }
    }
  }

  const leads = explored.leads.filter(({ reach }) => reach.has(number));
  let shrunk = 0;
  try {
    for (let batch = 0; batch < BATCHES && shrunk < MOST_SHRUNK && finding.witnesses.length < WITNESSES.least; batch++) {
      const scripts = Array.from({ length: BATCH }, () => {
        const lead = pickLead(leads, number, random);
        return varier.vary(lead.script, lead.reach.get(number));
      });
      const results = await compare(scripts);
      const hits = results.flatMap(({ script, found, right }) =>
        found.slice(0, 3).map(({ index, view }) => ({ script: leadingTo(script, index), view, status: right[index]?.status ?? 0 })),
      );
      for (const { script, right } of results.slice(0, 10)) {
        const lead = leadOf(script.slice(0, script.findLastIndex(isWrite) + 2), right);
        if (lead.reach.has(number) && lead.status && lead.status < 400 && lead.script.length < 10) leads.push(lead);
      }

      const symptoms = new Set(finding.witnesses.map(symptomOf));
      for (const hit of hits.sort((a, b) => weight(a) - weight(b))) {
        if (symptoms.has(symptomOf(hit)) || finding.witnesses.length >= 2 || shrunk >= MOST_SHRUNK) continue;
        symptoms.add(symptomOf(hit));
        shrunk++;
        await confirm(hit.script, hit.status);
      }
      if (finding.witnesses.length) await widen();
    }
  } catch (error) {
    if (!(error instanceof CopyFailure)) throw error;
  }
  return finding;
}

/** A wrong answer to a sound request makes a better report than a bad request that is let through. */
const weight = ({ script, view, status }: Witness & { status: number }) =>
  keyOfScript(script).length * (status >= 400 ? 3 : 1) * (isIdName(subjectOf(view)) ? 3 : 1);

/** Each route that reaches the site gets a like share. */
function pickLead(leads: Lead[], site: number, random: Random): Lead {
  const routeAt = ({ script, reach }: Lead) => routeOf(script.find(({ id }) => id === reach.get(site)?.at(-1)) as Step);
  const route = random.pick([...new Set(leads.map(routeAt))]);
  const own = leads.filter((lead) => routeAt(lead) === route);
  const sound = own.filter(({ status }) => status < 400);
  return random.pickAmong(own, sound, sound, sound) as Lead;
}
