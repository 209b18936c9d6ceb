// Tells one 5xx from another. A check sees only the status, so these suspects are sent again while the app's log is
// read.
import type { WithMutantCopy } from '../../engine/index.ts';
import { isWrite, type Script } from '../../source/index.ts';
import type { HuntCheckRunner } from './check-runner.ts';
import { suspectOf } from './faults.ts';
import { FuzzTarget } from './fuzz-target.ts';
import type { Suspect } from './suspect.ts';

export class Resender {
  constructor(
    private readonly checkRunner: HuntCheckRunner,
    private readonly withMutantCopy: WithMutantCopy,
  ) {}

  /**
   * Rebuilds the suspect from the log of its last request alone. During the fuzzing, it may have been given another
   * request's error.
   */
  async examined(suspect: Suspect): Promise<Suspect> {
    const failure = await this.withTarget('examining', (target) => target.examine(suspect.script));
    const { odd, control } = suspect;
    return failure ? { ...suspectOf(failure, this.checkRunner.bench.host), odd, control } : suspect;
  }

  /**
   * Lets `work` ask which scripts still give the suspect's own error. After the deadline `until`, the answer is
   * always no.
   */
  showing<T>(
    { errorSignature }: Suspect,
    until: number,
    work: (shows: (scripts: Script[]) => Promise<boolean[]>) => Promise<T>,
  ): Promise<T> {
    const { bench, startsQuickly } = this.checkRunner;
    return this.withTarget('shrinking', (target) =>
      work(async (scripts) => {
        const shown: boolean[] = [];
        target.close();
        for (const script of scripts) {
          const failure = Date.now() < until && (await target.examine(script));
          shown.push(!!failure && suspectOf(failure, bench.host).errorSignature === errorSignature);
          if (startsQuickly && script.some(isWrite)) target.close();
        }
        return shown;
      }),
    );
  }

  private withTarget<T>(what: string, work: (target: FuzzTarget) => Promise<T>): Promise<T> {
    return this.withMutantCopy(this.checkRunner.copyName(what), ({ copy }) => {
      const target = new FuzzTarget(copy, () => undefined);
      return work(target).finally(() => target.close());
    });
  }
}
