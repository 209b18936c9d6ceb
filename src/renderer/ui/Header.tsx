import type { ReactNode } from 'react';

/** The top of a screen. Its children are its buttons. */
export function Header({ title, about, children }: { title: string; about?: string; children?: ReactNode }) {
  return (
    <header className="screen-header">
      <div>
        <h1 className="clipped" title={title}>
          {title}
        </h1>
        <p className="clipped muted" title={about}>
          {about}
        </p>
      </div>
      {children}
    </header>
  );
}
