// Makes the scenarios of a record, batch by batch, from the requests in its scope.
import {
  changesData,
  InputMutator,
  isLabel,
  isWrite,
  keyOfScript,
  lastOf,
  lastRoute,
  leavesOf,
  mapInputs,
  nextId,
  routeOf,
  Fresh,
  Random,
  type Script,
  type Step,
  type Words,
} from '../../source/index.ts';
import { type Lead } from '../explore/lead.ts';
import type { Send } from '../explore/replayer.ts';
import { findChoices } from './choices.ts';
import { withKnownValues } from './combinations.ts';
import { AWKWARD_TEXT } from './common-values.ts';
import { movedInTime } from './dates.ts';
import { nounsIn, ReadBacks } from './read-backs.ts';
import { inputsOfRequest } from './request-inputs.ts';
import { DISTANCE, type Base, type RecordScope } from './scope.ts';
import { triggeringValues, variantsOfStep, type InputVariants } from './variants.ts';

const MAX_LIMITS = 6;
/** Reads are cheap beside the steps that set up their data, so one scenario has several. */
const READS_PER_SCENARIO = 6;
/** So many scenarios at the start of each batch only add data, so that no list is empty. Some add awkward text. */
const [PLAIN_FILLING, AWKWARD_FILLING] = [5, 3];
/** So many more add data that a faulty read shows, with other values and on other days. */
const FEEDING_FILLING = 8;
const MAX_REREADS = 24;
/** The share of scenarios that change several inputs at random, and that move a scenario in time. */
const [RANDOM_SHARE, DATED_SHARE] = [0.08, 0.15];

/** The variants of one input of one request. */
interface Queue extends Base, InputVariants {
  /** How many have been used. */
  taken: number;
  /** Its steps have each of the few words that the input takes. */
  isChoice?: boolean;
}

/** Statuses are no limits, though 200 may be either. */
const withoutStatuses = (numbers: number[]) =>
  numbers.filter((each) => !(each >= 400 && each < 430) && ![201, 204].includes(each));
const limitsAmong = (numbers: number[]) =>
  [...new Set(withoutStatuses(numbers))].filter((each) => each > 1).slice(0, MAX_LIMITS);
/** The script up to `step`, and then other steps. */
const withInPlaceOf = (script: Script, step: Step, others: Step[]): Script => [
  ...script.slice(0, script.indexOf(step)),
  ...others.map((other, at) => ({ ...other, id: nextId(script) + at })),
];
const requestsIn = (scripts: Script[]) => scripts.reduce((sum, { length }) => sum + length, 0);

export class ScenarioSource {
  private readonly queues: Queue[];
  private readonly used = new Set<string>();
  private readonly mutator: InputMutator;
  private readonly readBacks: ReadBacks;
  /** The leads that show the bug or run the changed code. */
  private readonly close: Lead[];

  /** `words` come from the changed code. */
  constructor(
    private readonly scope: RecordScope,
    private readonly words: Words,
    private readonly witnesses: Script[],
    private readonly random: Random,
  ) {
    const { knowledge } = scope.explored;
    const close = scope.bases.filter(({ distance }) => distance < DISTANCE.nearby);
    this.close = [...new Set(close.map(({ lead }) => lead))];
    this.readBacks = new ReadBacks(knowledge, new Set(close.map(({ step }) => routeOf(step))), scope.replies);
    this.mutator = new InputMutator(knowledge, { ...words, numbers: withoutStatuses(words.numbers) }, random);
    const limits = limitsAmong(words.numbers);
    const triggers = triggeringValues(witnesses, knowledge);
    const targets = {
      limits,
      triggers: [...new Set(triggers.map(({ leaf }) => leaf))],
      witnesses: witnesses.map(lastOf),
    };
    this.queues = scope.bases.flatMap((base) =>
      variantsOfStep(base.step, knowledge, targets, random).map((variants) => {
        const isDeciding = triggers.some(({ name }) => name === variants.name);
        return {
          ...base,
          ...variants,
          distance: base.distance / (isDeciding ? 2 : (variants.weight ?? 1)),
          taken: 0,
        };
      }),
    );
  }

  /** Has each input that takes one of a few words, and is close to the bug, try every one of them first. */
  async addChoices(send: Send): Promise<void> {
    for (const queue of this.queues.filter(({ lead }) => this.close.includes(lead))) {
      const { lead, step, withWord, distance } = queue;
      if (!withWord) continue;
      const scriptWith = (word: string) => withInPlaceOf(lead.script, step, [withWord(word)]);
      const choices = await findChoices(scriptWith, this.words.strings, send);
      const steps = choices.map(withWord);
      this.queues.push({ ...queue, steps, ordinary: 0, isChoice: true, distance: distance / 4 });
    }
  }

  /** The known requests as they are, each with reads of what it wrote. The case's own come first, on the data that they had. */
  unvaried(): Script[] {
    const { examples, others } = this.scope;
    return this.unused([
      ...examples.map(({ script, answers }) =>
        this.readBacks.ofWrite(
          this.readBacks.ofListedItem(script, answers.at(-1)),
          script.findLast(changesData),
        ),
      ),
      ...others.map((script) => this.readBacks.ofWrite(script, script.findLast(changesData))),
    ]);
  }

  /** Has the next batches try both sides of these numbers first. */
  aimAt(numbers: number[]): void {
    const limits = limitsAmong(numbers);
    const queues = this.scope.bases.flatMap((base) => {
      const variants = (some: number[]) =>
        variantsOfStep(
          base.step,
          this.scope.explored.knowledge,
          { limits: some, triggers: [] },
          new Random('aim'),
        );
      const usual = new Set(variants([]).flatMap(({ steps }) => steps.map((step) => keyOfScript([step]))));
      return variants(limits).map(({ name, steps }) => ({
        ...{ ...base, name, distance: base.distance / 20, taken: 0 },
        steps: steps.filter((step) => !usual.has(keyOfScript([step]))),
      }));
    });
    this.queues.push(...queues);
  }

  /** A batch of about so many requests. With `isWanted`, only the leads that pass it are varied. */
  batch(requests: number, isWanted: (lead: Lead) => boolean = () => true): Script[] {
    const { random } = this;
    const leads = this.close.filter(isWanted);
    const queues = this.queues.filter(({ lead }) => isWanted(lead));
    const filling = this.filling();
    const taken: Script[] = [];
    for (let tries = 0; requestsIn(taken) < requests && tries < requests; tries++) {
      const lead = random.pickAmong(leads.slice(0, 3), leads);
      const next =
        (lead && random.chance(DATED_SHARE) ? movedInTime(lead.script, random) : undefined) ??
        (random.chance(RANDOM_SHARE) ? undefined : this.nextVariant(queues)) ??
        (lead && this.mutator.vary(lead.script, [...lead.reach.values()].flat()));
      if (next) taken.push(...this.unused([next]));
    }
    const closing = filling[0] ?? taken[0];
    return closing ? [...filling, ...taken, ...this.rereads(), this.readBacks.ofOtherRoutes(closing)] : [];
  }

  /** The ordinary reads of each route that shows the bug, once more. The seed's data may be in order by chance. */
  private rereads(): Script[] {
    const routes = new Set(this.witnesses.map(lastRoute));
    return this.scope.bases
      .filter(({ step }) => !isWrite(step) && routes.has(routeOf(step)))
      .map(({ lead, step }) => {
        const own = this.queues.filter((queue) => queue.step === step);
        const variants = own.flatMap(({ steps, ordinary, isChoice }) =>
          isChoice ? steps : this.random.shuffled(steps.slice(0, ordinary ?? 0)).slice(0, 1),
        );
        const bare = { ...step, query: {} };
        return withInPlaceOf(lead.script, step, [step, bare, ...variants].slice(0, MAX_REREADS));
      });
  }

  /** Scripts that add data, first of the kinds that the bug is about. */
  private filling(): Script[] {
    const nouns = this.close.flatMap(({ script }) => script.flatMap(nounsIn));
    const kinds = [...this.scope.explored.knowledge.examples]
      .filter(([route]) => route.startsWith('POST '))
      .map(([, scripts]) => scripts);
    const isRelated = ([script = []]: Script[]) =>
      nounsIn(lastOf(script)).some((noun) => nouns.includes(noun));
    const related = kinds.filter(isRelated);
    const plain = Array.from({ length: PLAIN_FILLING }, () => this.random.pickAmong(related, related, kinds));
    const awkward = [...new Set([...related, ...kinds])]
      .flatMap((scripts) => withAwkwardLabel(this.random.pick(scripts) as Script))
      .slice(0, AWKWARD_FILLING);
    return [
      ...plain.flatMap((scripts) => (scripts ? [this.random.pick(scripts) as Script] : [])),
      ...awkward.map((script) => this.readBacks.ofWrite(script, lastOf(script))),
      ...Array.from({ length: FEEDING_FILLING }, (_, at) => this.feeding(at % 2 === 0)).flat(),
    ];
  }

  /** One of the writes that feed the faulty read, either moved in time or with other known values. */
  private feeding(isMoved: boolean): Script[] {
    const { random, scope } = this;
    const { knowledge } = scope.explored;
    const script = random.pick(scope.feeding);
    if (!script) return [];
    return [
      (isMoved ? movedInTime(script, random) : undefined) ??
        script.map((step) =>
          changesData(step) ? withKnownValues(inputsOfRequest(step, knowledge), knowledge, random) : step,
        ),
    ];
  }

  /** Each input gets its variants in order, and gets more of them the closer it is to the bug. */
  private nextVariant(queues: Queue[]): Script | undefined {
    const turnOf = ({ taken, distance }: Queue) => (taken + 1) * distance;
    const open = queues.filter(({ steps, taken }) => taken < steps.length);
    const queue = open.reduce((a, b) => (a && turnOf(a) <= turnOf(b) ? a : b), open[0]);
    if (!queue) return undefined;
    const { step, steps, lead, taken, ordinary = 0, isUnread, distance } = queue;
    const index = lead.script.indexOf(step);
    if (isWrite(step) && !isUnread)
      return this.readBacks.ofWrite(lead.script.with(index, steps[queue.taken++] as Step), step);

    const isFollowedUp = taken < ordinary && distance <= DISTANCE.witness;
    queue.taken += isFollowedUp ? 1 : READS_PER_SCENARIO;
    const script = withInPlaceOf(lead.script, step, steps.slice(taken, queue.taken));
    return isFollowedUp ? this.readBacks.ofOtherRoutes(script) : script;
  }

  /** Of requests that are sent together, which gets what is chance, so no record holds them. */
  private unused(scripts: Script[]): Script[] {
    return scripts.filter(
      (script) =>
        !script.some(({ together }) => together) && this.used.size < this.used.add(keyOfScript(script)).size,
    );
  }
}

/** The script with awkward text in the title or name that its last step writes. It is alone in the list, if there is one. */
function withAwkwardLabel(script: Script): Script[] {
  const last = lastOf(script);
  const [label] =
    leavesOf(last.body).find(([path]) => isLabel(path) && !/email|date/i.test(String(path))) ?? [];
  if (!label) return [];
  const awkward = mapInputs(last, (leaf, [place, ...path]) => {
    if (place !== 'body' || String(path) !== String(label)) return leaf;
    return leaf instanceof Fresh ? new Fresh(AWKWARD_TEXT) : AWKWARD_TEXT;
  });
  return [script.with(-1, awkward)];
}
