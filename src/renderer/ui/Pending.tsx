import { Blank } from './Blank.tsx';

/** Placeholder for data that is not available: nothing while it loads, and the error if it fails. */
export function Pending({ what, error }: { what: string; error?: string | null }) {
  return error ? (
    <Blank icon="warning" title={`${what} cannot be read`}>
      <pre className="output">{error}</pre>
    </Blank>
  ) : null;
}
