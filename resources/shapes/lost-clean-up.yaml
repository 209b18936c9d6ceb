id: lost-clean-up
rule:
  any:
    - pattern: $TEXT.replace($FROM, $TO)
    - pattern: $TEXT.replaceAll($FROM, $TO)
constraints:
  FROM: { any: [{ kind: regex }, { kind: string }] }
  TO: { kind: string }
fix: $TEXT
metadata:
  family: escaping
  summary: Characters that were escaped or taken out, as for CSV, LIKE or a slug, now pass as they are.
  about: [escape, quote, special character, strip, removed]
  examples:
    - before: return cell.replaceAll('"', '""');
      after: return cell;
