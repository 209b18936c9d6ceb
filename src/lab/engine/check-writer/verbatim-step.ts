import type { Flow, Step } from '../../source/index.ts';

/** A step whose texts are to be sent character for character, as those of a bug report are. */
export interface VerbatimStep extends Step {
  /** Markers in `tail`, `raw` and the headers, each with the value from an earlier reply that replaces it. */
  placeholders?: Map<string, Flow>;
}

/** Unlike `stepOf`, this neither decodes nor normalises the address, which must begin with a slash. */
export function verbatimStep(method: string, url: string, id = 1): VerbatimStep {
  // Segments that encoding leaves unchanged form the path, so that the reply can be named after them.
  const [plain = ''] = /^(?:\/[\w.~-]+(?=[/?#]|$))*/.exec(url) ?? [];
  const tail = url.slice(Math.max(1, plain.length));
  return { id, method, path: plain.split('/').slice(1), tail, query: {}, headers: {} };
}
