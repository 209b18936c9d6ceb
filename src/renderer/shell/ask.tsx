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
  /** If it throws, the question stays open with the error, and with what was typed. */
  submit?: (values: Record<Name, string>) => unknown;
}

/** `values` are kept here, so that they outlive the dialog when the lab is lost or drawing fails. */
type Open = Question & { id: number; values: Record<string, string>; close: (isYes: boolean) => void };

const useQuestions = create<{ open: Open[] }>(() => ({ open: [] }));
let lastId = 0;

/** Answers whether the user went ahead. */
export function ask<Name extends string>(question: Question<Name>): Promise<boolean> {
  return new Promise((resolve) => {
    const id = ++lastId;
    function close(isYes: boolean): void {
      useQuestions.setState(({ open }) => ({ open: open.filter((each) => each.id !== id) }));
      refresh();
      resolve(isYes);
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

/** If the lab says that something would be lost, asks, and tries again with the user's leave. */
async function replacingIfAgreed(path: string, use: UsePath): Promise<void> {
  try {
    await use(path, false);
  } catch (error) {
    const text = obstacleIn(failureText(error));
    if (!text) throw error;
    await ask({ title: 'Replace it?', action: 'Replace', text, submit: () => use(path, true) });
  }
}

/** A browser has no dialog that gives a path, so it asks for one to be typed. */
export async function withPath(question: PathQuestion, use: UsePath): Promise<void> {
  if (bridge) {
    const path = await bridge.choosePath(question);
    // The system's dialog has asked about a file that is there.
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

function Asking({ id, title, action, text, fields = {}, values, submit, close }: Open) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});

  async function goAhead() {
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
      onSubmit={() => void goAhead()}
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
  useQuestions(({ open }) => open).map((question) => <Asking key={question.id} {...question} />);
