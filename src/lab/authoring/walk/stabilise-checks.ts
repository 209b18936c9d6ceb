// Turns witnesses and controls into checks. The expected values are those seen when all checks run in order on one app.
import {
  CLOCK_SHIFT_DAYS,
  seenIn,
  type Explored,
  type FailureRole,
  type Lead,
  type MadeCheck,
  type MutantCopy,
} from '../../engine/index.ts';
import {
  changesData,
  isPinnable,
  isThrottled,
  isWrite,
  jsonText,
  leavesOf,
  look,
  nextId,
  outline,
  routeOf,
  STATUS,
  subjectsOf,
  withSettling,
  type Answer,
  type Script,
  type Step,
  type View,
} from '../../source/index.ts';
import type { Witness } from './boundary-checks.ts';
import type { WitnessedBug } from './witness.ts';

const MAX_ROUTE_CONTROLS = 8;
/** This many routes that reach the bug get a control, even if they rank below `MAX_ROUTE_CONTROLS` others. */
const MAX_REACHING_CONTROLS = 3;
const MAX_VIEWS_PER_CONTROL = 3;
/** Limits on the controls that check the rest of a witness's reply, and on the values that each one checks. */
const [MAX_REST_OF_REPLY_CONTROLS, MAX_REST_OF_REPLY_VIEWS] = [2, 12];

interface PlannedCheck {
  script: Script;
  view?: View;
  /** Set if the check must fail on buggy code. */
  role?: FailureRole;
  /** Marks a control that checks the parts of a witness's reply that the bug does not change. */
  isRestOfReply?: boolean;
}

/**
 * Whether the script depends on its own writes. If the app has a race condition, only a read or a single POST gives the
 * same reply every time.
 */
export const readsItsWrite = (script: Script): boolean =>
  script.slice(0, -1).some(changesData) || script.some((step) => changesData(step) && step.method !== 'POST');

const stepCount = (script: Script) => script.filter(({ login }) => !login).length;

/**
 * Controls on the rest of the witnesses' replies: a fix may correct the value that a witness checks and break others.
 */
function restOfReplyControls(witnesses: Witness[]): PlannedCheck[] {
  const byRoute = new Map(
    witnesses
      .filter(({ view }) => view.kind !== 'status')
      .map(({ script }) => [routeOf(script.at(-1) as Step), script]),
  );
  return [...byRoute.values()]
    .slice(0, MAX_REST_OF_REPLY_CONTROLS)
    .map((script) => ({ script, isRestOfReply: true }));
}

/**
 * Whether the script's last step reads a different resource than the step before wrote, and so does not test that
 * write.
 */
function readsElsewhere(script: Script): boolean {
  const [written = [], read = []] = script.slice(-2).map(subjectsOf);
  return written.length > 0 && read.length > 0 && !read.some((step) => written.includes(step));
}

const bodyFields = ({ body }: Step) => leavesOf(body).map(([path, leaf]) => JSON.stringify([path, leaf]));

/**
 * For each route that updates a resource through a bug's code, returns a script that writes new values and reads them
 * back.
 */
function readBacks(plain: Lead[], sites: number[]): Script[] {
  const routes = new Set(plain.map(({ script }) => routeOf(script.at(-1) as Step)));
  const byRoute = new Map<string, Script>();
  for (const { script, status, reach } of plain) {
    const write = script.at(-1) as Step;
    if (status >= 300 || !changesData(write) || byRoute.has(routeOf(write))) continue;
    const { path, headers, after } = write;
    const read = { id: nextId(script), method: 'GET', path, query: {}, headers, after };
    const earlier = script.slice(0, -1).flatMap(bodyFields);
    const isChange = bodyFields(write).some((field) => !earlier.includes(field));
    const isReaching = sites.some((site) => reach.get(site)?.includes(write.id));
    if (isReaching && isChange && subjectsOf(read).length && routes.has(routeOf(read)))
      byRoute.set(routeOf(write), [...script, read]);
  }
  return [...byRoute.values()].slice(0, MAX_REACHING_CONTROLS);
}

/** Plans controls for the app's routes from recorded requests, preferring a request that follows a write. */
export function routeControls(plain: Lead[], sites: number[]): PlannedCheck[] {
  const best = new Map<string, Script>();
  const reaching = new Set<Script>();
  for (const { script, status, reach } of plain.filter(({ script }) => !readsElsewhere(script))) {
    const route = routeOf(script.at(-1) as Step);
    if (sites.some((site) => reach.has(site))) reaching.add(script);
    if (status < 300 && stepCount(script) <= 4 && stepCount(script) > stepCount(best.get(route) ?? []))
      best.set(route, script);
  }
  const score = (script: Script) =>
    script.filter(changesData).length + (isWrite(script.at(-1) as Step) ? -2 : 0);
  const chosen = [...best.values()]
    .sort((a, b) => score(b) - score(a))
    .filter(
      (script, rank, all) =>
        rank < MAX_ROUTE_CONTROLS ||
        all
          .filter((each) => reaching.has(each))
          .slice(0, MAX_REACHING_CONTROLS)
          .includes(script),
    );
  return [...readBacks(plain, sites), ...chosen].map((script) => ({ script }));
}

/**
 * Keeps only the checks that are stable over two fresh runs each of clean and buggy code, one of them with the clock
 * set ahead. Dropping a check changes the data of later checks, so this repeats until none is dropped.
 */
export async function stabiliseChecks(
  mutantCopy: MutantCopy,
  bugs: WitnessedBug[],
  extraControls: Witness[],
  explored: Explored,
  settleMs = 0,
): Promise<MadeCheck[]> {
  const on = bugs.map(({ number }) => number);
  let plan: PlannedCheck[] = [
    ...bugs.flatMap(({ number, witnesses }) =>
      witnesses.map((each): PlannedCheck => ({ ...each, role: { kind: 'witness', site: number } })),
    ),
    ...[...bugs.flatMap(({ neighbours }) => neighbours), ...extraControls].sort(
      (a, b) => Number(a.script.some(isWrite)) - Number(b.script.some(isWrite)),
    ),
    ...restOfReplyControls(bugs.flatMap(({ witnesses }) => witnesses)),
    ...routeControls(explored.plain, on),
  ];
  for (let round = 0; round < 4; round++) {
    const scripts = plan.map(({ script }, at) => withSettling(script, settleMs, plan[at - 1]?.script));
    const runs: Answer[][][] = [];
    for (const days of [0, CLOCK_SHIFT_DAYS])
      runs.push(
        await mutantCopy.run(scripts, { days }),
        await mutantCopy.run(scripts, { days, on, watch: on[0] }),
      );
    const checks = plan.map((planned, at) =>
      stableCheck(
        { ...planned, script: scripts[at] ?? [] },
        at + 1,
        runs.map((run) => run[at] ?? []),
      ),
    );
    if (checks.every((check) => check !== undefined)) return checks;
    plan = plan.filter((_, at) => checks[at]);
  }
  return [];
}

/**
 * Returns undefined if the check is unstable. `runs` holds the answers of clean and buggy code, then of both with the
 * clock set ahead.
 */
function stableCheck(
  { script, view, role, isRestOfReply }: PlannedCheck,
  run: number,
  runs: Answer[][],
): MadeCheck | undefined {
  const [clean = [], buggy = [], , buggyLater = []] = runs;
  const statuses = clean.map(({ status }) => status);
  const setupStatuses = (answers: Answer[]) =>
    answers
      .slice(0, -1)
      .map(({ status }) => status)
      .sort()
      .join();
  const ranLikeClean = (answers: Answer[]) =>
    answers.length === script.length &&
    setupStatuses(answers) === setupStatuses(clean) &&
    answers.every((answer) => answer.status && !isThrottled(answer));
  if (!runs.every(ranLikeClean) || statuses.some((status) => status >= 500)) return undefined;

  const valuesOf = (each: View) => runs.map((answers) => look(answers.at(-1), each));
  const isSame = (each: View) => new Set(valuesOf(each).map(jsonText)).size === 1;
  if (view && role) {
    const [right, wrong, rightLater, wrongLater] = valuesOf(view);
    const isStable = jsonText(right) === jsonText(rightLater) && jsonText(wrong) === jsonText(wrongLater);
    if (!isStable || isSame(view) || !isPinnable(right) || !isPinnable(wrong)) return undefined;
    if (view.kind !== 'status' && !isSame(STATUS)) return undefined;
    const later = seenIn(buggyLater);
    const seen = new Map(
      [...seenIn(buggy)].filter(([code, values]) => String(later.get(code)) === String(values)),
    );
    return { script, run, statuses, expected: [{ view, right }], bug: { role, wrong, seen } };
  }

  const last = clean.at(-1) as Answer;
  if (!isSame(STATUS) || (view && !isSame(view))) return undefined;
  // A planned control whose reply the bug changes becomes a detecting check. Without that, a fix that answers correctly
  // but stores nothing would pass.
  const isRouteRead = !view && !isRestOfReply && !isWrite(script.at(-1) as Step) && last.status < 400;
  for (const each of isRouteRead ? outline(last) : []) {
    const check = stableCheck({ script, view: each, role: { kind: 'controlAffectedByBug' } }, run, runs);
    if (check) return check;
  }
  const views = (view && view.kind !== 'status' ? [view] : outline(last))
    .filter(
      (each) =>
        last.status < 400 && isSame(each) && look(last, each) !== undefined && isPinnable(look(last, each)),
    )
    .slice(0, isRestOfReply ? MAX_REST_OF_REPLY_VIEWS : MAX_VIEWS_PER_CONTROL);
  return {
    script,
    run,
    statuses,
    expected: [STATUS, ...views].map((each) => ({ view: each, right: look(last, each) })),
  };
}
