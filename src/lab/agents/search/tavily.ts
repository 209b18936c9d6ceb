import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { IdeaSource } from '../../../contract/evidence.ts';
import { SEARCH_SERVICE } from '../../../contract/ledger.ts';
import { toMicros } from '../../../contract/money.ts';
import { SEARCH_KEY } from '../../../contract/settings.ts';
import { MachineError, messageOf, readSettings, type Store } from '../../core/index.ts';
import { leaveUncertain, reserve, settleCall } from '../ledger/ledger.ts';
import { readKey, scrub } from '../model/keys.ts';
import { explained, type Payer } from '../model/structured.ts';

/** Tavily refuses a longer query. */
export const LONGEST_QUERY = 400;
/** Tavily's pay-as-you-go price. A basic search takes one credit. */
const USD_PER_CREDIT = 0.008;
const TIMEOUT_SECONDS = 30;
const RATE_PAUSES_MS = [1000, 4000];

export interface Searcher {
  keyVariable: string;
  hasKey: boolean;
  baseUrl?: string;
  creditMicros: number;
  dayCap: number | undefined;
}

export async function searcherOf(store: Store): Promise<Searcher> {
  const { search, usd_per_day } = await readSettings(store);
  const keyVariable = search?.api_key_env ?? SEARCH_KEY;
  return {
    keyVariable,
    hasKey: !!readKey(keyVariable),
    baseUrl: search?.base_url?.replace(/(\/search)?\/*$/, ''),
    creditMicros: toMicros(search?.usd_per_credit ?? USD_PER_CREDIT),
    dayCap: usd_per_day === undefined ? undefined : toMicros(usd_per_day),
  };
}

/** The client drops the status if the reply has a message, so both are looked for. None of these is billed. */
const REFUSALS: [RegExp, string][] = [
  [/^429 |excessive requests|rate limit/i, 'Tavily is limiting the rate of requests'],
  [/^43[23] |usage limit|pay-as-you-go limit/i, "The Tavily plan's quota is spent"],
  [/^40[13] |unauthorized|invalid api key/i, 'Tavily refuses the key'],
  [/^4\d\d |query is too long|invalid topic/i, 'Tavily refuses the request'],
  [/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH/, 'Tavily cannot be reached'],
];

const Reply = z.object({
  results: z.array(z.object({ url: z.string(), title: z.string().catch(''), content: z.string().catch('') })),
  usage: z.object({ credits: z.number().min(0).max(1000) }).catch({ credits: 1 }),
});

export interface SearchQuery {
  query: string;
  purpose: string;
  /** Only pages that hold the query's quoted phrases. */
  exactMatch?: boolean;
}

/** One search, with a ledger entry for each attempt. Throws a `MachineError` that says why there is no answer. */
export async function search(
  payer: Payer,
  searcher: Searcher,
  query: SearchQuery,
): Promise<Required<IdeaSource>[]> {
  const { job, cap } = payer;
  const apiKey = readKey(searcher.keyVariable);
  // The client would send the query without one.
  if (!apiKey) throw new MachineError(`${searcher.keyVariable} is not set, so nothing was sent to Tavily.`);
  const client = (await import('@tavily/core')).tavily({ apiKey, apiBaseURL: searcher.baseUrl });
  const account = { job: job.id, purpose: query.purpose, jobCap: cap };
  const charge = { model: SEARCH_SERVICE, micros: searcher.creditMicros, dayCap: searcher.dayCap };
  const options = {
    maxResults: 8,
    includeUsage: true,
    exactMatch: query.exactMatch,
    timeout: TIMEOUT_SECONDS,
  };

  for (const pause of [...RATE_PAUSES_MS, undefined]) {
    const reservation = await reserve(job.store, account, charge, job.signal).catch(explained);
    const answer = await client
      .search(query.query, { searchDepth: 'basic', ...options })
      .then(
        (reply) => Reply.safeParse(reply).data ?? 'its results are not in the documented form',
        messageOf,
      );
    if (typeof answer !== 'string') {
      const micros = Math.ceil(answer.usage.credits * searcher.creditMicros);
      await settleCall(job.store, reservation, { micros }).catch(explained);
      return answer.results.map(({ url, title, content }) => ({ url, title, text: content }));
    }

    const refusal = REFUSALS.find(([pattern]) => pattern.test(answer));
    const said = scrub(answer, apiKey).replace(/\s+/g, ' ').slice(0, 200).replace(/\.$/, '');
    const note = `${refusal?.[1] ?? 'Tavily gave no usable reply'} (${said}).`;
    if (refusal) await settleCall(job.store, reservation, { micros: 0, note });
    else await leaveUncertain(job.store, reservation, note);
    job.signal.throwIfAborted();
    if (refusal !== REFUSALS[0] || !pause) throw new MachineError(note);
    await sleep(pause, undefined, { signal: job.signal }).catch(() => job.signal.throwIfAborted());
  }
  throw new Error('The last attempt has no pause, and so ends the loop.');
}
