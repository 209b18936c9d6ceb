// Adds code to an app that changes its replies to some requests, whatever framework it uses.
import { regexLiteral, treeFile, type Tree } from '../../core/index.ts';
import { unchecked, type MadeCheck } from '../../engine/index.ts';
import { Flow, formOf, Fresh, mapInputs, urlOf, type Step } from '../../source/index.ts';

/** Placeholder for a value from an earlier reply. It is the same after URL, form and JSON encoding. */
const CARRIED = 'CARRIED_VALUE';

/** The request line and the body, as the app gets them. */
export function wireText(step: Step, { run }: MadeCheck): string {
  const plain = mapInputs(step, (leaf) =>
    leaf instanceof Flow ? CARRIED : leaf instanceof Fresh ? leaf.numbered(run) : leaf,
  );
  const body = plain.raw ?? (plain.isForm ? formOf(plain) : JSON.stringify(plain.body)) ?? '';
  return `${plain.method} ${urlOf(plain)}\n${body}`;
}

/** Matches the text of a check's last request, whatever values it carries from earlier replies. */
export function requestPattern(check: MadeCheck): RegExp {
  const literal = regexLiteral(wireText(check.script.at(-1) as Step, check));
  return new RegExp(`^${literal.replace(new RegExp(`"?${CARRIED}"?`, 'g'), '[^/?&,}]*')}$`);
}

/**
 * Appends `definitions` to the file, and runs `onRequest` at the start of each request. That code sees `request`,
 * `response` and `sent`, the request's text so far. The import has no `node:` prefix because the suite loads this code
 * too, and Jest before 27 does not support the prefix.
 */
export function withReplyHook(tree: Tree, file: string, definitions: string, onRequest: string): Tree {
  const { bytes, executable } = tree.get(file) ?? treeFile('');
  const isModule = /^(import|export)\b/m.test(String(bytes));
  const code = `
${isModule ? "import * as httpChannels from 'diagnostics_channel';" : "const httpChannels = require('diagnostics_channel');"}

${definitions}

httpChannels.subscribe('http.server.request.start', ({ request, response }) => {
  let sent = request.method + ' ' + request.url + '\\n';
  const { push } = request;
  request.push = (chunk) => ((sent += chunk || ''), push.call(request, chunk));
${onRequest}
});
`;
  return new Map(tree).set(file, treeFile(unchecked(file, String(bytes) + code), executable));
}
