import type { JobSummary } from '../../contract/views.ts';
import { ListRow } from '../ui/List.tsx';
import { timeOrDayText } from '../ui/words.ts';
import { jobLook, jobKindText } from './store.ts';

export const JobRow = ({ job }: { job: JobSummary }) => (
  <ListRow look={jobLook(job)} title={job.title} about={[jobKindText(job), timeOrDayText(job.startedAt)]} />
);
