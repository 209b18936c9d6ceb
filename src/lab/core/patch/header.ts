import { parsePatch } from 'diff';
import type { Section } from './sections.ts';

/** What a section's header says. Names are as written, but for git's `a/` and `b/`. */
export interface SectionHeader {
  /** `no_data` is "Binary files differ"; `only_named` is the "Only in" of `diff -r`. */
  kind: 'modify' | 'create' | 'delete' | 'rename' | 'copy' | 'no_data' | 'only_named';
  oldName: string;
  newName: string;
  /** Whether the names are known to start at the top of the app. */
  rooted: boolean;
  /** Every mode that it mentions. */
  modes: string[];
  newMode?: string;
  /** The two blob ids, as `old..new`. */
  blobs?: string;
}

const NO_FILE = '/dev/null';
const GIT_PREFIX = /^[abciow12]\//;
/** `diff -N` dates a missing file at the start of 1970, in local time. */
const EPOCH = /\s(?:1970-01-01|1969-12-31) \d\d:\d0:00|\s(?:Jan +1|Dec 31) \d\d:\d0:00 19(?:70|69)/;
const DATE_AFTER_SPACES = /(?<! ) +(?:\d{4}-\d\d-\d\d|[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+) \d\d:\d\d.*$/;

export function readHeader({ header, hunks }: Section): SectionHeader {
  const lines = header.map((line) => Buffer.from(line, 'latin1').toString());
  const field = (name: string) => lines.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1);
  const newMode = (field('new mode') ?? field('new file mode'))?.trim();
  const [blobs, sameMode] = field('index')?.trim().split(' ') ?? [];
  const modes = [newMode, sameMode, field('old mode'), field('deleted file mode')].flatMap(
    (mode) => mode?.trim() ?? [],
  );
  const facts = { modes, newMode, blobs };
  const binary = field('Binary files')?.replace(/ differ$/, '');

  const only = field('Only in')?.replace(/\/?: /, '/').replace(/^\.\//, '');
  if (only) return { ...facts, kind: 'only_named', oldName: only, newName: only, rooted: false };

  for (const kind of ['rename', 'copy'] as const) {
    const [from, to] = [field(`${kind} from`), field(`${kind} to`)];
    if (from === undefined || to === undefined) continue;
    return {
      ...facts,
      kind: binary ? 'no_data' : kind,
      oldName: parseFileName(from),
      newName: parseFileName(to),
      rooted: true,
    };
  }

  // git puts a tab after a name that holds a space, so spaces at the end of these lines mean nothing.
  const [minus, plus] = ['---', '+++'].map((name) => field(name)?.replace(/(?<! ) +$/, ''));
  const gitLine = field('diff --git');
  const isMissing = (line: string | undefined, emptySide: RegExp) =>
    line !== undefined &&
    (parseFileName(line) === NO_FILE || (EPOCH.test(line) && emptySide.test(hunks[0]?.[0] ?? '')));
  let kind: SectionHeader['kind'] = 'modify';
  if (binary) kind = 'no_data';
  else if (field('new file mode') || isMissing(minus, /^@@ -0,0 /)) kind = 'create';
  else if (field('deleted file mode') || isMissing(plus, /^@@ \S+ \+0,0 /)) kind = 'delete';

  const written =
    minus && plus ? [minus, plus] : gitLine ? splitNames(gitLine, ' ') : splitNames(binary ?? '', ' and ');
  let names = written.map(parseFileName).filter((name) => name !== NO_FILE);
  if (names.length < 2 && gitLine) names = splitNames(gitLine, ' ').map(parseFileName);
  let [oldName = NO_FILE, newName = oldName] = names;
  const prefixed = oldName[0] !== newName[0] && GIT_PREFIX.test(oldName) && GIT_PREFIX.test(newName);
  if (prefixed) [oldName, newName] = [oldName.slice(2), newName.slice(2)];
  const stillPrefixed = !prefixed && !gitLine && GIT_PREFIX.test(newName);
  const rooted = names.length === 2 && oldName === newName && !newName.startsWith('/') && !stillPrefixed;
  return { ...facts, kind, oldName, newName, rooted };
}

/** The file name at the start of the text, without quotes, a date or `./`. */
function parseFileName(text: string): string {
  const name = text.includes('\t') ? text : text.replace(DATE_AFTER_SPACES, '');
  const parsed = parsePatch(`--- ${name}\t.\n+++ .\n`)[0]?.oldFileName ?? name;
  return parsed.replace(/(?<=^|\/)\.\//g, '').replace(/\/{2,}/g, '/');
}

/** Splits two names of one file. They have about the same length, so the separator nearest the middle is taken. */
function splitNames(text: string, separator: string): string[] {
  const middle = Math.floor((text.length - separator.length) / 2);
  const [left, right] = [text.lastIndexOf(separator, middle), text.indexOf(separator, middle)];
  const at = left < 0 || (right >= 0 && right - middle < middle - left) ? right : left;
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + separator.length)];
}
