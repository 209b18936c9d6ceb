import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import type { Entry } from '../../contract/events.ts';
import type { ChatMessage } from '../../contract/model.ts';
import { lab, failureText } from '../lab/connection.ts';
import { showToast } from '../shell/toasts.tsx';

type MessageEntry = Extract<Entry, { type: 'message' }>;

export function useBlob(hash: string): string | undefined {
  const [text, setText] = useState<string>();
  useEffect(
    () => void lab.readBlob(hash).then(setText, (error: unknown) => showToast('bad', failureText(error))),
    [hash],
  );
  return text;
}

function argumentsText(json: string): string {
  try {
    return Object.values(JSON.parse(json) as object).join('\n');
  } catch {
    return json;
  }
}

function FullMessage({ hash }: { hash: string }) {
  const json = useBlob(hash);
  if (json === undefined) return null;
  const message = JSON.parse(json) as ChatMessage;
  const parts =
    message.role === 'assistant'
      ? [
          message.reasoning,
          message.content,
          ...message.toolCalls.map((call) => `${call.name}\n${argumentsText(call.arguments)}`),
        ]
      : [message.content];
  return <pre className="output">{parts.filter(Boolean).join('\n\n')}</pre>;
}

function Line({ entry: { agent, summary, message, call } }: { entry: MessageEntry }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className={call ? 'model' : 'lab'} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{call ? agent : 'lab'}</b> <code className="clipped">{summary}</code>
      </summary>
      {isOpen && <FullMessage hash={message} />}
    </details>
  );
}

/** Scrolls to each new message, unless the user has scrolled up. */
export function Transcript({ messages }: { messages: MessageEntry[] }) {
  const box = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(
    () => void (follows.current && box.current?.scrollTo(0, box.current.scrollHeight)),
    [messages.length],
  );
  return (
    <div
      ref={box}
      className="transcript"
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) =>
        (follows.current = scrollHeight - scrollTop - clientHeight < 30)
      }
    >
      {messages.map((entry) => (
        <Line key={entry.seq} entry={entry} />
      ))}
    </div>
  );
}
