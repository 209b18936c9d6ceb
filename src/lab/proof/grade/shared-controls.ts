// Lets the grades of one export share their control copies, which show that the machine can judge a fix.
import { NO_REPLY_TEXT } from '../../../contract/record.ts';
import type { RunningJob } from '../../core/index.ts';
import { isAssertion, type Claims, type ObservedCopy } from '../../engine/index.ts';
import { shortfalls } from './judge.ts';

/** A machine or a date can change under a long run, so an older control is run again. */
const MAX_AGE_MS = 10 * 60_000;

type ControlName = 'clean' | 'buggy';

interface KeptControl {
  copy: ObservedCopy;
  /** The job that ran it, and when. */
  job: string;
  at: number;
}

/** One grade's access to the controls of its export. */
export interface ExportControls {
  /** For a control that ended as it must. */
  keep(name: ControlName, copy: ObservedCopy): void;
  /** Returns another grade's control if it is recent, and says so in the journal. */
  take(name: ControlName): ObservedCopy | undefined;
  forget(): void;
}

/** Give the same one to a series of grades. It lives in memory alone. */
export class SharedControls {
  private readonly byKey = new Map<string, Map<ControlName, KeptControl>>();

  /** `key` stands for an export and a kind of machine. */
  of(key: string, job: Pick<RunningJob, 'id' | 'note'>): ExportControls {
    const kept = this.byKey.get(key) ?? new Map<ControlName, KeptControl>();
    this.byKey.set(key, kept);
    return {
      keep: (name, copy) => void kept.set(name, { copy, job: job.id, at: Date.now() }),
      forget: () => kept.clear(),
      take(name) {
        const control = kept.get(name);
        if (!control || Date.now() - control.at > MAX_AGE_MS) return undefined;
        job.note(`The ${name} control is that of job ${control.job}.`);
        return control.copy;
      },
    };
  }
}

/**
 * Whether all that is wrong with a copy is what its app answered. A busy or failing machine can cause anything else,
 * such as a timeout, a lost connection or a failed start, so only a clean copy that runs afterwards can rule that out.
 */
export function hasOnlyWrongAnswers(copy: ObservedCopy, claims: Claims): boolean {
  const failed = copy.rounds.flat().filter(({ outcome }) => outcome !== 'passed');
  return (
    shortfalls(copy, claims).every(({ code }) => code === 'checks_fail') &&
    failed.every(({ errors }) => errors.length > 0 && errors.every(isAssertion)) &&
    copy.record?.mismatch?.got !== NO_REPLY_TEXT
  );
}
