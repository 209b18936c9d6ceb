import { isAbsolute, relative } from 'node:path';
import { createInterface } from 'node:readline/promises';
import type { JobSpend } from '../contract/evidence.ts';
import { toMicros, usdText } from '../contract/money.ts';
import type { Grade, Qualification, Verdict } from '../contract/verdict.ts';
import { plural, shellWord, someOf } from '../lab/api/index.ts';

/** Much of what is printed comes from apps and other people's cases, and must not send escape sequences to the terminal. */
export const stripControlCharacters = (text: string): string =>
  // eslint-disable-next-line no-control-regex
  text.replace(/[\u0000-\u0008\u000b-\u001f\u007f-\u009f]/g, '');

export const print = (stream: NodeJS.WriteStream, text: string): void =>
  void stream.write(`${stripControlCharacters(text)}\n`);

/** A path as the user would type it from here. */
export function displayPath(path: string): string {
  const near = relative('.', path) || '.';
  const short = near.startsWith('..') || isAbsolute(near) ? path : near;
  return /^[\p{L}\p{N}_./-]+$/u.test(short) ? short : shellWord(short);
}

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** Asks a question at the terminal. Returns undefined on Ctrl-C or Ctrl-D. */
export async function askInTerminal(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<undefined>((resolve) => terminal.on('close', () => resolve(undefined)));
  return Promise.race([
    terminal.question(`${stripControlCharacters(question)} `).catch(() => undefined),
    closed,
  ]).finally(() => terminal.close());
}

export const reasonLines = (reasons: { code: string; message: string }[]): string[] =>
  reasons.map(({ code, message }) => `  ${code}: ${message}`);

export const VERDICT_EXIT: Record<Verdict, number> = { qualified: 0, rejected: 1, invalid: 3, incomplete: 3 };
export const GRADE_EXIT: Record<Grade['outcome'], number> = { resolved: 0, unresolved: 1, undecided: 3 };

export function verdictText({ verdict, profile, reasons, copies }: Qualification): string {
  const rounds = copies.reduce((sum, copy) => sum + copy.rounds, 0);
  const ran = copies.length ? `: ${plural(copies.length, 'copy', 'copies')}, ${plural(rounds, 'round')}` : '';
  return [`${verdict} (${profile}${ran})`, ...reasonLines(reasons)].join('\n');
}

export const gradeText = ({ outcome, reasons, ignored }: Grade): string =>
  [
    outcome,
    ...reasonLines(reasons),
    ...(ignored.length ? [`  Left out, as tests or outside the source: ${someOf(ignored, 20)}`] : []),
  ].join('\n');

export function table(rows: string[][]): string {
  const widths = rows[0]?.map((_, at) =>
    rows.reduce((widest, row) => Math.max(widest, row[at]?.length ?? 0), 0),
  );
  const line = (row: string[]) => row.map((cell, at) => cell.padEnd(widths?.[at] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export const dollarText = (usd: number): string => usdText(toMicros(usd));

/** A line on what the jobs cost, or no line if they were free. */
export function spentLines(...jobs: Omit<JobSpend, 'job'>[]): string[] {
  const sum = (key: 'settledUsd' | 'reservedUsd') => jobs.reduce((total, job) => total + job[key], 0);
  const held = sum('reservedUsd')
    ? `, and ${dollarText(sum('reservedUsd'))} is held for calls of unknown cost`
    : '';
  return sum('settledUsd') || held ? [`${dollarText(sum('settledUsd'))} was spent${held}.`] : [];
}
