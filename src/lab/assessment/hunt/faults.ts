// Turns what the fuzzer has seen into suspects.
import {
  Flow,
  Fresh,
  inputsOf,
  isWrite,
  lastOf,
  mapInputs,
  nameAt,
  routeOf,
  valueAt,
  type Answer,
  type Host,
  type Leaf,
  type Script,
} from '../../source/index.ts';
import { MARKUP, SQL_FALSE, SQL_TRUE, UNQUOTED } from './attacks.ts';
import type { AppFailure } from './fuzz-target.ts';
import { thrownIn, withoutValues } from './stack.ts';
import type { Suspect } from './suspect.ts';
import { NO_SERVER_ERROR, type SuspectWriter } from './writer.ts';

/** How SQLite, PostgreSQL and MySQL say that a statement does not parse. */
const SQL_ERROR =
  /unrecognized token|near ".*": syntax error|syntax error at (or near|end of input)|unterminated quoted|error in your SQL syntax/i;

/** The route as the app has it, whatever the attack has put in its path. */
export const plainRoute = (script: Script): string =>
  lastOf(script).route ??
  routeOf(lastOf(script)).replace(/(?<=\/)(?![a-z][\w.-]{0,39}(\/|$))[^/]+(\/script>[^/]*)?/gi, ':id');

export function suspectOf({ what, script, answer, log }: AppFailure, { tree, file }: Host): Suspect {
  const route = plainRoute(script);
  const { place, message } = thrownIn(`${log}\n${answer.text}`, tree);
  const because = message ? ` ${message}` : '';
  if (what === 'crash')
    return {
      place,
      kind: 'crash',
      script,
      errorSignature: `crash ${place ?? (message ? withoutValues(message) : route)}`,
      title: `${route} crashes the app`,
      should: 'the app still answers',
      symptom: `The app crashes.${because}`,
      lines: (writer) => [
        ...writer.upTo(),
        `await outcomeOf(${writer.call(writer.last)});`,
        writer.expect(`await isUp(request, ${writer.value(file.ready)})`, 'toBe(true)'),
      ],
    };
  const answers = (writer: SuspectWriter) => [
    ...writer.upTo(),
    writer.expect(
      `await outcomeOf(${writer.call(writer.last)}${writer.isTrial ? ', 2' : ''})`,
      what === 'hang' && writer.isTrial ? 'not.toMatch(/^no reply/)' : NO_SERVER_ERROR,
    ),
  ];
  if (what === 'hang')
    return {
      ...{ kind: 'hang', script, errorSignature: `hang ${route}`, title: `${route} hangs`, lines: answers },
      should: 'the request is answered within 10 seconds',
      symptom: 'No reply comes, and the connection hangs.',
    };
  if (SQL_ERROR.test(`${log}\n${answer.text}`))
    return {
      ...sqlSuspect(script),
      isServerError: true,
      symptom: `The app answers ${answer.status}.${because}`,
      lines: (writer) => [...answers(writer), noSqlError(writer)],
    };
  return {
    isServerError: true,
    kind: 'server_error',
    script,
    errorSignature: `server_error ${place ?? (message ? withoutValues(message) : `${route} ${answer.status}`)}`,
    title: `${route} answers ${answer.status}${message ? `: ${message}` : ''}`,
    should: 'the request gets no server error',
    symptom: `The app answers ${answer.status}.${because}`,
    lines: answers,
  };
}

const noSqlError = (writer: SuspectWriter) =>
  writer.expect(`await (await ${writer.call(writer.last)}).text()`, `not.toMatch(${SQL_ERROR})`);

const sqlSuspect = (script: Script) =>
  ({
    ...{ kind: 'sql' as const, script, errorSignature: `sql ${plainRoute(script)}` },
    ...{ title: `The input of ${plainRoute(script)} reaches SQL`, should: 'the input is not read as SQL' },
  }) satisfies Partial<Suspect>;

export const withFalseSql = (script: Script) =>
  mapInputs(lastOf(script), (leaf) => (leaf === SQL_TRUE ? SQL_FALSE : leaf));

/** A suspect whose last step sends a true SQL condition, and gets another answer than with a false one. */
export const sqlCondition = (script: Script): Suspect => ({
  ...sqlSuspect(script),
  symptom: 'A condition in the input that is true as SQL gets another answer than one that is false.',
  lines: (writer) => [
    ...writer.upTo(),
    `const before = await sizeOf(${writer.call(withFalseSql(writer.script))});`,
    `const reply = await sizeOf(${writer.call(writer.last)});`,
    `expect(await sizeOf(${writer.call(withFalseSql(writer.script))})).toBe(before);`,
    writer.expect('reply', 'toBe(before)'),
  ],
});

/** Returns a suspect if the last reply, which is no server error, shows an SQL error or unescaped input. */
export function suspectIn(script: Script, answers: Answer[]): Suspect | undefined {
  const { text, headers, status } = answers[script.length - 1] as Answer;
  function textOf(leaf: Leaf): string {
    if (leaf instanceof Fresh) return leaf.text;
    if (!(leaf instanceof Flow)) return String(leaf);
    const value = valueAt(answers[script.findIndex(({ id }) => id === leaf.step)]?.json, leaf.path);
    return typeof value === 'string' ? value : '';
  }
  const inputs = script.flatMap((step) =>
    inputsOf(step).map(([at, leaf]) => ({ step, at, sent: textOf(leaf) })),
  );
  if (SQL_ERROR.test(text) && inputs.some(({ step, sent }) => step === lastOf(script) && /['"]/.test(sent)))
    return {
      ...sqlSuspect(script),
      symptom: "The reply has the database's syntax error.",
      lines: (writer) => [...writer.upTo(), noSqlError(writer)],
    };
  const marks: string[] = /html/.test(String(headers['content-type'])) ? (text.match(MARKUP) ?? []) : [];
  // A mark that two inputs sent does not tell which input came back. The fuzzer's sweep gives each input its own mark.
  const [source] =
    marks
      .map((mark) => inputs.filter(({ sent }) => sent.includes(mark)))
      .find(({ length }) => length === 1) ?? [];
  const mark = source?.sent.match(MARKUP)?.[0];
  if (!source || !mark) return undefined;

  const name = source.at[0] === 'path' ? 'the path' : `\`${nameAt(source.at)}\``;
  const from = plainRoute([source.step]);
  // One template may show a field on many pages, and an error page may show the input of any route.
  const cause =
    status >= 400
      ? 'on the error page'
      : isWrite(source.step)
        ? `${from.replace(/^\w+ |\/:id$/g, '')} ${name}`
        : `${from} ${name}`;
  return {
    kind: 'markup',
    script,
    errorSignature: `markup ${cause}`,
    should: 'the input does not come back as markup',
    title: `${name.replace(/^t/, 'T')} of ${from} comes back as markup${source.step === lastOf(script) ? '' : ` in ${plainRoute(script)}`}`,
    symptom: 'The page has the input unescaped.',
    lines: (writer) => [
      ...writer.upTo(),
      `const reply = await ${writer.call(writer.last)};`,
      'expect(reply.status()).toBeLessThan(500);',
      "const body = /html/.test(reply.headers()['content-type'] ?? '') ? await reply.text() : '';",
      writer.expect(
        `body.split('\\n').filter((line) => ${new RegExp(UNQUOTED + mark)}.test(line))`,
        'toEqual([])',
      ),
    ],
  };
}
