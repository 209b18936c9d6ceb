export function Timeline({ job }: { job: string; start?: { copy: string; check?: string } }) {
  return <section aria-label="Timeline">{job}</section>;
}
