import { z } from 'zod';
import type { IdeaSource } from '../../../contract/evidence.ts';
import { SEARCH_SERVICE } from '../../../contract/ledger.ts';
import { toMicros } from '../../../contract/money.ts';
import { SEARCH_KEY } from '../../../contract/settings.ts';
import { MachineError, messageOf, readSettings, type Store } from '../../core/index.ts';
import { makePaidCall, type PaidAttempt } from '../ledger/paid-call.ts';
import { failJobOnCallFailure } from '../model/call-failure.ts';
import { readKey, scrub } from '../model/keys.ts';
import type { Payer } from '../model/structured.ts';

/** Tavily refuses a longer query. */
export const MAX_QUERY_LENGTH = 400;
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

export async function loadSearcher(store: Store): Promise<Searcher> {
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

const RATE_LIMITED = /^429 |excessive requests|rate limit/i;

/**
 * Errors that Tavily does not bill. Its client drops the status if the reply has a message, so each pattern matches
 * both.
 */
const REFUSALS: [RegExp, string][] = [
  [RATE_LIMITED, 'Tavily is limiting the rate of requests'],
  [/^43[23] |usage limit|pay-as-you-go limit/i, "The Tavily plan's quota is spent"],
  [/^40[13] |unauthorized|invalid api key/i, 'Tavily refuses the key'],
  [/^4\d\d |query is too long|invalid topic/i, 'Tavily refuses the request'],
  [/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH/, 'Tavily cannot be reached'],
];

const SearchReply = z.object({
  results: z.array(z.object({ url: z.string(), title: z.string().catch(''), content: z.string().catch('') })),
  usage: z.object({ credits: z.number().min(0).max(1000) }).catch({ credits: 1 }),
});
type SearchReply = z.infer<typeof SearchReply>;

interface SearchFault {
  note: string;
  isRateLimit: boolean;
}

export interface SearchQuery {
  query: string;
  purpose: string;
  /** Finds only pages that contain the query's quoted phrases. */
  exactMatch?: boolean;
}

/** Makes one search, with a ledger entry for each attempt. If it fails, throws a `MachineError` that says why. */
export async function search(
  payer: Payer,
  searcher: Searcher,
  query: SearchQuery,
): Promise<Required<IdeaSource>[]> {
  const { job, cap } = payer;
  const apiKey = readKey(searcher.keyVariable);
  // Without a key, the client would still send the query.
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

  const { answer } = await makePaidCall<SearchReply, SearchFault>(job.store, {
    account,
    charge,
    signal: job.signal,
    send: () =>
      client.search(query.query, { searchDepth: 'basic', ...options }).then(
        (json) => {
          const reply = SearchReply.safeParse(json).data;
          if (!reply) return failedSearch('its results are not in the documented form', apiKey);
          return {
            answer: reply,
            billing: { micros: Math.ceil(reply.usage.credits * searcher.creditMicros) },
          };
        },
        (error: unknown) => failedSearch(messageOf(error), apiKey),
      ),
    retryDelay: ({ isRateLimit }, all) => (isRateLimit ? RATE_PAUSES_MS[all.length - 1] : undefined),
    toError: ({ note }) => new MachineError(note),
  }).catch(failJobOnCallFailure);
  return answer.results.map(({ url, title, content }) => ({ url, title, text: content }));
}

function failedSearch(reason: string, apiKey: string): PaidAttempt<SearchReply, SearchFault> {
  const refusal = REFUSALS.find(([pattern]) => pattern.test(reason));
  const detail = scrub(reason, apiKey).replace(/\s+/g, ' ').slice(0, 200).replace(/\.$/, '');
  const note = `${refusal?.[1] ?? 'Tavily gave no usable reply'} (${detail}).`;
  return {
    fault: { note, isRateLimit: refusal?.[0] === RATE_LIMITED },
    billing: refusal ? { micros: 0, note } : { uncertain: note },
  };
}
