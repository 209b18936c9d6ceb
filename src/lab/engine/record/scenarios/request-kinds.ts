// Sends each kind of request that a route accepts to each row that the app starts with. A sweep tries many requests on one
// row, and so misses a rule that is lost for one kind in one state, as when null unassigns a ticket that is closed.
import { isIdSegment, leavesOf, nameAt, routeOf, withNeeds, type Step } from '../../../source/index.ts';
import { reachedBy } from '../../mutants/site-headers.ts';
import { classOfInput, MEANINGFUL_CLASS } from '../input-classes.ts';
import type { KnownValues } from './known-values.ts';
import type { Base } from './scope.ts';
import { tagOf, withTaggedTexts } from './value-kinds.ts';
import { isAccepted, type BatchWriter, type SentStep } from './writer.ts';

const MAX_KINDS = 6;
/** A path's second id is tried with these. Few apps list such rows apart from their parents. */
const CHILD_IDS = ['1', '2', '3', '4'];

export class RequestKinds {
  private readonly byBase = new Map<Base, Map<string, Step>>();

  /** Two requests are of one kind if they run the same code, as the same user, and have the same inputs empty. */
  note(base: Base, sent: SentStep | undefined): void {
    if (!isAccepted(sent)) return;
    const { query, body = {}, headers } = sent.step;
    const empty = leavesOf({ query, body }).filter(([, leaf]) => MEANINGFUL_CLASS.test(classOfInput(leaf)));
    const key = JSON.stringify([reachedBy(sent.answer).sort(), headers, empty.map(([path]) => nameAt(path))]);
    const kinds = this.byBase.get(base) ?? new Map<string, Step>();
    if (kinds.size < MAX_KINDS && !kinds.has(key)) this.byBase.set(base, kinds.set(key, sent.step));
  }

  /** Sends the kinds that have been noted since the last call. The closest routes get most of the share. */
  async sendToSeededRows(share: number, writer: BatchWriter, values: KnownValues): Promise<void> {
    const end = writer.cost + share;
    for (const [{ lead, step }, kinds] of this.byBase) {
      const paths = values.onSeededRows(step).map(({ path }) => path);
      const child = step.path.findLastIndex(isIdSegment);
      const hasChild = child > step.path.findIndex(isIdSegment);
      const rows = hasChild ? CHILD_IDS.flatMap((id) => paths.map((path) => path.with(child, id))) : paths;
      const requests = [...kinds.values()].flatMap((kind) =>
        rows.map((path) => ({ ...kind, path, route: routeOf(step) })),
      );
      const limit = end - (end - writer.cost) / 3;
      const setUp = lead.script.slice(0, lead.script.indexOf(step));
      const [first] = requests;
      const scenario = first && (await writer.open(withNeeds([...setUp, first], first).slice(0, -1)));
      for (const [at, request] of requests.entries())
        if (writer.cost < limit) await scenario?.send(withTaggedTexts(request, tagOf(at)));
    }
    this.byBase.clear();
  }
}
