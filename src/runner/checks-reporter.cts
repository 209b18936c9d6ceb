import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Reporter, Suite, TestCase, TestError, TestResult, TestStep } from '@playwright/test/reporter';
import { hookTraffic, sendToLab, traffic, serverErrorsIn } from './gate.cts';

const MESSAGE_CHARACTERS = 50_000;

/** Unlike the JSON report's, a reporter's `message` has no code frame. */
const messageOf = (error: TestError) =>
  stripVTControlCharacters(error.message ?? error.value ?? '').slice(0, MESSAGE_CHARACTERS);

function nameOf(test: TestCase): { round: number; id: string } {
  const [, , , round, ...names] = test.titlePath();
  return { round: Number(round), id: names.join(' › ') };
}

function failedExpectations(steps: TestStep[]): string[] {
  return steps.flatMap((step) => [
    ...(step.category === 'expect' && step.error ? [messageOf(step.error)] : []),
    ...failedExpectations(step.steps),
  ]);
}

export default class ChecksReporter implements Reporter {
  printsToStdio = () => true;

  onBegin(_: unknown, suite: Suite): void {
    const first = suite.allTests().filter((test) => nameOf(test).round === 1);
    const checks = first.map((test) => ({ id: nameOf(test).id, title: test.title }));
    sendToLab({ type: 'checks', checks, baseUrl: process.env.BASE_URL ?? '' });
  }

  onError(error: TestError): void {
    const place = error.location?.file.split('/checks/')[1];
    sendToLab({
      type: 'error',
      message: `${place ? `checks/${place}:${error.location?.line}: ` : ''}${messageOf(error)}`,
    });
  }

  onTestEnd(test: TestCase, result: TestResult): void {
    if (result.retry > 0) return;
    const exchanges = traffic.get(test.id) ?? [];
    const expectations = failedExpectations(result.steps);
    const isAssertion = (message: string) =>
      message.startsWith('AssertionError') ||
      (expectations.includes(message) && !/^(Type|Reference|Syntax|Range)Error\b/.test(message));
    const attached = (wanted: string) => result.attachments.filter(({ name }) => name === wanted);
    const trace = attached('trace').at(-1)?.path;
    sendToLab({
      type: 'result',
      ...nameOf(test),
      outcome: result.status === 'interrupted' ? 'skipped' : result.status,
      ms: result.duration,
      errors: result.errors.map(messageOf).map((message) => ({ message, assertion: isAssertion(message) })),
      exchanges,
      serverErrors: [
        ...new Set(serverErrorsIn([...(hookTraffic.get(nameOf(test).round) ?? []), ...exchanges])),
      ],
      screenshots: attached('bugwalk screenshot').flatMap(({ body }) => body?.toString('base64') ?? []),
      trace: trace && relative(process.cwd(), trace),
    });
    traffic.delete(test.id);
  }
}
