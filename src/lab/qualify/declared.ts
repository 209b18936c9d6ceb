import { parse } from 'yaml';
import type { CaseFile, Detects } from '../../contract/case.ts';
import type { CheckResult } from '../../contract/observations.ts';
import { compare } from '../base/text.ts';

/**
 * Why a failed check did not fail as its case declares, or nothing if it did.
 * `onClean` are the 5xx statuses that the same check gets from clean code.
 */
export function undeclared(
  result: CheckResult,
  declared: Detects,
  signature: CaseFile['signature'],
  onClean: number[],
): string | undefined {
  const crash = result.errors.find(({ assertion }) => !assertion);
  if (crash || !result.errors.length) return 'it ends in an error, not in a failed assertion';

  const named = result.errors.filter(({ message }) =>
    squeeze(message).includes(squeeze(declared.fails_with)),
  );
  if (!named.length) return `its message does not hold "${declared.fails_with}"`;

  const { received } = declared;
  if (received !== undefined && !named.some(({ message }) => shows(message, received))) {
    return `it does not receive ${received}`;
  }

  const words = [declared.fails_with, received, signature.actual_output].join(' ');
  const isDeclared = (status: number) =>
    new RegExp(`(?<![\\d.,])${status}(?![.,]?\\d)|5xx|server error`, 'i').test(words);
  const status = result.serverErrors.find((each) => !onClean.includes(each) && !isDeclared(each));
  return status
    ? `the app answers ${status}, which neither \`received\` nor \`actual_output\` mentions`
    : undefined;
}

const squeeze = (text: string) => text.normalize().replace(/\s+/g, ' ');

/** Whether the value that the assertion received is, or holds, the declared one. Layout and quotes do not count. */
function shows(message: string, received: string): boolean {
  const seen = ` ${tokens(receivedIn(message))} `;
  const plain = received.replace(/^Received[^:\n]*:/, '');
  return [plain, withSortedKeys(plain)].some((form) => seen.includes(` ${tokens(form)} `));
}

/** Playwright prints it after `Received:`, or as the lines of a diff that do not start with a minus. */
function receivedIn(message: string): string {
  const lines = (message.split('\nCall log:')[0] ?? '').split('\n');
  const diff = lines.findIndex((line) => /^\+ Received\b/.test(line));
  if (diff >= 0) {
    const kept = lines.slice(diff + 1).filter((line) => /^[+ ] /.test(line));
    return kept.map((line) => line.slice(2).replace(/\b(Array|Object) (?=[[{])/, '')).join('\n');
  }
  const first = lines.findIndex((line) => /^Received\b[^:]*:/.test(line));
  if (first >= 0)
    return lines
      .slice(first)
      .map((line) => line.replace(/^(Received\b[^:]*:|(Expected|Timeout)\b.*)/, ''))
      .join('\n');
  return lines
    .filter((line) => !line.startsWith('- '))
    .map((line) => line.replace(/^\+ /, ''))
    .join('\n');
}

function tokens(text: string): string {
  const found = text
    .normalize()
    .replace(/\\(?=["'\\])/g, '')
    .match(/[\p{L}\p{M}\p{N}_.-]+|[^\s,"']/gu);
  return found?.join(' ') ?? '';
}

/** Playwright prints an object's keys in order. */
function withSortedKeys(text: string): string {
  const sorted = (_: string, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compare(a, b)))
      : value;
  try {
    return /^\s*[[{]/.test(text) ? JSON.stringify(parse(text, { logLevel: 'error' }), sorted) : text;
  } catch {
    return text;
  }
}
