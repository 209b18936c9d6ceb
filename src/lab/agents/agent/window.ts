import type { ChatMessage } from '../../../contract/model.ts';
import { clip } from '../../core/index.ts';

/** What is left of an old command or its output. */
const STUB_CHARACTERS = 200;
/** A window that has to shrink shrinks this far, so that its start stays the same, and cached, for many calls. */
const SLACK = 0.7;
const DROPPED = 'Earlier steps were left out to fit your context. Your files are as you left them.';

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** The part of a conversation that is sent to the model. The journal holds all of it. */
export class ContextWindow {
  /** Each is a user's message, or a model's with the answers to its calls. */
  private turns: ChatMessage[][] = [];
  private pinned: { turn: ChatMessage[]; text: string } | undefined;
  private hasDropped = false;

  constructor(
    private readonly system: string,
    private readonly task: string,
  ) {}

  /** The newest `pin` outlasts its turn: the lab's advice must not be forgotten. */
  add(message: ChatMessage, pin = false): void {
    if (message.role !== 'tool') this.turns.push([]);
    const turn = this.turns.at(-1) ?? [];
    turn.push(message);
    if (pin) this.pinned = { turn, text: message.content };
  }

  /** At most `bytes` of JSON, unless the prompt and a stub of the last turn are more. */
  fit(bytes: number): ChatMessage[] {
    const isOver = (share: number) => jsonBytes(this.messages(bytes)) > bytes * share;
    if (!isOver(1)) return this.messages(bytes);
    for (const turn of this.turns.slice(0, -1))
      if (turn !== this.pinned?.turn && isOver(SLACK)) shorten(turn, STUB_CHARACTERS);
    while (this.turns.length > 1 && isOver(SLACK)) {
      this.turns.shift();
      this.hasDropped = true;
    }
    for (let most = bytes; most > STUB_CHARACTERS / 2 && isOver(1); most /= 2)
      shorten(this.turns[0] ?? [], most);
    return this.messages(bytes);
  }

  private messages(bytes: number): ChatMessage[] {
    const { pinned } = this;
    const recalled = pinned && !this.turns.includes(pinned.turn) ? clip(pinned.text, bytes / 10) : '';
    const notes = [this.hasDropped && DROPPED, recalled && `The lab's last word was:\n${recalled}`];
    // Some chat templates refuse two user messages in a row.
    const [first] = this.turns[0] ?? [];
    const opening = first?.role === 'user' ? first.content : '';
    return [
      { role: 'system', content: this.system },
      { role: 'user', content: [this.task, ...notes, opening].filter(Boolean).join('\n\n') },
      ...this.turns.slice(first?.role === 'user' ? 1 : 0).flat(),
    ];
  }
}

function shorten(turn: ChatMessage[], most: number): void {
  for (const [index, message] of turn.entries()) {
    const content = clip(message.content, most);
    turn[index] =
      message.role === 'assistant'
        ? {
            role: 'assistant',
            content,
            toolCalls: message.toolCalls.map((call) => ({
              ...call,
              arguments: shortJson(call.arguments, most),
            })),
          }
        : { ...message, content };
  }
}

function shortJson(json: string, most: number): string {
  const short = JSON.stringify(
    JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? clip(value, most) : value)),
  );
  return short.length > 8 * most ? '{}' : short;
}
