import { ESLint, Linter } from 'eslint';
import { expect, test } from 'vitest';

const RULE = 'no-restricted-syntax';
const { rules } = await new ESLint().calculateConfigForFile('src/renderer/timeline/StepList.tsx');
const faultsIn = (code: string) =>
  new Linter().verify(code, { rules: { [RULE]: rules[RULE] } }).map(({ ruleId }) => ruleId);

test.each([
  'useEffect(() => row?.scrollIntoView(), [row])',
  'useLayoutEffect(() => row && row.scrollTo(0, 0))',
  'React.useEffect(() => { if (row) return row.scrollIntoView(); })',
  'useEffect(async () => { await read(); })',
  'useEffect(scroll, [])',
])('an effect that may hand React a promise is refused: %s', (code) => {
  expect(faultsIn(code)).toEqual([RULE]);
});

test.each([
  'useEffect(() => void row?.scrollIntoView(), [row])',
  'useEffect(() => { if (!row) return; row.scrollIntoView(); }, [row])',
  'useEffect(() => { const stop = poll(() => { return read(); }); return () => stop(); }, [])',
])('one that returns nothing or its clean-up is allowed: %s', (code) => {
  expect(faultsIn(code)).toEqual([]);
});
