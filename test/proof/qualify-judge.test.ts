// The pure part of qualifying and grading: from observations to reasons.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { CaseFile, type Check, type State } from '../../src/contract/case.ts';
import type { CheckResult, TestResult } from '../../src/contract/observations.ts';
import type { Profile, ReasonCode, Verdict } from '../../src/contract/verdict.ts';
import type { QualificationRun } from '../../src/lab/core/store/qualifications.ts';
import { treeOf } from '../../src/lab/core/tree/tree.ts';
import { declares } from '../../src/lab/engine/checks/declared.ts';
import type { Claims } from '../../src/lab/engine/executor/claims.ts';
import type { ObservedCopy } from '../../src/lab/engine/executor/observed.ts';
import { probesMend } from '../../src/lab/proof/bundle/weak-probes.ts';
import {
  GRADE_PLAN,
  gradeOutcome,
  judgeFix,
  type GradeObservations,
} from '../../src/lab/proof/grade/judge.ts';
import { decidingRun } from '../../src/lab/proof/qualify/history.ts';
import { judgeCase, verdictFromReasons } from '../../src/lab/proof/qualify/judge.ts';
import { planCopies, secretOrder } from '../../src/lab/proof/qualify/plan.ts';
import { caseFile, DETECTS } from '../support/fixtures.ts';

const name = (title: string, occurrence = 1) => ({ suite: '', file: '', path: [], title, occurrence });
const checks: Check[] = [...DETECTS.map(({ check }) => check), 'control'].map((title) => ({
  id: `a.spec.ts › ${title}`,
  title,
  detects: title !== 'control',
}));
const claims: Claims = {
  file: CaseFile.parse(parse(caseFile())),
  checks,
  scenarios: 0,
  baseline: {
    passed: [name('saves'), name('saves', 2), name('lists')],
    setAside: [
      { ...name('flickers'), why: 'flickers' },
      { ...name('red'), why: 'fails' },
    ],
    faults: ['old.test.js fails as a whole'],
    servers: ['lab'],
    ports: [],
    browser: false,
  },
};

const failure = (words = 'matches in any case'): Partial<CheckResult> => ({
  outcome: 'failed',
  errors: [
    { assertion: true, message: `Error: ${words}\n\nexpect(received).toEqual(expected)\n\nReceived: []` },
  ],
});
const CRASH: Partial<CheckResult> = {
  outcome: 'failed',
  errors: [{ assertion: false, message: 'TypeError' }],
};
const PASS: Partial<CheckResult> = { outcome: 'passed', errors: [] };

const tree = treeOf({});
const probes = (['partial', 'stub', 'alternative', 'overreach'] as const).map((id) => ({
  id,
  kind: id,
  tree,
}));
const plan = (profile: Profile, cold = false) =>
  planCopies({ clean: tree, buggy: tree, fixed: tree, probes }, profile, cold).flat();

/** What the copies of a sound admission show. */
function sound(): ObservedCopy[] {
  const failing: Partial<Record<State, number[]>> = {
    buggy: [0, 1],
    partial: [0],
    stub: [0],
    overreach: [2],
  };
  return plan('admission').map(({ id, state, rounds, suite }) => ({
    spec: { id, state, rounds, suite },
    ...(suite && {
      suite: {
        tests: [...claims.baseline.passed, name('flickers'), name('red')].map((one) => ({
          ...one,
          outcome: one.title === 'red' ? 'failed' : 'passed',
        })),
        faults: [...claims.baseline.faults],
      },
    }),
    rounds: Array.from({ length: rounds }, () =>
      checks.map((check, index) => ({
        id: check.id,
        outcome: 'passed',
        errors: [],
        serverErrors: [],
        ...(failing[state]?.includes(index) && failure()),
      })),
    ),
  }));
}

type Inject = (copy: ObservedCopy, pick: number) => unknown;
const at = <T>(items: T[], pick: number) => items[pick % items.length]!;
const inSuite =
  (outcome: TestResult['outcome']): Inject =>
  (copy, pick) =>
    (copy.suite!.tests[pick % 3]!.outcome = outcome);
const inCheck =
  (indices: number[], change: Partial<CheckResult>): Inject =>
  (copy, pick) =>
    Object.assign(at(copy.rounds, pick)[at(indices, pick >> 5)]!, change);
const stopped =
  (code: NonNullable<ObservedCopy['failure']>['code']): Inject =>
  (copy) =>
    Object.assign(copy, { failure: { code, message: 'It stopped.' }, suite: undefined, rounds: [] });

const PROBES = probes.map(({ kind }) => kind);
const RIGHT: State[] = ['clean', 'fixed'];
const MAIN: State[] = [...RIGHT, 'buggy'];
const SUITE_FAILS: Inject[] = [
  inSuite('failed'),
  (copy) => copy.suite!.faults.push('a new fault'),
  (copy) => copy.suite!.tests.push({ ...name('a hook'), outcome: 'failed' }),
];
const SUITE_MISSING: Inject[] = [
  inSuite('skipped'),
  (copy, pick) => copy.suite!.tests.splice(pick % 3, 1),
  (copy) => delete copy.suite,
];
const CHECK_MISSING: Inject[] = [
  inCheck([0, 1, 2], { outcome: 'skipped', errors: [] }),
  (copy, pick) => at(copy.rounds, pick).splice(pick % 3, 1),
  (copy) => copy.rounds.pop(),
];
const STEPS = ['install_failed', 'build_failed', 'start_failed'] as const;
const ANY_FAILS = [inCheck([0, 1, 2], failure()), inCheck([0, 1, 2], CRASH)];
const HIDDEN_CRASH = { errors: [{ assertion: true, message: 'Error: matches in any case\n\nfetch failed' }] };

const FAULTS: [ReasonCode, State[], Inject[]][] = [
  ...STEPS.map((code): [ReasonCode, State[], Inject[]] => [code, MAIN, [stopped(code)]]),
  ['test_not_run', MAIN, [...SUITE_MISSING, ...CHECK_MISSING, stopped('test_not_run')]],
  ['suite_fails_without_bug', RIGHT, SUITE_FAILS],
  ['checks_fail_without_bug', RIGHT, ANY_FAILS],
  ['suite_catches_bug', ['buggy'], SUITE_FAILS],
  [
    'undeclared_failure',
    ['buggy'],
    [CRASH, HIDDEN_CRASH, failure('other words'), { errors: [] }, { serverErrors: [500] }].map((change) =>
      inCheck([0, 1], change),
    ),
  ],
  ['flaky_check', ['buggy'], [inCheck([0, 1], PASS)]],
  ['control_fails', ['buggy'], [inCheck([2], failure()), inCheck([2], CRASH)]],
  ['probe_broken', PROBES, [...STEPS.map(stopped), ...SUITE_FAILS, ...SUITE_MISSING]],
  [
    'wrong_fix_accepted',
    ['partial', 'stub'],
    [PASS, CRASH, HIDDEN_CRASH].map((change) => inCheck([0], change)),
  ],
  ['probe_broken', ['partial', 'stub'], [inCheck([1], failure()), inCheck([1], CRASH)]],
  ['probe_broken', ['overreach'], [inCheck([0, 1], failure()), inCheck([0, 1], CRASH)]],
  ['test_not_run', ['partial', 'stub', 'overreach'], CHECK_MISSING],
  ['wrong_fix_accepted', ['overreach'], [inCheck([2], PASS)]],
  ['right_fix_refused', ['alternative'], [...ANY_FAILS, ...CHECK_MISSING]],
  [
    'timeout',
    [...MAIN, ...PROBES],
    [stopped('timeout'), inSuite('timedOut'), inCheck([0, 1, 2], { outcome: 'timedOut' })],
  ],
];

const stageOf = ({ spec }: ObservedCopy) => ['clean', 'buggy', 'fixed'].indexOf(spec.state) >>> 0;
const SOUND = sound();

/** One fault, at one place in one copy. */
const fault = fc.constantFrom(...FAULTS).chain(([code, states, injects]) =>
  fc.record({
    code: fc.constant(code),
    copy: fc.constantFrom(...[...SOUND.keys()].filter((index) => states.includes(SOUND[index]!.spec.state))),
    inject: fc.constantFrom(...injects),
    pick: fc.nat(1000),
  }),
);
const onSuite = [...SUITE_FAILS, ...SUITE_MISSING, FAULTS.at(-1)![2][1]];
const possible = fault.filter(({ copy, inject }) => SOUND[copy]!.spec.suite || !onSuite.includes(inject));
const several = fc.uniqueArray(possible, { selector: ({ copy }) => copy, minLength: 2, maxLength: 6 });

function withFaults(faults: { copy: number; inject: Inject; pick: number }[]): ObservedCopy[] {
  const ran = sound();
  for (const { copy, inject, pick } of faults) inject(ran[copy]!, pick);
  return ran;
}
const judged = (ran: ObservedCopy[]) => verdictFromReasons(judgeCase(ran, claims, plan('admission')));
const codes = (ran: ObservedCopy[]) => judged(ran).reasons.map(({ code }) => code);

test('sound observations qualify', () => {
  expect(judged(sound())).toEqual({ verdict: 'qualified', reasons: [] });
});

test('no verdict is `qualified` without every planned observation', () => {
  expect(judged([]).verdict).toBe('incomplete');
  expect(verdictFromReasons(judgeCase([], claims, [])).verdict).toBe('incomplete');
  for (const [index, { spec }] of SOUND.entries()) {
    expect(judged(SOUND.toSpliced(index, 1)).reasons).toEqual([
      { code: 'machine_fault', message: expect.stringContaining(spec.id) },
    ]);
    const lesser = { spec: { ...spec, rounds: 0, suite: false }, rounds: [] };
    expect(judged(SOUND.with(index, lesser)).verdict).not.toBe('qualified');
  }
  const main = SOUND.filter(({ spec }) => MAIN.includes(spec.state));
  const planned = main.map(({ spec }) => spec);
  expect(judgeCase(main, claims, planned)).toEqual([]);
  for (const kept of [[], checks.slice(0, 2), checks.slice(2)])
    expect(verdictFromReasons(judgeCase(main, { ...claims, checks: kept }, planned)).verdict).toBe(
      'incomplete',
    );
});

test('any one fault gives its reason, and no other', () => {
  fc.assert(
    fc.property(possible, (one) => void expect(codes(withFaults([one]))).toEqual([one.code])),
    { seed: 3, numRuns: 1200 },
  );
});

test('of several faults, those of the earliest stage give the reasons', () => {
  fc.assert(
    fc.property(several, (faults) => {
      const stages = faults.map(({ copy }) => stageOf(SOUND[copy]!));
      const earliest = faults.filter((_, index) => stages[index] === Math.min(...stages));
      const found = codes(withFaults(faults));
      expect(found).not.toEqual([]);
      expect(found).toEqual(codes(withFaults(earliest)));
    }),
    { seed: 4, numRuns: 150 },
  );
});

test('the order of the copies does not change the codes', () => {
  const order = fc.shuffledSubarray([...SOUND.keys()], { minLength: SOUND.length });
  fc.assert(
    fc.property(several, order, (faults, indices) => {
      const ran = withFaults(faults);
      expect(codes(indices.map((index) => ran[index]!))).toEqual(codes(ran));
    }),
    { seed: 5, numRuns: 150 },
  );
});

test('a test that flickers counts only when it fails on every buggy copy', () => {
  fc.assert(
    fc.property(fc.subarray([...SOUND.keys()]), fc.subarray([1, 2, 3, 4, 5]), (anywhere, buggy) => {
      const ran = sound();
      const failing = new Set([...anywhere, ...buggy]);
      for (const index of failing) Object.assign(ran[index]!.suite?.tests[3] ?? {}, { outcome: 'failed' });
      const always = ran.every(({ spec }, index) => spec.state !== 'buggy' || failing.has(index));
      expect(codes(ran)).toEqual(always ? ['suite_catches_bug'] : []);
    }),
    { seed: 6 },
  );
});

test('a test that failed throughout the baseline counts once it passes on the clean copy', () => {
  const ran = sound();
  ran[0]!.suite!.tests[4]!.outcome = 'passed';
  expect(codes(ran)).toEqual(['suite_catches_bug']);
});

test('a fault that flickers on clean code counts when every buggy copy has it', () => {
  const ran = sound();
  ran[0]!.suite!.faults = [];
  expect(codes(ran)).toEqual(['suite_catches_bug']);
  ran[3]!.suite!.faults = [];
  expect(codes(ran)).toEqual([]);
});

test('a test that times out catches the bug only by doing so on all five copies', () => {
  const on = (...copies: number[]) =>
    codes(withFaults(copies.map((copy) => ({ copy, inject: inSuite('timedOut'), pick: 0 }))));
  expect(on(1, 2, 3, 4)).toEqual(['timeout']);
  expect(on(1, 2, 3, 4, 5)).toEqual(['suite_catches_bug']);
});

test('a refused right fix alone rejects the case', () => {
  const copy = SOUND.findIndex(({ spec }) => spec.state === 'alternative');
  const ran = withFaults([{ copy, inject: inCheck([2], failure()), pick: 0 }]);
  expect(judged(ran)).toMatchObject({
    verdict: 'rejected',
    reasons: [{ code: 'right_fix_refused' }],
  });
});

test('no place in the order of an admission, nor a suite before the checks, says what a copy must show', () => {
  const copies = plan('admission');
  const orders = Array.from({ length: 400 }, () => secretOrder(copies));
  const outward = ({ rounds, suite, suiteLast, freshRunner }: (typeof copies)[number]) =>
    [rounds, suite && !suiteLast, !!freshRunner].join();
  const shows = ({ state }: (typeof copies)[number]) => (state === 'alternative' ? 'fixed' : state);
  for (const [place, copy] of orders[0]!.entries()) {
    const alike = orders.map((order) => order[place]!).filter((other) => outward(other) === outward(copy));
    expect(new Set(alike.map(shows)).size, `place ${place}`).toBeGreaterThan(1);
  }
  expect(new Set(orders.map((order) => order.map(({ state }) => state).join())).size).toBeGreaterThan(350);
  expect(orders[0]!.map(({ id }) => id).sort()).toEqual(copies.map(({ id }) => id).sort());
});

test('a cold admission gives every copy the suite', () => {
  expect(plan('admission', true).map(({ suite }) => suite)).toEqual(Array(15).fill(true));
});

test.each<[string, boolean]>([
  ['sorts a > b', true],
  ['list > sorts a > b', true],
  ['a.spec.ts › list › sorts a > b', true],
  ['b', false],
  ['sorts', false],
  ['ist > sorts a > b', false],
])('`check: %s` names the check: %s', (check, named) => {
  const listed = { id: 'a.spec.ts › list › sorts a > b', title: 'sorts a > b' };
  expect(declares({ check, fails_with: 'any' }, listed)).toBe(named);
});

/** What the copies of a grade show for a right fix. */
function soundGrade(): Required<Omit<GradeObservations, 'repeatedFault'>> {
  const copies = sound();
  const shownBy = (id: string) => copies.find(({ spec }) => spec.id === id)!;
  return {
    clean: shownBy('clean'),
    buggy: { ...shownBy('buggy 2'), spec: GRADE_PLAN.buggy },
    patched: { ...shownBy('fixed 1'), spec: GRADE_PLAN.patched },
  };
}

function graded(seen: GradeObservations, against = claims): string[] {
  const reasons = judgeFix(seen, against);
  return [gradeOutcome(reasons).outcome, ...reasons.map(({ code }) => code)];
}

test('no fix is resolved without every planned observation', () => {
  const { patched, buggy } = soundGrade();
  expect(graded({ patched, buggy })).toEqual(['resolved']);
  const oneRound = { ...patched, spec: { ...patched.spec, rounds: 1 }, rounds: patched.rounds.slice(0, 1) };
  expect([
    graded({}),
    graded({ patched }),
    graded({ buggy }),
    graded({ buggy, patched: oneRound }),
    graded({ buggy, patched: { ...patched, rounds: patched.rounds.slice(1) } }),
    graded({ buggy, patched: { ...patched, spec: { ...patched.spec, suite: false }, suite: undefined } }),
    graded({ buggy, patched: { ...patched, spec: { ...patched.spec, id: 'fixed 1' } } }),
    graded({ patched, buggy: { ...buggy, rounds: [] } }),
    graded({ patched, buggy: { ...buggy, rounds: patched.rounds.slice(0, 1) } }),
    graded({ patched, buggy }, { ...claims, checks: checks.slice(2) }),
    graded({ patched, buggy }, { ...claims, baseline: { ...claims.baseline, passed: [] } }),
  ]).toEqual(Array(11).fill(['undecided', 'machine_fault']));
});

test.each<[string, Inject]>([
  ['suite_fails', inSuite('failed')],
  ['test_not_run', inSuite('skipped')],
  ['timeout', inSuite('timedOut')],
  ['checks_fail', inCheck([0], failure())],
  ['checks_fail', inCheck([2], CRASH)],
  ['build_failed', stopped('build_failed')],
  ['start_failed', (copy) => (copy.failure = { code: 'start_failed', message: '' })],
])('%s counts against a fix only where clean code is seen to pass', (code, inject) => {
  const seen = soundGrade();
  inject(seen.patched, 0);
  expect(graded(seen)).toEqual(['unresolved', code]);
  expect(graded({ ...seen, clean: undefined })).toEqual(['undecided', 'machine_fault']);
  inject(seen.clean, 0);
  expect(graded(seen)).toEqual(['undecided', 'machine_fault']);
});

test('a sandbox that was wrecked twice counts against a fix, and a failed install does not', () => {
  const seen = soundGrade();
  const repeatedFault = { kind: 'container_lost', message: 'It is gone.', fromWithin: true } as const;
  expect(graded({ ...seen, repeatedFault })).toEqual(['unresolved', 'over_limit']);
  expect(graded({ buggy: seen.buggy, repeatedFault })).toEqual(['undecided', 'machine_fault']);
  stopped('install_failed')(seen.patched, 0);
  expect(graded(seen)).toEqual(['undecided', 'machine_fault']);
});

test('a copy that the record has cut short has that one reason, and is never resolved', () => {
  const { clean, buggy, patched } = soundGrade();
  const mismatch = { scenario: 4, requests: ['GET /a'], part: 'n', expected: '1', got: '2', timedOut: false };
  const gradeOf = (ran: Partial<ObservedCopy>, record: ObservedCopy['record']) =>
    graded(
      { clean: { ...clean, record: { matched: 9 } }, buggy, patched: { ...patched, ...ran, record } },
      { ...claims, scenarios: 9 },
    );
  for (const ran of [{ rounds: patched.rounds.slice(0, 1) }, { rounds: [], suite: undefined }]) {
    expect(gradeOf(ran, { matched: 3, mismatch })).toEqual(['unresolved', 'checks_fail']);
    expect(gradeOf(ran, { matched: 3, mismatch: { ...mismatch, isUnsteady: true } })).toContain(
      'test_not_run',
    );
    expect(gradeOf(ran, { matched: 9 })).toEqual(['unresolved', 'test_not_run']);
  }
});

test('with a record, right code must have matched all of it, and it may be all that refuses a wrong fix', () => {
  const recorded = { ...claims, scenarios: 9 };
  const mismatch = { scenario: 4, requests: ['GET /a'], part: 'n', expected: '1', got: '2', timedOut: false };
  const replayed = (copies: ObservedCopy[]) => copies.map((copy) => ({ ...copy, record: { matched: 9 } }));
  const admitted = (state: State, change: Partial<ObservedCopy>) => {
    const ran = replayed(sound()).map((copy) => (copy.spec.state === state ? { ...copy, ...change } : copy));
    return judgeCase(ran, recorded, plan('admission')).map(({ code }) => code);
  };
  const [differs, allPass] = [{ matched: 3, mismatch }, SOUND[0]!.rounds];
  const once = { matched: 3, mismatch: { ...mismatch, isUnsteady: true } };
  expect([
    admitted('fixed', {}),
    admitted('fixed', { record: undefined }),
    admitted('clean', { record: { matched: 8 } }),
    admitted('fixed', { record: differs }),
    admitted('alternative', { record: differs }),
    admitted('partial', { rounds: allPass }),
    admitted('partial', { rounds: allPass, record: differs }),
    admitted('overreach', { rounds: allPass, record: differs }),
    admitted('partial', { rounds: allPass, record: once }),
    admitted('overreach', { rounds: allPass, record: once }),
    admitted('partial', { record: once }),
    admitted('alternative', { record: once }),
  ]).toEqual([
    [],
    ['test_not_run'],
    ['test_not_run'],
    ['checks_fail_without_bug'],
    ['right_fix_refused'],
    ['wrong_fix_accepted'],
    [],
    [],
    ['wrong_fix_accepted'],
    ['wrong_fix_accepted'],
    [],
    ['right_fix_refused'],
  ]);

  const { clean, buggy, patched } = soundGrade();
  const withReplays = (ofFix, ofClean = { matched: 9 }) =>
    graded({ buggy, clean: { ...clean, record: ofClean }, patched: { ...patched, record: ofFix } }, recorded);
  expect([
    withReplays({ matched: 9 }),
    withReplays(undefined),
    withReplays(differs),
    withReplays(differs, differs),
    withReplays(once),
    graded(
      {
        buggy,
        clean: { ...clean, record: { matched: 9 } },
        patched: { ...patched, record: once, rounds: buggy.rounds },
      },
      recorded,
    ).slice(0, 2),
  ]).toEqual([
    ['resolved'],
    ['unresolved', 'test_not_run'],
    ['unresolved', 'checks_fail'],
    ['undecided', 'machine_fault'],
    ['undecided', 'machine_fault'],
    ['unresolved', 'checks_fail'],
  ]);
});

test('only an admission allows an export, and a later fault takes that back', () => {
  const decides = (...newestFirst: [Profile, Verdict | null][]) =>
    decidingRun(newestFirst.map(([profile, verdict]) => ({ profile, verdict }) as QualificationRun))?.verdict;
  const admitted: [Profile, Verdict] = ['admission', 'qualified'];
  expect(decides(['quick', 'qualified'])).toBeUndefined();
  expect(decides(['quick', 'qualified'], ['admission', 'rejected'], admitted)).toBe('rejected');
  expect(decides(['quick', 'rejected'], admitted)).toBe('rejected');
  expect(decides(['admission', null], ['admission', 'incomplete'], admitted)).toBe('qualified');
});

test.each([
  ['stub', ['passed', 'failed'], true],
  ['stub', ['failed', 'failed'], false],
  ['partial', ['failed', 'failed'], false],
  ['overreach', ['passed', 'passed'], true],
  ['overreach', ['passed', 'failed'], false],
])('a stored admission whose %s gave %j shows that it mends: %s', (state, outcomes, holds) => {
  const checks = ['a', 'b'].map((id) => ({ id, detects: true }));
  const ran = checks.map(({ id }, at) => ({
    type: 'check_ran',
    copy: 'p',
    check: id,
    outcome: outcomes[at],
  }));
  expect(probesMend([{ type: 'plan', copies: [{ id: 'p', state }], checks }, ...ran])).toBe(holds);
});
