import { useEffect, useState } from 'react';
import { lab, messageOf } from '../lab/connection.ts';
import { Blank } from '../ui/Blank.tsx';

/** The report as it is written. It is never rendered as Markdown: it may be a stranger's. */
export function Report({ dir }: { dir: string }) {
  const [read, setRead] = useState<{ text: string } | { error: string } | null>(null);
  useEffect(() => {
    lab.readReport(dir).then(
      (text) => setRead({ text }),
      (error: unknown) => setRead({ error: messageOf(error) }),
    );
  }, [dir]);

  if (read === null) return null;
  if ('error' in read) {
    return (
      <Blank icon="warning" title="The report cannot be read">
        <pre className="output">{read.error}</pre>
      </Blank>
    );
  }
  if (read.text.trim() === '') {
    return (
      <Blank icon="info" title="The report is empty">
        <p>
          Write in <code>report.md</code> what a user would report: the symptom, never the cause.
        </p>
      </Blank>
    );
  }
  return (
    <div className="report" tabIndex={0}>
      <p>
        <code>report.md</code> is all that an agent is told about the bug.
      </p>
      <pre className="output">{read.text}</pre>
    </div>
  );
}
