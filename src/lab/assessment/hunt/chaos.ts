// The properties that no acknowledged write is lost, and that the app recovers, when the network, the app or its
// database fails.
import { DATABASES } from '../../../contract/services.ts';
import { memberAccess } from '../../engine/index.ts';
import {
  lastOf,
  nextId,
  routeOf,
  textIn,
  type AppKnowledge,
  type Host,
  type Script,
  type Step,
} from '../../source/index.ts';
import { withInput } from './attacks.ts';
import type { FreeField } from './read-back.ts';
import { itemCode, readOf, type Resource } from './resources.ts';
import { hasSteps, withAgain, type Suspect } from './suspect.ts';
import { NO_SERVER_ERROR, type SuspectWriter } from './writer.ts';

const WRITES_ARE_KEPT = 'each write that was acknowledged reads back';
const MAX_ROUTES = 40;

export const KILL_SIGNATURE = 'lost_write kill the app';

/** Whether the app is meant to keep its data over a restart. If it is not, a write that a kill loses is no bug. */
export const persistsData = ({ file, tree, scope }: Host): boolean =>
  !!file.services?.some((name) => DATABASES.includes(name)) ||
  /\bDATA_DIR\b/.test(JSON.stringify([file.env, file.start]) + textIn(tree, (path) => scope.isSource(path)));

/** `changes` are the resource's updates, with the fields that each can change. */
export function resourceFaultSuspects(
  host: Host,
  resource: Resource,
  changes: [Step, FreeField[]][],
): Suspect[] {
  const { create, name } = resource;
  const two = withAgain(create, lastOf(create));
  const [first, second] = [lastOf(create), lastOf(two)];
  const reads = [first, second].map((post, at) => readOf(resource, post, nextId(two) + at)) as [Step, Step];
  const script = [...two, ...reads];
  const isThere = (writer: SuspectWriter, post: Step) =>
    `!!${itemCode(writer, resource, post, post === first ? reads[0] : reads[1])}`;
  const bothExist = (writer: SuspectWriter) => `[${isThere(writer, first)}, ${isThere(writer, second)}]`;
  const written = (writer: SuspectWriter) => [
    ...writer.upTo(reads[0], first, second),
    `expect(${bothExist(writer)}).toEqual([true, true]);`,
  ];
  const common = { script, keeps: hasSteps(first, second, ...reads), needsRestartAfter: true };
  const lostWrite = (fault: string, when: string) => ({
    ...common,
    kind: 'lost_write' as const,
    errorSignature: `lost_write ${fault}`,
    should: WRITES_ARE_KEPT,
    title: `A write to ${name} is lost when ${when}`,
    symptom: 'The write succeeds, and is gone afterwards.',
    ...{ env: when, actions: `Before the reads, ${when}.` },
  });

  const suspects: Suspect[] = [
    {
      ...lostWrite('kill the app', 'the app is killed'),
      lines: (writer) => [
        ...writer.upTo(reads[0], first, second),
        "expect(await inflict('kill the app')).toBe('');",
        writer.expect(bothExist(writer), 'toEqual([true, true])'),
      ],
    },
    {
      ...common,
      kind: 'no_recovery',
      errorSignature: 'no_recovery kill the app',
      env: 'the app is killed',
      title: `The app does not start again when it is killed during writes to ${name}`,
      should: 'the app starts again',
      symptom: 'It crashes as it starts, so every connection fails.',
      actions: 'The app is killed as the last write is sent again and again.',
      lines: (writer) => [
        ...writer.upTo(second, first),
        'let isWriting = true;',
        `const writing = (async () => { while (isWriting && /^\\d/.test(await outcomeOf(${writer.call(writer.step(second))}))); })();`,
        'await sleep(100);',
        "const after = await inflict('kill the app');",
        'isWriting = false;',
        'await writing;',
        writer.expect('after', "toBe('')"),
      ],
    },
    {
      ...lostWrite('overlap', 'a slow one overlaps it'),
      lines: (writer) => [
        ...writer.upTo(first),
        "await inflict('slow the next request');",
        `const before = ${writer.call(writer.step(first))};`,
        'await sleep(500);',
        ...writer.steps([writer.step(second)], second),
        'if (isRefused(await before)) return;',
        `const ${writer.name(first)} = await json(before);`,
        writer.expect(
          `[...${bothExist(writer)}, ${writer.name(first)}${memberAccess(resource.id)} !== ${writer.name(second)}${memberAccess(resource.id)}]`,
          'toEqual([true, true, true])',
        ),
      ],
    },
    {
      ...lostWrite('dropped connection', 'another is cut off'),
      lines: (writer) => [
        ...written(writer),
        "await inflict('cut the next request');",
        `await outcomeOf(${writer.call(writer.step(second))});`,
        `expect(await isUp(request, ${writer.value(host.file.ready)})).toBe(true);`,
        writer.expect(bothExist(writer), 'toEqual([true, true])'),
      ],
    },
  ];
  if (host.file.services?.some((name) => DATABASES.includes(name)))
    suspects.push({
      ...common,
      kind: 'no_recovery',
      errorSignature: 'no_recovery kill the database',
      env: 'the database is killed',
      title: 'The app does not recover when its database restarts',
      should: 'the app serves what was written within 20 seconds',
      symptom: 'It crashes, or keeps answering with a server error.',
      actions: 'Before the reads, the database is killed and started again.',
      lines: (writer) => [
        ...written(writer),
        "await inflict('kill the database');",
        writer.expect(
          `await eventually(async () => ${bothExist(writer)}.every(Boolean), ${writer.isTrial ? 8 : 20})`,
          'toBe(true)',
        ),
      ],
    });
  // Sending the same request twice may rightly give one item, as with a like or an item of a cart.
  return [
    ...(resource.allowsDuplicates ? suspects : []),
    ...changes.flatMap(([update, free]) => updateFaultSuspects(resource, update, free)),
  ];
}

function updateFaultSuspects(resource: Resource, update: Step, [one, other]: FreeField[]): Suspect[] {
  if (!one) return [];
  const { create } = resource;
  const post = lastOf(create);
  const base = update.method === 'PATCH' ? { ...update, body: {} } : update;
  const changing = ({ field, value }: FreeField, id: number) => ({
    ...withInput(base, ['body', field], value),
    id,
  });
  const [slow, quick, read] = [
    changing(one, update.id),
    other && changing(other, update.id + 1),
    { ...resource.read, id: update.id + 2 },
  ];
  const lostChange = (writes: Step[], fault: string, when: string) => ({
    kind: 'lost_write' as const,
    script: [...create, ...writes, read],
    should: WRITES_ARE_KEPT,
    needsRestartAfter: true,
    env: when,
    errorSignature: `lost_write ${fault}`,
    title: `${routeOf(update)} is lost when ${when}`,
    ...{ symptom: 'The change succeeds, and is gone afterwards.', actions: `Before the read, ${when}.` },
    keeps: (script: Script) =>
      writes.every((write) =>
        script.some((step) => JSON.stringify(step.body) === JSON.stringify(write.body)),
      ) && hasSteps(post, ...writes)(script),
  });
  const expectFields = (writer: SuspectWriter, fields: FreeField[]) => [
    `const after = ${itemCode(writer, resource, post, read)};`,
    writer.expect(
      `[${fields.map(({ field }) => `after${memberAccess([field], '?')}`).join(', ')}]`,
      `toEqual(${writer.value(fields.map(({ value }) => value))})`,
    ),
  ];
  const killed: Suspect = {
    ...lostChange([slow], 'kill the app', 'the app is killed'),
    lines: (writer) => [
      ...writer.upTo(slow, post),
      `await expect(await ${writer.call(writer.step(slow))}).toBeOK();`,
      "expect(await inflict('kill the app')).toBe('');",
      ...expectFields(writer, [one]),
    ],
  };
  // A PUT replaces the whole item, so the later one rightly wins.
  if (!quick || !other || update.method !== 'PATCH') return [killed];
  const overlapped: Suspect = {
    ...lostChange([slow, quick], 'overlap of changes', 'a slow change of another field overlaps it'),
    lines: (writer) => [
      ...writer.upTo(slow, post),
      "await inflict('slow the next request');",
      `const before = ${writer.call(writer.step(slow))};`,
      'await sleep(500);',
      `const replies = [await ${writer.call(writer.step(quick))}, await before];`,
      'if (replies.some(isRefused)) return;',
      'for (const reply of replies) await expect(reply).toBeOK();',
      ...expectFields(writer, [one, other]),
    ],
  };
  return [killed, overlapped];
}

/** A client that disconnects in the middle of a request must not break the route. */
export function disconnectSuspects({ examples }: AppKnowledge): Suspect[] {
  return [...examples].slice(0, MAX_ROUTES).flatMap(([route, [script = []]]) =>
    [
      ...(lastOf(script).body === undefined ? [] : ['cut the next request']),
      'hang up on the next request',
    ].map((fault): Suspect => ({
      kind: 'no_recovery',
      script,
      errorSignature: 'no_recovery dropped connection',
      env: 'a connection is dropped',
      title: `The app does not recover when a client leaves during ${route}`,
      should: 'the same request is then answered',
      symptom: 'The app crashes or hangs, or answers with a server error.',
      actions: `The client leaves ${fault.startsWith('cut') ? 'half-way through the body' : 'before the reply'} of the last request, and then sends it again.`,
      lines: (writer) => [
        ...writer.upTo(),
        `for (const _ of [1, 2]) expect(await outcomeOf(${writer.call(writer.last)})).${NO_SERVER_ERROR};`,
        `await inflict(${writer.value(fault)});`,
        `await outcomeOf(${writer.call(writer.last)});`,
        'await sleep(200);',
        writer.expect(
          `await outcomeOf(${writer.call(writer.last)}${writer.isTrial ? ', 3' : ''})`,
          NO_SERVER_ERROR,
        ),
      ],
    })),
  );
}
