// The fuzzer: sends each odd value to each input, and mutates the scripts that reach new code.
import { leadingTo } from '../../engine/index.ts';
import {
  Flow,
  InputMutator,
  inputsOf,
  isWrite,
  lastOf,
  leavesOf,
  mapInputs,
  pointedAt,
  Random,
  routeOf,
  textIn,
  wordsIn,
  type Answer,
  type AppKnowledge,
  type Host,
  type Script,
  type Step,
} from '../../source/index.ts';
import { attacksOn, SQL_TRUE } from './attacks.ts';
import { plainRoute, sqlCondition, suspectIn, suspectOf, withFalseSql } from './faults.ts';
import type { AppFailure, FuzzTarget } from './fuzz-target.ts';
import { withAgain, type Suspect } from './suspect.ts';

const MAX_ADDED_READS = 6;
const MAX_STEPS = 14;
const MAX_CORPUS_SIZE = 2000;

const keyOf = (step: Step) =>
  JSON.stringify([
    step.method,
    step.raw,
    step.tail,
    inputsOf(step).filter(([, leaf]) => !(leaf instanceof Flow)),
  ]);
const replySize = (answer?: Answer) =>
  `${answer?.status} ${answer?.json === undefined ? answer?.text.length : leavesOf(answer.json).length}`;

export class RequestFuzzer {
  readonly blocks = new Set<string>();
  readonly corpus: Script[];
  /** Scripts with one odd value each. They are sent from the end of the list. */
  private readonly sweep: Script[];
  private readonly plainSteps: Set<string>;
  private readonly random: Random;
  private readonly mutator: InputMutator;
  private readonly outcomes = new Set<string>();
  private readonly hangs = new Map<string, number>();
  /** The routes that give HTML. */
  private readonly pages = new Set<string>();
  private suspects: Suspect[] = [];
  private marks = 0;
  private isDataCorrupt = false;

  constructor(
    private readonly host: Host,
    private readonly knowledge: AppKnowledge,
    seed: string,
    private readonly wants: (errorSignature: string) => boolean,
  ) {
    const random = (this.random = new Random(`${seed} fuzz`));
    this.mutator = new InputMutator(
      knowledge,
      wordsIn(textIn(host.tree, (path) => host.scope.isSource(path))),
      random,
    );
    this.corpus = [...knowledge.examples.values()].flat();
    this.plainSteps = new Set(this.corpus.flat().map(keyOf));
    const fullest = [...knowledge.examples.values()].flatMap((all) =>
      all.toSorted((a, b) => inputsOf(lastOf(b)).length - inputsOf(lastOf(a)).length).slice(0, 1),
    );
    this.sweep = fullest
      .flatMap((script) => this.attacks(lastOf(script)).map((step) => script.with(-1, step)))
      // Injections go first.
      .map((script) => ({
        script,
        rank: random.below(2 ** 30) + (/<bw-|' OR '/.test(JSON.stringify(script)) ? 2 ** 30 : 0),
      }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ script }) => script);
  }

  get unswept(): number {
    return this.sweep.length;
  }

  readonly onFailure = (failure: AppFailure): void => {
    const { what, script } = failure;
    if (what === 'hang') this.hangs.set(plainRoute(script), (this.hangs.get(plainRoute(script)) ?? 0) + 1);
    this.isDataCorrupt ||= !isWrite(lastOf(script)) && this.plainSteps.has(keyOf(lastOf(script)));
    // A crash may be the delayed effect of a write before the request that met it.
    const write = script
      .slice(0, -1)
      .findLastIndex((step) => isWrite(step) && !this.plainSteps.has(keyOf(step)));
    const scripts =
      what === 'crash'
        ? [...(write < 0 ? [] : [leadingTo(script, write)]), script]
        : [leadingTo(script, script.length - 1)];
    for (const each of scripts) this.suspect(suspectOf({ ...failure, script: each }, this.host));
  };

  /** Returns the suspects since the last call, shortest first. There are only a few for each error signature. */
  take(): Suspect[] {
    const all = this.suspects.toSorted((a, b) => a.script.length - b.script.length);
    this.suspects = [];
    return all;
  }

  /** Fuzzes until the time `until`, or only until `pause` once there is a suspect to confirm. */
  async run(target: FuzzTarget, until: number, pause: number): Promise<void> {
    await this.findPages(target);
    while (this.corpus.length && Date.now() < (this.suspects.length ? Math.min(pause, until) : until)) {
      // A write may have left data on which every later read fails.
      target.restartIfOlderThan(this.isDataCorrupt ? 2 : 30);
      this.isDataCorrupt = false;
      const swept = this.random.chance(0.75) ? this.sweep.pop() : undefined;
      const script = this.withReads(swept ?? this.mutatedScript());
      // Each hang costs seconds, so odd requests to a route that has hung are mostly skipped.
      if (
        script.some(
          (step) =>
            !this.plainSteps.has(keyOf(step)) &&
            this.random.below(1 + 3 * (this.hangs.get(plainRoute([step])) ?? 0) ** 2),
        )
      )
        continue;
      const answers = await target.send(script);
      for (const [at, answer] of answers.entries()) {
        const suspect = answer.status < 500 && suspectIn(script.slice(0, at + 1), answers);
        if (suspect) this.suspect({ ...suspect, script: leadingTo(script, at) });
      }
      if (swept) await this.tryCondition(target, swept);
      if ((await this.isNew(target, script, answers)) && this.corpus.length < MAX_CORPUS_SIZE)
        this.corpus.push(script.slice(0, MAX_STEPS));
    }
  }

  private attacks(step: Step): Step[] {
    return attacksOn(step, this.knowledge, () => ++this.marks);
  }

  private async findPages(target: FuzzTarget): Promise<void> {
    if (this.outcomes.size) return;
    for (const [route, [script = []]] of this.knowledge.examples)
      if (
        route.startsWith('GET ') &&
        /html/.test(String((await target.send(script)).at(-1)?.headers['content-type']))
      )
        this.pages.add(route);
  }

  private mutatedScript(): Script {
    const { random, corpus } = this;
    const varied = this.mutator
      .vary(random.pickAmong(corpus, corpus.slice(-20)) ?? [])
      .map((step) => ({ ...step, together: undefined }));
    const target = random.chance(0.5) ? random.pick(varied) : undefined;
    return varied.map((step) => (step === target ? (random.pick(this.attacks(step)) ?? step) : step));
  }

  /** Appends reads to a script that ends in a write, since stored input may break a read, or come back on a page. */
  private withReads(given: Script): Script {
    if (!given.length || !isWrite(lastOf(given))) return given;
    const own = routeOf(lastOf(given)).replace(/^\w+ |\/:id.*/g, '');
    const hasMarkup = JSON.stringify(given).includes('<bw-');
    const reads = [...this.knowledge.examples]
      .filter(([route]) => route.startsWith('GET '))
      .map(([route, examples]) => ({
        example: this.random.pick(examples) ?? [],
        rank: hasMarkup && this.pages.has(route) ? -1 : this.random.below(route.includes(own) ? 30 : 100),
      }))
      .sort((a, b) => a.rank - b.rank);
    let script = given;
    for (const { example, rank } of reads) {
      const [read, more] = pointedAt(script, example);
      if (read && !more && (rank < 0 || script.length < given.length + MAX_ADDED_READS))
        script = [...script, read];
    }
    return script;
  }

  private async tryCondition(target: FuzzTarget, script: Script): Promise<void> {
    const last = lastOf(script);
    if (isWrite(last) || !inputsOf(last).some(([, leaf]) => leaf === SQL_TRUE)) return;
    const falseStep = withFalseSql(script);
    const answers = await target.send(withAgain(withAgain(script.with(-1, falseStep), last), falseStep));
    const [before, withTrue, after] = answers.slice(script.length - 1).map(replySize);
    if (after && before === after && withTrue !== before) this.suspect(sqlCondition(script));
  }

  /** Whether the script has reached a new block of code, or got a new status from a route. */
  private async isNew(target: FuzzTarget, script: Script, answers: Answer[]): Promise<boolean> {
    const { blocks, outcomes } = this;
    const known = blocks.size + outcomes.size;
    for (const [at, { status }] of answers.entries())
      outcomes.add(`${plainRoute(script.slice(0, at + 1))} ${status}`);
    for (let more = true; more;) {
      const some = (await target.ask('coverage'))?.split(',').filter(Boolean) ?? [];
      for (const block of some) blocks.add(block);
      more = some.length > 500;
    }
    return blocks.size + outcomes.size > known && answers.every(({ status }) => status && status < 500);
  }

  private suspect(suspect: Suspect): void {
    const { errorSignature, script } = suspect;
    // Hiding the database's error would pass a check for that error, so a check with an SQL condition is tried first.
    const quoting = mapInputs(lastOf(script), (leaf) =>
      typeof leaf === 'string' && leaf.includes("'") ? SQL_TRUE : leaf,
    );
    if (suspect.kind === 'sql' && !isWrite(quoting) && keyOf(quoting) !== keyOf(lastOf(script)))
      this.suspect(sqlCondition(script.with(-1, quoting)));
    const alike = this.suspects.filter((each) => each.errorSignature === errorSignature);
    const odd = script.filter((step) => !this.plainSteps.has(keyOf(step))).map(({ id }) => id);
    const [plainSteps] = this.knowledge.examples.get(plainRoute(script)) ?? [];
    const control = script.some(({ method }) => method === 'DELETE') ? undefined : plainSteps;
    // A script with no odd step has failed on data that an earlier script left, and would not fail alone.
    if (this.wants(errorSignature) && alike.length < 3 && (odd.length || !this.outcomes.size))
      this.suspects.push({ ...suspect, odd, control });
    // A fresh copy may lack the items that earlier scripts had created for this read.
    const [create] =
      this.knowledge.examples.get(
        plainRoute(script).replace(/^GET |\/:id$/g, (part) => (part === 'GET ' ? 'POST ' : '')),
      ) ?? [];
    if (create && !script.some(isWrite) && isWrite(lastOf(create)))
      this.suspect({ ...suspect, script: [...create, ...pointedAt(create, script)] });
  }
}
