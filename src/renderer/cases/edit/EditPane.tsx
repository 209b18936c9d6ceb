import { useState } from 'react';
import type { CaseSummary } from '../../../contract/views.ts';
import { FileEditor } from '../../editor/FileEditor.tsx';
import { bridge, lab } from '../../lab/connection.ts';
import { usePolled } from '../../lab/polled.ts';
import { saveAll } from '../../lab/useText.ts';
import { ask } from '../../shell/ask.tsx';
import { runAction, showToast } from '../../shell/toasts.tsx';
import { Blank } from '../../ui/Blank.tsx';
import { Pending } from '../../ui/Pending.tsx';
import { matches } from '../../ui/words.ts';
import { showCase } from '../actions.ts';
import { FileList } from '../FileList.tsx';
import { CaptureBar } from './CaptureBar.tsx';
import { DraftVerdict } from './DraftVerdict.tsx';
import { forgetBugEdits, noteBugEdit, useMeaning } from './meaning.ts';

/** The last file opened in each case. */
const lastOpen = new Map<string, string>();

function CaseEditor({ item }: { item: CaseSummary }) {
  const { dir } = item;
  const { data, error } = usePolled(dir, () => lab.listCaseFiles(dir));
  const [path, setPath] = useState(lastOpen.get(dir) ?? 'case.yaml');
  const [query, setQuery] = useState('');
  const [meaning, setMeaning] = useMeaning(dir);
  if (!data || !meaning) return <Pending what="The case's files" error={error} />;
  const open = (next: string) => setPath(lastOpen.set(dir, next) && next);

  function onEdit(edited: string) {
    if (edited === 'bug.patch') forgetBugEdits(dir);
    else if (edited.startsWith('scratch/') && meaning === 'bug')
      noteBugEdit(dir, edited.slice('scratch/'.length), data?.uncaptured ?? []);
  }
  const addFile = () =>
    ask({
      title: 'New file',
      action: 'Create',
      fields: {
        file: {
          label: 'Path',
          value: 'checks/more.spec.ts',
          hint: "In checks/ or probes/, or in scratch/ for the app's source.",
        },
      },
      async submit({ file }) {
        await lab.writeText({ case: dir, path: file }, '', null);
        onEdit(file);
        open(file);
      },
    });
  async function remove() {
    await saveAll();
    showToast('plain', `Removed ${path}. It is kept as ${await lab.removeCaseFile(dir, path)}`);
    onEdit(path);
    open('case.yaml');
  }

  return (
    <>
      <div className="files">
        <div className="side">
          <input
            type="search"
            aria-label="Find a file"
            placeholder="Find a file"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
          <FileList
            paths={data.paths.filter((each) => matches(each, query))}
            current={path}
            edited={data.uncaptured?.map((each) => `scratch/${each}`)}
            onSelect={open}
          />
          <footer className="inline">
            <button className="link" onClick={() => void addFile()}>
              New file…
            </button>
            <button className="link" disabled={path === 'case.yaml'} onClick={() => runAction(remove)}>
              Remove
            </button>
            {bridge && (
              <button
                className="link"
                title="To use your own editor"
                onClick={() => bridge?.reveal(`${dir}/${path}`)}
              >
                Show in folder
              </button>
            )}
          </footer>
        </div>
        <div className="pane">
          <CaptureBar dir={dir} files={data} meaning={meaning} onMeaning={setMeaning} />
          <FileEditor key={path} what={{ case: dir, path }} path={path} onEdit={() => onEdit(path)} />
        </div>
      </div>
      <DraftVerdict item={item} editsBug={meaning === 'bug' && !!data.uncaptured?.length} />
    </>
  );
}

export function EditPane({ item }: { item: CaseSummary }) {
  if (item.origin !== 'catalog') return <CaseEditor item={item} />;
  return (
    <Blank icon="info" title="The catalog stays as it is">
      <p>Make a copy of this case in your workspace, and edit that.</p>
      <button onClick={() => runAction(async () => showCase(await lab.copyCase(item.dir), 'Edit'))}>
        Make a copy
      </button>
    </Blank>
  );
}
