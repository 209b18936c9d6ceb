import { EventEmitter } from 'node:events';
import { watch } from 'node:fs';
import { Random } from '../../src/lab/source/traffic/random.ts';
import { writeFiles } from '../../test/support/fixtures.ts';
import { scripted } from '../../test/support/scripts.ts';
import { told, type Ended, type Started } from './ground.ts';
import { faultsAfter, finishedWork } from './invariants.ts';
import { KINDS, MODELS, type Kind } from './kinds.ts';
import { seconds, type Soak } from './soak.ts';

/** 100 tokens in at $1 a million, and 20 out at $2. */
const MICROS_A_REPLY = 140;
/** Tells of each request that the provider has got and not yet answered. */
const calls = new EventEmitter();

type Provider = Awaited<ReturnType<typeof scripted>>;
type Moment = { at: 'ms' | 'change' | 'call'; n: number };

/** SIGKILL at seeded moments. The kills are shared evenly among the kinds, which all use one workspace. */
export async function kills(soak: Soak): Promise<void> {
  const { ground } = await soak.admitted();
  const provider = await scripted(MODELS, () => void calls.emit('call'));
  soak.atEnd(provider.close);
  writeFiles(ground.home, { 'settings.yaml': provider.settings() });

  const kinds = Object.entries(KINDS).filter(
    ([name, kind]) => soak.options.kinds.includes(name) && !(kind.needsEngine && soak.lacksEngine(name)),
  );
  for (const [index, [name, kind]] of kinds.entries()) {
    const count = Math.ceil((soak.options.kills - index) / kinds.length);
    if (count > 0) await killSeries(soak, name, kind, count, provider);
  }
  const [doubts] = await ground.inStore(({ db }) =>
    db.query<{ n: number }>('SELECT count(*) AS n FROM ledger_doubts'),
  );
  soak.figure('model calls', `${provider.requests.length} seen by the provider, ${doubts?.n} uncertain`);
}

async function killSeries(soak: Soak, name: string, kind: Kind, count: number, provider: Provider) {
  const admitted = await soak.admitted();
  const { ground } = admitted;
  const random = new Random(`${soak.options.seed} ${name}`);
  const billed = () => ({ requests: provider.requests.length, micros: MICROS_A_REPLY });
  let dir = ground.folder();
  let interrupted = 0;

  async function attempt(moment?: Moment): Promise<Ended> {
    const before = await ground.inStore(finishedWork);
    provider.forget();
    const started = ground.start(kind.args(dir, admitted));
    const ended = await (moment ? killedAt(moment, started, dir) : started.done);
    const wasKilled = !!moment && ended.signal === 'SIGKILL';
    const faults = await faultsAfter(ground, soak.engine, { before, billed });
    const ends = [...(await ground.inStore(finishedWork))].flatMap(([id, end]) =>
      before.has(id) ? [] : end,
    );
    interrupted += ends.filter((end) => end.startsWith('interrupted')).length;
    soak.report(`${name}, ${wasKilled ? `killed at ${moment.at} ${moment.n}` : 'run to its end'}`, [
      ...faults,
      ...ends.map((end) => end.startsWith('failed') && `a job has ${end}`),
      !wasKilled && !(ended.code === 0 && (await kind.isDone(ended.json, dir, ground))) && told(ended),
    ]);
    if (!wasKilled) dir = ground.folder();
    return ended;
  }

  // One whole run gives the span from which the moments are drawn.
  const whole = await attempt();
  if (whole.code !== 0) return;
  let [span, killed, finished] = [whole.ms, 0, 0];
  while (killed < count) {
    const share = random.below(1000) / 1000;
    const { at, among } = (killed % 2 === 0 && kind.aim) || { at: 'ms' as const, among: span };
    const ended = await attempt({ at, n: Math.floor(share * among) });
    if (ended.signal) killed++;
    // It ended before its moment, so that is no kill. If that keeps happening, the first run was a slow one.
    else if (++finished % 3 === 0) span = ended.ms;
    if (finished > 10 + 3 * count) return soak.report(name, ['it keeps ending before it can be killed']);
  }
  await attempt();
  soak.figure(
    name,
    `${killed} kills within ${seconds(whole.ms)}, ${interrupted} jobs interrupted, ${finished + 1} later runs to the end`,
  );
}

function killedAt({ at, n }: Moment, { child, done }: Started, dir: string): Promise<Ended> {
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
