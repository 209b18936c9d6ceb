import { MachineError } from '../../core/index.ts';
import { scrub } from './keys.ts';
import type { Model } from './model.ts';
import type { ModelReply } from './reply.ts';
import type { ProviderExchange, ProviderResponse } from './transport.ts';

export type FaultKind = 'address' | 'key' | 'credit' | 'model' | 'tools' | 'rate' | 'request' | 'server';

/** The provider, or the connection to it, failed. This is no measure of the model's ability. */
export class ProviderFault extends MachineError {
  constructor(
    readonly kind: FaultKind,
    message: string,
  ) {
    super(message);
  }
}

/** The prompt is too long for the model. A shorter one may succeed. */
export class ContextOverflow extends Error {}

export interface Fault {
  kind: FaultKind | 'context';
  /** A sentence about the provider, without its full stop. */
  description: string;
  /** True only if the provider cannot have billed the call. */
  isFree: boolean;
  /** Whether the same request may work later. */
  isTemporary: boolean;
  retryAfterMs?: number;
}

const TOO_LONG =
  /context[ _](length|size|window)|maximum (model|prompt) length|(prompt|input)\b.{0,30} too long|max_model_len/i;
const NO_TOOLS =
  /support.{0,20}(tool|function)|(tool|function).{0,40}(not supported|unsupported)|tool.choice|--jinja/i;
const NO_MODEL =
  /model_not_found|(invalid|unknown|no such|not a valid) model|\bmodel\b.{0,120}(not found|not exist)|no endpoints/i;

/** Works out why an exchange brought no message. */
export function providerFault(
  model: Model,
  key: string | undefined,
  exchange: ProviderExchange,
  reply?: ModelReply,
): Fault {
  const { answer, connected, failure = '' } = exchange;
  const provider = `The provider of ${model.name}`;
  const quote = (text: string) =>
    scrub(text, key).replace(/\s+/g, ' ').trim().slice(0, 300).replace(/\.$/, '');
  if (!answer) {
    const description = connected
      ? `${provider} sent no whole reply (${quote(failure)})`
      : `${provider} cannot be reached at ${model.baseUrl} (${quote(failure)})`;
    return { kind: connected ? 'server' : 'address', description, isFree: !connected, isTemporary: true };
  }

  const isPage = !reply && answer.text.trimStart().startsWith('<');
  const providerMessage =
    reply?.error?.text ?? (isPage ? 'a web page' : answer.status < 300 ? '' : answer.text);
  const isOk = answer.status < 300;
  const status = (isOk && reply?.error?.status) || answer.status;
  const kind =
    isOk && isPage ? 'address' : classifyFault(status, `${reply?.error?.code ?? ''} ${providerMessage}`);
  const detail = quote(providerMessage) || (isOk ? 'a reply with no message' : 'no reason');
  const retryAfterMs = retryAfter(answer);
  return {
    kind,
    description: `${provider} answered ${status} (${isRedirect(status) ? 'a redirect, which is not followed' : detail})`,
    isFree: isRefusal(answer.status),
    isTemporary: kind === 'server' || kind === 'rate' || (status === 402 && retryAfterMs !== undefined),
    retryAfterMs,
  };
}

const isRedirect = (status: number) => status >= 300 && status < 400;

/**
 * Whether the provider refused before doing any work. A 303 points to finished work, and 408 and 499 cut work short.
 */
const isRefusal = (status: number) => status >= 300 && status < 500 && ![303, 408, 499].includes(status);

function classifyFault(status: number, providerMessage: string): Fault['kind'] {
  if (isRedirect(status)) return 'address';
  if (status === 402 || /insufficient_quota/.test(providerMessage)) return 'credit';
  if (status === 429) return 'rate';
  if (status === 401) return 'key';
  // llama.cpp reports the next two under status 500 as well.
  if (status === 413 || TOO_LONG.test(providerMessage)) return 'context';
  if (NO_TOOLS.test(providerMessage)) return 'tools';
  if (status < 300 || status >= 500 || [408, 409, 499].includes(status)) return 'server';
  if (NO_MODEL.test(providerMessage)) return 'model';
  if (status === 403) return 'key';
  return status === 404 || status === 405 ? 'address' : 'request';
}

/** Reads the delay from `retry-after-ms`, or from `Retry-After`, which holds seconds or a date. */
function retryAfter({ headers }: ProviderResponse): number | undefined {
  const value = headers['retry-after'] ?? '';
  return [
    parseFloat(String(headers['retry-after-ms'])),
    /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now(),
  ].find(Number.isFinite);
}

function remedy(kind: FaultKind, { id, baseUrl, keyVariable }: Model): string {
  return {
    address: `Check that the server is running and that \`base_url\` is right: it is ${baseUrl}, and most end in /v1.`,
    key: keyVariable
      ? `Check the key in ${keyVariable}, and that it may use this model.`
      : 'No key was sent: put one in an environment variable, and set `api_key_env` to its name.',
    credit: 'Add credit to the account, or raise its limit.',
    model: `Check the model's id, which is ${id}, against the provider's list.`,
    tools:
      'Agents need tool calling: choose a model that has it, start llama.cpp with --jinja, ' +
      'or start vLLM with --enable-auto-tool-choice and --tool-call-parser.',
    rate: 'Try again later, or run fewer lanes on this provider.',
    request: "Check the model's entry in settings.yaml against what the provider says.",
    server: 'The fault is on its side or on the way there. Try again later.',
  }[kind];
}

export function faultToError({ kind, description }: Fault, model: Model, attempts: number): Error {
  if (kind === 'context')
    return new ContextOverflow(
      `${description}. Check that \`context_tokens\` is no more than the server allows.`,
    );
  const tried = attempts > 1 ? `, on the last of ${attempts} attempts` : '';
  return new ProviderFault(kind, `${description}${tried}. ${remedy(kind, model)}`);
}
