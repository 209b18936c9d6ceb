import type { Described, Switches } from '../../../runner/protocol.cts';
import { nodeOption, runnerFile, treeOf, type Tree } from '../../core/index.ts';
import { Sender, tryParseJson, type Answer, type Script } from '../../source/index.ts';
import type { Bench } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { onCore } from '../executor/run-plan.ts';
import { httpGet } from '../sandbox/http.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

/** Far enough to cross any edge of a day, a week, a month or a year that a reply may depend on. */
export const LATER = 400;

const LOADED = ['switches.cjs', 'trials.cjs'];
const FILES = [...LOADED, 'recording.cjs', 'routes.cjs'];
const DESCRIPTION = 'lab/described.log';
const [DESCRIBE_MS, DESCRIPTION_BYTES] = [60_000, 64 * 2 ** 20];

/** A sender to a started copy, and to its mailbox if it has one. */
export function senderTo({ bench, sandbox, port, services }: Copy, replyMs?: number): Sender {
  const mailbox = services.env.MAILBOX_URL ? services.ports.mailbox : undefined;
  return new Sender((to) => sandbox.connect(to), { app: port, mailbox }, bench.job.signal, replyMs);
}

/** A copy whose sites are switches. What it shows picks candidates; only an admission proves them. */
export class MutantCopy {
  /** The app that `sendWarm` keeps running. */
  private warm: { sender: Sender; run: number; switches: string } | undefined;

  private constructor(readonly copy: Copy) {}

  static async on(copy: Copy): Promise<MutantCopy> {
    await copy.sandbox.put(
      treeOf(Object.fromEntries(FILES.map((name) => [`lab/${name}`, runnerFile(name)]))),
    );
    await copy.sandbox.checkpoint();
    return new MutantCopy(copy);
  }

  /** Fresh data, and these switches for every process that follows. */
  async reset(switches: Switches): Promise<void> {
    this.cool();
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
    await this.reset(switches);
    await this.copy.start();
    const sender = senderTo(this.copy);
    let run = 0;
    return work((script) => sender.run(script, ++run)).finally(() => sender.close());
  }

  /** Sends a script to an app that keeps running, and keeps its data. It is started anew after a crash or a hang. */
  async sendWarm(script: Script, switches: Switches): Promise<Answer[]> {
    if (this.warm?.switches !== JSON.stringify(switches)) {
      await this.reset(switches);
      await this.copy.start();
      this.warm = { sender: senderTo(this.copy), run: 0, switches: JSON.stringify(switches) };
    }
    const answers = await this.warm.sender.run(script, ++this.warm.run);
    if (answers.some(({ status }) => !status)) this.cool();
    return answers;
  }

  cool(): void {
    this.warm?.sender.close();
    this.warm = undefined;
  }

  /** Starts the app, and asks it for its routes and for what ran as it loaded. One that is not on Node has none. */
  async describe(): Promise<Described> {
    const { bench, sandbox, port } = this.copy;
    await this.reset({ describe: `${sandbox.root}/${DESCRIPTION}` });
    await this.copy.start();
    const path = `${bench.host.file.ready.split('?')[0]}?bugwalk-describe`;
    await httpGet(sandbox, port, path, DESCRIBE_MS, bench.job.signal);
    // A proxy in front of the app adds a line of its own.
    const all = String((await sandbox.get(DESCRIPTION, DESCRIPTION_BYTES)) ?? '')
      .split('\n')
      .flatMap((line) => (tryParseJson(line) as Described | undefined) ?? []);
    return {
      routes: all.flatMap(({ routes }) => routes),
      atLoad: all.flatMap(({ atLoad }) => atLoad),
      files: all.flatMap(({ files }) => files),
    };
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

export type WithMutantCopy = <T>(
  id: string,
  work: (rig: MutantCopy) => Promise<T>,
  beside?: Sandbox,
) => Promise<T>;

/** Each rig takes one of the machine's cores, and a track of the timeline. */
export const mutantCopies =
  (bench: Bench, tree: Tree, jobs?: number): WithMutantCopy =>
  (id, work, beside) =>
    onCore(bench, jobs, async () => {
      const { job, host } = bench;
      job.emit({ type: 'copy_started', copy: id });
      let status: 'ran' | 'failed' = 'failed';
      try {
        const source = { tree, reuseCacheFrom: { tree: host.tree, saveCacheAs: 'clean' as const } };
        const result = await withCopy(bench, { id, beside, ...source }, async (copy) => {
          const rig = await MutantCopy.on(copy);
          return work(rig).finally(() => rig.cool());
        });
        status = 'ran';
        return result;
      } finally {
        job.emit({ type: 'copy_ended', copy: id, status: job.signal.aborted ? 'dropped' : status });
      }
    });

/** The script with one site on, or none, for its own requests alone. */
export const switchedTo = (site: number | 'none', script: Script): Script =>
  script.map((step) => ({ ...step, headers: { ...step.headers, 'x-bugwalk-on': site } }));

export const reachedBy = (answer?: Answer): number[] =>
  String(answer?.headers['x-bugwalk-reached'] ?? '')
    .split(',')
    .flatMap((each) => (each ? Number(each) : []));

/** The values that were seen at a site, by the code that reads them. */
export type SiteValues = Map<string, string[]>;

/** The same with `undefined` for each field that only the others have, since a guard can test for that too. */
export function withAbsent(all: SiteValues[]): SiteValues[] {
  const absent = all.flatMap((seen) =>
    [...seen.keys()].map((code): [string, string[]] => [code, ['undefined']]),
  );
  return all.map((seen) => new Map([...absent, ...seen]));
}

export function seenIn(replies: Pick<Answer, 'headers'>[]): SiteValues {
  const seen: SiteValues = new Map();
  for (const { headers } of replies) {
    const entries =
      tryParseJson(Buffer.from(String(headers['x-bugwalk-values'] ?? ''), 'base64').toString()) ?? [];
    for (const [code, values] of entries as [string, string[]][])
      seen.set(code, [...new Set([...(seen.get(code) ?? []), ...values])]);
  }
  return seen;
}
