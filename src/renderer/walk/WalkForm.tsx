import { useEffect, useState, type FormEvent } from 'react';
import { lab, failureText } from '../lab/connection.ts';
import { refresh, usePolled } from '../lab/polled.ts';
import { useForm } from '../lab/useForm.ts';
import { go, usePlace } from '../shell/place.ts';
import { Field, type FieldLook } from '../ui/Field.tsx';
import { Header } from '../ui/Header.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Pending } from '../ui/Pending.tsx';
import { EMPTY_WALK, walkSettings } from './draft.ts';
import { Paths } from './Paths.tsx';

export function WalkForm() {
  const [typed, change] = useForm('walk', EMPTY_WALK);
  const { again } = usePlace((state) => state.walk);
  const [stopped] = useState(again);
  const { data: hosts, error } = usePolled('walk', () => lab.listHosts());
  const [start, setStart] = useState<{ isBusy?: boolean; error?: string }>({});
  useEffect(() => {
    if (!again || !typed) return;
    change({ ...EMPTY_WALK, ...again });
    usePlace.setState({ walk: {} });
  }, [again, !typed]);
  if (!typed || !hosts) return <Pending what="The hosts" error={error} />;

  const draft = { ...typed, host: (hosts.find(({ name }) => name === typed.host) ?? hosts[0])?.name ?? '' };
  const field = (name: 'host' | 'count' | 'seed' | 'only', look: FieldLook) => (
    <Field {...look} value={draft[name]} onChange={(value) => change({ [name]: value })} />
  );
  const onePath = (name: 'stryker' | 'out') => ({
    paths: draft[name] ? [draft[name]] : [],
    onAdd: (path: string) => change({ [name]: path }),
    onRemove: () => change({ [name]: '' }),
  });
  async function submit(event: FormEvent) {
    event.preventDefault();
    if (start.isBusy) return;
    setStart({ isBusy: true });
    try {
      go({ screen: 'walk', job: await lab.startWalk(walkSettings(draft)) });
      refresh();
    } catch (thrown) {
      setStart({ error: failureText(thrown) });
    }
  }

  return (
    <form className="pane" onSubmit={(event) => void submit(event)}>
      <Header title="New walk" about="Qualified cases from a host, with no model and no checks to write." />
      {stopped && (
        <Notice tone="plain">
          That walk was started from the command line. Give any globs, files and joining that it had, and it
          goes on from where it stopped.
        </Notice>
      )}
      <div className="sheet">
        <div className="halves">
          <section>
            <h2>The cases</h2>
            <div className="fields">
              {field('host', { label: 'Host', options: hosts.map(({ name }) => [name, name]) })}
              {field('count', {
                label: 'Cases to make',
                hint: '0 only lists the blind spots.',
                type: 'number',
                narrow: true,
              })}
              {field('seed', { label: 'Seed', hint: 'It decides which cases come.', narrow: true })}
              {field('only', {
                label: 'Plant only in these files',
                hint: 'One glob a line, such as src/api/**.',
                placeholder: 'All of the source',
                type: 'lines',
                optional: true,
              })}
              <label className="inline">
                <input
                  type="checkbox"
                  checked={draft.combine}
                  onChange={({ target }) => change({ combine: target.checked })}
                />
                Join two bugs in different files into each case
              </label>
            </div>
          </section>
          <section>
            <h2>Files</h2>
            <div className="fields">
              <Paths
                label="More requests"
                hint="HAR, curl lines or OpenAPI. They are sent only to the lab's own copies."
                empty="Only the suite's, and those that the walk composes"
                action="Add a file…"
                kind="file"
                paths={draft.traffic}
                onAdd={(path) => change({ traffic: [...new Set([...draft.traffic, path])] })}
                onRemove={(path) => change({ traffic: draft.traffic.filter((each) => each !== path) })}
              />
              <Paths
                label="More candidates"
                hint="The mutants that the suite missed in Stryker's JSON report."
                empty="Only those that the shapes find"
                action="Choose a report…"
                kind="file"
                {...onePath('stryker')}
              />
              <Paths
                label="Where the cases go"
                hint="With the same folder and settings, a walk goes on from the last one."
                empty={`walked/${draft.host} in the workspace`}
                action="Choose a folder…"
                kind="folder"
                {...onePath('out')}
              />
            </div>
            {start.error && <Notice tone="bad">{start.error}</Notice>}
            <div className="start inline">
              <p className="wide" role="status">
                {start.isBusy ? 'Looking for sites…' : 'It costs nothing, and can be resumed.'}
              </p>
              <button className="primary" aria-disabled={start.isBusy}>
                Start the walk
              </button>
            </div>
          </section>
        </div>
      </div>
    </form>
  );
}
