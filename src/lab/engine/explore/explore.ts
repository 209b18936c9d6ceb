// Learns, on clean code, what can be asked of the app and which sites each request reaches.
import type { Traffic } from '../../../contract/walk.ts';
import type { RunningRoute } from '../../../runner/protocol.cts';
import { plural } from '../../core/index.ts';
import {
  AppKnowledge,
  InputMutator,
  isDoc,
  isThrottled,
  isWrite,
  Random,
  routeOf,
  textIn,
  wordsIn,
  type Answer,
  type Host,
  type NamedRequest,
  type Recording,
  type SchemaObject,
  type Script,
  type Step,
} from '../../source/index.ts';
import type { MutantCopy } from '../mutants/mutant-copy.ts';
import { reachedBy } from '../mutants/site-headers.ts';
import { withInputs } from './declared-inputs.ts';
import { knownParameters, scriptsAroundList, scriptsForNamed, writeReadPairs } from './derive-scripts.ts';
import { findRoutes } from './find-routes.ts';
import { leadingTo, leadOf, sampleByRoute, type Lead } from './lead.ts';
import { Learner } from './learner.ts';
import { findLogins, type Logins } from './login/login.ts';
import { LOGIN_PATH, pathOf, SIGNUP_PATH } from './login/session.ts';
import { Noise } from './noise.ts';
import { sendInOrder } from './replayer.ts';
import { RouteTracker } from './route-tracker.ts';
import { Visitor } from './visitor.ts';

const [MAX_RECORDINGS, MAX_RETRIED_RECORDINGS] = [600, 40];
/** How many words of the source and the docs are tried as names of query parameters. */
const MAX_PARAMETER_GUESSES = { perRoute: 600, total: 15_000 };
const MAX_VARIED_BATCHES = 4;
const VARIED_BATCH_SIZE = 60;
/** How many scripts are sent twice to find noise. */
const MAX_NOISE_SAMPLES = { perRoute: 3, total: 150 };

export interface Explored {
  leads: Lead[];
  /** The leads that the suite, the docs or the user wrote, or that follow from those. The other leads are varied ones. */
  plain: Lead[];
  knowledge: AppKnowledge;
  noise: Noise;
  traffic: Traffic;
  /**
   * A factor for the size of each batch of scripts. It is below 1 if scripts log in, which costs several times as
   * much.
   */
  share: number;
}

/** An app that can be restarted on fresh data and sent scripts. */
export type Explorable = Pick<MutantCopy, 'started'>;

const runOnFreshApp = (app: Explorable, scripts: Script[]) =>
  app.started({}, (send) => sendInOrder(send, scripts));

export interface ExploreOptions {
  recordings: Recording[];
  /** The routes that the app's framework lists. */
  running: RunningRoute[];
  seed: string;
  /** Gets a line of progress at each stage. */
  tell?: (text: string) => void;
}

const isRouteFound = (status: number) => ![404, 405].includes(status) && status < 500;

/**
 * All scripts share a seeded account, so a step that changes its password or deletes it would break every later
 * login.
 */
function endangersSeededAccount({ sessions }: Logins, step: Step, inputs?: SchemaObject): boolean {
  if (!sessions.some(({ isSeeded }) => isSeeded) || !isWrite(step) || LOGIN_PATH.test(pathOf(step)))
    return false;
  const isAboutUsers = /\b(users?|accounts?|me|profile)\b/i.test(pathOf(step));
  const isAboutPassword = /passw/i.test(JSON.stringify([step.path, step.body, inputs]));
  return step.method === 'POST'
    ? isAboutPassword && !SIGNUP_PATH.test(pathOf(step))
    : isAboutUsers || isAboutPassword;
}

export async function explore(app: Explorable, host: Host, options: ExploreOptions): Promise<Explored> {
  const { running, seed, tell = () => undefined } = options;
  const words = wordsIn(
    `${textIn(host.tree, isDoc)}\n${textIn(host.tree, (path) => host.scope.isSource(path))}`,
  );
  const knowledge = new AppKnowledge();

  const { plain, recorded, replayed, declared, reach, logins } = await app.started({}, async (untracked) => {
    const { named, routes } = await findRoutes(untracked, host, running, options.recordings);
    for (const { step } of routes.filter(({ from }) => from === 'app'))
      for (const segment of step.path) knowledge.fixedSegments.add(segment);
    const reach = new RouteTracker(host, routes);
    const send = reach.watching(untracked);
    const logins = await findLogins(send, host, routes, options.recordings);
    const isSafe = ({ step, inputs }: NamedRequest) => !endangersSeededAccount(logins, step, inputs);
    const recordings = sampleByRoute(
      options.recordings.filter(({ script }) => !script.some((step) => endangersSeededAccount(logins, step))),
      MAX_RECORDINGS,
    );

    const learner = new Learner(knowledge, send);
    if (recordings.length) tell(`Replaying ${plural(recordings.length, 'recorded request')}`);
    const failed: Recording[] = [];
    for (const recording of recordings) {
      const wanted = recording.statuses.at(-1);
      await learner.attempt(recording.script, (status, answers) => {
        const isSame =
          status > 0 && !answers.some(isThrottled) && (wanted ? status === wanted : isRouteFound(status));
        if (isSame) return true;
        failed.push(recording);
        reach.failedToReplay(recording, answers);
        return false;
      });
    }
    const replayed = learner.leads.length;

    tell(`Sending requests to ${plural(routes.length, 'route')}`);
    const visitor = new Visitor(learner, knowledge, logins.sessions, options.recordings);
    // Derived scripts are built on known ones. Behind a login, the visitor must first supply known scripts that log in.
    if (logins.sessions.length) await visitor.visitAll(routes.filter(isSafe));
    const declared = await sendNamedRequests(learner, knowledge, named.filter(isSafe));
    if (!logins.sessions.length) await visitor.visitAll(routes);
    for (const recording of sampleByRoute(failed, MAX_RETRIED_RECORDINGS))
      await visitor.replayOnNewItems(recording);
    for (const script of await writeReadPairs(learner.send, knowledge, learner.leads))
      await learner.attempt(script);
    return { plain: learner.leads, recorded: replayed + failed.length, replayed, declared, reach, logins };
  });

  tell('Learning which parts of replies are noise');
  const noise = new Noise();
  const sample = sampleByRoute(
    plain,
    Math.min(MAX_NOISE_SAMPLES.total, MAX_NOISE_SAMPLES.perRoute * knowledge.examples.size),
  )
    .map(({ script }) => script)
    .sort((a, b) => Number(a.some(isWrite)) - Number(b.some(isWrite)));
  const [first, second] = [await runOnFreshApp(app, sample), await runOnFreshApp(app, sample)];
  sample.forEach((script, index) => noise.learn(script, first[index] ?? [], second[index] ?? []));

  const names = words.names.slice(
    0,
    Math.min(MAX_PARAMETER_GUESSES.perRoute, MAX_PARAMETER_GUESSES.total / knowledge.examples.size),
  );
  await app.started({}, async (send) => {
    for (const [route, examples] of knowledge.examples) {
      const script =
        examples.toSorted((a, b) => JSON.stringify(a).length - JSON.stringify(b).length)[0] ?? [];
      const read = script.at(-1);
      if (!read || isWrite(read) || declared.has(route)) continue;
      const isNoise = ([a, b]: [Answer, Answer]) => !!noise.signal(script, read, a, b).next().done;
      for (const name of await knownParameters(send, script, names, isNoise))
        knowledge.takes(knowledge.parameters, route, name);
    }
  });

  const share = logins.sessions.some(({ steps }) => steps.length) ? 1 / 3 : 1;
  tell('Varying requests, to reach more of the code');
  const leads = await withVariedLeads(
    app,
    reach,
    VARIED_BATCH_SIZE * share,
    plain,
    new InputMutator(knowledge, words, new Random(seed)),
    new Random(`${seed} leads`),
  );
  const traffic = {
    recorded,
    replayed,
    composed: plain.length - replayed,
    routes: knowledge.examples.size,
    ...reach.report(logins),
  };
  return { leads, plain, knowledge, noise, traffic, share };
}

/**
 * Tries each named request, reads first, since writes are built from the replies to reads. Returns the routes that
 * declare their inputs.
 */
async function sendNamedRequests(
  learner: Learner,
  knowledge: AppKnowledge,
  named: NamedRequest[],
): Promise<Set<string>> {
  const declared = new Set<string>();
  const filled = new Set<string>();
  for (const some of [named.filter(({ step }) => !isWrite(step)), named]) {
    for (const { step, inputs } of some) {
      for (const script of scriptsForNamed(step, knowledge)) {
        const route = routeOf(script.at(-1) as Step);
        const { ways = [], samples = {} } = inputs ? withInputs(script, inputs, knowledge) : {};
        if (inputs) declared.add(route);
        await learner.attempt(script, isRouteFound);
        for (const way of ways)
          if (filled.has(route) || ((await learner.attempt(way)) && filled.add(route))) break;
        for (const [name, value] of knowledge.examples.has(route) ? Object.entries(samples) : [])
          knowledge.takes(isWrite(step) ? knowledge.fields : knowledge.parameters, route, name, value);
      }
    }
    for (const [route, [script = []]] of [...knowledge.examples]) {
      if (!route.startsWith('GET ')) continue;
      for (const composed of scriptsAroundList(script, (await learner.send(script)).at(-1)?.json))
        await learner.attempt(composed);
    }
  }
  return declared;
}

/** Adds varied requests that reach a site by a new route, or with a new status, until a batch reaches no new site. */
async function withVariedLeads(
  app: Explorable,
  reach: RouteTracker,
  size: number,
  plain: Lead[],
  mutator: InputMutator,
  random: Random,
): Promise<Lead[]> {
  const leads = [...plain];
  const features = new Set<string>();
  const isNew = (step: Step, answer: Answer) =>
    reachedBy(answer).filter(
      (site) => features.size < features.add(`${routeOf(step)} ${answer.status} ${site}`).size,
    ).length > 0;
  const sitesReached = () => new Set(leads.flatMap((lead) => [...lead.reach.keys()])).size;
  for (
    let batch = 0, known = -1;
    batch < MAX_VARIED_BATCHES && plain.length && (batch < 2 || known < sitesReached());
    batch++
  ) {
    known = sitesReached();
    const varied = Array.from({ length: size }, () =>
      mutator.vary(random.pick(sampleByRoute(leads, 200))?.script ?? []),
    );
    for (const [at, answers] of (await runOnFreshApp(app, varied)).entries()) {
      const script = varied[at] ?? [];
      reach.note(script, answers);
      for (const [index, answer] of answers.entries()) {
        if (
          answer.status >= 500 ||
          isThrottled(answer) ||
          script[index]?.login ||
          !isNew(script[index] as Step, answer)
        )
          continue;
        const leadScript = leadingTo(script, index);
        leads.push(
          leadOf(
            leadScript,
            leadScript.map((step) => answers[script.findIndex(({ id }) => id === step.id)] as Answer),
          ),
        );
      }
    }
  }
  return leads;
}
