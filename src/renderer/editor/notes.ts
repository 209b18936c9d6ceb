import type { Extension, Text } from '@codemirror/state';
import { Decoration, EditorView, WidgetType } from '@codemirror/view';

/** A note shown below a line. */
export interface LineNote {
  line: number;
  text: string;
  aside?: string;
  code?: string;
  isCurrent?: boolean;
}

class NoteWidget extends WidgetType {
  constructor(private readonly note: LineNote) {
    super();
  }

  override eq(other: NoteWidget): boolean {
    return JSON.stringify(other.note) === JSON.stringify(this.note);
  }

  toDOM(): HTMLElement {
    const part = (tag: string, textContent?: string) =>
      textContent ? [Object.assign(document.createElement(tag), { textContent })] : [];
    const { text, aside, code, isCurrent } = this.note;
    const box = Object.assign(document.createElement('div'), { className: 'cm-note', role: 'note' });
    if (isCurrent) box.ariaCurrent = 'true';
    box.append(...part('b', text), ' ', ...part('span', aside), ...part('code', code));
    return box;
  }
}

const THEME = EditorView.theme({
  '.cm-noted': { backgroundColor: 'var(--warn-tint)' },
  '.cm-note': {
    padding: '5px 12px 7px',
    borderBottom: '1px solid var(--line)',
    backgroundColor: 'var(--panel)',
    fontFamily: 'var(--sans)',
  },
  '.cm-note[aria-current]': { boxShadow: 'inset 3px 0 var(--accent)' },
  '.cm-note b': { fontWeight: '600' },
  '.cm-note span': { color: 'var(--muted)' },
  '.cm-note code': { display: 'block', color: 'var(--bad)', font: '12px/1.6 var(--mono)' },
});

export function lineNotesExtension(doc: Text, notes: LineNote[]): Extension {
  const shown = notes.filter(({ line }) => line >= 1 && line <= doc.lines);
  const marks = [...new Set(shown.map(({ line }) => line))].map((line) =>
    Decoration.line({ class: 'cm-noted' }).range(doc.line(line).from),
  );
  const widgets = shown.map((note) =>
    Decoration.widget({ widget: new NoteWidget(note), block: true, side: 1 }).range(doc.line(note.line).to),
  );
  return [EditorView.decorations.of(Decoration.set([...marks, ...widgets], true)), THEME];
}
