// Writes the steps of a script as calls of Playwright's `request`, carrying values from replies into later requests.
import {
  concurrentGroups,
  Flow,
  Fresh,
  leafText,
  nameAt,
  type Leaf,
  type Step,
  type Value,
} from '../../source/index.ts';
import { idsOfUsedReplies, replyNames } from './reply-names.ts';
import { Expression, joinedText, literal, memberAccess, stringLiteral, type Literal } from './syntax.ts';
import type { VerbatimStep } from './verbatim-step.ts';

/** The indent of a statement in a test's body. */
const INDENT = '  ';
/** The methods for which `request` has a function of the same name. */
const NAMED_METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD'];

export interface ScriptWriterOptions {
  /** The number that is added to the script's unique texts. */
  run?: number;
  /** Whether a step's redirect is followed, as Playwright does by default. */
  followsRedirect?: (step: Step) => boolean;
  /** Gives every reply a name, for a check whose own lines read replies that no later step uses. */
  namesEveryReply?: boolean;
}

export class ScriptWriter {
  readonly run: number;
  /** The variable for each step's reply, by the step's id. */
  readonly names: Map<number, string>;
  /** The ids of the steps from whose replies a later step takes a value. */
  protected readonly usedReplies: Set<number>;
  private readonly followsRedirect: (step: Step) => boolean;

  constructor(
    readonly script: VerbatimStep[],
    { run = 1, followsRedirect = () => true, namesEveryReply }: ScriptWriterOptions = {},
  ) {
    const inserted = script.flatMap(({ placeholders }) => [...(placeholders?.values() ?? [])]);
    this.usedReplies = new Set([...idsOfUsedReplies(script), ...inserted.map(({ step }) => step)]);
    this.names = replyNames(script, namesEveryReply ? new Set(script.map(({ id }) => id)) : this.usedReplies);
    this.run = run;
    this.followsRedirect = followsRedirect;
  }

  get last(): Step {
    return this.script.at(-1) as Step;
  }

  /** The variable that holds a step's reply. */
  name({ id }: Pick<Step, 'id'>): string {
    return this.names.get(id) ?? '';
  }

  /** A value as code. A part that comes from an earlier reply is read from that reply's variable. */
  value(value: Value | undefined): string {
    return literal(this.resolved(value), INDENT);
  }

  /** The call that sends a step, with no `await`. `params` add to the step's query, or replace parts of it. */
  call(step: VerbatimStep, params: Record<string, Literal> = {}, indent = INDENT): string {
    const isNamed = NAMED_METHODS.includes(step.method);
    const query = { ...(this.resolved(step.query) as Record<string, Literal>), ...params };
    const headers = Object.entries(step.headers).map(([name, leaf]): [string, Literal] => [
      name,
      typeof leaf === 'string' && step.placeholders
        ? joinedText(this.parts(leaf, step))
        : this.resolved(leaf),
    ]);
    const options = {
      ...(!isNamed && { method: step.method }),
      ...(Object.keys(query).length && { params: query }),
      ...(headers.length && { headers: Object.fromEntries(headers) }),
      ...this.bodyOption(step),
      ...(!this.followsRedirect(step) && { maxRedirects: 0 }),
    };
    const args = [this.address(step), ...(Object.keys(options).length ? [literal(options, indent)] : [])];
    return `request.${isNamed ? step.method.toLowerCase() : 'fetch'}(${args.join(', ')})`;
  }

  /** The statement that sends a step. With `keepsReply`, what later lines read of the reply goes into its variable. */
  statement(step: Step, keepsReply = this.usedReplies.has(step.id)): string {
    return keepsReply
      ? `const ${this.name(step)} = await ${this.replyValue(step)};`
      : `await ${this.call(step)};`;
  }

  /** The statements that send the whole script, with its pauses and overlaps. The last response is named `reply`. */
  statements(): string[] {
    return concurrentGroups(this.script).flatMap((group) => {
      const [first] = group as [Step];
      const pause = first.pauseMs ? [`await setTimeout(${first.pauseMs});`] : [];
      if (first === this.last) return [...pause, `const reply = await ${this.call(first)};`];
      return [...pause, group.length === 1 ? this.statement(first) : this.concurrently(group)];
    });
  }

  private concurrently(group: Step[]): string {
    const inner = INDENT + INDENT;
    const isUsed = ({ id }: Step) => this.usedReplies.has(id);
    const calls = group.map((step) =>
      isUsed(step) ? this.replyValue(step, inner) : this.call(step, {}, inner),
    );
    const kept = group
      .map((step) => (isUsed(step) ? this.name(step) : ''))
      .join(', ')
      .replace(/(, )+$/, '');
    const list = calls.map((call) => `${inner}${call},\n`).join('');
    return `${kept && `const [${kept}] = `}await Promise.all([\n${list}${INDENT}]);`;
  }

  /** The expression for what later steps read of a reply: its JSON, or `{ token }` if the step captures one. */
  private replyValue(step: Step, indent = INDENT): string {
    const { capture } = step;
    const call = this.call(step, {}, indent);
    if (!capture) return `json(${call})`;
    if (capture.from === 'cookie')
      return `tokenInCookie(request, ${call}, ${stringLiteral(capture.pattern)})`;
    const pattern = String(new RegExp(capture.pattern));
    return capture.from === 'page'
      ? `tokenInPage(${call}, ${pattern})`
      : `tokenInMail(request, ${this.value(step.query.to)}, ${pattern})`;
  }

  private address(step: VerbatimStep): string {
    const segment = (leaf: Leaf): string | Expression => {
      if (!(leaf instanceof Flow))
        return encodeURIComponent(leaf instanceof Fresh ? leaf.numbered(this.run) : leafText(leaf));
      const code = this.value(leaf);
      return new Expression(/id$/i.test(nameAt(leaf.path)) ? code : `encodeURIComponent(${code})`);
    };
    const path = step.path.flatMap((leaf, index) => [index ? '/' : '', segment(leaf)]);
    return joinedText(['/', ...path, ...this.parts(step.tail ?? '', step)]).code;
  }

  private bodyOption(step: VerbatimStep): Record<string, Literal> {
    // Playwright would send a string that is not JSON as a JSON string, in quotes. It leaves a Buffer alone.
    if (step.raw !== undefined)
      return { data: new Expression(`Buffer.from(${joinedText(this.parts(step.raw, step)).code})`) };
    return step.body === undefined ? {} : { [step.isForm ? 'form' : 'data']: this.resolved(step.body) };
  }

  /** Splits a text at the step's placeholders. A guessed path may be missing from the reply, and must not throw. */
  private parts(text: string, { placeholders }: VerbatimStep): (string | Expression)[] {
    let parts: (string | Expression)[] = [text];
    for (const [marker, { step, path }] of placeholders ?? []) {
      const value = new Expression(this.name({ id: step }) + memberAccess(path, '?'));
      parts = parts.flatMap((part) =>
        typeof part === 'string'
          ? part.split(marker).flatMap((piece, index) => (index ? [value, piece] : piece))
          : part,
      );
    }
    return parts;
  }

  /** The value with its unique texts numbered, and an expression for each part that comes from a reply. */
  private resolved(value: Value | undefined): Literal {
    if (value instanceof Fresh) return new Expression(stringLiteral(value.numbered(this.run)));
    if (value instanceof Flow) {
      const read = new Expression(this.name({ id: value.step }) + memberAccess(value.path));
      return value.prefix ? joinedText([value.prefix, read]) : read;
    }
    if (!value || typeof value !== 'object') return value;
    if (Array.isArray(value)) return value.map((item) => this.resolved(item));
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.resolved(member)]));
  }
}
