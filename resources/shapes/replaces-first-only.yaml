id: replaces-first-only
rule:
  pattern: $TEXT.replaceAll($FROM, $TO)
constraints:
  FROM: { not: { kind: regex } }
fix: $TEXT.replace($FROM, $TO)
metadata:
  family: text
  summary: Only the first occurrence is replaced.
  about: [every, all, each, escape]
  examples:
    - before: return cell.replaceAll('"', '""');
      after: return cell.replace('"', '""');
