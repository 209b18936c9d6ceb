// The property that a value which is written is read back unchanged.
import { memberAccess, type Send } from '../../engine/index.ts';
import {
  Flow,
  Fresh,
  isLeaf,
  isRecord,
  lastOf,
  leavesOf,
  nextId,
  routeOf,
  valueAt,
  type Json,
  type Leaf,
  type Script,
  type Step,
  type Value,
} from '../../source/index.ts';
import { withInput } from './attacks.ts';
import { containersIn, itemCode, itemIn, type Resource } from './resources.ts';
import type { Suspect } from './suspect.ts';

const PLAIN_TEXT = 'plain words';

/** No trimming, change of case, escaping or Unicode normalisation would alter any of these. */
const EDGE_VALUES: Record<string, [what: string, Leaf][]> = {
  string: [
    ['text beyond ASCII', 'crème brûlée 日本語 🙂'],
    ...[60, 130, 300, 1100].map((length): [string, string] => ['long text', 'a'.repeat(length)]),
    ['text with signs', 'a+b 50% c,d;e=f'],
  ],
  number: [
    ['zero', 0],
    ['a large number', 2 ** 31],
  ],
};

const bodyOf = (step?: Step): Record<string, Value> => (isRecord(step?.body) ? step.body : {});
const differentValue = (value: Value | undefined) =>
  typeof value === 'string'
    ? PLAIN_TEXT
    : typeof value === 'number'
      ? value + 1
      : typeof value === 'boolean'
        ? !value
        : undefined;

/** A field that takes any value of its type, and one such value. */
export interface FreeField {
  field: string;
  value: Leaf;
}

function readBackSuspect(
  resource: Resource,
  script: Script,
  write: Step,
  field: string,
  what: string,
  cause: string,
): Suspect {
  const post = lastOf(resource.create);
  const read = lastOf(script);
  const route = routeOf(write);
  return {
    kind: 'read_back',
    script,
    odd: [write.id],
    errorSignature: `read_back ${cause} @ ${resource.name}`,
    title: `\`${field}\` of ${route} does not read back${what && ` with ${what}`}`,
    should: `${field} reads back as it was written`,
    symptom: 'The write succeeds, and the read gives another value.',
    keeps: (steps) =>
      field in bodyOf(steps.find(({ id }) => id === write.id)) && steps.some(({ id }) => id === post.id),
    lines: (writer) => [
      ...(write.id === post.id
        ? writer.upTo(read, post)
        : [
            ...writer.upTo(write, post),
            `const reply = await ${writer.call(writer.step(write))};`,
            'if (isRefused(reply)) return;',
            'await expect(reply).toBeOK();',
          ]),
      `const after = ${itemCode(writer, resource, post, read)};`,
      'expect(after).toBeDefined();',
      writer.expect(
        `after${memberAccess([field])}`,
        `toEqual(${writer.value(bodyOf(writer.step(write))[field])})`,
      ),
    ],
  };
}

/** Returns the suspects, the fields that each update can change, and the fields that accept any text. */
export async function readBack(
  send: Send,
  resource: Resource,
): Promise<{ suspects: Suspect[]; changes: [Step, FreeField[]][]; texts: string[] }> {
  const { create, read } = resource;
  const post = lastOf(create);
  const suspects: Suspect[] = [];
  const texts: string[] = [];

  /**
   * Returns whether the write's reply and the read have the value. Undefined if the write is refused, or the read
   * lacks the field.
   */
  async function tryOut(script: Script, field: string, value: Json) {
    const answers = await send(script);
    const [made, written, got] = [
      answers[create.length - 1],
      answers[script.length - 2],
      answers[script.length - 1],
    ];
    const item = itemIn(resource, made, got);
    if (!written || written.status >= 300 || written.status === 202 || !isRecord(item) || !(field in item))
      return undefined;
    const isIn = (each: Json) => JSON.stringify(valueAt(each, [field])) === JSON.stringify(value);
    return {
      isEchoed: containersIn(written.json).some(([, each]) => isIn(each)),
      isRead: isIn(item),
      got: item[field],
    };
  }

  for (const [field, given] of Object.entries(bodyOf(post))) {
    const withValue = (value: Value) => [
      ...create.with(-1, { ...post, body: { ...bodyOf(post), [field]: value } }),
      read,
    ];
    const suspect = (value: Value, what: string) => {
      const script = withValue(value);
      suspects.push(readBackSuspect(resource, script, script.at(-2) as Step, field, what, what || field));
    };
    const other = differentValue(given);
    const trying = (value: Value) => tryOut(withValue(value), field, value as Json);
    const isFixed = !leavesOf(given).some(([, leaf]) => leaf instanceof Flow || leaf instanceof Fresh);
    // The app may well ignore or tidy a value, but then its reply must not show it as it was sent.
    const plain = isFixed ? await trying(given) : undefined;
    if (plain?.isEchoed && !plain.isRead) suspect(given, '');
    const changed = other === undefined ? undefined : await trying(other);
    if (other !== undefined && changed?.isEchoed && !changed.isRead) suspect(other, '');
    if (!plain?.isRead || !changed?.isRead) continue;
    if (other === PLAIN_TEXT) texts.push(field);
    for (const [what, value] of EDGE_VALUES[typeof other] ?? []) {
      const seen = await trying(value);
      if (!seen || seen.isRead) continue;
      // If the app clamps the number to a range, a number further out gives the same result. That is no bug.
      const isClamped =
        typeof value === 'number' &&
        !seen.isEchoed &&
        (await trying(value ? value + 1 : -1))?.got === seen.got;
      if (!isClamped) suspect(value, what);
    }
  }

  const changes: [Step, FreeField[]][] = [];
  for (const given of new Map(resource.updates.map((step) => [step.method, step])).values()) {
    const update = { ...given, id: nextId([...create, read]) };
    const free: FreeField[] = [];
    for (const [field, old] of Object.entries({ ...bodyOf(post), ...bodyOf(update) })) {
      const value =
        differentValue(old) === PLAIN_TEXT && !(field in bodyOf(post)) && isLeaf(old)
          ? old
          : differentValue(old);
      if (value === undefined || value instanceof Flow) continue;
      const write = withInput(
        update.method === 'PATCH' ? { ...update, body: {} } : update,
        ['body', field],
        value,
      );
      // The first read may fill a cache.
      const script = [...create, read, write, { ...read, id: update.id + 1 }];
      const seen = await tryOut(script, field, value as Json);
      if (seen?.isRead) free.push({ field, value });
      else if (seen?.isEchoed) suspects.push(readBackSuspect(resource, script, write, field, '', 'update'));
    }
    changes.push([update, free]);
  }
  return { suspects, changes, texts };
}
