// The four methods. Each answers with what it did, or why it could do nothing.
import type { Hunt, Method } from '../../../contract/hunt.ts';
import { plural, type Tree } from '../../core/index.ts';
import type { WithMutantCopy } from '../../engine/index.ts';
import { KILL, meansToKeep } from './chaos.ts';
import type { FindingConfirmer } from './confirmer.ts';
import { crawl } from './crawl.ts';
import { FuzzTarget } from './fuzz-target.ts';
import { RequestFuzzer } from './fuzz.ts';
import { tryProperties } from './own.ts';
import type { AppSurvey } from './survey.ts';
import type { Suspect } from './suspect.ts';
import type { HuntCheckRunner } from './trials.ts';

export interface HuntContext extends AppSurvey {
  trials: HuntCheckRunner;
  keeper: FindingConfirmer;
  withRig: WithMutantCopy;
  own: Tree[];
  seed: string;
}

type Done = Omit<Hunt['methods'][number], 'method'>;

/** The fuzzer stops this often to have its suspects confirmed. */
const SLICE_MS = 40_000;
/** Its copy may have taken all its time to open. */
const LEAST_MS = 5000;

const ofAll = (some: unknown[], all: unknown[], noun: string) =>
  some.length < all.length
    ? `${some.length} of ${plural(all.length, noun)} in the time that it had`
    : plural(all.length, noun);

export const METHODS: Record<Method, (ground: HuntContext, until: number) => Promise<Done>> = {
  async properties({ trials, keeper, properties, resources, knowledge, own }, until) {
    const spoiling = properties.map((suspect) => ({ ...suspect, spoils: suspect.kind === 'pages' }));
    await keeper.take((await trials.failing('properties', spoiling, until)).failed);
    const tests = await tryProperties(trials, keeper, own);
    const reads = [...knowledge.examples.keys()].filter((route) => route.startsWith('GET ')).length;
    const lists = new Set(
      properties.flatMap(({ kind, errorSignature }) => (kind === 'pages' ? errorSignature : [])),
    ).size;
    return {
      ran: resources.length + reads + tests > 0,
      summary: `Wrote and read back ${plural(resources.length, 'kind of thing', 'kinds of thing')}, repeated ${plural(reads, 'read')} and paged through ${plural(lists, 'list')}.${own.length ? ` Ran ${tests} of your own.` : ''}`,
    };
  },

  async chaos({ trials, keeper, chaos, leaks }, until) {
    const all = [...(leaks ?? []), ...chaos];
    const { failed, passed, tried } = await trials.failing('chaos', all, until);
    const isKill = ({ errorSignature }: Suspect) => errorSignature === KILL;
    const isForgetful = failed.some(isKill) && !passed.some(isKill) && !meansToKeep(trials.bench.host);
    await keeper.take(failed.filter((suspect) => !isForgetful || !isKill(suspect)));
    const notes = [
      `Inflicted ${ofAll(tried, all, 'fault')}.`,
      isForgetful && 'The app keeps nothing over a restart and does not use DATA_DIR, so that is no finding.',
      !leaks && 'Memory was not measured: that needs an app on Node.',
    ];
    return { ran: tried.length > 0, summary: notes.filter(Boolean).join(' ') };
  },

  async crawl({ trials, keeper, knowledge, resources }, until) {
    if (!trials.bench.backend.hasBrowser)
      return { ran: false, summary: 'There is no browser. `bugwalk doctor --fix` gets one.' };
    const crawled = await crawl(trials, knowledge, resources, until);
    if (!crawled) return { ran: false, summary: 'The crawl did not end. Its copy is on the timeline.' };
    await keeper.take(crawled.suspects);
    return {
      ran: crawled.pages > 0,
      summary: crawled.pages
        ? `Visited ${plural(crawled.pages, 'page')}.`
        : 'The app serves no page at / or at a known route.',
    };
  },

  async fuzz({ trials, keeper, withRig, knowledge, troubles, seed }, until) {
    const fuzzer = new RequestFuzzer(trials.bench.host, knowledge, seed, (signature) =>
      keeper.wants(signature),
    );
    const routes = knowledge.examples.size;
    troubles.forEach(fuzzer.onTrouble);
    let requests = 0;
    do {
      // A host with a fixed port has one copy at a time, so this one goes before a check gets its own.
      await withRig(trials.copyName('fuzzing'), async ({ copy }) => {
        const prey = new FuzzTarget(copy, fuzzer.onTrouble);
        await fuzzer
          .run(prey, Math.max(until, Date.now() + (requests ? 0 : LEAST_MS)), Date.now() + SLICE_MS)
          .finally(() => prey.close());
        requests += prey.requests;
      });
      await keeper.take(fuzzer.take());
    } while (routes && Date.now() < until);
    const notes = [
      `Sent ${plural(requests, 'request')} to ${plural(routes, 'route')}.`,
      fuzzer.blocks.size
        ? `Coverage led to ${plural(fuzzer.corpus.length, 'script')}.`
        : 'Statuses guided it: coverage needs an app on Node.',
      fuzzer.unswept && `There was no time for ${fuzzer.unswept} of its odd values.`,
    ];
    return { ran: routes > 0, summary: notes.filter(Boolean).join(' ') };
  },
};
