import { useState } from 'react';
import type { CaseSummary } from '../../contract/calls.ts';
import { bridge, lab, messageOf } from '../lab/connection.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Notice } from '../ui/Notice.tsx';
import type { Told } from './store.ts';

const NOT_YET = 'Only a case that has qualified as it is now can be exported. A quick run does not count.';

export function ExportButton({ item, tell }: { item: CaseSummary; tell: (told: Told | null) => void }) {
  const folderName = `${item.name}-export`;
  const [busy, setBusy] = useState(false);
  // A browser has no folder dialog, and asks for a path instead.
  const [form, setForm] = useState<{ path: string; error?: string } | null>(null);

  async function exportTo(out: string) {
    setBusy(true);
    try {
      const { dir, files, warnings } = await lab.exportCase({ case: item.dir, out });
      setForm(null);
      const lines = [`Exported ${files.length} files to ${dir}`, ...warnings];
      tell({ tone: warnings.length > 0 ? 'warn' : 'good', text: lines.join('\n') });
    } catch (error) {
      if (bridge) tell({ tone: 'bad', text: messageOf(error) });
      else setForm({ path: out, error: messageOf(error) });
    }
    setBusy(false);
  }

  async function begin() {
    if (busy || !item.exportable) return;
    tell(null);
    if (!bridge) return setForm({ path: folderName });
    const out = await bridge.chooseExportFolder(folderName);
    if (out !== null) await exportTo(out);
  }

  return (
    <>
      <button
        aria-disabled={busy || !item.exportable}
        title={item.exportable ? undefined : NOT_YET}
        onClick={() => void begin()}
      >
        {busy ? 'Exporting' : 'Export…'}
      </button>
      {form && (
        <Dialog
          title="Export this case"
          action="Export"
          busy={busy || form.path.trim() === ''}
          onSubmit={() => void exportTo(form.path.trim())}
          onClose={() => setForm(null)}
        >
          <label>
            Folder
            <input
              value={form.path}
              spellCheck={false}
              onFocus={(event) => event.target.select()}
              onChange={(event) => setForm({ path: event.target.value })}
            />
          </label>
          <p>A new or empty folder. A relative path starts from where the server was started.</p>
          {form.error && <Notice tone="bad">{form.error}</Notice>}
        </Dialog>
      )}
    </>
  );
}
