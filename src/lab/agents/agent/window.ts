import type { ChatMessage } from '../../../contract/model.ts';
import { clip } from '../../core/index.ts';

/** The length to which an old command or its output is shortened. */
const SHORTENED_CHARACTERS = 200;
/** A full window shrinks to this share of its limit, so that its start stays the same, and cached, for many calls. */
const SHRINK_TARGET = 0.7;
const DROPPED_NOTICE = 'Earlier steps were left out to fit your context. Your files are as you left them.';

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** The part of a conversation that is sent to the model. The journal holds all of it. */
export class ContextWindow {
  /** A turn is a user's message, or a model's message with the results of its tool calls. */
  private turns: ChatMessage[][] = [];
  private pinned: { turn: ChatMessage[]; text: string } | undefined;
  private hasDropped = false;

  constructor(
    private readonly system: string,
    private readonly task: string,
  ) {}

  /** The newest pinned message is still sent after its turn is dropped, so that the model keeps the lab's advice. */
  add(message: ChatMessage, pin = false): void {
    if (message.role !== 'tool') this.turns.push([]);
    const turn = this.turns.at(-1) ?? [];
    turn.push(message);
    if (pin) this.pinned = { turn, text: message.content };
  }

  /**
   * Returns the messages to send: at most `bytes` of JSON, unless the prompt and the shortened last turn exceed
   * that.
   */
  fit(bytes: number): ChatMessage[] {
    const isOver = (share: number) => jsonBytes(this.messages(bytes)) > bytes * share;
    if (!isOver(1)) return this.messages(bytes);
    for (const turn of this.turns.slice(0, -1))
      if (turn !== this.pinned?.turn && isOver(SHRINK_TARGET)) shorten(turn, SHORTENED_CHARACTERS);
    while (this.turns.length > 1 && isOver(SHRINK_TARGET)) {
      this.turns.shift();
      this.hasDropped = true;
    }
    for (let maxLength = bytes; maxLength > SHORTENED_CHARACTERS / 2 && isOver(1); maxLength /= 2)
      shorten(this.turns[0] ?? [], maxLength);
    return this.messages(bytes);
  }

  private messages(bytes: number): ChatMessage[] {
    const { pinned } = this;
    const pinnedText = pinned && !this.turns.includes(pinned.turn) ? clip(pinned.text, bytes / 10) : '';
    const notes = [
      this.hasDropped && DROPPED_NOTICE,
      pinnedText && `The lab's last word was:\n${pinnedText}`,
    ];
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

function shorten(turn: ChatMessage[], maxLength: number): void {
  for (const [index, message] of turn.entries()) {
    const content = clip(message.content, maxLength);
    turn[index] =
      message.role === 'assistant'
        ? {
            role: 'assistant',
            content,
            toolCalls: message.toolCalls.map((call) => ({
              ...call,
              arguments: shortJson(call.arguments, maxLength),
            })),
          }
        : { ...message, content };
  }
}

function shortJson(json: string, maxLength: number): string {
  const short = JSON.stringify(
    JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? clip(value, maxLength) : value)),
  );
  return short.length > 8 * maxLength ? '{}' : short;
}
