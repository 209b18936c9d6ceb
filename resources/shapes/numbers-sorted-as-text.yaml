id: numbers-sorted-as-text
rule:
  kind: arrow_function
  regex: '^\(\w+, \w+\) => \w+ - \w+$'
  inside: { kind: arguments, inside: { has: { field: function, regex: \.(sort|toSorted)$ } } }
fix: ''
metadata:
  family: order
  summary: Numbers are sorted as text, so 10 comes before 9.
  about: [sort, order, median, ascending]
  examples:
    - before: return numbers.sort((a, b) => a - b);
      after: return numbers.sort();
