// Turns witnesses and controls into checks, with the values that they get when run in order on one app.
import {
  LATER,
  seenIn,
  type Expectation,
  type Explored,
  type Lead,
  type MadeCheck,
  type MutantCopy,
  type SiteValues,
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
  type Answer,
  type Json,
  type Script,
  type Step,
  type View,
} from '../../source/index.ts';
import type { Witness } from './edges.ts';
import type { WitnessedBug } from './witness.ts';

const ROUTE_CONTROLS = 8;
/** So many routes that reach the bug get a control, even if eight others come before them. */
const REACHING_CONTROLS = 3;
const VIEWS_A_CONTROL = 3;
/** Of the controls that look at the rest of a witness's reply, and of the values that each looks at. */
const [REST_CONTROLS, VIEWS_OF_REST] = [2, 12];

/** In place of a site: the check was meant as a control, and reads something that the bug changes. */
export const AFTERMATH = -1;

/**
 * What checks do about an app that does not always read back what it wrote. First they pause before each write, so that
 * what the last one set off is over. If that is not enough, no control reads what it wrote.
 */
export type ReadBackPolicy = 'none' | 'pauses' | 'no_read_back';
const PAUSE_MS = 100;

const paused = (script: Script): Script =>
  script.map((step) => (changesData(step) && !step.together ? { ...step, pauseMs: PAUSE_MS } : step));

interface Planned {
  script: Script;
  view?: View;
  site?: number;
  /** A control on all of its reply that the bug leaves alone. */
  isRest?: boolean;
}

/** On an app with a race of its own, only a read or a lone POST gives the same reply every time. */
export const readsItsWrite = (script: Script): boolean =>
  script.slice(0, -1).some(changesData) || script.some((step) => changesData(step) && step.method !== 'POST');

const sizeOf = (script: Script) => script.filter(({ login }) => !login).length;

/** A fix may mend the one value that a witness looks at, and spoil those beside it. */
function restControls(witnesses: Witness[]): Planned[] {
  const byRoute = new Map(
    witnesses
      .filter(({ view }) => view.kind !== 'status')
      .map(({ script }) => [routeOf(script.at(-1) as Step), script]),
  );
  return [...byRoute.values()].slice(0, REST_CONTROLS).map((script) => ({ script, isRest: true }));
}

/** Whether the script ends in a read of another thing than its last write was about. It says nothing of that write. */
function readsElsewhere(script: Script): boolean {
  const [written = [], read = []] = script.slice(-2).map(subjectsOf);
  return written.length > 0 && read.length > 0 && !read.some((step) => written.includes(step));
}

const fieldsOf = ({ body }: Step) => leavesOf(body).map(([path, leaf]) => JSON.stringify([path, leaf]));

/** For each route that changes a thing through a bug's code, a write of new values and a read of that thing. */
function readBacks(plain: Lead[], sites: number[]): Script[] {
  const routes = new Set(plain.map(({ script }) => routeOf(script.at(-1) as Step)));
  const byRoute = new Map<string, Script>();
  for (const { script, status, reach } of plain) {
    const write = script.at(-1) as Step;
    if (status >= 300 || !changesData(write) || byRoute.has(routeOf(write))) continue;
    const { path, headers, after } = write;
    const read = { id: nextId(script), method: 'GET', path, query: {}, headers, after };
    const earlier = script.slice(0, -1).flatMap(fieldsOf);
    const isChange = fieldsOf(write).some((field) => !earlier.includes(field));
    const isReaching = sites.some((site) => reach.get(site)?.includes(write.id));
    if (isReaching && isChange && subjectsOf(read).length && routes.has(routeOf(read)))
      byRoute.set(routeOf(write), [...script, read]);
  }
  return [...byRoute.values()].slice(0, REACHING_CONTROLS);
}

/** For each of the app's routes, a recorded request that follows a write if one does. */
export function routeControls(plain: Lead[], sites: number[]): Planned[] {
  const best = new Map<string, Script>();
  const reaching = new Set<Script>();
  for (const { script, status, reach } of plain.filter(({ script }) => !readsElsewhere(script))) {
    const route = routeOf(script.at(-1) as Step);
    if (sites.some((site) => reach.has(site))) reaching.add(script);
    if (status < 300 && sizeOf(script) <= 4 && sizeOf(script) > sizeOf(best.get(route) ?? []))
      best.set(route, script);
  }
  const worth = (script: Script) =>
    script.filter(changesData).length + (isWrite(script.at(-1) as Step) ? -2 : 0);
  const chosen = [...best.values()]
    .sort((a, b) => worth(b) - worth(a))
    .filter(
      (script, rank, all) =>
        rank < ROUTE_CONTROLS ||
        all
          .filter((each) => reaching.has(each))
          .slice(0, REACHING_CONTROLS)
          .includes(script),
    );
  return [...readBacks(plain, sites), ...chosen].map((script) => ({ script }));
}

/**
 * Keeps only what holds in two fresh runs of each side, one of them with the clock set ahead. To drop a check
 * changes the data of those after it, so it goes on until none is dropped.
 */
export async function stabiliseChecks(
  rig: MutantCopy,
  findings: WitnessedBug[],
  more: Witness[],
  explored: Explored,
  care: ReadBackPolicy = 'none',
): Promise<MadeCheck[]> {
  const on = findings.map(({ number }) => number);
  const isAllowed = ({ script }: Planned) => care !== 'no_read_back' || !readsItsWrite(script);
  let plan: Planned[] = [
    ...findings.flatMap(({ number, witnesses }) => witnesses.map((each) => ({ ...each, site: number }))),
    ...[...findings.flatMap(({ neighbours }) => neighbours), ...more]
      .filter(isAllowed)
      .sort((a, b) => Number(a.script.some(isWrite)) - Number(b.script.some(isWrite))),
    ...restControls(findings.flatMap(({ witnesses }) => witnesses)).filter(isAllowed),
    ...routeControls(explored.plain.filter(isAllowed), on),
  ];
  if (care === 'pauses') plan = plan.map((planned) => ({ ...planned, script: paused(planned.script) }));
  for (let round = 0; round < 4; round++) {
    const scripts = plan.map(({ script }) => script);
    const runs: Answer[][][] = [];
    for (const days of [0, LATER])
      runs.push(await rig.run(scripts, { days }), await rig.run(scripts, { days, on, watch: on[0] }));
    const checks = plan.map((planned, at) =>
      checkOf(
        planned,
        at + 1,
        runs.map((run) => run[at] ?? []),
      ),
    );
    if (checks.every((check) => check !== undefined)) return checks;
    plan = plan.filter((_, at) => checks[at]);
  }
  return [];
}

/** `runs` are of clean, buggy, clean and buggy code. */
function checkOf(
  { script, view, site, isRest }: Planned,
  run: number,
  runs: Answer[][],
): MadeCheck | undefined {
  const [clean = [], buggy = [], , buggyLater = []] = runs;
  const statuses = clean.map(({ status }) => status);
  const before = (answers: Answer[]) =>
    answers
      .slice(0, -1)
      .map(({ status }) => status)
      .sort()
      .join();
  const isOrderly = (answers: Answer[]) =>
    answers.length === script.length &&
    before(answers) === before(clean) &&
    answers.every((answer) => answer.status && !isThrottled(answer));
  if (!runs.every(isOrderly) || statuses.some((status) => status >= 500)) return undefined;

  const valuesOf = (each: View) => runs.map((answers) => look(answers.at(-1), each));
  const isSame = (each: View) => new Set(valuesOf(each).map(jsonText)).size === 1;
  if (view && site !== undefined) {
    const [right, wrong, rightLater, wrongLater] = valuesOf(view);
    const isStable = jsonText(right) === jsonText(rightLater) && jsonText(wrong) === jsonText(wrongLater);
    if (!isStable || isSame(view) || !isPinnable(right) || !isPinnable(wrong)) return undefined;
    if (view.kind !== 'status' && !isSame(STATUS)) return undefined;
    const later = seenIn(buggyLater);
    const seen = new Map(
      [...seenIn(buggy)].filter(([code, values]) => String(later.get(code)) === String(values)),
    );
    return { script, run, statuses, expected: [{ view, right }], bug: { site, wrong, seen } };
  }

  const last = clean.at(-1) as Answer;
  if (!isSame(STATUS) || (view && !isSame(view))) return undefined;
  // Without this, a fix that answers right and stores nothing would pass.
  const isRouteRead = !view && !isRest && !isWrite(script.at(-1) as Step) && last.status < 400;
  for (const each of isRouteRead ? outline(last) : []) {
    const check = checkOf({ script, view: each, site: AFTERMATH }, run, runs);
    if (check) return check;
  }
  const views = (view && view.kind !== 'status' ? [view] : outline(last))
    .filter(
      (each) =>
        last.status < 400 && isSame(each) && look(last, each) !== undefined && isPinnable(look(last, each)),
    )
    .slice(0, isRest ? VIEWS_OF_REST : VIEWS_A_CONTROL);
  return {
    script,
    run,
    statuses,
    expected: [STATUS, ...views].map((each) => ({ view: each, right: look(last, each) })),
  };
}
