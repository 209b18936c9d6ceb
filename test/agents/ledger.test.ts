import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { LedgerReport, type LedgerEntry } from '../../src/contract/ledger.ts';
import { toMicros, toUsd, usdText } from '../../src/contract/money.ts';
import { CapReached, Overrun, type Account } from '../../src/lab/agents/ledger/caps.ts';
import { csvLines } from '../../src/lab/agents/ledger/csv.ts';
import {
  leaveUncertain,
  markOrphansUncertain,
  reconcile,
  reserve,
  settleCall,
} from '../../src/lab/agents/ledger/ledger.ts';
import { microsFor } from '../../src/lab/agents/ledger/money.ts';
import { readJobSpend, readLedger, readLedgerEntries } from '../../src/lab/agents/ledger/report.ts';
import { testConnection } from '../../src/lab/agents/model/connection.ts';
import { openLab, type OpenLab } from '../../src/lab/api/lab.ts';
import { runJob, type Lab } from '../../src/lab/core/job/job.ts';
import { CLI, tempDir, workspace } from '../support/cli.ts';
import { startProvider, type Script } from '../support/provider.ts';

const SEED = 20_251;
const never = new AbortController().signal;
const sum = (numbers: number[]) => numbers.reduce((all, each) => all + each, 0);

async function newLab(home = tempDir()): Promise<OpenLab> {
  const lab = await openLab(home);
  onTestFinished(() => lab.close());
  return lab;
}

type Asked = Partial<Account> & { dayCap?: number; model?: string; signal?: AbortSignal };

const hold = (lab: Lab, micros: number, { dayCap, model = 'm', signal = never, ...account }: Asked = {}) =>
  reserve(lab, { job: 'j', purpose: 'test', jobCap: 1e9, ...account }, { model, micros, dayCap }, signal);

/** Only a reservation raises a sum, so this sees every peak, whichever process made it. */
async function watchPeaks({ db }: Lab) {
  const held = `SELECT total(coalesce(micros, reserved))
                FROM ledger_entries LEFT JOIN ledger_settlements USING (entry)`;
  await db.query('CREATE TABLE peaks (day, job, lane)');
  await db.query(
    `CREATE TRIGGER peak AFTER INSERT ON ledger_entries BEGIN
       INSERT INTO peaks VALUES ((${held} WHERE day = NEW.day), (${held} WHERE job = NEW.job),
         (${held} WHERE job = NEW.job AND lane = NEW.lane));
     END`,
  );
  return () => db.query<{ day: number; job: number; lane: number }>('SELECT * FROM peaks');
}

/** So that midnight cannot fall inside a test. */
function setClock(time: string): void {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
  onTestFinished(() => void vi.useRealTimers());
}

describe('money', () => {
  test('micro-dollars survive the trip through dollars', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 1e12 }), (micros) => toMicros(toUsd(micros)) === micros),
      { seed: SEED, numRuns: 2000 },
    );
  });

  test('a cost is summed exactly, and then rounded up', () => {
    const part = fc.tuple(fc.nat(2_000_000), fc.nat(100_000));
    fc.assert(
      fc.property(fc.array(part, { maxLength: 4 }), (parts) => {
        const cost = microsFor(...parts.map(([tokens, mills]): [number, number] => [tokens, mills / 1000]));
        expect(cost).toBe(Math.ceil(sum(parts.map(([tokens, mills]) => tokens * mills)) / 1000));
      }),
      { seed: SEED, numRuns: 500 },
    );
  });

  test('an amount shows every digit that counts', () => {
    expect([0, 1, 12_500, 3e6, 1e7].map(usdText).join(' ')).toBe('$0.00 $0.000001 $0.0125 $3.00 $10.00');
  });
});

describe('caps', () => {
  const call = fc.record({
    micros: fc.integer({ min: 0, max: 100 }),
    percent: fc.integer({ min: 0, max: 100 }),
    end: fc.constantFrom('settled', 'settled', 'uncertain', 'reconciled'),
  });
  const plan = fc.record({
    caps: fc.record({
      lane: fc.integer({ min: 60, max: 250 }),
      job: fc.integer({ min: 80, max: 400 }),
      day: fc.integer({ min: 100, max: 700 }),
    }),
    lanes: fc.array(fc.array(call, { minLength: 2, maxLength: 5 }), { minLength: 3, maxLength: 6 }),
  });

  test('parallel lanes never pass a cap, are refused only for cause, and lose nothing', async () => {
    setClock('2030-01-01T12:00Z');
    const reached = new Set<string>();
    const holds = fc.asyncProperty(plan, async ({ caps, lanes }) => {
      const home = tempDir();
      const labs = [await newLab(home), await newLab(home)] as const;
      const peaks = await watchPeaks(labs[0]);
      const made: Pick<LedgerEntry, 'id' | 'job' | 'lane' | 'state' | 'usd'>[] = [];
      const refused: { cap: CapReached['cap']; job: string; lane: string; micros: number }[] = [];

      async function runLane(calls: (typeof lanes)[number], index: number) {
        const lab = labs[index % 2]!;
        const who = { job: `job ${Math.floor(index / 3)}`, lane: `lane ${index % 3}` };
        for (const { micros, percent, end } of calls) {
          const asked = { ...who, laneCap: caps.lane, jobCap: caps.job, dayCap: caps.day };
          const held = await hold(lab, micros, asked).catch((error) => {
            if (!(error instanceof CapReached)) throw error;
            refused.push({ cap: error.cap, ...who, micros });
          });
          if (!held) continue;
          const cost = Math.floor((micros * percent) / 100);
          if (end === 'settled') await settleCall(lab, held, { micros: cost });
          else await leaveUncertain(lab, held, 'lost');
          if (end === 'reconciled') await reconcile(lab, held.entry, cost);
          const state = end === 'uncertain' ? end : 'settled';
          made.push({ id: held.entry, ...who, state, usd: toUsd(end === 'uncertain' ? micros : cost) });
        }
      }
      await Promise.all(lanes.map(runLane));

      const seen = await peaks();
      expect(seen).toHaveLength(made.length);
      expect(seen.filter((at) => at.day > caps.day || at.job > caps.job || at.lane > caps.lane)).toEqual([]);

      const report = await readLedger(labs[1]);
      expect(report.entries).toMatchObject(made.sort((a, b) => a.id - b.id));
      const total = (some: typeof made) => sum(some.map(({ usd }) => toMicros(usd)));
      expect(toMicros(report.settledUsd)).toBe(total(made.filter(({ state }) => state === 'settled')));
      expect(toMicros(report.reservedUsd)).toBe(total(made.filter(({ state }) => state === 'uncertain')));
      for (const { job, calls, settledUsd, reservedUsd } of report.byJob) {
        const spend = await readJobSpend(labs[0], job);
        const sums = (['calls', 'settled', 'reserved'] as const).map((of) =>
          sum(spend.map((row) => row[of])),
        );
        expect(sums).toEqual([calls, toMicros(settledUsd), toMicros(reservedUsd)]);
      }

      // No entry can have counted for more than its reservation.
      for (const { cap, job, lane, micros } of refused) {
        const within = report.entries.filter(
          (each) => cap === 'day' || (each.job === job && (cap === 'job' || each.lane === lane)),
        );
        const most = within.map((each) => toMicros(each.reconciled ? each.reservationUsd : each.usd));
        expect(sum(most) + micros).toBeGreaterThan(caps[cap]);
        reached.add(cap);
      }
    });
    await fc.assert(holds, { seed: SEED, numRuns: 20 });
    expect([...reached].sort()).toEqual(['day', 'job', 'lane']);
  });

  test.each([
    ['lane', { lane: 'a', laneCap: 100 }],
    ['job', { jobCap: 100 }],
    ['day', { dayCap: 100 }],
  ])('the %s cap can be spent to its last micro-dollar, and no further', async (cap, asked) => {
    setClock('2030-01-01T12:00Z');
    const lab = await newLab();
    await settleCall(lab, await hold(lab, 90, asked), { micros: 60 });
    await leaveUncertain(lab, await hold(lab, 40, asked), 'lost');
    await expect(hold(lab, 1, asked)).rejects.toMatchObject({
      cap,
      message: expect.stringContaining('$0.00006 is spent, $0.00004 is held'),
    });
    expect(await readLedger(lab)).toMatchObject({ calls: 2, settledUsd: 0.00006, reservedUsd: 0.00004 });
  });

  test('a call waits for room that a call under way may give back, and can be cancelled meanwhile', async () => {
    const lab = await newLab();
    const first = await hold(lab, 80, { jobCap: 100 });
    const stop = new AbortController();
    const cancelled = hold(lab, 80, { jobCap: 100, signal: stop.signal }).catch((error) => error);
    const second = hold(lab, 80, { jobCap: 100 });
    expect((await readLedger(lab)).calls).toBe(1);
    stop.abort('stopped');
    await settleCall(lab, first, { micros: 20 });
    expect([await cancelled, await second]).toEqual(['stopped', { entry: 2, micros: 80 }]);
  });

  test("the day's cap covers every job, and starts anew at midnight UTC", async () => {
    const lab = await newLab();
    setClock('2030-01-01T23:59:59Z');
    await settleCall(lab, await hold(lab, 60, { dayCap: 100 }), { micros: 60 });
    const late = await hold(lab, 40, { dayCap: 100 });
    await expect(hold(lab, 41, { job: 'other', dayCap: 100 })).rejects.toMatchObject({ cap: 'day' });
    vi.setSystemTime('2030-01-02T00:00:00Z');
    await settleCall(lab, late, { micros: 40 });
    await hold(lab, 100, { dayCap: 100 });
    expect((await readLedger(lab)).byDay).toEqual([
      { day: '2030-01-01', calls: 2, settledUsd: 0.0001, reservedUsd: 0 },
      { day: '2030-01-02', calls: 1, settledUsd: 0, reservedUsd: 0.0001 },
    ]);
  });

  test('an overrun is recorded in full, and stops every lane of its job and no other job', async () => {
    const lab = await newLab();
    const held = await hold(lab, 50, { lane: 'a' });
    await expect(settleCall(lab, held, { micros: 5e9 })).rejects.toThrow(
      /billed \$5000.00 .* \$0.00005 at most/,
    );
    expect(await readJobSpend(lab, 'j')).toEqual([
      { lane: 'a', model: 'm', calls: 1, settled: 5e9, reserved: 0 },
    ]);
    await expect(hold(lab, 0, { lane: 'b' })).rejects.toThrow(Overrun);
    expect(await hold(lab, 50, { job: 'other' })).toEqual({ entry: 2, micros: 50 });
  });
});

describe('entries', () => {
  test('none can be changed, removed, replaced or settled twice', async () => {
    const lab = await newLab();
    const held = await hold(lab, 50);
    await leaveUncertain(lab, held, 'lost');
    await reconcile(lab, held.entry, 20);
    const before = [await readLedger(lab), await readJobSpend(lab, 'j')];
    for (const table of ['ledger_entries', 'ledger_doubts', 'ledger_settlements']) {
      const changes = [`UPDATE ${table} SET at = 0`, `DELETE FROM ${table}`];
      for (const sql of [...changes, `REPLACE INTO ${table} SELECT * FROM ${table}`])
        await expect(lab.db.query(sql)).rejects.toThrow('append-only');
    }
    await expect(settleCall(lab, held, { micros: 0 })).rejects.toThrow('append-only');
    await leaveUncertain(lab, held, 'again');
    expect([await readLedger(lab), await readJobSpend(lab, 'j')]).toEqual(before);
  });

  test('only an uncertain one can be reconciled, which gives its room back', async () => {
    const lab = await newLab();
    const held = await hold(lab, 100, { jobCap: 100 });
    await expect(reconcile(lab, 9, 0)).rejects.toThrow('no entry 9');
    await expect(reconcile(lab, 1, 0)).rejects.toThrow('still under way');
    await leaveUncertain(lab, held, 'lost');
    await expect(hold(lab, 70, { jobCap: 100 })).rejects.toThrow(CapReached);
    await reconcile(lab, 1, 30);
    await expect(reconcile(lab, 1, 0)).rejects.toThrow('already settled, at $0.00003');
    expect(await hold(lab, 70, { jobCap: 100 })).toEqual({ entry: 2, micros: 70 });
  });

  test('one that its job left open becomes uncertain, but only once the job has ended', async () => {
    const lab = await newLab();
    const state = async () => {
      await markOrphansUncertain(lab);
      return (await readLedgerEntries(lab))[0]?.state;
    };
    const during = await runJob(lab, { kind: 'race', subject: 'x' }, {}, async ({ id }) => {
      await hold(lab, 50, { job: id });
      return state();
    });
    expect([during, await state()]).toEqual(['open', 'uncertain']);
  });
});

describe('real lab processes', () => {
  async function workspaceWith(script: Script, usdPerDay: number) {
    const provider = await startProvider(script);
    onTestFinished(provider.close);
    const space = workspace();
    const prices = { input: 1, output: 2 };
    const m = { base_url: provider.url, model: 'x', usd_per_million: prices, max_output_tokens: 100 };
    const settings = { version: 1, usd_per_day: usdPerDay, models: { m } };
    writeFileSync(join(space.home, 'settings.yaml'), JSON.stringify(settings));
    return { ...space, provider, lab: await newLab(space.home) };
  }

  const built = (path: string) => JSON.stringify(pathToFileURL(join(CLI, '../../lab', path)));
  /** Three lanes that call the model until a cap stops them. It prints the caps. */
  const SPENDER = `
    import { openLab } from ${built('api/lab.js')};
    import { runJob } from ${built('core/job/job.js')};
    import { chat } from ${built('agents/model/chat.js')};
    import { findModel } from ${built('agents/model/model.js')};
    const [home, name] = process.argv.slice(1);
    const lab = await openLab(home);
    const model = await findModel(lab, 'm');
    const request = { messages: [{ role: 'user', content: name }] };
    async function spend(job, lane) {
      for (;;) await chat(job, model, { job: job.id, lane, purpose: name, jobCap: 1e9 }, request, job.signal);
    }
    const caps = await runJob(lab, { kind: 'race', subject: name }, {}, (job) =>
      Promise.all(['a', 'b', 'c'].map((lane) => spend(job, lane).catch((error) => error.cap ?? error.stack))));
    console.log(caps.join());
    await lab.close();`;

  test("two on one workspace share the day's cap, and each request has its entry", async () => {
    const heard = new Set<string>();
    let bothCalled = () => {};
    const both = new Promise<void>((resolve) => (bothCalled = resolve));
    const { home, lab, provider } = await workspaceWith(async ({ messages }) => {
      if (heard.add(messages[0]!.content).size === 2) bothCalled();
      await both;
      return { content: 'ok', usage: { prompt_tokens: 600, completion_tokens: 50 } };
    }, 0.02);
    const peaks = await watchPeaks(lab);

    const ends = await Promise.all(
      ['one', 'two'].map((name) =>
        promisify(execFile)(process.execPath, ['--input-type=module', '-e', SPENDER, home, name]),
      ),
    );
    expect(ends.map(({ stdout }) => stdout)).toEqual(['day,day,day\n', 'day,day,day\n']);
    const { calls, settledUsd, reservedUsd, byJob, byDay, entries } = await readLedger(lab);
    expect([calls, toMicros(settledUsd), reservedUsd]).toEqual([provider.requests.length, calls * 700, 0]);
    expect(byJob).toHaveLength(2);
    expect(Math.max(...(await peaks()).map(({ day }) => day))).toBeLessThanOrEqual(20_000);
    expect(byDay.at(-1)!.settledUsd + entries[0]!.reservationUsd).toBeGreaterThan(0.02);
  });

  test('one that is killed mid-call leaves an uncertain entry, which keeps its reservation', async () => {
    let arrived = () => {};
    const called = new Promise<void>((resolve) => (arrived = resolve));
    const { start, run, lab, provider } = await workspaceWith(() => (arrived(), { fault: 'hang' }), 0.003);
    const { child, done } = start(['models', 'test', 'm']);
    await Promise.race([called, done]);
    await markOrphansUncertain(lab);
    const [open] = await readLedgerEntries(lab);
    child.kill('SIGKILL');
    await done;
    expect(open).toMatchObject({ state: 'open', usd: expect.toSatisfy((usd) => usd > 0.0015) });

    expect((await run(['ledger'])).json).toMatchObject({
      settledUsd: 0,
      reservedUsd: open!.usd,
      entries: [{ ...open, state: 'uncertain', note: 'The lab stopped during the call.' }],
    });
    setClock(open!.day);
    expect((await testConnection(lab, 'm')).reasons).toMatchObject([{ code: 'cap' }]);
    expect(provider.requests).toHaveLength(1);
  });
});

describe('bugwalk ledger', () => {
  const { home, run, start } = workspace();
  let lab: OpenLab;
  afterAll(() => lab.close());
  beforeAll(async () => {
    lab = await openLab(home);
    vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T12:00Z') });
    const usage = { input: 100, cachedInput: 40, output: 20, reasoning: 5 };
    await settleCall(lab, await hold(lab, 500_000, { job: 'first', lane: 'a' }), { micros: 100_000, usage });
    vi.setSystemTime('2030-01-02T12:00Z');
    await settleCall(lab, await hold(lab, 500_000, { job: 'second' }), { micros: 200_000 });
    await leaveUncertain(lab, await hold(lab, 250_000, { job: 'second', model: 'big' }), '=1+1, "lost"');
    vi.useRealTimers();
  });

  test('--json sums by job, model and day', async () => {
    const { code, json } = await run(['ledger']);
    expect([code, LedgerReport.parse(json)]).toMatchObject([
      0,
      {
        settledUsd: 0.3,
        reservedUsd: 0.25,
        byJob: [
          { job: 'first', calls: 1, settledUsd: 0.1, reservedUsd: 0 },
          { job: 'second', calls: 2, settledUsd: 0.2, reservedUsd: 0.25 },
        ],
        byModel: [
          { model: 'big', reservedUsd: 0.25 },
          { model: 'm', settledUsd: 0.3 },
        ],
        byDay: [
          { day: '2030-01-01', calls: 1 },
          { day: '2030-01-02', calls: 2 },
        ],
        entries: [
          { state: 'settled', usd: 0.1 },
          { state: 'settled', usd: 0.2 },
          { state: 'uncertain', usd: 0.25 },
        ],
      },
    ]);
  });

  test('the text gives the sums that were asked for, and says how to reconcile', async () => {
    const { stdout } = await start(['ledger', '--job', 'second', '--by', 'model']).done;
    expect(stdout).toMatch(
      /^model +calls +settled +reserved\nbig +1 +\$0.00 +\$0.25\nm +1 +\$0.20 +\$0.00\n/,
    );
    expect(stdout).toContain('$0.20 settled and $0.25 reserved, in 2 calls.');
    expect(stdout).toMatch(/^3 +2030-01-02T12:00:00.000Z +big +\$0.25 +=1\+1/m);
    expect(stdout).toContain('bugwalk ledger reconcile <entry> --usd <amount>');
  });

  test('--csv writes every entry', async () => {
    expect((await run(['ledger', '--csv', 'spend.csv'])).json.file).toBe(join(home, 'spend.csv'));
    expect(readFileSync(join(home, 'spend.csv'), 'utf8').split('\r\n')).toEqual([
      'entry,time,job,lane,purpose,model,state,usd,reservation_usd,reconciled,input_tokens,cached_input_tokens,output_tokens,reasoning_tokens,note',
      '1,2030-01-01T12:00:00.000Z,"first","a","test","m",settled,0.100000,0.500000,false,100,40,20,5,""',
      '2,2030-01-02T12:00:00.000Z,"second","","test","m",settled,0.200000,0.500000,false,,,,,""',
      `3,2030-01-02T12:00:00.000Z,"second","","test","big",uncertain,0.250000,0.250000,false,,,,,"'=1+1, ""lost"""`,
      '',
    ]);
  });

  test.each([
    ['+1', `"'+1"`],
    ['-1', `"'-1"`],
    ['@SUM(A1)', `"'@SUM(A1)"`],
    ['＝1', `"'＝1"`],
    ['\t=1', `"' =1"`],
    ['a\r\n=1', '"a =1"'],
    ['a;=1', `"a;'=1"`],
    ['12e4567890123456', `"'12e4567890123456"`],
    ['gpt-x é', '"gpt-x é"'],
  ])('a spreadsheet reads %j as text', async (note, cell) => {
    const [entry] = await readLedgerEntries(lab);
    expect(
      csvLines([{ ...entry!, note }])[1]
        ?.split(',')
        .at(-1),
    ).toBe(cell);
  });

  test.each([
    ['--job nothing', 'nothing'],
    ['--csv missing/spend.csv', 'Give --csv another file'],
    ['reconcile 3 --usd 0,12', 'such as 0.25'],
  ])('`ledger %s` exits with 2', async (line, why) => {
    expect(await run(['ledger', ...line.split(' ')])).toMatchObject({
      code: 2,
      json: { error: expect.stringContaining(why) },
    });
  });

  test('reconcile settles an uncertain entry', async () => {
    const { code, json } = await run(['ledger', 'reconcile', '3', '--usd', '0.12', '--note', 'invoice 7']);
    expect([code, json.entry]).toMatchObject([
      0,
      { id: 3, state: 'settled', usd: 0.12, reservationUsd: 0.25, reconciled: true, note: 'invoice 7' },
    ]);
    expect(await readLedger(lab)).toMatchObject({ settledUsd: 0.42, reservedUsd: 0 });
  });
});
