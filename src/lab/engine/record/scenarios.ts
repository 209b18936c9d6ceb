// Makes the scenarios of a record from requests that are known to reach the changed code.
import {
  changesData,
  InputMutator,
  isIdSegment,
  isWrite,
  keyOfScript,
  needsOf,
  nextId,
  pointedAt,
  routeOf,
  type AppKnowledge,
  type Random,
  type Script,
  type Step,
  type Words,
} from '../../source/index.ts';
import type { Lead } from '../explore/lead.ts';
import { movedInTime } from './dates.ts';
import { triggeringValues, variantsOfStep } from './variants.ts';

const MAX_VARIED_STEPS = 4;
const MAX_READ_BACKS = 3;
const MAX_LIMITS = 6;
/** So many scenarios at the start of each batch only add data, so that no list is empty. */
const FILLING_SCENARIOS = 8;
/** The share of scenarios that change several inputs at random, and that move a scenario in time. */
const [RANDOM_SHARE, DATED_SHARE] = [0.2, 0.15];

/** Variants of one step of a lead that are yet to be used. */
interface Queue {
  lead: Lead;
  original: Step;
  variants: Step[];
}

const lastOf = (script: Script) => script.at(-1) as Step;
const nounsIn = ({ path }: Step) =>
  path.filter((segment) => !isIdSegment(segment) && !/^(api|v\d+)$/.test(segment as string));

export class ScenarioSource {
  /** By route and input. */
  private readonly queues = new Map<string, Queue[]>();
  private readonly used = new Set<string>();
  private readonly mutator: InputMutator;
  private turn = 0;

  /** `leads` are in scope, the case's own examples first. `words` come from the changed code. */
  constructor(
    private readonly leads: Lead[],
    private readonly knowledge: AppKnowledge,
    words: Words,
    witnesses: Script[],
    private readonly random: Random,
  ) {
    this.mutator = new InputMutator(knowledge, words, random);
    const limits = words.numbers
      .filter((each) => each > 1 && !(each >= 400 && each < 430))
      .slice(0, MAX_LIMITS);
    const targets = { limits, triggers: triggeringValues(witnesses, knowledge) };
    for (const lead of leads) {
      const byRoute = new Map(lead.script.filter(({ login }) => !login).map((step) => [routeOf(step), step]));
      for (const original of [...byRoute.values()].slice(-MAX_VARIED_STEPS))
        for (const { key, steps } of variantsOfStep(original, knowledge, targets, random))
          this.queues.set(key, [...(this.queues.get(key) ?? []), { lead, original, variants: steps }]);
    }
  }

  /** The leads and these other scripts as they are, each with reads of what it wrote. */
  unvaried(others: Script[]): Script[] {
    const scripts = [...this.leads.map(({ script }) => script), ...others];
    return this.unused(scripts.map((script) => this.withReadBacks(script, script.findLast(changesData))));
  }

  /** Scripts that add data of the kinds that the leads are about. */
  filling(): Script[] {
    const nouns = this.leads.flatMap(({ script }) => script.flatMap(nounsIn));
    const creations = [...this.knowledge.examples.values()]
      .flat()
      .filter((script) => lastOf(script).method === 'POST');
    const related = creations.filter((script) =>
      nounsIn(lastOf(script)).some((noun) => nouns.includes(noun)),
    );
    return Array.from(
      { length: FILLING_SCENARIOS },
      () => this.random.pickAmong(related, related, creations) ?? [],
    ).filter(({ length }) => length);
  }

  /** Up to `count` new scenarios, from every input in turn. With `isWanted`, only from the leads that pass it. */
  take(count: number, isWanted: (lead: Lead) => boolean = () => true): Script[] {
    const { random } = this;
    const leads = this.leads.filter(isWanted);
    const inputs = [...this.queues.values()].map((queues) => queues.filter(({ lead }) => isWanted(lead)));
    const taken: Script[] = [];
    for (let tries = 0; leads.length && taken.length < count && tries < 10 * count; tries++) {
      const { script, reach } = random.pickAmong(leads.slice(0, 3), leads) as Lead;
      const open = inputs.filter((queues) => queues.some(({ variants }) => variants.length));
      const next =
        (random.chance(DATED_SHARE) ? movedInTime(script, random) : undefined) ??
        (!open.length || random.chance(RANDOM_SHARE)
          ? this.mutator.vary(script, [...reach.values()].flat())
          : this.nextVariant(open[this.turn++ % open.length] ?? []));
      taken.push(...this.unused([next]));
    }
    return taken;
  }

  /** The first lead that has the input gives most variants, so that its list of values is gone through in order. */
  private nextVariant(queues: Queue[]): Script {
    const open = queues.filter(({ variants }) => variants.length);
    const {
      lead: { script },
      original,
      variants,
    } = this.random.pickAmong(open.slice(0, 1), open.slice(0, 1), open) as Queue;
    const index = script.indexOf(original);
    if (isWrite(original)) return this.withReadBacks(script.with(index, variants.shift() as Step), original);
    // Reads are cheap beside the steps that set up their data, so one set-up gets several.
    const reads = variants
      .splice(0, Math.min(6, 1 + index))
      .map((read, offset) => ({ ...read, id: nextId(script) + offset }));
    return [...script.slice(0, index), ...reads];
  }

  /** Adds reads of what a write is about. Those that need its reply come last, since a refused write ends the script there. */
  private withReadBacks(script: Script, write: Step | undefined): Script {
    if (!write) return script;
    const nouns = nounsIn(write);
    const sharedNouns = (read: Step) => nounsIn(read).filter((noun) => nouns.includes(noun)).length;
    const inScope = new Set(this.leads.map((lead) => routeOf(lastOf(lead.script))));
    const relevance = (read: Step) =>
      2 * sharedNouns(read) - nounsIn(read).length + (inScope.has(routeOf(read)) ? 2 : 0);
    const reads = [...this.knowledge.examples]
      .filter(([route]) => route.startsWith('GET '))
      .flatMap(([, examples]) => {
        const fitting = examples
          .map((example) => pointedAt(script, example))
          .flatMap((steps) => (steps.length === 1 ? steps : []));
        // A read of the script's own data says most, and one with no filter shows all of it.
        return fitting
          .sort(
            (a, b) =>
              needsOf(b).length - needsOf(a).length ||
              Object.keys(a.query).length - Object.keys(b.query).length,
          )
          .slice(0, 1);
      })
      .filter((read) => sharedNouns(read) || inScope.has(routeOf(read)))
      .sort((a, b) => relevance(b) - relevance(a))
      .slice(0, MAX_READ_BACKS)
      .sort((a, b) => Number(needsOf(a).includes(write.id)) - Number(needsOf(b).includes(write.id)));
    return [...script, ...reads.map((read, offset) => ({ ...read, id: nextId(script) + offset }))];
  }

  /** Of requests that are sent together, which gets what is chance, so no record holds them. */
  private unused(scripts: Script[]): Script[] {
    return scripts.filter(
      (script) =>
        !script.some(({ together }) => together) && this.used.size < this.used.add(keyOfScript(script)).size,
    );
  }
}
