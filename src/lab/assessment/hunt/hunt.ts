// Looks for a host's real bugs, on copies that the lab has started and nowhere else.
import { mkdir } from 'node:fs/promises';
import type { Hunt, HuntSettings, Method } from '../../../contract/hunt.ts';
import {
  InputError,
  MachineError,
  messageOf,
  runJob,
  stopOrFailure,
  Stopped,
  type Lab,
} from '../../core/index.ts';
import {
  chooseSandbox,
  CopyFailure,
  mutantCopies,
  NoTestsRan,
  openBench,
  withBaseline,
  withKeptBaseline,
  type RunOptions,
} from '../../engine/index.ts';
import {
  findHost,
  hostWithCurrentTree,
  readTrafficFile,
  scriptsOf,
  unknownHost,
} from '../../source/index.ts';
import { HuntCheckRunner } from './check-runner.ts';
import { FindingConfirmer } from './confirmer.ts';
import { FindingsFolder } from './findings/folder.ts';
import { METHODS } from './methods.ts';
import { readProperties } from './own-properties.ts';
import { Resender } from './resend.ts';
import { surveyApp } from './survey.ts';

/**
 * The methods in the order in which they run, each with its share of the time that is then left. The fuzzer can use
 * any amount.
 */
const TIME_SHARES: [Method, number][] = [
  ['properties', 0.15],
  ['chaos', 0.3],
  ['crawl', 0.25],
  ['fuzz', 0.95],
];

/** The fuzzer's least share of the whole time. It gets this even if the other methods' suspects have used the time up. */
const FUZZ_SHARE = 0.3;

export async function hunt(
  lab: Lab,
  settings: HuntSettings,
  options: RunOptions = {},
): Promise<Hunt & { dir: string }> {
  const { minutes, methods, seed } = settings;
  const found = await findHost(lab, settings.host);
  if (!found) throw new InputError(await unknownHost(lab, settings.host));
  const { host, warning } = await hostWithCurrentTree(lab, settings.host, found);
  if (settings.properties.length && !methods.includes('properties'))
    throw new InputError('Your own properties run only with the method `properties`. Add it to --only.');
  const leftOut: string[] = [];
  const files = settings.traffic.map((path) => readTrafficFile(path, (text) => leftOut.push(text)));
  const given = (await Promise.all(files)).flatMap(scriptsOf);
  const own = await readProperties(settings.properties);
  const folder = new FindingsFolder(lab, host.file.name, settings.findings);
  await mkdir(folder.dir, { recursive: true }).catch((error: unknown) => {
    throw new InputError(
      `Findings cannot be kept in ${folder.dir} (${messageOf(error)}). Give another folder as --findings.`,
    );
  });
  await folder.all();
  const sandbox = await chooseSandbox(options.sandbox, { trusted: true });

  return runJob(lab, { kind: 'hunt', subject: host.file.name }, options, async (job) => {
    const startedAt = Date.now();
    if (warning) job.warn(warning);
    leftOut.forEach(job.warn);
    const done: Hunt['methods'] = [];
    let confirmer: FindingConfirmer | undefined;

    const work = async () => {
      const opened = await openBench(job, host, sandbox);
      const bench = await withBaseline(opened, { jobs: options.jobs }).catch((error: unknown) => {
        if (!(error instanceof NoTestsRan)) throw error;
        job.warn(
          'No test of the suite passes, so the hunt has none of its requests. Give some with --traffic.',
        );
        return withKeptBaseline(opened);
      });
      const deadline = Date.now() + minutes * 60_000;
      const deadlineFor = (share: number) => Date.now() + share * Math.max(0, deadline - Date.now());
      const checkRunner = new HuntCheckRunner(bench);
      const withMutantCopy = mutantCopies(bench, host.tree, options.jobs);
      confirmer = new FindingConfirmer(
        checkRunner,
        new Resender(checkRunner, withMutantCopy),
        folder,
        Math.max(15_000, minutes * 3000),
      );

      job.note('Learning what the app takes');
      const survey = await withMutantCopy('scouting', (mutantCopy) =>
        surveyApp(mutantCopy, { baseline: bench.baseline, given, seed, methods, deadlineFor }),
      );
      if (!survey.knowledge.examples.size)
        job.warn('No request to the app succeeded. Give some with --traffic.');
      for (const [method, share] of TIME_SHARES.filter(([each]) => methods.includes(each))) {
        job.note(`Hunting by ${method}`);
        const fuzzMs = methods.includes('fuzz') ? FUZZ_SHARE * minutes * 60_000 : 0;
        const until = Math.max(
          deadlineFor(fuzzMs ? share : 1 / (methods.length - done.length)),
          method === 'fuzz' ? Date.now() + fuzzMs : 0,
        );
        confirmer.shrinksUntil = method === 'fuzz' ? Math.max(deadline, until) : deadline - fuzzMs;
        const outcome = await METHODS[method](
          { ...survey, checkRunner, confirmer, withMutantCopy, own, seed },
          until,
        ).catch((error: unknown) => {
          if (!(error instanceof CopyFailure) || job.signal.aborted) throw error;
          job.warn(`The method ${method} was cut short. ${error.message}`);
          return { ran: false, summary: 'It was cut short: a copy or its checks did not run.' };
        });
        done.push({ method, ...outcome });
      }
      job.assertUnbroken();
    };
    const stopped = await work().catch((thrown: unknown) => {
      const error = stopOrFailure(job, thrown, CopyFailure);
      if (error instanceof Stopped) return error;
      throw new MachineError(`The hunt cannot go on. ${error.message}`);
    });

    const result: Hunt = {
      ...{ version: 1, job: job.id, host: host.file.name, outcome: stopped?.code ?? 'complete' },
      ...{ startedAt, ms: Date.now() - startedAt, seed, methods: done, warnings: [...job.warnings] },
      ...(confirmer?.result ?? { findings: [], unconfirmed: [] }),
    };
    await folder.addHunt(result);
    return { ...result, dir: folder.dir };
  });
}
