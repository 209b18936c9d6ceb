// Runs near misses against the batches of a record, with as few restarts of the app as will give the same result.
import { isWrite, overlap, routeOf, type Answer, type Script, type Step } from '../../source/index.ts';
import { CopyFailure } from '../copy/bench.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy, switchedTo } from '../mutants/site-headers.ts';
import { compatibleGroups } from '../mutants/switches.ts';
import { isRefusal, replyMismatch } from './compare.ts';
import type { Replies } from './expectations.ts';
import type { NearMiss } from './near-misses.ts';
import type { FinishedBatch } from './recorder.ts';
import { firstMismatch, withWriteGaps } from './replay.ts';
import type { OnEach } from './shared-work.ts';

/**
 * Returns the near misses that pass all of these batches. A record's first batch refuses most, so with `isFirst` each is
 * tried alone on that. Few of the rest are refused, and one run of a batch clears many of them together.
 */
export async function survivorsOf(
  onEach: OnEach,
  nearMisses: NearMiss[],
  batches: FinishedBatch[],
  { isFirst = false } = {},
): Promise<NearMiss[]> {
  const left = new Set(nearMisses);
  const reachedIn = (batch: FinishedBatch) =>
    [...left].filter(({ isAtLoad, site }) => isAtLoad || batch.reached.has(site));
  const undecided = await onEach(batches, async (copy, batch) => {
    const tried = reachedIn(batch);
    const { refused, passed } = await tryOnIdleSteps(copy, tried, batch);
    for (const each of refused) left.delete(each);
    return { batch, some: tried.filter((each) => !passed.has(each)) };
  });
  function* tries() {
    for (const { batch, some } of undecided) {
      const tried = some.filter((each) => left.has(each));
      const isAlone = isFirst && batch === batches[0];
      for (const group of isAlone ? tried.map((each) => [each]) : compatibleGroups(tried, excludes))
        yield { batch, group };
    }
  }
  await onEach(tries(), async (copy, { batch, group }) => {
    for (const each of await refusedAmong(group, (on) => isRefusedBy(copy, on, batch))) left.delete(each);
  });
  return [...left];
}

/**
 * Whether two near misses cannot be on together. Of two switches at one place, the outer would hide the inner, and a
 * constant that is one higher would undo a comparison that is one stricter.
 */
const excludes = (a: NearMiss, b: NearMiss) =>
  a.route || b.route ? !a.route || !b.route : a.isAtLoad !== b.isAtLoad || overlap(a.place, b.place);

/** A group that is refused is halved, so a near miss counts as refused only by a try with it alone. */
async function refusedAmong(
  group: NearMiss[],
  isRefused: (on: NearMiss[]) => Promise<boolean>,
  isKnown = false,
): Promise<NearMiss[]> {
  if (group.length === 1) return (await isRefused(group)) ? group : [];
  if (!isKnown && !(await isRefused(group))) return [];
  const half = Math.ceil(group.length / 2);
  const first = await refusedAmong(group.slice(0, half), isRefused);
  return [...first, ...(await refusedAmong(group.slice(half), isRefused, !first.length))];
}

/** Whether the batch refuses the fixed code with all of these near misses at once. */
async function isRefusedBy(
  copy: MutantCopy,
  group: NearMiss[],
  { recorded }: FinishedBatch,
): Promise<boolean> {
  const sitesByRoute = new Map(group.map(({ route, site }) => [route, site]));
  const onRoutesAlone = (script: Script) =>
    script.flatMap((step) => {
      const site = sitesByRoute.get(routeOf(step));
      return site === undefined ? step : switchedTo(site, [step]);
    });
  const on = group.flatMap(({ route, site }) => (route ? [] : site));
  try {
    return !!(await copy.started({ on }, (send) =>
      firstMismatch((script) => send(onRoutesAlone(script)), recorded),
    ));
  } catch (error) {
    // Grading refuses a fix that does not start, too.
    if (error instanceof CopyFailure && error.code === 'start_failed') return true;
    throw error;
  }
}

/** A read, or a write that the fixed code refuses. */
const isIdle = ({ step, alike }: Replies) =>
  !step.capture && !step.login && (!isWrite(step) || isRefusal(alike[0]?.status ?? 0));

/**
 * Replays the batch once on the fixed code. An idle step leaves the data alone, so it can be sent again with a near miss on
 * for that one request. A near miss has `passed` if only reads run it, and it answered each as recorded.
 */
async function tryOnIdleSteps(
  copy: MutantCopy,
  nearMisses: NearMiss[],
  { replies, recorded }: FinishedBatch,
): Promise<{ refused: Set<NearMiss>; passed: Set<NearMiss> }> {
  const refused = new Set<NearMiss>();
  const switchable = nearMisses.filter(({ isAtLoad }) => !isAtLoad);
  const runBy = new Map(
    replies.flat().map((each) => {
      const [sites, route] = [reachedBy(each.alike[0]), routeOf(each.step)];
      return [each, switchable.filter((one) => sites.includes(one.site) && (one.route ?? route) === route)];
    }),
  );
  const tried = new Set([...runBy].flatMap(([each, some]) => (isIdle(each) ? some : [])));
  // This run costs as much as that of one near miss.
  if (tried.size < 2) return { refused, passed: new Set() };
  const passed = new Set(tried);
  for (const [each, some] of runBy)
    if (!isIdle(each) || isWrite(each.step)) for (const one of some) passed.delete(one);

  const begin = await copy.interactive();
  /** Set once a near miss has let a write through. Reads then see other data than the record's. */
  let hasOtherData = false;
  for (const [at, scenario] of replies.entries()) {
    if (refused.size === tried.size) break;
    const sendNext = begin();
    for (const [index, each] of scenario.entries()) {
      const [step] = withWriteGaps([each.step]) as [Step];
      const { expect } = recorded[at]?.[index] ?? {};
      const differs = (answer: Answer | undefined) => !expect || !!replyMismatch(expect, answer);
      const send = async (one: Step) => (await sendNext([one]))?.[0];
      const own = await send(step);
      // Any refusal matches the record, but another status shows that the request has met other data.
      const isAsRecorded = !differs(own) && own?.status === each.alike[0]?.status;
      const live = (runBy.get(each) ?? []).filter((one) => isIdle(each) && !refused.has(one));
      if (!isAsRecorded || (hasOtherData && !isWrite(step))) {
        for (const one of live) passed.delete(one);
        continue;
      }
      const isRefused = async (on: NearMiss[]) => {
        // Under another id, since later steps may take values from this one's reply.
        const [switched] = switchedTo(
          on.map(({ site }) => site),
          [{ ...step, id: -1, pauseMs: undefined }],
        );
        const answer = await send(switched as Step);
        // A cache may answer in its place.
        for (const one of on) if (!reachedBy(answer).includes(one.site)) passed.delete(one);
        if (!differs(answer)) return false;
        hasOtherData ||= isWrite(step);
        // The app may have crashed, or may answer a repeat otherwise.
        if (!isWrite(step) && differs(await send({ ...step, id: -1 }))) {
          for (const one of on) passed.delete(one);
          return false;
        }
        return !!answer?.status;
      };
      for (const group of isWrite(step) ? live.map((one) => [one]) : compatibleGroups(live, excludes))
        for (const one of await refusedAmong(group, isRefused)) refused.add(one);
    }
  }
  copy.cool();
  return { refused, passed };
}
