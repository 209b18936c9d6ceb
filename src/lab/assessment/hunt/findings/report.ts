// The figures of one hunt, or of some weeks of hunts.
import {
  Assumptions,
  type FindingsReport,
  type ReportSettings,
  type Tally,
} from '../../../../contract/findings.ts';
import { Method, Severity, type Finding, type Hunt } from '../../../../contract/hunt.ts';
import { InputError, quoted } from '../../../core/index.ts';
import { worstFirst } from './folder.ts';
import { chosen, type HostFindings } from './location.ts';

const HOUR_MS = 3_600_000;
const WEEK_MS = 7 * 24 * HOUR_MS;

const NOTE =
  'This is an estimate, and no measurement. Only the count of new findings and the hours are measured, and each finding counts alike, whatever its severity.';

const ratio = (part: number, whole: number) => (whole ? part / whole : null);
const cents = (usd: number) => Math.round(usd * 100) / 100;
const byKey = <Key extends string, Value>(keys: Key[], value: (key: Key) => Value) =>
  Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, Value>;

function tally(hunts: Hunt[], verified: Finding[]): Tally {
  const hours = hunts.reduce((sum, { ms }) => sum + ms, 0) / HOUR_MS;
  const confirmed = hunts.flatMap(({ findings }) => findings);
  // Two machines may each have counted the same finding as new.
  const newCount = new Set(confirmed.filter(({ news }) => news === 'new').map(({ id }) => id)).size;
  const unconfirmed = hunts.flatMap((hunt) => hunt.unconfirmed).length;
  return {
    ...{ hunts: hunts.length, hours, confirmed: confirmed.length, new: newCount, unconfirmed },
    newPerHour: ratio(newCount, hours),
    uniqueShare: ratio(newCount, confirmed.length),
    unconfirmedShare: ratio(unconfirmed, unconfirmed + confirmed.length),
    fixesVerified: verified.length,
  };
}

function estimate({ new: bugs, hours }: Tally, assumptions: Assumptions): FindingsReport['estimate'] {
  const search = bugs * assumptions.hoursByHand * assumptions.usdPerHourByHand;
  const production = bugs * assumptions.productionShare * assumptions.usdPerProductionBug;
  const cost = hours * assumptions.usdPerHourRunning;
  const net = search + production - cost;
  return {
    ...{
      note: NOTE,
      assumptions,
      bugs,
      searchSavedUsd: cents(search),
      productionSavedUsd: cents(production),
    },
    ...{ costUsd: cents(cost), netUsd: cents(net), timesCost: ratio(net, cost) },
  };
}

function selectHunt(hunts: Hunt[], job: string | undefined, dir: string): Hunt {
  const [only, another] =
    job === undefined ? hunts.slice(-1) : hunts.filter((hunt) => hunt.job.startsWith(job));
  if (only && !another) return only;
  throw new InputError(
    job === undefined
      ? `${dir} holds no hunt. Run \`bugwalk hunt\` first.`
      : `${only ? 'Several hunts' : 'No hunt'} in ${dir} ${only ? 'have ids that start' : 'has an id that starts'} with ${quoted(job)}.`,
  );
}

/** Weeks are counted back from `now`. */
export async function reportOn(
  hostFindings: HostFindings,
  { hunt: job, weeks, assumptions = {} }: Pick<ReportSettings, 'hunt' | 'weeks' | 'assumptions'>,
  now = Date.now(),
): Promise<FindingsReport> {
  if (job !== undefined && weeks) throw new InputError('A report is of one hunt or of some weeks, not both.');
  const [kept, all] = [await chosen(hostFindings), await hostFindings.folder.hunts()];
  const one = weeks ? undefined : selectHunt(all, job, hostFindings.folder.dir);
  const [from, to] = one ? [one.startedAt, one.startedAt + one.ms] : [now - (weeks ?? 0) * WEEK_MS, now];

  const huntsIn = (start: number, end: number) =>
    all.filter(({ startedAt }) => startedAt > start && startedAt <= end);
  // A finding that has returned does not count as fixed.
  const closed = kept.filter(({ status }) => status === 'closed');
  const closedIn = (start: number, end: number) =>
    closed.filter(({ history }) => {
      const at = history.findLast(({ what }) => what === 'closed')?.at ?? 0;
      return at > start && at <= end;
    });

  const hunts = one ? [one] : huntsIn(from, to);
  const total = tally(
    hunts,
    one ? closed.filter(({ id }) => one.findings.some((found) => found.id === id)) : closedIn(from, to),
  );
  // The first hunt to confirm a finding says whether it was new.
  const firsts = new Map(
    hunts.flatMap(({ findings }) => findings.map((found) => [found.id, found] as const)).reverse(),
  );
  const findings = [...firsts.values()]
    .map((found) => ({ ...found, status: kept.find(({ id }) => id === found.id)?.status ?? null }))
    .sort(worstFirst);
  const bySeverity = (some: typeof findings) =>
    byKey(Severity.options, (severity) => some.filter((found) => found.severity === severity).length);

  return {
    ...{
      version: 1,
      host: hostFindings.host.file.name,
      hunt: one?.job ?? null,
      from,
      to,
      ...total,
      findings,
    },
    byMethod: byKey(Method.options, (method) =>
      bySeverity(findings.filter((found) => found.method === method)),
    ),
    bySeverity: bySeverity(findings),
    weeks: Array.from({ length: weeks ?? 0 }, (_, index) => {
      const [start, end] = [from + index * WEEK_MS, from + (index + 1) * WEEK_MS];
      return { from: start, ...tally(huntsIn(start, end), closedIn(start, end)) };
    }),
    estimate: estimate(total, Assumptions.parse(assumptions)),
  };
}
