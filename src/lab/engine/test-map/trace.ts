// What one run of a suite, or of some of its files, did on clean code. Nothing here does any I/O.
import { z } from 'zod';
import type { HttpMessage } from '../../../contract/observations.ts';
import type { Logged, ServedRequest } from '../../../runner/protocol.cts';
import { keyOf, sha256 } from '../../core/index.ts';
import { isIdName, isNow, leavesOf, nameAt, tryParseJson } from '../../source/index.ts';
import type { MarkedTree } from './marks.ts';

export const SuiteTrace = z.object({
  /** The functions that ran to answer a GET or HEAD request. */
  inReads: z.array(z.string()),
  /** The functions that ran at any other time: at load, in a write, in a timer or called by a test. */
  elsewhere: z.array(z.string()),
  /** The source files whose every use was seen: Node loaded them, and nothing read them or sent them to a browser. */
  watchedFiles: z.array(z.string()),
  /** A digest of each different reply. */
  replies: z.array(z.string()),
  /** The ids of the baseline's tests that passed. */
  passed: z.array(z.string()),
});
export type SuiteTrace = z.infer<typeof SuiteTrace>;

const bodyOf = (message?: HttpMessage) => Buffer.from(message?.body ?? '', 'base64');

/**
 * Leaves out what differs from run to run by itself: numbers in the URL, ids, UUIDs and the time. An id cannot be told from other
 * numbers in a refusal or in plain text, so those count without their numbers.
 */
function replyDigest({ method, url, reply }: ServedRequest): string {
  const { status = 0 } = reply ?? {};
  const text = bodyOf(reply).toString();
  const json = status < 400 ? tryParseJson(text) : undefined;
  const values =
    json === undefined
      ? text.replace(/\d+/g, '0')
      : leavesOf(json).map(([path, leaf]) => (isIdName(nameAt(path)) || isNow(leaf) ? [path] : [path, leaf]));
  return keyOf(method, url.replace(/[\da-f-]{16,}|\d+/gi, '0'), status, values);
}

/**
 * The source files that a browser was sent, where they run unseen. Returns undefined if that cannot be told, as with a
 * bundle.
 */
function sentToBrowser(
  served: ServedRequest[],
  hasBrowser: boolean,
  marked: MarkedTree,
): string[] | undefined {
  const requests = served.filter(({ request }) => 'sec-fetch-dest' in request.headers);
  if (hasBrowser && !requests.length) return undefined;
  const pathsByHash = new Map([...marked.tree].map(([path, { hash }]) => [hash, path]));
  const sent: string[] = [];
  for (const { request, reply } of requests) {
    const body = bodyOf(reply);
    const path = pathsByHash.get(sha256(body));
    const isScript = /script|work/.test(String(request.headers['sec-fetch-dest']));
    if (path) sent.push(path);
    else if (body.length && (isScript || body.includes('bugwalk'))) return undefined;
  }
  return sent;
}

export function traceOf(logged: Logged[], marked: MarkedTree, passed: string[]): SuiteTrace {
  const entered = logged.filter((each) => 'entered' in each);
  const functions = (inRead: boolean) => [
    ...new Set(entered.flatMap((each) => (each.inRead === inRead && marked.functions[each.entered]) || [])),
  ];
  const served = logged.filter((each) => 'url' in each);
  const spawned = logged.flatMap((each) => ('spawned' in each ? each.spawned : []));
  const read = logged.flatMap((each) => ('read' in each ? each.read : []));
  const loaded = logged.flatMap((each) => ('loaded' in each && marked.files[each.loaded]) || []);
  const readPaths = read.map((full) => [...marked.tree.keys()].filter((path) => full.endsWith(`/${path}`)));
  // A script that is not the tree's may have been built from any source file.
  const isUnsure = spawned.includes('unwatched') || readPaths.some((paths) => !paths.length);
  const sent = isUnsure ? undefined : sentToBrowser(served, spawned.includes('browser'), marked);
  const unseen = sent && new Set([...sent, ...readPaths.flat()]);
  return {
    inReads: functions(true),
    elsewhere: functions(false),
    watchedFiles: [...new Set(loaded)].filter((path) => unseen && !unseen.has(path)),
    replies: [...new Set(served.map(replyDigest))],
    passed,
  };
}
