import { Blank } from './Blank.tsx';

/** Stands in for what has not been read yet, or cannot be. */
export function Pending({ what, error }: { what: string; error?: string | null }) {
  return error ? (
    <Blank icon="warning" title={`${what} cannot be read`}>
      <pre className="output">{error}</pre>
    </Blank>
  ) : null;
}
