import { useText } from './useText.ts';

/** A form that is kept in the workspace as it is typed. */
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
  function change(news: Partial<Form>) {
    edit(JSON.stringify({ ...form, ...news }));
    if (theirs) resolve('mine');
  }
  return [form, change];
}
