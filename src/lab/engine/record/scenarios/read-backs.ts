// Adds reads to a script, which show what its requests did to the app's data.
import {
  Flow,
  isIdSegment,
  isRecord,
  leavesOf,
  nameAt,
  needsOf,
  nextId,
  pointedAt,
  routeOf,
  type Answer,
  type AppKnowledge,
  type Leaf,
  type Path,
  type Script,
  type Step,
} from '../../../source/index.ts';
import { inFormOf, kindOfValue } from './value-kinds.ts';

const [MAX_READ_BACKS, MAX_OTHER_READS] = [2, 10];

export const nounsIn = ({ path }: Step): string[] =>
  path.filter(
    (segment): segment is string => !isIdSegment(segment) && !/^(api|v\d+)$/.test(segment as string),
  );

const followedBy = (script: Script, steps: Step[]): Script => [
  ...script,
  ...steps.map((step, offset) => ({ ...step, id: nextId(script) + offset })),
];

/** Where a reply has the id of the last item of a list, as in `items[2].id` or `ids[2]`. */
const lastListedId = (answer: Answer | undefined): Path | undefined =>
  leavesOf(answer?.json).findLast(
    ([path]) =>
      path.length <= 3 && path.some((key) => typeof key === 'number') && /^_?ids?$/.test(nameAt(path)),
  )?.[0];

/** A read that needs a day, as a schedule does, is asked for the day of the write. */
function withValuesOf({ body }: Step, read: Step): Step {
  const written = new Map(leavesOf(body).map(([path, leaf]) => [nameAt(path), leaf]));
  const query = Object.entries(read.query).map(([name, leaf]): [string, Leaf] => [
    name,
    inFormOf(leaf, written.get(name) ?? null)[0] ?? leaf,
  ]);
  return { ...read, query: Object.fromEntries(query) };
}

export class ReadBacks {
  /** `inScope` holds the routes that show the bug or run the changed code. `replies` has a reply of each route. */
  constructor(
    private readonly knowledge: AppKnowledge,
    private readonly inScope: Set<string>,
    private readonly replies: Map<string, Answer>,
  ) {}

  /** Adds reads of what a write is about. Those that need its reply come last, since a refused write ends the script there. */
  ofWrite(script: Script, write: Step | undefined): Script {
    if (!write) return script;
    const later = script.slice(script.findIndex(({ id }) => id === write.id)).map(routeOf);
    const needsReply = (read: Step) => Number(needsOf(read).includes(write.id));
    const reads = [...this.ofLastCreated(write), ...this.readsAfter(script, write)]
      .filter(
        (read) => (needsReply(read) || this.relevance(read, write) > 0) && !later.includes(routeOf(read)),
      )
      .slice(0, MAX_READ_BACKS);
    return followedBy(
      script,
      reads.sort((a, b) => needsReply(a) - needsReply(b)),
    );
  }

  /** A read of each route that can follow the script, since a fix may disturb data that its own route does not show. */
  ofAllRoutes(script: Script, subject: Step): Step[] {
    return this.readsAfter(script, subject).slice(0, MAX_OTHER_READS);
  }

  /**
   * Searches for what the write has made, by a text of its reply. An app may show a value otherwise than it stores it.
   * It is alone in the list, if a list close to the write has a filter by that name.
   */
  ofSearch(script: Script, write: Step, reply: Answer | undefined): Step[] {
    const written = leavesOf(write.body).map(([path]) => nameAt(path));
    const texts = leavesOf(reply?.json).filter(
      ([path, leaf]) => typeof leaf === 'string' && written.includes(nameAt(path)),
    );
    return this.readsAfter(script, write)
      .filter((read) => this.relevance(read, write) > 0)
      .flatMap((read) => {
        const filters = texts.filter(
          ([path, leaf]) =>
            kindOfValue(leaf) === 'text' && this.knowledge.parameters.get(routeOf(read))?.has(nameAt(path)),
        );
        const query = Object.fromEntries(filters.map(([path]) => [nameAt(path), new Flow(write.id, path)]));
        return filters.length ? { ...read, query } : [];
      })
      .slice(0, 1);
  }

  /** If the script ends in a list, adds a read of its last item alone: a fix may mend only the list. */
  ofListedItem(script: Script, answer: Answer | undefined): Script {
    const list = script.at(-1) as Step;
    const idPath = lastListedId(answer);
    if (!idPath || !this.knowledge.examples.has(`${routeOf(list)}/:id`)) return script;
    return followedBy(script, [{ ...list, path: [...list.path, new Flow(list.id, idPath)], query: {} }]);
  }

  /** For a write of many items, such as `{ books: […] }`, a read of the last: a list's first page may not reach it. */
  private ofLastCreated(write: Step): Step[] {
    const idPath = lastListedId(this.replies.get(routeOf(write)));
    const nouns = [...nounsIn(write), ...Object.keys(isRecord(write.body) ? write.body : {})];
    const [example] =
      [...this.knowledge.examples].find(([route]) =>
        nouns.some((noun) => /^GET [^:]*:id$/.test(route) && route.endsWith(`/${noun}/:id`)),
      )?.[1] ?? [];
    const path = example?.at(-1)?.path;
    if (!idPath || !path) return [];
    const { headers, after } = write;
    return [
      { id: 0, method: 'GET', path: path.with(-1, new Flow(write.id, idPath)), query: {}, headers, after },
    ];
  }

  private relevance(read: Step, subject: Step): number {
    const shared = nounsIn(read).filter((noun) => nounsIn(subject).includes(noun)).length;
    const score = 2 * shared + (this.inScope.has(routeOf(read)) ? 2 : 0);
    return score && score + 1 / (1 + nounsIn(read).length);
  }

  /** For each route, one read that needs nothing beyond the script. The most relevant to `subject` come first. */
  private readsAfter(script: Script, subject: Step): Step[] {
    return [...this.knowledge.examples]
      .filter(([route]) => route.startsWith('GET '))
      .flatMap(([, examples]) =>
        examples
          .map((example) => pointedAt(script, example))
          .flatMap((steps) => (steps.length === 1 ? steps : []))
          // A read of the script's own data says most, and one with no filter shows all of it.
          .sort(
            (a, b) =>
              needsOf(b).length - needsOf(a).length ||
              Object.keys(a.query).length - Object.keys(b.query).length,
          )
          .slice(0, 1),
      )
      .map((read) => withValuesOf(subject, read))
      .sort((a, b) => this.relevance(b, subject) - this.relevance(a, subject));
  }
}
