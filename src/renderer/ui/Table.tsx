import type { ReactNode } from 'react';

/** A column whose name begins with # holds numbers. One whose name begins with _ holds buttons, and hides its name. */
export function Table({ label, columns, rows }: { label: string; columns: string[]; rows: ReactNode[][] }) {
  const kindOf = (at: number) => ({ '#': 'figure', _: 'buttons' })[columns[at]?.[0] ?? ''];
  return (
    <table className="table" aria-label={label}>
      <thead>
        <tr>
          {columns.map((name, at) => (
            <th key={name} scope="col" className={kindOf(at)}>
              <span>{name.replace(/^[#_]/, '')}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, index) => (
          <tr key={index}>
            {cells.map((cell, at) => (
              <td key={at} className={kindOf(at)}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
