import { SEARCH_SERVICE, type Spend } from '../../../contract/ledger.ts';
import { toMicros, toUsd } from '../../../contract/money.ts';
import {
  findDeliveringRace,
  jobsOfSameWork,
  readEntries,
  readEntriesOfType,
  readJob,
  type Contribution,
  type DeliveredCase,
  type Store,
} from '../../core/index.ts';
import type { Origin } from '../bundle/index.ts';

/**
 * A workspace that can say what each job spent, which a certificate states. The ledger belongs to `agents`, which
 * `proof` may not import, so whatever makes a certificate requires this type in place of a plain `Store`.
 */
export interface StoreWithSpend extends Store {
  readSpend(job: string): Promise<Spend[]>;
}

/** The race that made this bug, whether the case has since been moved or edited. All its lanes' spend counts. */
export async function readRaceOrigin(
  store: StoreWithSpend,
  present: DeliveredCase,
): Promise<Origin | undefined> {
  const found = await findDeliveringRace(store, present);
  if (!found) return undefined;
  // A resumed race has several jobs. The last journals every try again, so tries and lanes are read from it alone.
  const jobs = await jobsOfSameWork(store, found.race);
  const entries = await readEntries(store, found.race);
  const spend = (await Promise.all(jobs.map((job) => store.readSpend(job)))).flat();
  const agents = await readEntriesOfType(store, jobs, 'agent_started');
  const durations = await Promise.all(jobs.map((job) => timeUntilLastEntry(store, job)));
  const tries = entries.filter((entry) => entry.type === 'try_ended');
  const winner = entries
    .filter((entry) => entry.type === 'lane_ended')
    .find(({ ending }) => ending === 'won')?.lane;
  const sum = (rows: Spend[], key: 'calls' | 'settled' | 'reserved') =>
    rows.reduce((total, row) => total + row[key], 0);

  return {
    models: [...new Set(spend.map(({ model }) => model))].map((name) => {
      const own = agents.filter(({ model }) => model === name);
      const rows = spend.filter(({ model }) => model === name);
      const roles = [...new Set(own.filter(({ lane }) => lane === winner).map(({ role }) => role))];
      return {
        name,
        id: own[0]?.modelId,
        roles,
        calls: sum(rows, 'calls'),
        usd: toUsd(sum(rows, 'settled')),
      };
    }),
    spendUsd: toUsd(sum(spend, 'settled')),
    uncertainUsd: toUsd(sum(spend, 'reserved')),
    race: {
      lanes: entries.filter(({ type }) => type === 'lane_started').length,
      totalMs: durations.reduce((total, ms) => total + ms, 0),
      tries: tries
        .filter(({ lane }) => lane === winner)
        .map(({ stage, reasons, score, ms }) => ({
          stage,
          reasons: reasons.map(({ code }) => code),
          score: score.total,
          ms: Math.max(0, ms),
        })),
      uncertainUsd: toUsd(sum(spend, 'reserved')),
      edited: found.caseId !== present.caseId,
    },
  };
}

/** Adds the models and the spend of a designer, a report writer and so on. A search costs money, but is not listed as a model. */
export async function addContributions(
  store: StoreWithSpend,
  raceOrigin: Origin | undefined,
  contributions: Contribution[],
): Promise<Origin | undefined> {
  if (!contributions.length) return raceOrigin;
  const models = new Map(raceOrigin?.models.map((model) => [model.name, model]));
  const plus = (usd = 0, micros: number) => toUsd(toMicros(usd) + micros);
  let spendUsd = raceOrigin?.spendUsd ?? 0;
  let uncertainUsd = raceOrigin?.uncertainUsd ?? 0;
  for (const { job, role, modelId } of contributions) {
    for (const { model: name, calls, settled, reserved } of await store.readSpend(job)) {
      spendUsd = plus(spendUsd, settled);
      uncertainUsd = plus(uncertainUsd, reserved);
      if (name === SEARCH_SERVICE) continue;
      const known = models.get(name);
      const roles = [...new Set([...(known?.roles ?? []), role])];
      const id = known?.id ?? modelId ?? undefined;
      models.set(name, {
        name,
        id,
        roles,
        calls: (known?.calls ?? 0) + calls,
        usd: plus(known?.usd, settled),
      });
    }
  }
  return { ...raceOrigin, models: [...models.values()], spendUsd, uncertainUsd };
}

async function timeUntilLastEntry(store: Store, job: string): Promise<number> {
  const { startedAt } = await readJob(store, job);
  return Math.max(0, ((await readEntries(store, job)).at(-1)?.at ?? 0) - startedAt);
}
