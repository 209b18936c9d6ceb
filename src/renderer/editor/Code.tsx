import './editor.css';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching, indentOnInput } from '@codemirror/language';
import { searchKeymap } from '@codemirror/search';
import { Compartment, EditorState, Transaction } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { useEffect, useRef } from 'react';
import { languageOf, EDITOR_THEME } from './look.ts';
import { lineNotesExtension, type LineNote } from './notes.ts';

interface Props {
  path: string;
  text: string;
  /** If absent, the editor is read-only. */
  onChange?: (text: string) => void;
  /** Notes on a read-only text. The current note is scrolled into view. */
  notes?: LineNote[];
}

const NOTES = new Compartment();

/** A CodeMirror editor that preserves the file's line endings. */
export function Code({ path, text, onChange, notes }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const latest = useRef({ text, onChange });
  latest.current = { text, onChange };
  const lineEnd = text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n';
  const readOnly = !onChange;
  const line = notes?.find(({ isCurrent }) => isCurrent)?.line;

  useEffect(() => {
    // In a shadow root, CodeMirror uses adopted style sheets. Otherwise it adds a <style>, which the content security
    // policy forbids.
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: 'open' });
    const editor = (view.current = new EditorView({
      root,
      parent: root,
      doc: latest.current.text,
      extensions: [
        ...[
          lineNumbers(),
          highlightActiveLineGutter(),
          highlightSpecialChars(),
          history(),
          indentOnInput(),
          bracketMatching(),
        ],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorState.lineSeparator.of(lineEnd),
        EditorState.readOnly.of(readOnly),
        EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r?\n/g, lineEnd)),
        EditorView.contentAttributes.of({ 'aria-label': path, tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((each) => each.annotation(Transaction.remote)))
            latest.current.onChange?.(state.sliceDoc());
        }),
        languageOf(path),
        EDITOR_THEME,
        NOTES.of([]),
      ],
    }));
    return () => editor.destroy();
  }, [path, lineEnd, readOnly]);

  // A change from outside can be undone like any other.
  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.sliceDoc() === latest.current.text) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: latest.current.text };
    editor.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (notes) editor?.dispatch({ effects: NOTES.reconfigure(lineNotesExtension(editor.state.doc, notes)) });
  }, [path, text, notes]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !line || line > editor.state.doc.lines) return;
    const anchor = editor.state.doc.line(line).from;
    editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
  }, [path, line]);

  return <div ref={host} className="code" />;
}
