import { useId } from 'react';

export interface FieldLook {
  label: string;
  hint?: string;
  placeholder?: string;
  /** Pairs of value and label. */
  options?: [string, string][];
  /** A checkbox's value is `on` or empty. */
  type?: 'password' | 'number' | 'lines' | 'checkbox';
  rows?: number;
  optional?: boolean;
  /** Narrow fields share a row. */
  narrow?: boolean;
}

type Props = FieldLook & { value: string; onChange: (value: string) => void };

export function Field(props: Props) {
  const { label, hint, placeholder, options, type, rows = 3, optional, narrow, value, onChange } = props;
  const id = useId();
  const shared = {
    id,
    value,
    'aria-describedby': hint && `${id}-hint`,
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  const hintText = hint && <small id={`${id}-hint`}>{hint}</small>;
  if (type === 'checkbox')
    return (
      <div className="field">
        <label className="inline">
          <input
            type="checkbox"
            checked={!!value}
            aria-describedby={shared['aria-describedby']}
            onChange={({ target }) => onChange(target.checked ? 'on' : '')}
          />
          {label}
        </label>
        {hintText}
      </div>
    );
  const typed = { ...shared, placeholder, required: !optional, spellCheck: false };
  return (
    <div className={narrow ? 'field narrow' : 'field'}>
      <label htmlFor={id}>{label}</label>
      {options ? (
        <select {...shared}>
          {options.map(([option, words]) => (
            <option key={option} value={option}>
              {words}
            </option>
          ))}
        </select>
      ) : type === 'lines' ? (
        <textarea {...typed} rows={rows} />
      ) : (
        <input
          {...typed}
          type={type}
          autoComplete="off"
          {...(type === 'number' && { min: 0, step: 'any' })}
        />
      )}
      {hintText}
    </div>
  );
}
