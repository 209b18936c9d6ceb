// Learns, on clean code, what can be asked of the app and which sites each request reaches.
import type { Traffic } from '../../contract/walk.ts';
import type { Host } from '../host/host.ts';
import { Knowledge } from '../traffic/knowledge.ts';
import { Random } from '../traffic/random.ts';
import type { Recording } from '../traffic/recorded.ts';
import { Fresh, isRecord, isWrite, keeping, keyOfScript, routeOf } from '../traffic/script.ts';
import type { Answer, Script, Step } from '../traffic/script.ts';
import { Varier } from '../traffic/vary.ts';
import { isDoc, namedRequests, textIn, wordsIn } from '../traffic/words.ts';
import { aroundList, filledIn, parametersOf } from './compose.ts';
import { Noise } from './noise.ts';
import { reachedBy, type Rig } from '../probe/rig.ts';

const MOST_RECORDINGS = 600;
const BATCHES = 4;
const BATCH = 60;

/** A script whose last step is what it is about. */
export interface Lead {
  script: Script;
  status: number;
  /** The steps that reach each site. */
  reach: Map<number, number[]>;
}

export interface Explored {
  leads: Lead[];
  /** Those that the suite, the docs or the user wrote, or that follow from them. */
  plain: Lead[];
  knowledge: Knowledge;
  noise: Noise;
  traffic: Traffic;
}

/** The writes before a step, and reads like it, which may have filled a cache. */
export function leadingTo(script: Script, index: number): Script {
  const last = script[index] as Step;
  const isAlike = (step: Step) =>
    JSON.stringify([step.path, step.query]) === JSON.stringify([last.path, last.query]);
  const isCached = (step: Step, at: number) =>
    script.slice(at, index).some(isWrite) && (isAlike(step) || routeOf(step) === routeOf(last));
  const upTo = script.slice(0, index + 1);
  return keeping(upTo, (step) => step === last || isWrite(step) || isCached(step, upTo.indexOf(step)));
}

export function leadOf(script: Script, answers: Answer[]): Lead {
  const reach = new Map<number, number[]>();
  for (const [index, { id }] of script.entries())
    for (const site of reachedBy(answers[index])) reach.set(site, [...(reach.get(site) ?? []), id]);
  return { script, status: answers[script.length - 1]?.status ?? 0, reach };
}

export async function explore(rig: Rig, host: Host, given: Recording[], seed: string): Promise<Explored> {
  const isSource = (path: string) => host.scope.isSource(path);
  const words = wordsIn(`${textIn(host.tree, isDoc)}\n${textIn(host.tree, isSource)}`);
  const knowledge = new Knowledge();
  const noise = new Noise();
  const plain: Lead[] = [];
  const recordings = spread(given);
  const sent = new Set<string>();
  const unique = new Set<string>();

  const withFresh = (script: Script, more?: string): Script =>
    script.map((step) => {
      if (!isRecord(step.body)) return step;
      const fields = Object.entries(step.body).map(([name, value]) => {
        const key = `${routeOf(step)} ${name}`;
        return [
          name,
          typeof value === 'string' && value.trim() && (unique.has(key) || key === more)
            ? new Fresh(value)
            : value,
        ] as const;
      });
      return { ...step, body: Object.fromEntries(fields) };
    });

  const replayed = await rig.started({}, async (send) => {
    /** A write that works once and is then refused has a field that must be unique. */
    async function learnUnique(script: Script, answers: Answer[]): Promise<void> {
      for (const [index, step] of script.entries()) {
        const route = routeOf(step);
        if (
          step.method !== 'POST' ||
          !isRecord(step.body) ||
          (answers[index]?.status ?? 400) >= 400 ||
          sent.has(route)
        )
          continue;
        sent.add(route);
        const own = keeping(script.slice(0, index + 1), (each) => each === step);
        const works = async (more?: string) =>
          ((await send(withFresh(own, more)))[own.length - 1]?.status ?? 400) < 400;
        if (await works()) continue;
        for (const name of Object.keys(step.body)) {
          if (!(await works(`${route} ${name}`))) continue;
          unique.add(`${route} ${name}`);
          break;
        }
      }
    }

    async function attempt(
      draft: Script,
      isWanted: (status: number) => boolean,
    ): Promise<Answer | undefined> {
      if (sent.has(keyOfScript(draft))) return undefined;
      sent.add(keyOfScript(draft));
      const answers = await send(withFresh(draft));
      await learnUnique(draft, answers);
      const lead = leadOf(withFresh(draft), answers);
      if (!lead.status || !isWanted(lead.status)) return undefined;
      plain.push(lead);
      knowledge.learn(lead.script, answers);
      return answers.at(-1);
    }

    const exists = (status: number) => ![404, 405].includes(status) && status < 500;
    for (const { script, statuses } of recordings)
      await attempt(script, (status) => (statuses.at(-1) ? status === statuses.at(-1) : exists(status)));
    const count = plain.length;

    const named = namedRequests(host.tree, isSource);
    for (const steps of [named.filter((step) => !isWrite(step)), named]) {
      for (const script of steps.flatMap((step) => filledIn(step, knowledge))) await attempt(script, exists);
      for (const [route, [script = []]] of [...knowledge.examples]) {
        if (!route.startsWith('GET ')) continue;
        for (const composed of aroundList(script, (await send(script)).at(-1)?.json))
          await attempt(composed, (status) => status < 400);
      }
    }
    return count;
  });

  const scripts = plain.map(({ script }) => script);
  const sample = spread(plain, 150).map(({ script }) => script);
  const [first, second] = [await rig.run(sample), await rig.run(sample)];
  sample.forEach((script, index) => noise.learn(script, first[index] ?? [], second[index] ?? []));

  await rig.started({}, async (send) => {
    for (const [route, examples] of knowledge.examples) {
      const script =
        examples.toSorted((a, b) => JSON.stringify(a).length - JSON.stringify(b).length)[0] ?? [];
      const read = script.at(-1);
      if (!read || isWrite(read)) continue;
      const isNoise = ([a, b]: [Answer, Answer]) => !!noise.signal(read, a, b).next().done;
      for (const name of await parametersOf(send, script, words.names, isNoise))
        knowledge.takes(knowledge.parameters, route, name);
    }
  });

  const leads = [...plain];
  const features = new Set<string>();
  const isNew = (step: Step, answer: Answer) =>
    reachedBy(answer).filter(
      (site) => features.size < features.add(`${routeOf(step)} ${answer.status} ${site}`).size,
    ).length > 0;
  const random = new Random(seed);
  const varier = new Varier(knowledge, words, random);
  for (let batch = 0; batch < BATCHES && scripts.length; batch++) {
    const varied = Array.from({ length: BATCH }, () =>
      varier.vary(random.pick(spread(leads, 200))?.script ?? []),
    );
    for (const [at, answers] of (await rig.run(varied)).entries()) {
      const script = varied[at] ?? [];
      for (const [index, answer] of answers.entries()) {
        if (answer.status >= 500 || !isNew(script[index] as Step, answer)) continue;
        const own = leadingTo(script, index);
        leads.push(
          leadOf(
            own,
            own.map((step) => answers[script.findIndex(({ id }) => id === step.id)] as Answer),
          ),
        );
      }
    }
  }

  const traffic = {
    recorded: recordings.length,
    replayed,
    composed: plain.length - replayed,
    routes: knowledge.examples.size,
  };
  return { leads, plain, knowledge, noise, traffic };
}

/** At most so many, in their order, and from every route alike. */
function spread<T extends { script: Script }>(items: T[], most = MOST_RECORDINGS): T[] {
  const counts = new Map<string, number>();
  const ranked = items.map((item, index) => {
    const route = routeOf(item.script.at(-1) as Step);
    counts.set(route, (counts.get(route) ?? 0) + 1);
    return { item, index, rank: counts.get(route) ?? 0 };
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, most)
    .sort((a, b) => a.index - b.index)
    .map(({ item }) => item);
}
