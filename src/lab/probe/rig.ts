import type { Switches } from '../../runner/protocol.cts';
import { runnerFile } from '../base/package.ts';
import type { Bench } from '../copy/bench.ts';
import { nodeOption } from '../copy/commands.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { onCore } from '../plan/run-plan.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { parseJson, type Answer, type Script } from '../traffic/script.ts';
import { Sender } from '../traffic/send.ts';
import { treeOf, type Tree } from '../tree/tree.ts';

/** Far enough to cross any edge of a day, a week, a month or a year that a reply may depend on. */
export const LATER = 400;

const LOADED = ['switches.cjs', 'trials.cjs'];

/** A copy whose sites are switches. What it shows picks candidates; only an admission proves them. */
export class Rig {
  private constructor(readonly copy: Copy) {}

  static async on(copy: Copy): Promise<Rig> {
    await copy.sandbox.put(
      treeOf(Object.fromEntries(LOADED.map((name) => [`lab/${name}`, runnerFile(name)]))),
    );
    await copy.sandbox.checkpoint();
    return new Rig(copy);
  }

  /** Fresh data, and these switches for every process that follows. */
  async reset(switches: Switches): Promise<void> {
    await this.copy.reset();
    this.copy.env.NODE_OPTIONS = LOADED.slice(0, switches.trials ? 2 : 1)
      .map((name) => nodeOption('require', `${this.copy.sandbox.root}/lab/${name}`))
      .join(' ');
    this.copy.env.BUGWALK_SWITCHES = JSON.stringify(switches);
  }

  /** `work` talks to a newly started app. */
  async started<T>(
    switches: Switches,
    work: (send: (script: Script) => Promise<Answer[]>) => Promise<T>,
  ): Promise<T> {
    const { bench, sandbox, port } = this.copy;
    await this.reset(switches);
    await this.copy.start();
    const sender = new Sender(() => sandbox.connect(port), port, bench.job.signal);
    let run = 0;
    return work((script) => sender.run(script, ++run)).finally(() => sender.close());
  }

  /** The scripts in order, on a newly started app. */
  run(scripts: Script[], switches: Switches = {}): Promise<Answer[][]> {
    return this.started(switches, async (send) => {
      const answers: Answer[][] = [];
      for (const script of scripts) answers.push(await send(script));
      return answers;
    });
  }
}

export type WithRig = <T>(id: string, work: (rig: Rig) => Promise<T>, beside?: Sandbox) => Promise<T>;

/** Each rig takes one of the machine's cores, and a track of the timeline. */
export const rigsOf =
  (bench: Bench, tree: Tree, jobs?: number): WithRig =>
  (id, work, beside) =>
    onCore(bench, jobs, async () => {
      const { job, host } = bench;
      job.emit({ type: 'copy_started', copy: id });
      let status: 'ran' | 'failed' = 'failed';
      try {
        const source = { tree, after: { tree: host.tree, seeds: 'clean' as const } };
        const result = await withCopy(bench, { id, beside, ...source }, async (copy) =>
          work(await Rig.on(copy)),
        );
        status = 'ran';
        return result;
      } finally {
        job.emit({ type: 'copy_ended', copy: id, status: job.signal.aborted ? 'dropped' : status });
      }
    });

export const reachedBy = (answer?: Answer): number[] =>
  String(answer?.headers['x-bugwalk-reached'] ?? '')
    .split(',')
    .flatMap((each) => (each ? Number(each) : []));

/** The values that were seen at a site, by the code that reads them. */
export type Seen = Map<string, string[]>;

export function seenIn(replies: Pick<Answer, 'headers'>[]): Seen {
  const seen: Seen = new Map();
  for (const { headers } of replies) {
    const entries =
      parseJson(Buffer.from(String(headers['x-bugwalk-values'] ?? ''), 'base64').toString()) ?? [];
    for (const [code, values] of entries as [string, string[]][])
      seen.set(code, [...new Set([...(seen.get(code) ?? []), ...values])]);
  }
  return seen;
}
