import { useText } from './useText.ts';

/** Form state that is saved in the workspace as the user types. */
export function useForm<Form extends object>(
  name: string,
  empty: Form,
): [Form | undefined, (change: Partial<Form>) => void] {
  const { text, theirs, edit, resolve } = useText({ draft: name });
  function parsed(saved: string): Form {
    try {
      return { ...empty, ...(JSON.parse(saved) as Partial<Form>) };
    } catch {
      return empty;
    }
  }
  const form = text === undefined ? undefined : parsed(text);
  function change(update: Partial<Form>) {
    edit(JSON.stringify({ ...form, ...update }));
    if (theirs) resolve('mine');
  }
  return [form, change];
}
