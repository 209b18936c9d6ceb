// Tells one 5xx from another. A check sees only the status, so these suspects are sent again with an eye on the log.
import type { WithMutantCopy } from '../../engine/index.ts';
import { isWrite, type Script } from '../../source/index.ts';
import { suspectOf } from './faults.ts';
import { FuzzTarget } from './fuzz-target.ts';
import type { Suspect } from './suspect.ts';
import type { HuntCheckRunner } from './trials.ts';

export class Resender {
  constructor(
    private readonly trials: HuntCheckRunner,
    private readonly withRig: WithMutantCopy,
  ) {}

  /** The suspect as its last request alone shows it. Amid the fuzzing, it may have got another request's error. */
  async examined(suspect: Suspect): Promise<Suspect> {
    const trouble = await this.withPrey('examining', (prey) => prey.examine(suspect.script));
    const { odd, control } = suspect;
    return trouble ? { ...suspectOf(trouble, this.trials.bench.host), odd, control } : suspect;
  }

  /** `work` can ask which scripts still give the suspect's own error. Those that come after `until` do not. */
  showing<T>(
    { errorSignature }: Suspect,
    until: number,
    work: (shows: (scripts: Script[]) => Promise<boolean[]>) => Promise<T>,
  ): Promise<T> {
    const { bench, startsQuickly } = this.trials;
    return this.withPrey('shrinking', (prey) =>
      work(async (scripts) => {
        const shown: boolean[] = [];
        prey.close();
        for (const script of scripts) {
          const trouble = Date.now() < until && (await prey.examine(script));
          shown.push(!!trouble && suspectOf(trouble, bench.host).errorSignature === errorSignature);
          if (startsQuickly && script.some(isWrite)) prey.close();
        }
        return shown;
      }),
    );
  }

  private withPrey<T>(what: string, work: (prey: FuzzTarget) => Promise<T>): Promise<T> {
    return this.withRig(this.trials.copyName(what), ({ copy }) => {
      const prey = new FuzzTarget(copy, () => undefined);
      return work(prey).finally(() => prey.close());
    });
  }
}
