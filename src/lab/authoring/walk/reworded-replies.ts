// Builds a right fix whose replies differ from the clean app's wherever a fix's may, to prove that the checks allow that.
import type { Exchange } from '../../../contract/observations.ts';
import type { Tree } from '../../core/index.ts';
import { bodyText, type MadeCheck } from '../../engine/index.ts';
import { requestPattern, withReplyHook } from './reply-hook.ts';

/** The reply is held back until it is whole, since its length changes. One that is no JSON object is sent as it is. */
const REWORDING_CODE = `  const { writeHead, write, end } = response;
  let isMatch;
  const isMended = () => (isMatch = isMatch === undefined ? MENDED_REQUESTS.some((each) => each.test(sent)) : isMatch);
  const chunks = [];
  let head;
  const hold = (chunk) => chunk && typeof chunk !== 'function' && chunks.push(Buffer.from(chunk));
  response.writeHead = (...given) => (isMended() ? ((head = given), response) : writeHead.apply(response, given));
  response.write = (...given) => (isMended() ? (hold(given[0]), true) : write.apply(response, given));
  response.end = (...given) => {
    if (!isMended()) return end.apply(response, given);
    hold(given[0]);
    Object.assign(response, { writeHead, write, end });
    response.statusCode = head ? head[0] : response.statusCode;
    const headers = head && head.slice(1).find((part) => typeof part === 'object');
    for (const [name, value] of Object.entries(headers || {})) response.setHeader(name, value);
    response.removeHeader('content-length');
    const body = Buffer.concat(chunks);
    if (response.statusCode >= 400) {
      response.removeHeader('content-encoding');
      response.setHeader('content-type', 'application/json');
      return response.end(JSON.stringify({ problem: 'That cannot be done.' }));
    }
    const isObject = /json/.test(response.getHeader('content-type')) && /^\\{\\s*"/.test(body);
    return response.end(isObject ? String(body).replace('{', '{"addedByTheFix":true,') : body);
  };`;

/**
 * The fixed code, but its replies to the witnesses have an added field, or other words if they refuse. Requests that the
 * suite sends too are left alone, since the suite may pin their whole reply.
 */
export function rewordedReplies(
  fixed: Tree,
  file: string,
  witnesses: MadeCheck[],
  ofSuite: Exchange[],
): Tree | undefined {
  const sentBySuite = ofSuite.map(({ method, url, request }) => `${method} ${url}\n${bodyText(request)}`);
  const patterns = witnesses
    .map(requestPattern)
    .filter((pattern) => !sentBySuite.some((text) => pattern.test(text)))
    .map((pattern) => `  ${String(pattern)},`);
  if (!patterns.length) return undefined;
  return withReplyHook(
    fixed,
    file,
    `const MENDED_REQUESTS = [\n${[...new Set(patterns)].join('\n')}\n];`,
    REWORDING_CODE,
  );
}
