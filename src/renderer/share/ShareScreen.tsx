import './share.css';
import { bridge } from '../lab/connection.ts';
import { runMenuCommand } from '../shell/commands.ts';
import { go, usePlace } from '../shell/place.ts';
import { Header } from '../ui/Header.tsx';
import { Icon } from '../ui/Icon.tsx';
import { ExportView } from './ExportView.tsx';

export function ShareScreen() {
  const { path, openedAt } = usePlace((state) => state.share);
  if (path) {
    return (
      <main className="screen">
        <Header title="An export" about={path}>
          <button onClick={() => go({ screen: 'share', path: undefined })}>Close</button>
        </Header>
        <div className="pane">
          <ExportView key={openedAt} path={path} />
        </div>
      </main>
    );
  }
  return (
    <main className="screen">
      <Header
        title="Share"
        about="An export is a folder with an agent bundle, a grader bundle and a signed certificate."
      />
      <div className="sheet">
        <div className="drop">
          <Icon name="share" />
          <h2>{bridge ? "Drop someone's export here" : "Open someone's export"}</h2>
          <p className="muted">
            It is verified and shown, and none of it runs. You can then replay it, import it, or grade a fix
            against it.
          </p>
          <button onClick={() => runMenuCommand('openExport')}>Choose a folder…</button>
        </div>
        <div className="halves">
          <section>
            <h2>Export your cases</h2>
            <p className="muted">
              Select one or many that have qualified, and choose Export: as signed bundles, Harbor tasks or
              SWE-bench rows.
            </p>
            <p>
              <button onClick={() => runMenuCommand('cases')}>Go to the cases</button>
            </p>
          </section>
          <section>
            <h2>Publish results</h2>
            <p className="muted">Pages that open from a file, and keep the bugs to themselves.</p>
            <p>
              <button onClick={() => runMenuCommand('writeSite')}>Write a site…</button>
            </p>
          </section>
        </div>
      </div>
    </main>
  );
}
