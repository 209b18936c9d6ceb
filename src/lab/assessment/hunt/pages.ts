// Pages add up to the whole.
import { Expression, memberAccess, type Send } from '../../engine/index.ts';
import {
  Flow,
  isLeaf,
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
import { lastOf, type Suspect } from './suspect.ts';

const SIZES = [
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
const OFFSETS = ['offset', 'skip', 'start', '_start'];
const NUMBERS = ['page', 'pageNumber', 'p', '_page'];
const CURSORS = ['cursor', 'after', 'next', 'page_token', 'pageToken', 'starting_after'];
const PAGE = 2;
const MOST_PAGES = 50;
const MOST_ORDERS = 6;

interface Paging {
  size: string;
  /** The size that stands for the whole. The app may cap it. */
  all: number;
  /** Where a reply has its list. */
  at: Path;
  name: string;
  /** A first value and a step, or where a reply has the next value. */
  by: { first: number; step: number } | { cursor: Path };
}

/** `script` makes some things, and ends with a read that may list them. */
export async function pageSuspects(
  send: Send,
  script: Script,
  { parameters }: AppKnowledge,
): Promise<Suspect[]> {
  const read = lastOf(script);
  const isPaging = (name: string) => [SIZES, OFFSETS, NUMBERS, CURSORS].flat().includes(name);
  const withOnly = (keep: (name: string, leaf: Leaf) => boolean): Step => ({
    ...read,
    query: Object.fromEntries(Object.entries(read.query).filter(([name, leaf]) => keep(name, leaf))),
  });
  const filtered = withOnly((name) => !isPaging(name));
  const unfiltered = withOnly((name, leaf) => !isPaging(name) && leaf instanceof Flow);
  // A filter may hide what the script has made, or be required.
  const bare = await pagingOf(send, script.with(-1, unfiltered));
  const list = bare ? unfiltered : filtered;
  const paging =
    bare ??
    (JSON.stringify(filtered) === JSON.stringify(unfiltered)
      ? undefined
      : await pagingOf(send, script.with(-1, filtered)));
  if (!paging) return [];
  // Ties in an order are where pages overlap.
  const orders = [...(parameters.get(routeOf(list)) ?? [])]
    .filter(([name]) => /sort|order/i.test(name))
    .flatMap(([name, values]) => values.filter(isLeaf).map((value) => ({ [name]: value })));
  return [{}, ...orders.slice(0, MOST_ORDERS)].map((order) =>
    addsUp(script.with(-1, { ...list, query: { ...list.query, ...order } }), paging),
  );
}

async function pagingOf(send: Send, script: Script): Promise<Paging | undefined> {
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
  const [plain, ...sized] = await ask([{}, ...SIZES.map((name) => ({ [name]: PAGE }))]);
  const lengthOf = (json: Json | undefined, at: Path) =>
    (valueAt(json, at) as Json[] | undefined)?.length ?? 0;
  const [at] = containersIn(plain).find(([, each]) => Array.isArray(each) && each.length > PAGE + 1) ?? [];
  const index = at ? sized.findIndex((json) => lengthOf(json, at) > 0 && lengthOf(json, at) <= PAGE + 1) : -1;
  const size = SIZES[index];
  if (!at || !size) return undefined;

  const sizes = [100, 50, 20];
  const tries = [
    ...OFFSETS.map((name) => [name, PAGE] as const),
    ...NUMBERS.flatMap((name) => [[name, 2] as const, [name, 1] as const]),
  ];
  const [first, ...rest] = await ask([
    { [size]: PAGE },
    ...tries.map(([name, value]) => ({ [size]: PAGE, [name]: value })),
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
      by: OFFSETS.includes(name)
        ? { first: 0, step: PAGE }
        : { first: differs(rest[found + 1]) ? 0 : 1, step: 1 },
    };

  const [cursor, next] =
    leavesOf(first).find(
      ([path, leaf]) => path.length < 3 && leaf && /next|cursor|after/i.test(nameAt(path)) && leaf !== true,
    ) ?? [];
  if (!cursor || !next) return undefined;
  // A cursor of another run's data may be refused, but one that is ignored changes nothing.
  const [again, ...moved] = await ask([
    { [size]: PAGE },
    ...CURSORS.map((each) => ({ [size]: PAGE, [each]: next })),
  ]);
  const taken = CURSORS.find(
    (_, place) => JSON.stringify(valueAt(moved[place], at)) !== JSON.stringify(valueAt(again, at)),
  );
  return taken ? { size, all, at, name: taken, by: { cursor } } : undefined;
}

function addsUp(script: Script, { size, all, at, name, by }: Paging): Suspect {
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
    actions: `The same with \`${size}=${PAGE}\`, page after page by \`${name}\`.`,
    lines(w) {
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
        ...w.upTo(),
        `const whole = ${items(`(await json(${w.call(w.last, { [size]: all })}))`)};`,
        `expect(whole.length).toBeGreaterThan(${PAGE});`,
        'const paged = [];',
        `for (let count = 0${'cursor' in by ? ', after' : ''}; count < ${MOST_PAGES}; count++) {`,
        `  const body = await json(${w.call(w.last, { [size]: PAGE, [name]: position })});`,
        `  paged.push(...${items('body')});`,
        'cursor' in by
          ? `  if (!(after = body${memberAccess(by.cursor, '?')})) break;`
          : `  if ((count + 1) * ${PAGE} >= whole.length) break;`,
        '}',
        w.expect('paged.slice(0, whole.length).sort()', 'toEqual(whole.sort())'),
      ];
    },
  };
}
