import type { Entry, PlannedCopy } from '../contract/events.ts';
import { DROPS } from '../contract/funnel.ts';
import type { Candidate, Traffic } from '../contract/walk.ts';
import { plural } from '../lab/api/index.ts';
import { print, stripControlCharacters } from './output.ts';
import { PHASE_LABELS, WaitTracker } from './waiting.ts';

interface CopyProgress extends PlannedCopy {
  doing?: string;
  startedAt?: number;
  tests?: string;
  record?: string;
  roundsRun: number;
  failing: Set<string>;
}

const TICK_MS = 1000;
/** After this long with no new line, print what the command is waiting for. Sooner on a TTY, which redraws in place. */
const QUIET_MS = { tty: 3000, log: 8000 };

const isUserTyping = ({ stdin } = process) =>
  stdin.isTTY && (!!stdin.readableFlowing || stdin.listenerCount('readable') > 0);

function laneLine(entry: Extract<Entry, { lane: string }>, isRace: boolean): string | undefined {
  if (entry.type === 'lane_started') return entry.title;
  if (entry.type === 'lane_stage')
    return isRace
      ? `try ${entry.try}: ${entry.stage}`
      : `${entry.stage}${entry.try > 1 ? `, pass ${entry.try}` : ''}`;
  if (entry.type === 'message' && entry.call) return `  ${entry.agent}: ${entry.summary.slice(0, 70)}`;
  if (entry.type === 'lane_ended')
    return [entry.ending, isRace ? entry.message : entry.message.split('\n')[0]?.slice(0, 200)]
      .filter(Boolean)
      .join(': ');
  if (entry.type !== 'try_ended') return undefined;
  const codes = [...new Set(entry.reasons.map(({ code }) => code))].join(', ');
  return `try ${entry.number}: ${entry.accepted ? 'admitted' : `refused (${codes})`}, score ${entry.score.total}`;
}

const trafficLine = ({ recorded, replayed, composed, routes }: Traffic) =>
  `${replayed} of ${plural(recorded, 'recorded request')} replay, and ${composed} more were composed, on ${plural(routes, 'route')}`;

function candidateLine({ file, line, shape, stage, dropped, detail, symptom }: Candidate): string[] {
  // Learning a candidate's symptom does not change its stage, so it gets no second line.
  if (stage === 'witnessed' && symptom && !dropped) return [];
  if (stage === 'sites' || (stage === 'built' && dropped !== 'caught')) return [];
  const what = dropped ? [DROPS[dropped], ...(detail ? [detail.split('\n')[0]] : [])].join(': ') : stage;
  return [`  ${`${file}:${line}`.padEnd(32)} ${shape.padEnd(26)} ${what}`];
}

/** Prints a job's journal: a line for each copy as it ends, and on a TTY, live lines for the running copies. */
export class ProgressPrinter {
  private readonly rows = new Map<string, CopyProgress>();
  readonly waiting = new WaitTracker();
  private printedAt = Date.now();
  private checks = 0;
  private liveLines = 0;
  private isRace = false;
  private hasLanes = false;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  say(text: string): void {
    this.clear();
    print(this.stream, text);
    this.printedAt = Date.now();
  }

  /** Runs `work`, and prints what it is waiting for whenever the output has been quiet for long. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    const timer = setInterval(() => {
      if (isUserTyping()) [this.printedAt, this.liveLines] = [Date.now(), 0];
      else if (this.stream.isTTY) this.draw();
      else if (this.isQuiet()) this.say(this.waiting.lines().join('\n'));
    }, TICK_MS).unref();
    return work().finally(() => clearInterval(timer));
  }

  private isQuiet(): boolean {
    return Date.now() - this.printedAt >= QUIET_MS[this.stream.isTTY ? 'tty' : 'log'];
  }

  clear(): void {
    if (!this.liveLines) return;
    this.stream.moveCursor(0, -this.liveLines);
    this.stream.clearScreenDown();
    this.liveLines = 0;
  }

  readonly show = (entry: Entry): void => {
    this.waiting.follow(entry);
    if (entry.type === 'note') this.say(entry.level === 'warning' ? `warning: ${entry.text}` : entry.text);
    if (entry.type === 'traffic_learnt') this.say(trafficLine(entry));
    if (entry.type === 'candidates')
      entry.candidates.flatMap(candidateLine).forEach((line) => this.say(line));
    this.isRace ||= entry.type === 'race_planned';
    // With lanes, print each lane's stages and not its copies.
    this.hasLanes ||= entry.type === 'lane_started';
    const line = 'lane' in entry && laneLine(entry, this.isRace);
    if (line) this.say(`  ${entry.lane.padEnd(14)} ${line}`);
    if (entry.type === 'plan' && !this.hasLanes) this.plan(entry);
    if ('copy' in entry && !this.hasLanes) this.update(entry);
    this.draw();
  };

  private plan({ copies, checks }: Extract<Entry, { type: 'plan' }>): void {
    for (const copy of copies) this.rows.set(copy.id, { ...copy, roundsRun: 0, failing: new Set() });
    this.checks = checks.length;
    const count = plural(copies.length, 'copy', 'copies');
    this.say(
      checks.length
        ? `Running ${plural(checks.length, 'check')} on ${count}`
        : `Taking the baseline on ${count}`,
    );
  }

  private update(entry: Extract<Entry, { copy: string }>): void {
    // An install or a build may take minutes, during which a log file would otherwise stay silent.
    if (entry.type === 'phase_started' && (entry.phase === 'install' || entry.phase === 'build')) {
      this.say(`  ${entry.copy.padEnd(14)} ${PHASE_LABELS[entry.phase]}`);
    }
    const row = this.rows.get(entry.copy);
    if (!row) return;
    if (entry.type === 'copy_started') Object.assign(row, { startedAt: entry.at, doing: 'opening' });
    if (entry.type === 'phase_started')
      row.doing = entry.round ? `round ${entry.round} of ${row.rounds}` : PHASE_LABELS[entry.phase];
    if (entry.type === 'suite_ran')
      row.tests = `suite ${entry.passed}/${entry.passed + entry.failed + entry.notRun}`;
    if (entry.type === 'check_ran') {
      row.roundsRun = entry.round;
      if (entry.outcome !== 'passed') row.failing.add(entry.check);
    }
    if (entry.type === 'record_replayed')
      row.record = entry.mismatch ? '  record differs' : '  record matches';
    if (entry.type !== 'copy_ended') return;
    this.rows.delete(row.id);
    if (entry.status === 'dropped') return;
    const checks = row.failing.size ? `${row.failing.size} of ${this.checks} checks fail` : 'all checks pass';
    const rounds = row.roundsRun ? `${checks} in ${plural(row.roundsRun, 'round')}` : '';
    const seconds = `${((entry.at - (row.startedAt ?? entry.at)) / 1000).toFixed(1)} s`;
    const stopped = entry.status === 'failed' ? '  stopped early' : '';
    this.say(
      `  ${row.id.padEnd(14)} ${(row.tests ?? '').padEnd(14)} ${rounds.padEnd(34)} ${seconds.padStart(7)}${row.record ?? ''}${stopped}`,
    );
  }

  private draw(): void {
    if (!this.stream.isTTY) return;
    this.clear();
    const rows = [...this.rows.values()];
    const busy = rows.filter((row) => row.doing).map((row) => `  ${row.id.padEnd(14)} ${row.doing} …`);
    const lines = this.isQuiet() ? this.waiting.lines() : busy;
    const idle = rows.length - busy.length;
    if (idle) lines.push(`  ${idle} waiting`);
    for (const line of lines)
      print(this.stream, stripControlCharacters(line).slice(0, (this.stream.columns || 80) - 1));
    this.liveLines = lines.length;
  }
}
