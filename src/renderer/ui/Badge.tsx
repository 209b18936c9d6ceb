import { Icon } from './Icon.tsx';
import type { Look } from './words.ts';

export function Badge({ word, tone, icon, role }: Look & { role?: 'status' }) {
  return (
    <strong role={role} className={`badge ${tone}`}>
      <Icon name={icon} />
      {word}
    </strong>
  );
}
