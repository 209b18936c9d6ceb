export function Evidence({ copy }: { job: string; copy: string; check?: string }) {
  return <section aria-label="Evidence">{copy}</section>;
}
