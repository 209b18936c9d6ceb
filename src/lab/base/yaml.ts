import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type YAMLError,
} from 'yaml';
import type { z } from 'zod';
import { InputError, messageOf } from './errors.ts';
import { decodeText } from './text.ts';

type Path = PropertyKey[];

const SYNTAX_REMEDIES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove one of the two.',
  BAD_INDENT: 'Line it up with its neighbours, and close any open bracket or quote.',
  MULTIPLE_DOCS: 'Keep one document: remove the `---` line.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
};
const QUOTE_IT =
  'Check the indentation, and put quotes around text that holds a colon or starts with a symbol.';

const KINDS: Record<string, string> = {
  string: 'text (put quotes around it)',
  array: 'a list',
  object: 'a set of `key: value` lines',
  record: 'a set of `key: value` lines',
  number: 'a number',
  int: 'a whole number',
};

/** Reads a file that people write. Each fault is reported as `label:line: what is wrong. What to do.` */
export function parseYaml<Schema extends z.ZodType>(
  bytes: Buffer,
  label: string,
  schema: Schema,
): z.infer<Schema> {
  const lineCounter = new LineCounter();
  const document = parseDocument(decodeText(bytes), { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number) => `${label}:${Math.max(1, lineCounter.linePos(offset).line)}:`;

  const [error] = document.errors;
  if (error)
    throw new InputError(`${at(error.pos[0])} ${error.message}. ${SYNTAX_REMEDIES[error.code] ?? QUOTE_IT}`);

  let data: unknown;
  try {
    data = withoutBlanks(document.toJS({ maxAliasCount: 100 }));
  } catch (cause) {
    throw new InputError(`${at(aliasOffset(document))} ${messageOf(cause)}. ${QUOTE_IT}`);
  }

  const parsed = schema.safeParse(data, { reportInput: true });
  if (parsed.success) return parsed.data;
  const version = parsed.error.issues.filter((issue) => issue.path[0] === 'version' && isNewer(issue.input));
  const faults = (version.length ? version : parsed.error.issues).flatMap((issue) =>
    explain(issue, document),
  );
  throw new InputError(faults.map(([path, text]) => `${at(offsetOf(document, path))} ${text}`).join('\n'));
}

const isNewer = (version: unknown) => typeof version === 'number' && version > 1;

/** `key:` with nothing after it means the same as leaving the key out. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks);
  if (value === null || typeof value !== 'object') return value;
  const kept = ([key, item]: [string, unknown]) => item !== null || key === 'received';
  const blanked = ([key, item]: [string, unknown]) => [key, key === 'received' ? item : withoutBlanks(item)];
  return Object.fromEntries(Object.entries(value).filter(kept).map(blanked));
}

function explain(issue: z.core.$ZodIssue, document: Document): [Path, string][] {
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => [
      [...issue.path, key],
      `\`${key}\` is not a known key here. Check its spelling and indentation, or remove it.`,
    ]);
  }
  const name = issue.path.length ? `\`${nameOf(issue.path, document)}\`` : 'The file';
  return [[issue.path, `${name} ${complaint(issue)}`]];
}

function complaint(issue: z.core.$ZodIssue): string {
  const choices = issue.code === 'invalid_value' ? issue.values.map(String).join(' or ') : undefined;
  if (issue.path[0] === 'version' && isNewer(issue.input)) {
    return `is ${String(issue.input)}, and this Bugwalk reads version 1. Upgrade Bugwalk.`;
  }
  if (issue.input === undefined || issue.input === null) {
    return `is ${issue.path.length ? 'missing or empty' : 'empty'}. ${choices ? `Set it to ${choices}` : 'Fill it in'}.`;
  }
  if (choices) return `cannot be ${JSON.stringify(issue.input)}. Set it to ${choices}.`;
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}.`;
  if (issue.code === 'too_small' && issue.origin === 'array') return 'is empty. List at least one.';
  if (issue.code === 'too_small' && issue.origin === 'string') return 'is empty. Fill it in.';
  return issue.code === 'custom' ? `${issue.message}.` : `is not valid: ${issue.message}.`;
}

/** A list's only item may stand alone, so an index is named only where the file has a list. */
function nameOf(path: Path, document: Document): string {
  return path
    .map((key, depth) => {
      if (typeof key !== 'number') return `${depth ? '.' : ''}${String(key)}`;
      return isSeq(document.getIn(path.slice(0, depth))) ? `[${key}]` : '';
    })
    .join('');
}

/** Where the path's key stands, or else the nearest key above it. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    if (typeof key === 'number' && !isSeq(node)) continue;
    const pair = isMap(node)
      ? node.items.find((item) => isScalar(item.key) && item.key.value === key)
      : undefined;
    const next: unknown = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const anchor: unknown = pair?.key ?? next;
    if (!isNode(anchor)) break;
    offset = anchor.range?.[0] ?? offset;
    node = next;
  }
  return offset;
}

/** A glob such as `*.js` without quotes reads as an alias. */
function aliasOffset(document: Document): number {
  let offset = 0;
  visit(document, {
    Alias(_, alias) {
      offset = alias.range?.[0] ?? 0;
      return visit.BREAK;
    },
  });
  return offset;
}
