// Finds the requests that a report spells out.
import { InputError, isWalkable, MAX_DATA_DEPTH } from '../../core/index.ts';
import { readCurl, tryParseJson, type Json } from '../../source/index.ts';

export interface ReportedRequest {
  method: string;
  /** The path and the query. */
  url: string;
  headers: Record<string, string>;
  body: string;
}

export interface LocatedRequest extends ReportedRequest {
  /** The request as it stands in the report. */
  text: string;
  at: number;
  end: number;
}

const QUOTED = String.raw`\$?'[^']*'|"(?:\\[^]|[^"\\])*"`;
/**
 * A curl command, to the end of its line or of its backticks. Bash, cmd and PowerShell each have their own mark for a
 * continued line.
 */
const CURL = new RegExp(
  String.raw`\bcurl(?:\.exe)? +(?=[-'"“‘\\^$\x60]|http|localhost|[\w.-]+[:/.]\w)(?:[\\^\x60] *\n|\^"|${QUOTED}|(?!,? (?:I|it|and|but|which|gives|returns|fails) )[^\n\x60])+`,
  'g',
);
const REQUEST_LINE =
  /\b(GET|POST|PUT|PATCH|DELETE|HEAD)`? +(?:(?:request )?to +)?`?(?:https?:\/\/[^/\s]+)?(\/[^\s`"'<>]*)/g;
/**
 * What may stand between a request line and its body: headers, filler words and a label. Each line can match in only
 * one way, to avoid exponential backtracking.
 */
const BEFORE_BODY =
  /^(?: HTTP\/[\d.]+|\n[\w-]+: .*(?=\n)|with|the|body|json|and|(?!\n[\w-]+: )[\s`:,])*(?:\n[\w-]+: [^\n[{]*)?(?=[[{])/i;
/** What a browser adds by itself, or what names the reporter's own server. */
const NOT_AN_INPUT = /^(sec-|host$|origin$|referer$|connection$|content-length$|accept-encoding$|priority$)/;

export function requestsIn(text: string): LocatedRequest[] {
  const curls = [...text.matchAll(CURL)].flatMap(({ 0: command, index }) =>
    fromCurl(command).map((request) => ({
      ...request,
      text: command.trim(),
      at: index,
      end: index + command.length,
    })),
  );
  const lines = [...text.matchAll(REQUEST_LINE)]
    .filter(({ index }) => !curls.some(({ at, end }) => at <= index && index < end))
    .map(({ 0: line, 1: method = '', 2: path = '', index }): LocatedRequest => {
      const rest = text.slice(index + line.length);
      const beforeBody = /GET|HEAD/.test(method) ? undefined : BEFORE_BODY.exec(rest)?.[0];
      const body = beforeBody === undefined ? '' : jsonAt(rest.slice(beforeBody.length));
      const url = path.replace(/(?<![.,;:)])[.,;:)]+$/, '');
      const headers: ReportedRequest['headers'] = body ? { 'content-type': 'application/json' } : {};
      const end = index + line.length + (body ? (beforeBody ?? '').length + body.length : 0);
      return { method, url, headers, body, text: `${method} ${url} ${body}`.trim(), at: index, end };
    });
  // `GET /tasks/:id` names a route. A bare mention of a request that is spelt out elsewhere adds nothing.
  const all = [...curls, ...lines.filter(({ url }) => !/\/[:{]/.test(url))].sort((a, b) => a.at - b.at);
  const isStep = ({ at, end }: LocatedRequest) => {
    const before = text.slice(text.lastIndexOf('\n', at) + 1, at);
    return (
      /^\s*(\d+[.)]|[-*]) /.test(before) ||
      (/^\W*$/.test(before) && /^[^\w\n]*(\n|$)/.test(text.slice(end, end + 20)))
    );
  };
  const isMention = (each: LocatedRequest) =>
    !curls.includes(each) &&
    !isStep(each) &&
    !each.body &&
    all.some(
      (other) =>
        other !== each &&
        other.method === each.method &&
        (other.url === each.url || other.url.split('?')[0] === each.url) &&
        (curls.includes(other) || !!other.body || other.url !== each.url || other.at > each.at),
    );
  return all.filter((each) => !isMention(each));
}

/** The text without the requests that it spells out. */
export const besideRequests = (text: string): string =>
  requestsIn(text)
    .reduce((all, { at, end }) => all.slice(0, at) + ' '.repeat(end - at) + all.slice(end), text)
    .replace(/```\w*|`\s*`/g, ' ');

/** JSON from a report. What is nested too deep to compare or print stays text. */
export function reportedJson(text: string): Json | undefined {
  const value = tryParseJson(text);
  return isWalkable(value) ? value : undefined;
}

/** Returns the JSON value with which the text begins, or an empty text. */
export function jsonAt(text: string): string {
  if (!/^(\{\s*["}]|\[\s*([[\]{"\d-]|true|false|null))/.test(text)) return '';
  let depth = 0;
  for (const { 0: mark, index } of text.slice(0, 20_000).matchAll(/"(?:\\.|[^"\\\n])*"|[[\]{}]/g)) {
    depth += mark.length > 1 ? 0 : '[{'.includes(mark) ? 1 : -1;
    if (depth > MAX_DATA_DEPTH) break;
    if (!depth) return tryParseJson(text.slice(0, index + 1)) === undefined ? '' : text.slice(0, index + 1);
  }
  return '';
}

function fromCurl(command: string): ReportedRequest[] {
  const joined = command.replace(/[\\^`] *\n/g, ' ');
  const bash = (joined.includes('^"') ? joined.replace(/\^(.)/g, '$1') : joined)
    .replace(/(?<= )[‘’]|[‘’](?= |$)/g, "'")
    .replace(/[“”]/g, '"');
  try {
    return readCurl(bash, 'curl').map(({ method, url, request: { headers, body } }) => ({
      method,
      url,
      headers: Object.fromEntries(
        Object.entries(headers).flatMap(([name, value]) =>
          NOT_AN_INPUT.test(name) ? [] : [[name, String(value)]],
        ),
      ),
      body: Buffer.from(body, 'base64').toString(),
    }));
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** Whether the text has a curl command that gives no request, such as an upload or one with an open quote. */
export const hasUnreadCurl = (text: string): boolean =>
  [...text.matchAll(CURL)].some(([command]) => !fromCurl(command).length);
