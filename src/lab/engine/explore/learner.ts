import {
  Fresh,
  IDENTITY,
  isThrottled,
  withNeeds,
  keyOfScript,
  leavesOf,
  mapInputs,
  nameAt,
  renumbered,
  routeOf,
  type Answer,
  type AppKnowledge,
  type Path,
  type Script,
  type Step,
} from '../../source/index.ts';
import { leadOf, type Lead } from './lead.ts';
import type { Send } from './replayer.ts';

/** How many of a body's texts are tried, one at a time, as the field that must be unique. */
const MAX_UNIQUE_CANDIDATES = 12;

const fieldKey = (step: Step, path: Path) => `${routeOf(step)} ${path.join('.')}`;

/** Tries scripts on one started app, and keeps those that work as leads. */
export class Learner {
  readonly leads: Lead[] = [];
  private readonly sent = new Set<string>();
  private readonly examined = new Set<string>();
  /** The fields that must be unique, by `fieldKey`. */
  private readonly unique = new Set<string>();

  constructor(
    private readonly knowledge: AppKnowledge,
    private readonly sendUnchanged: Send,
  ) {}

  readonly send: Send = (script) => this.sendUnchanged(this.withFresh(script));

  /** Sends a script, and learns which of its fields must be unique. */
  readonly sendAndLearn: Send = async (script) => {
    const answers = await this.send(script);
    await this.learnUnique(script, answers);
    return answers;
  };

  /**
   * Sends a script that has not been sent before, and keeps it if its last status is wanted. Returns whether it was
   * kept.
   */
  async attempt(
    draft: Script,
    isWanted: (status: number, answers: Answer[]) => boolean = (status) => status < 400,
  ): Promise<boolean> {
    if (this.sent.has(keyOfScript(draft))) return false;
    this.sent.add(keyOfScript(draft));
    const answers = await this.sendAndLearn(draft);
    const status = answers[draft.length - 1]?.status ?? 0;
    return isWanted(status, answers) && status > 0 && this.keep(draft, answers);
  }

  /** Keeps a script that has been sent as a lead, unless a rate limit turned away one of its requests. */
  keep(draft: Script, answers: Answer[]): boolean {
    if (answers.some(isThrottled)) return false;
    const lead = leadOf(renumbered(this.withFresh(draft)), answers);
    this.leads.push(lead);
    this.knowledge.learn(lead.script, answers);
    return true;
  }

  /** A write that works once and is then refused has a field that must be unique, or several. */
  private async learnUnique(script: Script, answers: Answer[]): Promise<void> {
    for (const [index, step] of script.entries()) {
      const hasWorked = step.method === 'POST' && !step.login && (answers[index]?.status ?? 400) < 400;
      const texts = leavesOf(step.body).flatMap(([path, leaf]) => (typeof leaf === 'string' ? [path] : []));
      if (!hasWorked || !texts.length || this.examined.has(routeOf(step))) continue;
      this.examined.add(routeOf(step));
      const own = withNeeds(script.slice(0, index + 1), step);
      const works = async (more: string[]) =>
        ((await this.sendUnchanged(this.withFresh(own, more)))[own.length - 1]?.status ?? 400) < 400;
      if (await works([])) continue;
      const likely = texts.filter((path) => IDENTITY.test(nameAt(path)));
      const singles = [...new Set([...likely, ...texts])]
        .slice(0, MAX_UNIQUE_CANDIDATES)
        .map((path) => [path]);
      for (const paths of [...singles, likely, texts]) {
        const keys = paths.map((path) => fieldKey(step, path));
        if (!(await works(keys))) continue;
        for (const key of keys) this.unique.add(key);
        break;
      }
    }
  }

  /**
   * Marks the texts of unique fields as `Fresh`. A later step that repeats such a text, as a login does after a
   * sign-up, gets the same mark.
   */
  withFresh(script: Script, more: string[] = []): Script {
    const renewed = new Set<string>();
    return script.map((step) => {
      const earlier = new Set(renewed);
      return mapInputs(step, (leaf, [place, ...path]) => {
        if (typeof leaf !== 'string' || !leaf.trim() || step.login) return leaf;
        const key = fieldKey(step, path);
        const isUnique = place === 'body' && (this.unique.has(key) || more.includes(key));
        if (isUnique) renewed.add(leaf);
        const isRepeated = earlier.has(leaf) && (place !== 'body' || IDENTITY.test(nameAt(path)));
        return isUnique || isRepeated ? new Fresh(leaf) : leaf;
      });
    });
  }
}
