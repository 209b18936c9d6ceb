// Modal questions, asked from anywhere and answered by a promise.
import { useState } from 'react';
import { create } from 'zustand';
import type { PathQuestion } from '../../contract/bridge.ts';
import { obstacleIn } from '../../contract/replacing.ts';
import { bridge, failureText } from '../lab/connection.ts';
import { refresh } from '../lab/polled.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Field, type FieldLook } from '../ui/Field.tsx';
import { Notice } from '../ui/Notice.tsx';

interface Question<Name extends string = string> {
  title: string;
  action: string;
  text?: string;
  fields?: Record<Name, FieldLook & { value?: string }>;
  /** If this throws, the dialog stays open with the error and the typed values. */
  submit?: (values: Record<Name, string>) => unknown;
}

/** `values` live in this store, so that they survive if the lab is lost or the dialog fails to render. */
type OpenQuestion = Question & {
  id: number;
  values: Record<string, string>;
  close: (isConfirmed: boolean) => void;
};

const useQuestions = create<{ open: OpenQuestion[] }>(() => ({ open: [] }));
let lastId = 0;

/** Opens a dialog, and resolves to whether the user confirmed it. */
export function ask<Name extends string>(question: Question<Name>): Promise<boolean> {
  return new Promise((resolve) => {
    const id = ++lastId;
    function close(isConfirmed: boolean): void {
      useQuestions.setState(({ open }) => ({ open: open.filter((each) => each.id !== id) }));
      refresh();
      resolve(isConfirmed);
    }
    const { fields = {} } = question as Question;
    const values = Object.fromEntries(
      Object.entries(fields).map(([name, { value, options }]) => [name, value ?? options?.[0]?.[0] ?? '']),
    );
    useQuestions.setState(({ open }) => ({
      open: [...open, { ...(question as Question), id, values, close }],
    }));
  });
}

type UsePath = (path: string, replace: boolean) => unknown;

/**
 * If the lab reports that something would be overwritten, asks the user, and on confirmation tries again with
 * `replace`.
 */
async function replacingIfAgreed(path: string, use: UsePath): Promise<void> {
  try {
    await use(path, false);
  } catch (error) {
    const text = obstacleIn(failureText(error));
    if (!text) throw error;
    await ask({ title: 'Replace it?', action: 'Replace', text, submit: () => use(path, true) });
  }
}

/** Asks for a path and passes it to `use`. A browser has no dialog that returns a path, so there the user types one. */
export async function withPath(question: PathQuestion, use: UsePath): Promise<void> {
  if (bridge) {
    const path = await bridge.choosePath(question);
    // The system's save dialog has already confirmed overwriting an existing file.
    if (path !== null) await (question.kind === 'new file' ? use(path, true) : replacingIfAgreed(path, use));
    return;
  }
  const label = question.kind.endsWith('file') ? 'File' : 'Folder';
  await ask({
    title: question.title,
    action: 'OK',
    fields: {
      path: {
        label,
        value: question.name,
        hint: 'A relative path starts from where the server was started.',
      },
    },
    submit: ({ path }) => replacingIfAgreed(path.trim(), use),
  });
}

const setValue = (id: number, name: string, value: string) =>
  useQuestions.setState(({ open }) => ({
    open: open.map((each) =>
      each.id === id ? { ...each, values: { ...each.values, [name]: value } } : each,
    ),
  }));

function QuestionDialog({ id, title, action, text, fields = {}, values, submit, close }: OpenQuestion) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});

  async function confirm() {
    setState({ busy: true });
    try {
      await submit?.(values);
      close(true);
    } catch (error) {
      setState({ error: failureText(error) });
    }
  }

  return (
    <Dialog
      title={title}
      action={action}
      busy={state.busy}
      onSubmit={() => void confirm()}
      onClose={() => close(false)}
    >
      {text && <p>{text}</p>}
      <div className="fields">
        {Object.entries(fields).map(([name, field]) => (
          <Field
            key={name}
            {...field}
            value={values[name] ?? ''}
            onChange={(value) => setValue(id, name, value)}
          />
        ))}
      </div>
      {state.error && <Notice tone="bad">{state.error}</Notice>}
    </Dialog>
  );
}

export const Questions = () =>
  useQuestions(({ open }) => open).map((question) => <QuestionDialog key={question.id} {...question} />);
