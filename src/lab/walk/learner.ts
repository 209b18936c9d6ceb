import type { Knowledge } from '../traffic/knowledge.ts';
import {
  Fresh,
  isRecord,
  keeping,
  keyOfScript,
  routeOf,
  type Answer,
  type Script,
} from '../traffic/script.ts';
import type { Send } from './compose.ts';
import { leadOf, type Lead } from './lead.ts';

/** Tries scripts on one started app, and keeps those that work. */
export class Learner {
  readonly leads: Lead[] = [];
  private readonly sent = new Set<string>();
  /** Routes with a field that must be unique, as `<route> <field>`. */
  private readonly unique = new Set<string>();

  constructor(
    private readonly knowledge: Knowledge,
    private readonly sendAsItIs: Send,
  ) {}

  readonly send: Send = (script) => this.sendAsItIs(this.withFresh(script));

  /** Answers whether the script is new, and its last status is one that is wanted. */
  async attempt(draft: Script, isWanted = (status: number) => status < 400): Promise<boolean> {
    if (this.sent.has(keyOfScript(draft))) return false;
    this.sent.add(keyOfScript(draft));
    const answers = await this.send(draft);
    await this.learnUnique(draft, answers);
    const lead = leadOf(this.withFresh(draft), answers);
    if (!lead.status || !isWanted(lead.status)) return false;
    this.leads.push(lead);
    this.knowledge.learn(lead.script, answers);
    return true;
  }

  /** A write that works once and is then refused has a field that must be unique. */
  private async learnUnique(script: Script, answers: Answer[]): Promise<void> {
    for (const [index, step] of script.entries()) {
      const route = routeOf(step);
      const hasWorked = step.method === 'POST' && (answers[index]?.status ?? 400) < 400;
      if (!hasWorked || !isRecord(step.body) || this.sent.has(route)) continue;
      this.sent.add(route);
      const own = keeping(script.slice(0, index + 1), (each) => each === step);
      const works = async (more?: string) =>
        ((await this.sendAsItIs(this.withFresh(own, more)))[own.length - 1]?.status ?? 400) < 400;
      if (await works()) continue;
      for (const name of Object.keys(step.body)) {
        if (!(await works(`${route} ${name}`))) continue;
        this.unique.add(`${route} ${name}`);
        break;
      }
    }
  }

  private withFresh(script: Script, more?: string): Script {
    return script.map((step) => {
      if (!isRecord(step.body)) return step;
      const fields = Object.entries(step.body).map(([name, value]) => {
        const key = `${routeOf(step)} ${name}`;
        const isUnique = typeof value === 'string' && value.trim() && (this.unique.has(key) || key === more);
        return [name, isUnique ? new Fresh(value) : value] as const;
      });
      return { ...step, body: Object.fromEntries(fields) };
    });
  }
}
