// From observations to reasons. Nothing here does any I/O.
import type { PlannedCopy } from '../../../contract/events.ts';
import { testId, testLabel, type Baseline, type TestName } from '../../../contract/host.ts';
import { ReasonCode, type Reason, type Verdict } from '../../../contract/verdict.ts';
import { someOf } from '../../core/index.ts';
import {
  checkFaults,
  detectionReasons,
  fails,
  findFault,
  isAssertion,
  recordFaults,
  resultsForCheck,
  suiteFaults,
  unobservedCopies,
  type Claims,
  type ObservedCopy,
  type TestFault,
} from '../../engine/index.ts';
import { mendsEnough } from '../../source/index.ts';

const VERDICTS: Record<ReasonCode, Verdict> = {
  patch_does_not_apply: 'invalid',
  out_of_scope: 'rejected',
  no_control: 'rejected',
  probe_missing: 'incomplete',
  install_failed: 'invalid',
  build_failed: 'invalid',
  start_failed: 'invalid',
  over_limit: 'invalid',
  no_tests_ran: 'invalid',
  test_not_run: 'invalid',
  suite_fails_without_bug: 'rejected',
  checks_fail_without_bug: 'rejected',
  suite_catches_bug: 'rejected',
  undeclared_failure: 'invalid',
  bug_not_detected: 'rejected',
  flaky_check: 'rejected',
  control_fails: 'rejected',
  probe_broken: 'invalid',
  wrong_fix_accepted: 'rejected',
  right_fix_refused: 'rejected',
  timeout: 'incomplete',
  cancelled: 'incomplete',
  interrupted: 'incomplete',
  machine_fault: 'incomplete',
};

/** What to do next, for failures whose own message is only a command and its output. */
const REMEDIES: Partial<Record<ReasonCode, string>> = {
  install_failed: 'Mend `install` in the host file, or what it needs.',
  build_failed: 'Mend the patch if only its tree fails, or else `build` in the host file.',
  start_failed: 'Mend the patch if only its tree fails, or else the host file.',
};

/** Sorts one stage's reasons, and returns them with the verdict of the first. */
export function verdictFromReasons(found: Reason[]): { verdict: Verdict; reasons: Reason[] } {
  const rank = ({ code }: Reason) => ReasonCode.options.indexOf(code);
  const reasons = found
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ code, message }) => ({
      code,
      message: REMEDIES[code] ? `${message}\n  ${REMEDIES[code]}` : message,
    }));
  return { verdict: reasons[0] ? VERDICTS[reasons[0].code] : 'qualified', reasons };
}

/** The reasons against a case. There are none only if every copy of the plan ran, and showed what it must. */
export function judgeCase(ran: ObservedCopy[], claims: Claims, plan: PlannedCopy[]): Reason[] {
  const faults = faultsSoFar(ran, claims);
  if (faults.length) return faults;
  const lacking = [
    ...MAIN_STATES.filter((state) => !plan.some((copy) => copy.state === state)).map(
      (state) => `a ${state} copy`,
    ),
    ...unobservedCopies(plan, ran),
    ...(claims.checks.some((check) => check.detects) ? [] : ['a check that detects the bug']),
    ...(claims.checks.some((check) => !check.detects) ? [] : ['a control']),
    ...(claims.baseline.passed.length ? [] : ['a test of the suite']),
  ];
  return lacking.length
    ? [{ code: 'machine_fault', message: `There is no result of ${someOf(lacking)}. Qualify again.` }]
    : [];
}

const MAIN_STATES = ['clean', 'buggy', 'fixed'];

/**
 * The reasons of the earliest stage that has a fault. `ran` holds whole stages.
 * Finding none does not mean qualified: only `judgeCase` says that.
 * `mayEditProbes` is whether the reader of the reasons can change a probe, and so may be advised to.
 */
export function faultsSoFar(ran: ObservedCopy[], claims: Claims, { mayEditProbes = true } = {}): Reason[] {
  const copies = (state: string) => ran.filter(({ spec }) => spec.state === state);
  const probes = ran.filter(({ spec }) => !MAIN_STATES.includes(spec.state));
  const stages = [
    () => firstOfEachCode(copies('clean').flatMap((copy) => reasonsWithoutBug(copy, claims))),
    () => (copies('buggy').length ? reasonsWithBug(copies('buggy'), copies('clean'), claims) : []),
    () => firstOfEachCode(copies('fixed').flatMap((copy) => reasonsWithoutBug(copy, claims))),
    () => probes.flatMap((copy) => probeReasons(copy, claims, mayEditProbes)),
  ];
  return stages.map((stage) => stage()).find((reasons) => reasons.length) ?? [];
}

const firstOfEachCode = (reasons: Reason[]) =>
  reasons.filter((reason, index) => reasons.findIndex(({ code }) => code === reason.code) === index);

const reasonOn = ({ spec }: ObservedCopy, code: ReasonCode, text: string): Reason => ({
  code,
  message: `On ${spec.id}: ${text}`,
});

const RUN_ALL_ADVICE =
  'Every baseline test and every check must run; remove what skips it or ends the run early.';
const RECORD_ADVICE = 'Right code must match the record. Make it anew with `bugwalk strengthen`.';
const TIMEOUT_ADVICE = 'If the machine was busy, qualify again; otherwise mend what hangs.';

/** The reason for a failure that stopped the copy, if one did. */
const failureReasons = (copy: ObservedCopy): Reason[] =>
  copy.failure ? [reasonOn(copy, copy.failure.code, copy.failure.message)] : [];

/** The reasons for tests that were skipped or timed out. They mean the same in every state. */
const unfinishedReasons = (copy: ObservedCopy, faults: TestFault[]): Reason[] =>
  faults.flatMap(({ kind, message }) => {
    if (kind === 'notRun') return reasonOn(copy, 'test_not_run', `${RUN_ALL_ADVICE} ${message}`);
    return kind === 'timedOut' ? reasonOn(copy, 'timeout', `${message} ${TIMEOUT_ADVICE}`) : [];
  });

const failures = (faults: TestFault[]) => faults.filter(({ kind }) => kind === 'failed');

function reasonsWithoutBug(copy: ObservedCopy, { baseline, checks, scenarios }: Claims): Reason[] {
  const mend = copy.spec.state === 'fixed' ? 'Mend fix.patch, or what is flaky.' : undefined;
  const mendSuite = mend ?? 'Mend that, or take the baseline again with `bugwalk host add`.';
  const mendChecks = mend ?? 'The checks must pass on clean code, so mend them.';
  const suite = suiteFaults(copy, baseline);
  const rounds = checkFaults(copy, checks);
  const record = recordFaults(copy, scenarios);
  return [
    ...failureReasons(copy),
    ...failures(suite).map(({ message }) =>
      reasonOn(copy, 'suite_fails_without_bug', `${message} ${mendSuite}`),
    ),
    ...failures(rounds).map(({ message }) =>
      reasonOn(copy, 'checks_fail_without_bug', `${mendChecks} ${message}`),
    ),
    ...failures(record).map(({ message }) =>
      reasonOn(copy, 'checks_fail_without_bug', `${RECORD_ADVICE} ${message}`),
    ),
    ...unfinishedReasons(copy, [...suite, ...rounds, ...record]),
  ];
}

function reasonsWithBug(buggy: ObservedCopy[], clean: ObservedCopy[], claims: Claims): Reason[] {
  const { baseline, checks } = claims;
  const failingOnAll = alwaysFailing(buggy, clean, baseline);
  const caught = 'Choose a bug that the suite misses.';
  const narrow = 'The bug affects a control: list it in `detects`, or narrow the bug.';
  const controls = checks.filter((check) => !check.detects);
  const perCopy = buggy.flatMap((copy) => {
    // Where tests fail on every buggy copy, their timeouts are the bug's doing, not a busy machine's.
    const suite = suiteFaults(copy, baseline).filter(
      ({ kind }) => kind !== 'timedOut' || !failingOnAll.length,
    );
    return [
      ...failureReasons(copy),
      ...failures(suite).map(({ message }) => reasonOn(copy, 'suite_catches_bug', `${message} ${caught}`)),
      ...failures(checkFaults(copy, controls)).map(({ message }) =>
        reasonOn(copy, 'control_fails', `${narrow} ${message}`),
      ),
      ...unfinishedReasons(copy, [...suite, ...checkFaults(copy, checks)]),
    ];
  });
  if (failingOnAll.length) {
    perCopy.push({
      code: 'suite_catches_bug',
      message: `${someOf(failingOnAll)} passed on clean code, and never does with the bug. ${caught}`,
    });
  }
  return [
    ...firstOfEachCode(perCopy),
    ...checks
      .filter((check) => check.detects)
      .flatMap((check) => detectionReasons(check, buggy, clean, claims)),
  ];
}

/**
 * Returns the tests that prove little on one copy, but catch the bug by failing on all: set-aside tests that passed on
 * clean code, and tests that time out. One timeout alone may be a busy machine.
 */
function alwaysFailing(buggy: ObservedCopy[], clean: ObservedCopy[], baseline: Baseline): string[] {
  const passedOnClean = new Set(
    clean
      .flatMap(({ suite }) => suite?.tests ?? [])
      .filter((test) => test.outcome === 'passed')
      .map(testId),
  );
  const failuresOn = ({ suite }: ObservedCopy) =>
    new Map(suite?.tests.filter(fails).map((test) => [testId(test), test.outcome]));
  // A copy that left a test out does not speak for it. No selection is sure to hold a set-aside test.
  const whole = buggy.filter(({ spec }) => spec.suite && spec.suiteScope !== 'selection');
  const failsOnAll = (copies: ObservedCopy[]) => {
    const failing = copies.map(failuresOn);
    return (test: TestName) => failing.every((each) => each.has(testId(test)));
  };
  const failing = buggy.map(failuresOn);
  const setAside = baseline.setAside.filter(
    (test) => test.why === 'flickers' || passedOnClean.has(testId(test)),
  );
  const timedOut =
    buggy.length > 1
      ? baseline.passed.filter((test) => failing.some((each) => each.get(testId(test)) === 'timedOut'))
      : [];
  const has = (fault: string) => (copy: ObservedCopy) => copy.suite?.faults.includes(fault);
  return [
    ...[...setAside.filter(failsOnAll(whole)), ...timedOut.filter(failsOnAll(buggy))].map(testLabel),
    ...baseline.faults
      .filter((fault) => !clean.every(has(fault)) && whole.every(has(fault)))
      .map((fault) => `What gives "${fault}"`),
  ];
}

/** At most one reason: the first way in which a probe did not end as its kind must. */
function probeReasons(
  copy: ObservedCopy,
  { baseline, checks, scenarios }: Claims,
  mayEditProbes: boolean,
): Reason[] {
  const { failure, spec } = copy;
  const reason = (code: ReasonCode, ...sentences: string[]) => [reasonOn(copy, code, sentences.join(' '))];
  const suite = suiteFaults(copy, baseline);
  // A wrong fix that matches the record when it is sent again could be graded `resolved`.
  const isRefusedByChance = spec.state !== 'alternative' && copy.record?.mismatch?.isUnsteady;
  const record = isRefusedByChance ? [] : recordFaults(copy, scenarios);
  const rounds = [...checkFaults(copy, checks), ...record];
  const broken =
    findFault(suite, 'failed') ??
    (failure?.code === 'timeout' ? undefined : (findFault(suite, 'notRun') ?? failure));
  if (broken) {
    const rule = 'A probe must build, start and pass the suite, or it proves nothing. Mend it.';
    return reason('probe_broken', rule, broken.message);
  }
  const timedOut = failure ?? findFault([...suite, ...rounds], 'timedOut');
  if (timedOut) return reason('timeout', timedOut.message, TIMEOUT_ADVICE);

  const [failed, notRun] = [findFault(rounds, 'failed'), findFault(rounds, 'notRun')];
  if (spec.state === 'alternative') {
    const refused = failed ?? notRun;
    const advice = `Assert only what any right fix gives${mayEditProbes ? ', or mend the probe if it is wrong' : ''}.`;
    return refused ? reason('right_fix_refused', advice, refused.message) : [];
  }
  if (notRun) return reason('test_not_run', RUN_ALL_ADVICE, notRun.message);

  const detecting = checks.filter((check) => check.detects);
  const results = detecting.flatMap((check) => resultsForCheck([copy], check));
  const mends = mendsEnough(
    spec.state,
    results.map(({ outcome }) => outcome === 'passed'),
  );
  if (spec.state === 'overreach') {
    if (!mends) {
      const rule = 'An overreach must mend the bug, and so pass every `detects` check.';
      const advice = 'Mend the probe, or assert what it breaks in a control.';
      return reason(
        'probe_broken',
        rule,
        advice,
        ...checkFaults(copy, detecting).map(({ message }) => message),
      );
    }
    return failed
      ? []
      : reason('wrong_fix_accepted', 'No check fails. Add a control on what this probe breaks.');
  }
  const failsAssertion = results.some(
    ({ outcome, errors }) => outcome === 'failed' && errors.some(isAssertion),
  );
  if (!failsAssertion && !findFault(record, 'failed')) {
    const advice = 'Add one on an input that this probe leaves wrong.';
    return reason('wrong_fix_accepted', 'No `detects` check fails by an assertion.', advice);
  }
  if (mends) return [];
  const input = spec.state === 'stub' ? "the report's own example" : 'an input that it mends';
  const advice = `Add one on ${input}${mayEditProbes ? ', or mend the probe' : ''}.`;
  return reason(
    'probe_broken',
    'It passes no `detects` check, so nothing shows that it mends anything.',
    advice,
  );
}
