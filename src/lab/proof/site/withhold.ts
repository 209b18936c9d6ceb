import { homedir, tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Check } from '../../../contract/case.ts';
import type { Entry, PlannedCopy } from '../../../contract/events.ts';
import { changedPaths, findLeaks, packagePath, type Store } from '../../core/index.ts';
import { reportText } from '../bundle/index.ts';
import type { CurrentCase } from '../export/index.ts';

/** A case's title and report. Each is null where an export would withhold or refuse it. */
export function publicTexts(
  { kase, host, buggy }: CurrentCase,
  checks: Check[],
): { title: string | null; report: string | null } {
  const changed = changedPaths(host.tree, buggy);
  // With no bug that applies, there is nothing to audit the texts against.
  if (changed.length === 0) return { title: null, report: null };
  const audited = (text: string) =>
    findLeaks(text, { clean: host.tree, buggy, checks: kase.checks }).length > 0 ? null : text;

  const { title, detects } = kase.file;
  const plain = (text: string) => text.normalize().toLowerCase().replace(/\s+/g, ' ').trim();
  const secrets = [...changed, ...checks.map((check) => check.title), ...detects.map(({ check }) => check)];
  const revealsBug = secrets.map(plain).some((secret) => secret && plain(title).includes(secret));
  return { title: revealsBug ? null : audited(title), report: audited(reportText(kase)) };
}

/** A journal with its checks and copies numbered as in a certificate, and with no text of the case's. */
export function numberedEntries(entries: Entry[]): Entry[] {
  const copies = new Map<string, PlannedCopy>();
  const checks = new Map<string, Check>();
  const counts = new Map<string, number>();

  function numberCopy({ id, state, rounds, suite, suiteScope }: PlannedCopy): PlannedCopy {
    const kind = id.startsWith('baseline') ? 'baseline' : state;
    const number = (counts.get(kind) ?? 0) + 1;
    const copy = { id: `${kind} ${number}`, state, rounds, suite, suiteScope };
    counts.set(kind, number);
    copies.set(id, copy);
    return copy;
  }
  function numberCheck({ id, detects }: Check): Check {
    const name = checks.get(id)?.id ?? `check ${checks.size + 1}`;
    const check = { id: name, title: name, detects };
    checks.set(id, check);
    return check;
  }

  return entries.flatMap((entry): Entry[] => {
    if (entry.type === 'plan')
      return [{ ...entry, copies: entry.copies.map(numberCopy), checks: entry.checks.map(numberCheck) }];
    if (!('copy' in entry)) return [];
    const copy = copies.get(entry.copy)?.id;
    if (!copy) return [];
    if (entry.type === 'record_replayed') return [{ ...entry, copy, mismatch: undefined }];
    if (entry.type !== 'check_ran') return [{ ...entry, copy }];
    return [{ ...entry, copy, check: checks.get(entry.check)?.id ?? '', message: undefined }];
  });
}

/** Returns a function that replaces this machine's folders in a text with placeholders such as `<home>`. */
export function withoutFolders(store: Store, caseDir: string): (text: string) => string {
  const folders = Object.entries({
    '<case>': caseDir,
    '<workspace>': store.dir,
    '<bugwalk>': resolve(packagePath()),
    '<home>': homedir(),
    '<temp>': tmpdir(),
  })
    .filter(([, folder]) => dirname(folder) !== folder)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, folder]) => {
      const literal = folder.replace(/[^\w]/g, '\\$&');
      return { name, pattern: new RegExp(`(?<![\\w>])${literal}(?![\\w-])`, 'g') };
    });
  return (text) => folders.reduce((rest, { name, pattern }) => rest.replace(pattern, name), text);
}
