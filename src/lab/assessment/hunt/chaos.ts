// No acknowledged write is lost, and the app recovers, when the network, the app or its database fails.
import { DATABASES } from '../../../contract/services.ts';
import { memberAccess } from '../../engine/index.ts';
import {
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
import { readOf, thingCode, type Resource } from './resources.ts';
import { hasSteps, lastOf, withAgain, type Suspect } from './suspect.ts';
import { NO_SERVER_ERROR, type SuspectWriter } from './writer.ts';

const KEPT = 'each write that was acknowledged reads back';
const MOST_ROUTES = 40;

export const KILL = 'lost_write kill the app';

/** An app that is not meant to keep its data loses no write when it is killed. */
export const meansToKeep = ({ file, tree, scope }: Host): boolean =>
  !!file.services?.some((name) => DATABASES.includes(name)) ||
  /\bDATA_DIR\b/.test(JSON.stringify([file.env, file.start]) + textIn(tree, (path) => scope.isSource(path)));

/** `changes` are its updates, with the fields that each can change. */
export function onResource(host: Host, resource: Resource, changes: [Step, FreeField[]][]): Suspect[] {
  const { create, name } = resource;
  const two = withAgain(create, lastOf(create));
  const [first, second] = [lastOf(create), lastOf(two)];
  const reads = [first, second].map((post, at) => readOf(resource, post, nextId(two) + at)) as [Step, Step];
  const script = [...two, ...reads];
  const isThere = (w: SuspectWriter, post: Step) =>
    `!!${thingCode(w, resource, post, post === first ? reads[0] : reads[1])}`;
  const both = (w: SuspectWriter) => `[${isThere(w, first)}, ${isThere(w, second)}]`;
  const written = (w: SuspectWriter) => [
    ...w.upTo(reads[0], first, second),
    `expect(${both(w)}).toEqual([true, true]);`,
  ];
  const common = { script, keeps: hasSteps(first, second, ...reads), spoils: true };
  const lost = (fault: string, when: string) => ({
    ...common,
    kind: 'lost_write' as const,
    errorSignature: `lost_write ${fault}`,
    should: KEPT,
    title: `A write to ${name} is lost when ${when}`,
    symptom: 'The write succeeds, and is gone afterwards.',
    ...{ env: when, actions: `Before the reads, ${when}.` },
  });

  const suspects: Suspect[] = [
    {
      ...lost('kill the app', 'the app is killed'),
      lines: (w) => [
        ...w.upTo(reads[0], first, second),
        "expect(await inflict('kill the app')).toBe('');",
        w.expect(both(w), 'toEqual([true, true])'),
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
      lines: (w) => [
        ...w.upTo(second, first),
        'let isWriting = true;',
        `const writing = (async () => { while (isWriting && /^\\d/.test(await outcomeOf(${w.call(w.step(second))}))); })();`,
        'await sleep(100);',
        "const after = await inflict('kill the app');",
        'isWriting = false;',
        'await writing;',
        w.expect('after', "toBe('')"),
      ],
    },
    {
      ...lost('overlap', 'a slow one overlaps it'),
      lines: (w) => [
        ...w.upTo(first),
        "await inflict('slow the next request');",
        `const before = ${w.call(w.step(first))};`,
        'await sleep(500);',
        ...w.steps([w.step(second)], second),
        'if (isRefused(await before)) return;',
        `const ${w.name(first)} = await json(before);`,
        w.expect(
          `[...${both(w)}, ${w.name(first)}${memberAccess(resource.id)} !== ${w.name(second)}${memberAccess(resource.id)}]`,
          'toEqual([true, true, true])',
        ),
      ],
    },
    {
      ...lost('dropped connection', 'another is cut off'),
      lines: (w) => [
        ...written(w),
        "await inflict('cut the next request');",
        `await outcomeOf(${w.call(w.step(second))});`,
        `expect(await isUp(request, ${w.value(host.file.ready)})).toBe(true);`,
        w.expect(both(w), 'toEqual([true, true])'),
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
      lines: (w) => [
        ...written(w),
        "await inflict('kill the database');",
        w.expect(
          `await eventually(async () => ${both(w)}.every(Boolean), ${w.isTrial ? 8 : 20})`,
          'toBe(true)',
        ),
      ],
    });
  // Sending the same twice may rightly give one thing, as a like or an item of a cart does.
  return [
    ...(resource.canBeTwo ? suspects : []),
    ...changes.flatMap(([update, free]) => onUpdate(resource, update, free)),
  ];
}

function onUpdate(resource: Resource, update: Step, [one, other]: FreeField[]): Suspect[] {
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
  const about = (writes: Step[], fault: string, when: string) => ({
    kind: 'lost_write' as const,
    script: [...create, ...writes, read],
    should: KEPT,
    spoils: true,
    env: when,
    errorSignature: `lost_write ${fault}`,
    title: `${routeOf(update)} is lost when ${when}`,
    ...{ symptom: 'The change succeeds, and is gone afterwards.', actions: `Before the read, ${when}.` },
    keeps: (script: Script) =>
      writes.every((write) =>
        script.some((step) => JSON.stringify(step.body) === JSON.stringify(write.body)),
      ) && hasSteps(post, ...writes)(script),
  });
  const has = (w: SuspectWriter, fields: FreeField[]) => [
    `const after = ${thingCode(w, resource, post, read)};`,
    w.expect(
      `[${fields.map(({ field }) => `after${memberAccess([field], '?')}`).join(', ')}]`,
      `toEqual(${w.value(fields.map(({ value }) => value))})`,
    ),
  ];
  const killed: Suspect = {
    ...about([slow], 'kill the app', 'the app is killed'),
    lines: (w) => [
      ...w.upTo(slow, post),
      `await expect(await ${w.call(w.step(slow))}).toBeOK();`,
      "expect(await inflict('kill the app')).toBe('');",
      ...has(w, [one]),
    ],
  };
  // A PUT replaces the whole thing, so the later one rightly wins.
  if (!quick || !other || update.method !== 'PATCH') return [killed];
  const overlapped: Suspect = {
    ...about([slow, quick], 'overlap of changes', 'a slow change of another field overlaps it'),
    lines: (w) => [
      ...w.upTo(slow, post),
      "await inflict('slow the next request');",
      `const before = ${w.call(w.step(slow))};`,
      'await sleep(500);',
      `const replies = [await ${w.call(w.step(quick))}, await before];`,
      'if (replies.some(isRefused)) return;',
      'for (const reply of replies) await expect(reply).toBeOK();',
      ...has(w, [one, other]),
    ],
  };
  return [killed, overlapped];
}

/** A client that leaves in the middle must not take the route with it. */
export function onRoutes({ examples }: AppKnowledge): Suspect[] {
  return [...examples].slice(0, MOST_ROUTES).flatMap(([route, [script = []]]) =>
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
      lines: (w) => [
        ...w.upTo(),
        `for (const _ of [1, 2]) expect(await outcomeOf(${w.call(w.last)})).${NO_SERVER_ERROR};`,
        `await inflict(${w.value(fault)});`,
        `await outcomeOf(${w.call(w.last)});`,
        'await sleep(200);',
        w.expect(`await outcomeOf(${w.call(w.last)}${w.isTrial ? ', 3' : ''})`, NO_SERVER_ERROR),
      ],
    })),
  );
}
