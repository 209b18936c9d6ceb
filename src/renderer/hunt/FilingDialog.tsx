import { useState } from 'react';
import type { Filing, FindingsLocation } from '../../contract/findings.ts';
import { lab, failureText } from '../lab/connection.ts';
import { refresh } from '../lab/polled.ts';
import { showToast } from '../shell/toasts.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Notice } from '../ui/Notice.tsx';
import { count } from '../ui/words.ts';

/** Shows the result of a dry run, and on confirmation files exactly those issues. */
export function FilingDialog({
  location,
  filing,
  onClose,
}: {
  location: FindingsLocation;
  filing: Filing;
  onClose: () => void;
}) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const { repository: repo, issues, warnings } = filing;
  const toFile = issues.filter(({ action }) => action === 'would_file');

  async function file() {
    if (!toFile.length) return onClose();
    setState({ busy: true });
    try {
      const done = await lab.fileFindings({ ...location, repo, ids: toFile.map(({ id }) => id), yes: true });
      showToast(
        'good',
        `Filed ${count(done.issues.filter(({ action }) => action === 'filed').length, 'issue')} in ${repo}.`,
      );
      onClose();
    } catch (error) {
      setState({ error: failureText(error) });
    }
    refresh();
  }

  return (
    <Dialog
      title={`Issues for ${repo}`}
      action={state.busy ? 'Filing…' : toFile.length ? `File ${count(toFile.length, 'issue')}` : 'OK'}
      busy={state.busy}
      onSubmit={() => void file()}
      onClose={onClose}
    >
      <p>
        {toFile.length} to file, and {issues.length - toFile.length} filed already.
      </p>
      {warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>}
      <div className="drafts">
        {toFile.map(({ id, title, body }) => (
          <details key={id}>
            <summary>{title}</summary>
            <pre className="output" tabIndex={0}>
              {body}
            </pre>
          </details>
        ))}
      </div>
      {state.error && <Notice tone="bad">{state.error}</Notice>}
    </Dialog>
  );
}
