import { useEffect, useRef, useState } from 'react';
import { useRecording } from './load.ts';

/** A page as a check left it. Pressing it shows it at full size. */
export function Screenshot({ blob, label }: { blob: string; label: string }) {
  const { value, error } = useRecording(blob, 'base64');
  const [url, setUrl] = useState<string>();
  const large = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    if (!value) return;
    const bytes = Uint8Array.from(atob(value), (letter) => letter.charCodeAt(0));
    const made = URL.createObjectURL(new Blob([bytes], { type: 'image/jpeg' }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [value]);

  if (!url) return <p className="tl-none">{error}</p>;
  return (
    <>
      <button className="tl-shot" title="Enlarge" onClick={() => large.current?.showModal()}>
        <img src={url} alt={label} />
      </button>
      <dialog ref={large} className="tl-large" aria-label={label} onClick={() => large.current?.close()}>
        <header>
          <h2>{label}</h2>
          <button>Close</button>
        </header>
        <img src={url} alt="" />
      </dialog>
    </>
  );
}
