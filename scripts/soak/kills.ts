import { EventEmitter } from 'node:events';
import { watch } from 'node:fs';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { writeFiles } from '../../test/support/fixtures.ts';
import { scripted } from '../../test/support/scripts.ts';
import { checkInvariants, finishedWork } from './invariants.ts';
import { KILL_TARGETS, MODELS, type KillTarget } from './kill-targets.ts';
import { seconds, type Soak } from './soak.ts';
import { describeResult, type CommandResult, type RunningCommand } from './workspace.ts';

/** 100 tokens in at $1 a million, and 20 out at $2. */
const MICROS_PER_REPLY = 140;
/** Emits `call` when the provider has a request that it has not yet answered. */
const calls = new EventEmitter();

type Provider = Awaited<ReturnType<typeof scripted>>;
type Moment = { at: 'ms' | 'change' | 'call'; n: number };

/** SIGKILL at seeded moments. The kills are shared evenly among the targets, which all use one workspace. */
export async function kills(soak: Soak): Promise<void> {
  const { workspace } = await soak.admitted();
  const provider = await scripted(MODELS, () => void calls.emit('call'));
  soak.atEnd(provider.close);
  writeFiles(workspace.home, { 'settings.yaml': provider.settings() });

  const targets = Object.entries(KILL_TARGETS).filter(
    ([name, target]) => soak.options.kinds.includes(name) && !(target.needsEngine && soak.lacksEngine(name)),
  );
  for (const [index, [name, target]] of targets.entries()) {
    const count = Math.ceil((soak.options.kills - index) / targets.length);
    if (count > 0) await killSeries(soak, name, target, count, provider);
  }
  const [doubts] = await workspace.inStore(({ db }) =>
    db.query<{ n: number }>('SELECT count(*) AS n FROM ledger_doubts'),
  );
  soak.figure('model calls', `${provider.requests.length} seen by the provider, ${doubts?.n} uncertain`);
}

async function killSeries(soak: Soak, name: string, target: KillTarget, count: number, provider: Provider) {
  const admitted = await soak.admitted();
  const { workspace } = admitted;
  const random = new Random(`${soak.options.seed} ${name}`);
  const billed = () => ({ requests: provider.requests.length, micros: MICROS_PER_REPLY });
  let dir = workspace.newFolder();
  let interrupted = 0;

  async function attempt(moment?: Moment): Promise<CommandResult> {
    const before = await workspace.inStore(finishedWork);
    provider.forget();
    const started = workspace.start(target.args(dir, admitted));
    const ended = await (moment ? killedAt(moment, started, dir) : started.done);
    const wasKilled = !!moment && ended.signal === 'SIGKILL';
    const violations = await checkInvariants(workspace, soak.engine, { before, billed });
    const ends = [...(await workspace.inStore(finishedWork))].flatMap(([id, end]) =>
      before.has(id) ? [] : end,
    );
    interrupted += ends.filter((end) => end.startsWith('interrupted')).length;
    soak.report(`${name}, ${wasKilled ? `killed at ${moment.at} ${moment.n}` : 'run to its end'}`, [
      ...violations,
      ...ends.map((end) => end.startsWith('failed') && `a job has ${end}`),
      !wasKilled &&
        !(ended.code === 0 && (await target.isDone(ended.json, dir, workspace))) &&
        describeResult(ended),
    ]);
    if (!wasKilled) dir = workspace.newFolder();
    return ended;
  }

  // One whole run gives the span from which the moments are drawn.
  const whole = await attempt();
  if (whole.code !== 0) return;
  let [span, killed, finished] = [whole.ms, 0, 0];
  while (killed < count) {
    const share = random.below(1000) / 1000;
    const { at, among } = (killed % 2 === 0 && target.trigger) || { at: 'ms' as const, among: span };
    const ended = await attempt({ at, n: Math.floor(share * among) });
    if (ended.signal) killed++;
    // The command ended before the kill. If that keeps happening, the first run was slow, so the span is shortened.
    else if (++finished % 3 === 0) span = ended.ms;
    if (finished > 10 + 3 * count) return soak.report(name, ['it keeps ending before it can be killed']);
  }
  await attempt();
  soak.figure(
    name,
    `${killed} kills within ${seconds(whole.ms)}, ${interrupted} jobs interrupted, ${finished + 1} later runs to the end`,
  );
}

function killedAt({ at, n }: Moment, { child, done }: RunningCommand, dir: string): Promise<CommandResult> {
  const kill = () => child.kill('SIGKILL');
  if (at === 'ms') {
    const timer = setTimeout(kill, n);
    return done.finally(() => clearTimeout(timer));
  }
  let seen = 0;
  const count = () => seen++ === n && kill();
  if (at === 'call') {
    calls.on('call', count);
    return done.finally(() => calls.off('call', count));
  }
  const watcher = watch(dir, count);
  return done.finally(() => watcher.close());
}
