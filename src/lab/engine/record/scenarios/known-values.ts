// The ordinary values of an app's inputs: those that it has accepted or shown, and the rows that it starts with.
import {
  AppKnowledge,
  changesData,
  Flow,
  isIdName,
  isIdOf,
  isIdSegment,
  isRecord,
  isWrite,
  lastOf,
  leafText,
  leavesOf,
  nameAt,
  nounsOf,
  routeOf,
  type Answer,
  type Json,
  type Leaf,
  type Script,
  type Step,
} from '../../../source/index.ts';
import { distinctValues, inFormOf, kindOfValue } from './value-kinds.ts';
import { isAccepted, type BatchWriter } from './writer.ts';

const MAX_ROWS = 24;
const BOUND = /^(?:min|max)[_-]?(\w{2,})$/;

export class KnownValues {
  /** What the reads of a newly started app show. */
  private readonly seeded = new AppKnowledge();
  private readonly seededReplies = new Map<string, Answer>();
  /** By the route of a list, the ids of the seeded rows that its first page does not show. */
  private readonly unlistedIds = new Map<string, string[]>();
  /** Each row that the app starts with, as a list or its own route shows it. */
  readonly rows: Json[] = [];
  /** By route and name, values that the route accepted in place of a known request's. */
  private readonly accepted = new Map<string, Leaf[]>();

  constructor(readonly knowledge: AppKnowledge) {}

  /** One known script for each route that writes. */
  get writes(): Script[] {
    return [...this.knowledge.examples.values()]
      .flatMap((scripts) => scripts.slice(0, 1))
      .filter((script) => changesData(lastOf(script)));
  }

  /** Reads each route that needs no write first, with no filter. The app must be newly started. */
  async readSeeds(writer: BatchWriter): Promise<void> {
    for (const [route, examples] of this.knowledge.examples) {
      const script = examples.find((each) => each.every((step) => step.login || !isWrite(step)));
      const read = script?.at(-1);
      if (!script || !read) continue;
      const scenario = await writer.open(script.slice(0, -1), { isTrial: true });
      const sent = await scenario?.send({ ...read, query: {} });
      if (!scenario || !sent) continue;
      this.seeded.learn([sent.step], [sent.answer]);
      this.seededReplies.set(route, sent.answer);
      const listed = this.listedValues(read, (name) => isIdOf(nounsOf(read).at(-1) ?? '', name));
      const lists = [sent.answer.json, ...Object.values(isRecord(sent.answer.json) ? sent.answer.json : {})];
      this.rows.push(...lists.flatMap((list) => (Array.isArray(list) ? list.slice(0, MAX_ROWS) : [])));
      const ids: string[] = [];
      for (let id = 1; id <= MAX_ROWS && listed.some((each) => kindOfValue(each) === 'number'); id++) {
        const row = { ...read, path: [...read.path, String(id)], query: {} };
        const shown = await scenario.send(row);
        if (!isAccepted(shown)) continue;
        this.rows.push(shown.answer.json ?? null);
        if (!listed.includes(String(id))) ids.push(String(id));
      }
      this.unlistedIds.set(route, ids);
    }
  }

  noteAccepted(step: Step, name: string, value: Leaf): void {
    const key = `${routeOf(step)} ${name}`;
    this.accepted.set(key, distinctValues([...(this.accepted.get(key) ?? []), value]));
  }

  /** The values that the step's route is known to accept in this input, or else those that it may. */
  of(step: Step, name: string, sample: Leaf): Leaf[] {
    const accepted = this.accepted.get(`${routeOf(step)} ${name}`) ?? [];
    return accepted.length > 1 ? accepted : this.candidates(name, sample);
  }

  /** Values that were seen under this name anywhere, in the sample's form. */
  candidates(name: string, sample: Leaf): Leaf[] {
    // The ids of rows that were made while exploring are gone.
    const { seeded, knowledge } = this;
    const sources = isIdName(name) || sample instanceof Flow ? [seeded] : [knowledge, seeded];
    // A bound such as `maxPrice` is told from its neighbours only by a value that some item has.
    const bounded = BOUND.exec(name)?.[1]?.replace(/^./, (first) => first.toLowerCase());
    const values = [name, ...(bounded ? [bounded] : [])]
      .flatMap((each) => sources.flatMap((source) => source.valuesOf(each)))
      .filter((each) => each !== '');
    return distinctValues(sample instanceof Flow ? values : values.flatMap((each) => inFormOf(sample, each)));
  }

  /** The step, aimed at each row that the app starts with. */
  onSeededRows(step: Step): Step[] {
    const at = step.path.findIndex(isIdSegment);
    if (at < 0) return [];
    const segment = step.path[at];
    const list: Step = { ...step, method: 'GET', path: step.path.slice(0, at) };
    const isKey = (name: string) =>
      segment instanceof Flow ? name === nameAt(segment.path) : isIdOf(nounsOf(list).at(-1) ?? '', name);
    const unlisted = isKey('id') ? (this.unlistedIds.get(routeOf(list)) ?? []) : [];
    return [...this.listedValues(list, isKey), ...unlisted]
      .slice(0, MAX_ROWS)
      .map((id) => ({ ...step, path: step.path.with(at, id), route: routeOf(step) }));
  }

  /** One field of each row that a list shows on a newly started app. */
  private listedValues(list: Step, isField: (name: string) => boolean): string[] {
    return leavesOf(this.seededReplies.get(routeOf(list))?.json)
      .filter(([path]) => typeof path.at(-2) === 'number' && path.length <= 3 && isField(nameAt(path)))
      .map(([, leaf]) => leafText(leaf));
  }
}
