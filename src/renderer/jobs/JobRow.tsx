import type { JobSummary } from '../../contract/views.ts';
import { Row } from '../ui/List.tsx';
import { lately } from '../ui/words.ts';
import { jobLook, kindOf } from './store.ts';

export const JobRow = ({ job }: { job: JobSummary }) => (
  <Row look={jobLook(job)} title={job.title} about={[kindOf(job), lately(job.startedAt)]} />
);
