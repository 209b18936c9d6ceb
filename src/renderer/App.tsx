import { bridge, connectToLab, useConnection } from './lab/connection.ts';
import { Shell } from './shell/Shell.tsx';
import { Blank } from './ui/Blank.tsx';

export function App() {
  const lost = useConnection((state) => state.lost);
  if (lost === null) return <Shell />;

  return (
    <main className="whole" role="alert">
      <Blank icon="warning" title={bridge ? 'The lab has stopped' : 'The lab is out of reach'}>
        <p>
          {bridge
            ? 'A job that it was running is interrupted. Finished results are kept.'
            : 'If bugwalk serve has stopped, run it again and open the new address that it prints.'}
        </p>
        {lost && <pre className="output">{lost}</pre>}
        <button className="primary" autoFocus onClick={connectToLab}>
          {bridge ? 'Restart the lab' : 'Try again'}
        </button>
      </Blank>
    </main>
  );
}
