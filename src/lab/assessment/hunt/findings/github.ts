// GitHub's REST API through Octokit. Only this file sees the token.
import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { paginateRest } from '@octokit/plugin-paginate-rest';
import { throttling } from '@octokit/plugin-throttling';
import { TOKEN_VARIABLE } from '../../../../contract/findings.ts';
import { readKey, scrub } from '../../../agents/index.ts';
import { clipped, InputError, MachineError, messageOf, VERSION } from '../../../core/index.ts';

const Client = Octokit.plugin(paginateRest, throttling);
export type Client = InstanceType<typeof Client>;

const REPLY_MS = 60_000;
const MAX_RETRIES = 3;

export interface Caller {
  signal?: AbortSignal;
  note?: (text: string) => void;
}

export interface GitHub {
  /** Runs requests, and turns a failure into a sentence. `doing` follows "Could not". */
  ask<T>(doing: string, work: (client: Client) => Promise<T>): Promise<T>;
  withoutToken(text: string): string;
}

function apiUrl(): string {
  const given = process.env.GITHUB_API_URL?.trim() || 'https://api.github.com';
  const url = URL.canParse(given) ? new URL(given) : undefined;
  const isLocal = url?.protocol === 'http:' && /^(localhost|127\.0\.0\.1|\[::1\])$/.test(url.hostname);
  if (url && (url.protocol === 'https:' || isLocal) && !url.username) return given.replace(/\/+$/, '');
  throw new InputError(
    'GITHUB_API_URL must be an https address with no login in it. Correct it, or unset it.',
  );
}

const REMEDIES: Record<number, string> = {
  401: `Put a valid token in ${TOKEN_VARIABLE}.`,
  403: `The token in ${TOKEN_VARIABLE} needs to read and write this repository's issues.`,
  404: `Check the repository's name, and that the token in ${TOKEN_VARIABLE} can see it.`,
  410: "Turn on the repository's issues.",
};

export function connectGitHub({ signal, note }: Caller, { writes }: { writes: boolean }): GitHub {
  const baseUrl = apiUrl();
  const token = readKey(TOKEN_VARIABLE);
  if (token ? /[^!-~]/.test(token) : writes)
    throw new InputError(`Set ${TOKEN_VARIABLE} to a token, alone, that can write the repository's issues.`);

  // The plugin's own wait cannot be cancelled, so it is set to nothing and done here. It awaits the answer,
  // although its types do not say so.
  function wait(seconds: number, retries: number): unknown {
    if (retries >= MAX_RETRIES) return false;
    note?.(`GitHub's rate limit is reached. Waiting ${seconds} s.`);
    return sleep(seconds * 1000, true, { signal }).catch(() => false);
  }
  const client = new Client({
    baseUrl,
    auth: token,
    userAgent: `bugwalk/${VERSION}`,
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, {
          ...init,
          signal: AbortSignal.any([AbortSignal.timeout(REPLY_MS), ...(signal ? [signal] : [])]),
        }),
    },
    // A request is sent again only after a rate limit. After any other failure, it may have been carried out.
    throttle: {
      retryAfterBaseValue: 0,
      onRateLimit: (seconds, _request, _client, retries) => wait(Math.max(1, seconds), retries),
      onSecondaryRateLimit: (seconds, _request, _client, retries) => wait(seconds * 2 ** retries, retries),
    },
  });

  return {
    withoutToken: (text) => scrub(text, token),
    ask: (doing, work) =>
      work(client).catch((error: unknown) => {
        signal?.throwIfAborted();
        const status = (error as { response?: { status: number } }).response?.status;
        const said = clipped(scrub(messageOf(error), token), 300);
        const remedy = /rate limit/i.test(said) ? undefined : REMEDIES[status ?? 0];
        throw new MachineError(
          `Could not ${doing}: ${status ? `GitHub answers ${status}` : `there is no answer from ${baseUrl}`} (${said}). ${remedy ?? 'Run this again later: nothing is done twice.'}`,
        );
      }),
  };
}
