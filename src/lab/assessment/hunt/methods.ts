// The hunt's four methods. Each returns what it did, or why it could do nothing.
import type { Hunt, Method } from '../../../contract/hunt.ts';
import { plural, type Tree } from '../../core/index.ts';
import type { WithMutantCopy } from '../../engine/index.ts';
import { KILL_SIGNATURE, persistsData } from './chaos.ts';
import type { HuntCheckRunner } from './check-runner.ts';
import type { FindingConfirmer } from './confirmer.ts';
import { crawl } from './crawl.ts';
import { FuzzTarget } from './fuzz-target.ts';
import { RequestFuzzer } from './fuzz.ts';
import { tryProperties } from './own-properties.ts';
import type { AppSurvey } from './survey.ts';
import type { Suspect } from './suspect.ts';

export interface HuntContext extends AppSurvey {
  checkRunner: HuntCheckRunner;
  confirmer: FindingConfirmer;
  withMutantCopy: WithMutantCopy;
  own: Tree[];
  seed: string;
}

type MethodOutcome = Omit<Hunt['methods'][number], 'method'>;

/** The fuzzer stops this often to have its suspects confirmed. */
const SLICE_MS = 40_000;
/** The fuzzer's first slice gets at least this long, since opening its copy may have used all of its time. */
const MIN_FUZZ_MS = 5000;

const triedCount = (some: unknown[], all: unknown[], noun: string) =>
  some.length < all.length
    ? `${some.length} of ${plural(all.length, noun)} in the time that it had`
    : plural(all.length, noun);

export const METHODS: Record<Method, (context: HuntContext, until: number) => Promise<MethodOutcome>> = {
  async properties({ checkRunner, confirmer, properties, resources, knowledge, own }, until) {
    const suspectsToTry = properties.map((suspect) => ({
      ...suspect,
      needsRestartAfter: suspect.kind === 'pages',
    }));
    await confirmer.take((await checkRunner.failing('properties', suspectsToTry, until)).failed);
    const tests = await tryProperties(checkRunner, confirmer, own);
    const reads = [...knowledge.examples.keys()].filter((route) => route.startsWith('GET ')).length;
    const lists = new Set(
      properties.flatMap(({ kind, errorSignature }) => (kind === 'pages' ? errorSignature : [])),
    ).size;
    return {
      ran: resources.length + reads + tests > 0,
      summary: `Wrote and read back ${plural(resources.length, 'kind of thing', 'kinds of thing')}, repeated ${plural(reads, 'read')} and paged through ${plural(lists, 'list')}.${own.length ? ` Ran ${tests} of your own.` : ''}`,
    };
  },

  async chaos({ checkRunner, confirmer, chaos, leaks }, until) {
    const all = [...(leaks ?? []), ...chaos];
    const { failed, passed, tried } = await checkRunner.failing('chaos', all, until);
    const isKill = ({ errorSignature }: Suspect) => errorSignature === KILL_SIGNATURE;
    const isInMemoryOnly =
      failed.some(isKill) && !passed.some(isKill) && !persistsData(checkRunner.bench.host);
    await confirmer.take(failed.filter((suspect) => !isInMemoryOnly || !isKill(suspect)));
    const notes = [
      `Inflicted ${triedCount(tried, all, 'fault')}.`,
      isInMemoryOnly &&
        'The app keeps nothing over a restart and does not use DATA_DIR, so that is no finding.',
      !leaks && 'Memory was not measured: that needs an app on Node.',
    ];
    return { ran: tried.length > 0, summary: notes.filter(Boolean).join(' ') };
  },

  async crawl({ checkRunner, confirmer, knowledge, resources }, until) {
    if (!checkRunner.bench.backend.hasBrowser)
      return { ran: false, summary: 'There is no browser. `bugwalk doctor --fix` gets one.' };
    const crawled = await crawl(checkRunner, knowledge, resources, until);
    if (!crawled) return { ran: false, summary: 'The crawl did not end. Its copy is on the timeline.' };
    await confirmer.take(crawled.suspects);
    return {
      ran: crawled.pages > 0,
      summary: crawled.pages
        ? `Visited ${plural(crawled.pages, 'page')}.`
        : 'The app serves no page at / or at a known route.',
    };
  },

  async fuzz({ checkRunner, confirmer, withMutantCopy, knowledge, failures, seed }, until) {
    const fuzzer = new RequestFuzzer(checkRunner.bench.host, knowledge, seed, (signature) =>
      confirmer.wants(signature),
    );
    const routes = knowledge.examples.size;
    failures.forEach(fuzzer.onFailure);
    let requests = 0;
    do {
      // A host with a fixed port allows one copy at a time, so the fuzzer's copy is closed before the checks run.
      await withMutantCopy(checkRunner.copyName('fuzzing'), async ({ copy }) => {
        const target = new FuzzTarget(copy, fuzzer.onFailure);
        await fuzzer
          .run(target, Math.max(until, Date.now() + (requests ? 0 : MIN_FUZZ_MS)), Date.now() + SLICE_MS)
          .finally(() => target.close());
        requests += target.requests;
      });
      await confirmer.take(fuzzer.take());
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
