import { javascript } from '@codemirror/lang-javascript';
import { markdown } from '@codemirror/lang-markdown';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export function languageOf(path: string): Extension {
  if (/\.[cm]?[jt]sx?$|\.json$/.test(path))
    return javascript({ typescript: /tsx?$/.test(path), jsx: path.endsWith('x') });
  if (/\.ya?ml$/.test(path)) return yaml();
  return path.endsWith('.md') ? markdown() : [];
}

/** Uses the page's colour variables, so that one theme serves both light and dark mode. */
export const EDITOR_THEME: Extension = [
  EditorView.lineWrapping,
  EditorView.theme({
    '::-webkit-scrollbar': { width: '12px' },
    '::-webkit-scrollbar-thumb': {
      border: '3px solid transparent',
      borderRadius: '6px',
      background: 'var(--edge) padding-box',
    },
    '&': { height: '100%', color: 'var(--text)' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { font: '12px/1.6 var(--mono)' },
    '.cm-content': { padding: '8px 0', caretColor: 'var(--text)' },
    '.cm-gutters': {
      padding: '0 6px',
      border: 'none',
      backgroundColor: 'var(--page)',
      color: 'var(--muted)',
    },
    '&.cm-focused .cm-activeLineGutter': { color: 'var(--text)' },
    '.cm-activeLineGutter': { backgroundColor: 'transparent' },
    '.cm-panels': { borderColor: 'var(--line)', backgroundColor: 'var(--panel)', color: 'var(--text)' },
    '.cm-button, .cm-textfield': {
      border: '1px solid var(--edge)',
      background: 'var(--page)',
      color: 'inherit',
    },
    '.cm-searchMatch': { backgroundColor: 'var(--warn-tint)', outline: '1px solid var(--warn)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--caught)' },
      { tag: [tags.string, tags.regexp, tags.monospace], color: 'var(--string)' },
      { tag: tags.number, color: 'var(--warn)' },
      {
        tag: [tags.definition(tags.propertyName), tags.function(tags.variableName), tags.typeName],
        color: 'var(--accent)',
      },
      { tag: tags.comment, color: 'var(--muted)' },
      { tag: tags.heading, fontWeight: '600' },
    ]),
  ),
];
