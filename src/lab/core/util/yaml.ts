import {
  isMap,
  isPair,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  Parser,
  visit,
  type Document,
  type YAMLError,
} from 'yaml';
import type { z } from 'zod';
import { isWalkable, MAX_DATA_DEPTH, MAX_YAML_BYTES } from './data.ts';
import { decodeText } from './decode.ts';
import { InputError, messageOf } from './errors.ts';
import { clipped } from './text.ts';
import { timeLimit } from './time-limit.ts';
import { keepProseWhole, refuseCutValues } from './yaml-comments.ts';

type Path = PropertyKey[];

const MAX_SECONDS = 5;
const MAX_FAULTS = 20;
const MAX_FAULT_LENGTH = 1000;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const SYNTAX_REMEDIES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Remove one of the two.',
  BAD_INDENT: 'Line it up with its neighbours, and close any open bracket or quote.',
  MULTIPLE_DOCS: 'Keep one document: remove the `---` line.',
  BAD_DQ_ESCAPE: 'Use single quotes around text with backslashes.',
};
const QUOTE_IT =
  'Check the indentation, and put quotes around text that holds a colon or starts with a symbol.';

const PASTING_FAULTS: [RegExp, string][] = [
  [/^```/m, 'This line is a Markdown fence. Remove it, and the one that closes it.'],
  [
    /^ *(-|(- )?\w+:)?\u00a0/m,
    'This line has a no-break space, as text from a web page may. Type a plain one.',
  ],
];

const TYPE_NAMES: Record<string, string> = {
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
  if (bytes.length > MAX_YAML_BYTES)
    throw new InputError(
      `${label}:1: This is over the limit of ${MAX_YAML_BYTES / 2 ** 20} MiB. Shorten it.`,
    );
  const text = decodeText(bytes);
  const inTime = timeLimit(
    MAX_SECONDS,
    `${label}:1: This takes too long to read. Use fewer keys and aliases.`,
  );
  const { document, lineCounter } = inTime(() => {
    refuseDeepNesting(text, label);
    const lineCounter = new LineCounter();
    const options = { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' } as const;
    return { document: parseDocument(text, options), lineCounter };
  });
  const at = (offset: number) => `${label}:${Math.max(1, lineCounter.linePos(offset).line)}:`;

  /**
   * Makes the error. A fence or a no-break space from pasting is reported instead, as the likelier and less visible
   * cause.
   */
  function refusal(...faults: string[]): InputError {
    const pasted = PASTING_FAULTS.find(([sign]) => sign.test(text));
    const lines = faults.map((fault) => clipped(fault, MAX_FAULT_LENGTH));
    return new InputError(pasted ? `${at(text.search(pasted[0]))} ${pasted[1]}` : lines.join('\n'));
  }

  // `{ price: 0,10 }` would read as a price of 0, beside a key with no value.
  visit(document, {
    Pair(_, { key, value }) {
      if (value !== null || !isScalar(key) || !key.range) return;
      const from = Math.max(0, key.range[1] - 200);
      const written = /(?<![^\s:{])[^\s:{]*, *[^,]*$/.exec(text.slice(from, key.range[1]));
      if (!written) return;
      throw refusal(
        `${at(from + written.index)} \`${written[0]}\` has a comma, which ends a value. Write numbers as 0.25 or 8192, and put quotes around text.`,
      );
    },
  });

  // A glob such as `!vendor` without quotes reads as a tag, which is only a warning.
  const [error] = [
    ...document.errors,
    ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ];
  if (error)
    throw refusal(`${at(error.pos[0])} ${error.message}. ${SYNTAX_REMEDIES[error.code] ?? QUOTE_IT}`);

  function parse() {
    let data: unknown;
    try {
      data = inTime((): unknown => document.toJS({ maxAliasCount: 100 }));
    } catch (cause) {
      if (cause instanceof InputError) throw cause;
      throw new InputError(`${at(aliasOffset(document))} ${clipped(messageOf(cause), 200)}. ${QUOTE_IT}`);
    }
    // The count above misses an alias inside its own anchor, and aliases of empty lists.
    if (!isWalkable(data))
      throw new InputError(
        `${at(aliasOffset(document))} Aliases make this too large or too deep. Write the values out.`,
      );
    return schema.safeParse(withoutBlanks(data), { reportInput: true });
  }

  keepSpelling(document);
  keepProseWhole(document, text);
  let parsed = parse();
  if (!parsed.success && readAsNumbers(document, parsed.error.issues)) parsed = parse();
  if (parsed.success) return parsed.data;
  const version = parsed.error.issues.filter((issue) => issue.path[0] === 'version' && isNewer(issue.input));
  const faults = (version.length ? version : parsed.error.issues)
    .slice(0, MAX_FAULTS)
    .flatMap((issue) => explain(issue, document))
    .slice(0, MAX_FAULTS);
  throw refusal(...faults.map(([path, fault]) => `${at(locate(document, path).offset)} ${fault}`));
}

/** As `parseYaml`, for a file that the user can edit. */
export function parseUsersYaml<Schema extends z.ZodType>(
  bytes: Buffer,
  label: string,
  schema: Schema,
): z.infer<Schema> {
  const data = parseYaml(bytes, label, schema);
  refuseCutValues(bytes, label);
  return data;
}

/** The YAML library recurses, so the depth is checked while its parser is fed one token at a time. */
function refuseDeepNesting(text: string, label: string): void {
  const parser = new Parser();
  for (const piece of new Lexer().lex(text)) {
    Array.from(parser.next(piece));
    if (parser.stack.length <= MAX_DATA_DEPTH) continue;
    const line = text.slice(0, parser.offset).split('\n').length;
    throw new InputError(
      `${label}:${line}: This is nested over ${MAX_DATA_DEPTH} deep. Close any open bracket.`,
    );
  }
}

const isNewer = (version: unknown) => typeof version === 'number' && version > 1;

/** `node: 20.10` and `DEBUG: True` mean that text, not 20.1 and true. A `received` list or map stays JSON. */
function keepSpelling(document: Document): void {
  visit(document, {
    Collection(_, __, above) {
      const parent = above.at(-1);
      return isPair(parent) && String(parent.key) === 'received' ? visit.SKIP : undefined;
    },
    Scalar(_, scalar) {
      const isConverted = typeof scalar.value === 'number' || typeof scalar.value === 'boolean';
      if (isConverted && scalar.source !== String(scalar.value)) scalar.value = scalar.source;
    },
  });
}

/**
 * Converts text such as "3000", 1.0, .15 or 2e-1 to a number where the schema wants one. Returns whether any was
 * converted.
 */
function readAsNumbers(document: Document, issues: z.core.$ZodIssue[]): boolean {
  const wantsNumber = (issue: z.core.$ZodIssue) =>
    issue.code === 'invalid_type'
      ? issue.expected === 'number'
      : issue.code === 'invalid_value' && typeof issue.values[0] === 'number';
  const scalars = issues
    .filter(wantsNumber)
    .map(({ path }) => locate(document, path).node)
    .filter(isScalar)
    .filter(({ value }) => typeof value === 'string' && DECIMAL.test(value));
  for (const scalar of scalars) scalar.value = Number(scalar.value);
  return scalars.length > 0;
}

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
  const name = issue.path.length ? `\`${pathText(issue.path, document)}\`` : 'The file';
  return [[issue.path, `${name} ${describeIssue(issue)}`]];
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const choices = issue.code === 'invalid_value' ? issue.values.map(String).join(' or ') : undefined;
  if (issue.path[0] === 'version' && isNewer(issue.input)) {
    return `is ${String(issue.input)}, and this Bugwalk reads version 1. Upgrade Bugwalk.`;
  }
  if (issue.input === undefined || issue.input === null) {
    return `is ${issue.path.length ? 'missing or empty' : 'empty'}. ${choices ? `Set it to ${choices}` : 'Fill it in'}.`;
  }
  if (choices) return `cannot be ${JSON.stringify(issue.input)}. Set it to ${choices}.`;
  if (issue.code === 'invalid_type') return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
  if (issue.code === 'too_small' && issue.origin === 'array') return 'is empty. List at least one.';
  if (issue.code === 'too_small' && issue.origin === 'string') return 'is empty. Fill it in.';
  if (issue.code === 'too_small') return `must be ${issue.inclusive ? 'at least' : 'over'} ${issue.minimum}.`;
  if (issue.code === 'too_big') return `must be at most ${issue.maximum}.`;
  if (issue.code === 'invalid_union') return `must be ${TYPE_NAMES.string}.`;
  if (issue.code === 'invalid_key') return 'is not a valid name. Use letters, digits and underscores.';
  return issue.code === 'custom' ? `${issue.message}.` : `is not valid: ${issue.message}.`;
}

/** A list's only item may stand alone, so an index is named only where the file has a list. */
function pathText(path: Path, document: Document): string {
  return path
    .map((key, depth) => {
      if (typeof key !== 'number') return `${depth ? '.' : ''}${String(key)}`;
      return isSeq(document.getIn(path.slice(0, depth))) ? `[${key}]` : '';
    })
    .join('');
}

/** The node at a path and the offset of its key. If the path is missing, those of its nearest parent. */
function locate(document: Document, path: Path): { node: unknown; offset: number } {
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
  return { node, offset };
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
