import type { Described, Switches } from '../../../runner/protocol.cts';
import { nodeOption, runnerFile, treeOf, type Tree } from '../../core/index.ts';
import { SKIPPED, tryParseJson, type Answer, type Script, type SendNext } from '../../source/index.ts';
import type { Bench } from '../copy/bench.ts';
import { withCopy, type Copy } from '../copy/copy.ts';
import { onCore } from '../copy/cores.ts';
import { trackCopy } from '../copy/track.ts';
import { Replayer, sendInOrder, type Send } from '../explore/replayer.ts';
import { httpGet } from '../sandbox/http.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { HangLimit } from './hang-limit.ts';

/**
 * How far to set the app's clock ahead: enough to cross any boundary of a day, week, month or year that a reply may
 * depend on.
 */
export const CLOCK_SHIFT_DAYS = 400;

const PRELOADED_FILES = ['switches.cjs', 'trials.cjs'];
const RUNNER_FILES = [...PRELOADED_FILES, 'recording.cjs', 'message.cjs', 'routes.cjs', 'mapping.cjs'];
const DESCRIPTION_FILE = 'lab/described.log';
const DESCRIBE_MS = 60_000;
const MAX_DESCRIPTION_BYTES = 64 * 2 ** 20;

/** A copy in which each site's bug can be switched on. Its results only pick candidates: an admission must prove them. */
export class MutantCopy {
  private readonly replayer: Replayer;
  /** The switches, as JSON, of the app that `sendWarm` keeps running. */
  private warmSwitches: string | undefined;

  private constructor(
    readonly copy: Copy,
    private readonly hangLimit: HangLimit,
  ) {
    this.replayer = new Replayer(copy, hangLimit);
  }

  static async on(copy: Copy, hangLimit = new HangLimit()): Promise<MutantCopy> {
    await copy.sandbox.put(
      treeOf(Object.fromEntries(RUNNER_FILES.map((name) => [`lab/${name}`, runnerFile(name)]))),
    );
    await copy.sandbox.checkpoint();
    return new MutantCopy(copy, hangLimit);
  }

  /** Resets the data, and sets these switches for every process that follows, such as a suite's. */
  async reset(switches: Switches): Promise<void> {
    this.cool();
    await this.copy.reset();
    this.setSwitches(switches);
  }

  setSwitches(switches: Switches): void {
    Object.assign(this.copy.env, this.environmentFor(switches));
  }

  /** Restarts the app on fresh data, and lets `work` send scripts to it. */
  async started<T>(switches: Switches, work: (send: Send) => Promise<T>): Promise<T> {
    await this.restart(switches);
    return work((script) => this.replayer.send(script)).finally(() => this.cool());
  }

  /** Sends the scripts in order to a newly started app. */
  run(scripts: Script[], switches: Switches = {}): Promise<Answer[][]> {
    return this.started(switches, (send) => sendInOrder(send, scripts));
  }

  /** Sends a script to an app that keeps running, and keeps its data. A crash, a hang or other switches restart it. */
  async sendWarm(script: Script, switches: Switches): Promise<Answer[]> {
    if (this.warmSwitches !== JSON.stringify(switches)) {
      await this.restart(switches);
      this.warmSwitches = JSON.stringify(switches);
    }
    const answers = await this.replayer.send(script);
    if (answers.some((answer) => !answer.status && answer !== SKIPPED)) this.cool();
    return answers;
  }

  /** Restarts the app on fresh data, with no switch on. Each call of the result begins a script on it. */
  async interactive(): Promise<() => SendNext> {
    await this.restart({});
    return () => this.replayer.begin();
  }

  /** Drops the connections to the app, so that the next `sendWarm` restarts it. */
  cool(): void {
    this.replayer.disconnect();
    this.warmSwitches = undefined;
  }

  /**
   * Starts the app, and asks it for its routes and for the sites that ran as it loaded. An app that is not on Node
   * reports none.
   */
  async describe(): Promise<Described> {
    const { bench, sandbox, port } = this.copy;
    await this.restart({ describe: `${sandbox.root}/${DESCRIPTION_FILE}` });
    const path = `${bench.host.file.ready.split('?')[0]}?bugwalk-describe`;
    await httpGet(sandbox, port, path, DESCRIBE_MS, bench.job.signal);
    // A proxy in front of the app adds a line of its own.
    const all = String((await sandbox.get(DESCRIPTION_FILE, MAX_DESCRIPTION_BYTES)) ?? '')
      .split('\n')
      .flatMap((line) => (tryParseJson(line) as Described | undefined) ?? []);
    return {
      routes: all.flatMap(({ routes }) => routes),
      atLoad: all.flatMap(({ atLoad }) => atLoad),
      files: all.flatMap(({ files }) => files),
    };
  }

  private restart(switches: Switches): Promise<void> {
    this.cool();
    this.hangLimit.hasStartedWithBug = !!switches.on?.length;
    return this.replayer.restart(() => Object.assign(this.copy.env, this.environmentFor(switches)));
  }

  private environmentFor(switches: Switches): Record<string, string> {
    const preloads = PRELOADED_FILES.slice(0, switches.trials ? 2 : 1).map((name) =>
      nodeOption('require', `${this.copy.sandbox.root}/lab/${name}`),
    );
    return { NODE_OPTIONS: preloads.join(' '), BUGWALK_SWITCHES: JSON.stringify(switches) };
  }
}

export type WithMutantCopy = <T>(
  id: string,
  work: (mutantCopy: MutantCopy) => Promise<T>,
  beside?: Sandbox,
) => Promise<T>;

/** Each mutant copy takes one of the machine's cores, and a track of the timeline. */
export function mutantCopies(bench: Bench, tree: Tree, jobs?: number): WithMutantCopy {
  const slowestMs = new Map<string, number>();
  return (id, work, beside) =>
    onCore(bench, jobs, () =>
      trackCopy(bench.job, id, (onStart) => {
        onStart();
        const source = { tree, reuseCacheFrom: { tree: bench.host.tree, saveCacheAs: 'clean' as const } };
        return withCopy(bench, { id, beside, ...source }, async (copy) => {
          // The baseline has shown whether the app writes in its packages.
          copy.resets.skipPackages = bench.baseline?.rewritten?.length === 0;
          const mutant = await MutantCopy.on(copy, new HangLimit(slowestMs));
          return work(mutant).finally(() => mutant.cool());
        });
      }),
    );
}
