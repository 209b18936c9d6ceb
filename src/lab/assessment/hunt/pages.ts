// The property that the pages of a list, taken together, hold each item once.
import { Expression, memberAccess, type Send } from '../../engine/index.ts';
import {
  Flow,
  isLeaf,
  lastOf,
  leavesOf,
  nameAt,
  routeOf,
  valueAt,
  type AppKnowledge,
  type Json,
  type Leaf,
  type Path,
  type Script,
  type Step,
} from '../../source/index.ts';
import { containersIn } from './resources.ts';
import type { Suspect } from './suspect.ts';

const SIZE_PARAMETERS = [
  'limit',
  'per_page',
  'perPage',
  'pageSize',
  'page_size',
  'size',
  'take',
  'first',
  'count',
  '_limit',
  '_per_page',
];
const OFFSET_PARAMETERS = ['offset', 'skip', 'start', '_start'];
const PAGE_PARAMETERS = ['page', 'pageNumber', 'p', '_page'];
const CURSOR_PARAMETERS = ['cursor', 'after', 'next', 'page_token', 'pageToken', 'starting_after'];
const PAGE_SIZE = 2;
const MAX_PAGES = 50;
const MAX_ORDERS = 6;

interface Paging {
  /** The parameter that sets the size of a page. */
  size: string;
  /** A page size that asks for the whole list. The app may cap it. */
  all: number;
  /** The path of the list in a reply. */
  at: Path;
  /** The parameter that chooses the page. */
  name: string;
  /** How the parameter advances: from a first value by a step, or by the cursor at this path in the last reply. */
  by: { first: number; step: number } | { cursor: Path };
}

/** `script` creates some items, and ends with a read that may list them. */
export async function pageSuspects(
  send: Send,
  script: Script,
  { parameters }: AppKnowledge,
): Promise<Suspect[]> {
  const read = lastOf(script);
  const isPaging = (name: string) =>
    [SIZE_PARAMETERS, OFFSET_PARAMETERS, PAGE_PARAMETERS, CURSOR_PARAMETERS].flat().includes(name);
  const withOnly = (keep: (name: string, leaf: Leaf) => boolean): Step => ({
    ...read,
    query: Object.fromEntries(Object.entries(read.query).filter(([name, leaf]) => keep(name, leaf))),
  });
  const filtered = withOnly((name) => !isPaging(name));
  const unfiltered = withOnly((name, leaf) => !isPaging(name) && leaf instanceof Flow);
  // The read is tried without its filters and then with them, since a filter may hide the new items, or be required.
  const bare = await detectPaging(send, script.with(-1, unfiltered));
  const list = bare ? unfiltered : filtered;
  const paging =
    bare ??
    (JSON.stringify(filtered) === JSON.stringify(unfiltered)
      ? undefined
      : await detectPaging(send, script.with(-1, filtered)));
  if (!paging) return [];
  // Each sort order is tried, since pages tend to overlap where items tie.
  const orders = [...(parameters.get(routeOf(list)) ?? [])]
    .filter(([name]) => /sort|order/i.test(name))
    .flatMap(([name, values]) => values.filter(isLeaf).map((value) => ({ [name]: value })));
  return [{}, ...orders.slice(0, MAX_ORDERS)].map((order) =>
    pagesSuspect(script.with(-1, { ...list, query: { ...list.query, ...order } }), paging),
  );
}

async function detectPaging(send: Send, script: Script): Promise<Paging | undefined> {
  const list = lastOf(script);
  async function ask(queries: Record<string, Leaf>[]): Promise<(Json | undefined)[]> {
    const steps = queries.map((query, at): Step => ({
      ...list,
      id: list.id + at,
      query: { ...list.query, ...query },
    }));
    const answers = (await send([...script.slice(0, -1), ...steps])).slice(script.length - 1);
    return answers.map(({ status, json }) => (status < 300 ? json : undefined));
  }
  const [plain, ...sized] = await ask([{}, ...SIZE_PARAMETERS.map((name) => ({ [name]: PAGE_SIZE }))]);
  const lengthOf = (json: Json | undefined, at: Path) =>
    (valueAt(json, at) as Json[] | undefined)?.length ?? 0;
  const [at] =
    containersIn(plain).find(([, each]) => Array.isArray(each) && each.length > PAGE_SIZE + 1) ?? [];
  const index = at
    ? sized.findIndex((json) => lengthOf(json, at) > 0 && lengthOf(json, at) <= PAGE_SIZE + 1)
    : -1;
  const size = SIZE_PARAMETERS[index];
  if (!at || !size) return undefined;

  const sizes = [100, 50, 20];
  const tries = [
    ...OFFSET_PARAMETERS.map((name) => [name, PAGE_SIZE] as const),
    ...PAGE_PARAMETERS.flatMap((name) => [[name, 2] as const, [name, 1] as const]),
  ];
  const [first, ...rest] = await ask([
    { [size]: PAGE_SIZE },
    ...tries.map(([name, value]) => ({ [size]: PAGE_SIZE, [name]: value })),
    ...sizes.map((all) => ({ [size]: all })),
  ]);
  const all = sizes.find((_, place) => rest[tries.length + place] !== undefined);
  const differs = (json?: Json) =>
    json !== undefined && JSON.stringify(valueAt(json, at)) !== JSON.stringify(valueAt(first, at));
  const found = tries.findIndex((_, place) => differs(rest[place]));
  const [name] = tries[found] ?? [];
  if (!all) return undefined;
  if (name)
    return {
      size,
      all,
      at,
      name,
      by: OFFSET_PARAMETERS.includes(name)
        ? { first: 0, step: PAGE_SIZE }
        : { first: differs(rest[found + 1]) ? 0 : 1, step: 1 },
    };

  const [cursor, next] =
    leavesOf(first).find(
      ([path, leaf]) => path.length < 3 && leaf && /next|cursor|after/i.test(nameAt(path)) && leaf !== true,
    ) ?? [];
  if (!cursor || !next) return undefined;
  // The app may refuse a cursor from another run's data. That still reveals the parameter, since one that is ignored
  // changes nothing.
  const [again, ...moved] = await ask([
    { [size]: PAGE_SIZE },
    ...CURSOR_PARAMETERS.map((each) => ({ [size]: PAGE_SIZE, [each]: next })),
  ]);
  const taken = CURSOR_PARAMETERS.find(
    (_, place) => JSON.stringify(valueAt(moved[place], at)) !== JSON.stringify(valueAt(again, at)),
  );
  return taken ? { size, all, at, name: taken, by: { cursor } } : undefined;
}

function pagesSuspect(script: Script, { size, all, at, name, by }: Paging): Suspect {
  const route = routeOf(lastOf(script));
  const items = (body: string) =>
    `${body}${memberAccess(at)}.map((item) => JSON.stringify(item.id ?? item._id ?? item))`;
  return {
    kind: 'pages',
    script,
    errorSignature: `pages ${route}`,
    title: `The pages of ${route} do not add up to the whole`,
    should: 'the pages hold each item once',
    symptom: 'Items are missing from the pages, or are on two of them.',
    actions: `The same with \`${size}=${PAGE_SIZE}\`, page after page by \`${name}\`.`,
    lines(writer) {
      const position = new Expression(
        'cursor' in by
          ? `...(after && { ${name}: after })`
          : by.step > 1
            ? `${by.step} * count`
            : by.first
              ? 'count + 1'
              : 'count',
      );
      return [
        ...writer.upTo(),
        `const whole = ${items(`(await json(${writer.call(writer.last, { [size]: all })}))`)};`,
        `expect(whole.length).toBeGreaterThan(${PAGE_SIZE});`,
        'const paged = [];',
        `for (let count = 0${'cursor' in by ? ', after' : ''}; count < ${MAX_PAGES}; count++) {`,
        `  const body = await json(${writer.call(writer.last, { [size]: PAGE_SIZE, [name]: position })});`,
        `  paged.push(...${items('body')});`,
        'cursor' in by
          ? `  if (!(after = body${memberAccess(by.cursor, '?')})) break;`
          : `  if ((count + 1) * ${PAGE_SIZE} >= whole.length) break;`,
        '}',
        writer.expect('paged.slice(0, whole.length).sort()', 'toEqual(whole.sort())'),
      ];
    },
  };
}
